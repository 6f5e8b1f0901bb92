#!/usr/bin/env bash
# Renews docs/pictures from the real program, on the sample data. `./dev pictures` starts it under Xvfb.
set -euo pipefail

program=$(realpath "$1")
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
scratch=$(mktemp -d)
export XDG_CONFIG_HOME=$scratch/config XDG_RUNTIME_DIR=$scratch QT_QPA_PLATFORM=xcb QT_SCALE_FACTOR=1
app=

close_app() {
    [[ -n $app ]] || return 0
    kill "$app" 2>/dev/null || true
    wait "$app" || true
    app=
}
trap 'close_app; rm -rf "$scratch"' EXIT

# Waits until the screen has stood still for a second, so that replays and animations are over.
settle() {
    local before='' now try
    for ((try = 0; try < 30; try++)); do
        sleep 1
        now=$(import -window root rgb:- | cksum)
        [[ $now == "$before" ]] && return
        before=$now
    done
    echo "The screen did not come to rest in 30 seconds." >&2
    exit 1
}

# There is no window manager, so this places the window and gives it the keyboard.
open_app() {
    local window
    close_app
    "$program" open "$@" &
    app=$!
    window=$(timeout 30 xdotool search --sync --all --onlyvisible --pid "$app" --name 'Tideline$')
    xdotool windowmove "$window" 0 0 windowsize "$window" 1366 768 windowfocus --sync "$window" mousemove 700 5
    settle
}

press() {
    local key
    for key in "$@"; do
        xdotool key "$key"
        settle
    done
}

# A palette of 256 colours keeps the files small.
shoot() {
    import -window root +dither -colors 256 -strip -define png:exclude-chunks=date,time "PNG8:docs/pictures/$1.png"
    echo "docs/pictures/$1.png"
}

open_app
shoot start

open_app sample_data/lesson-02-sessions-merge.tideline.json
press F11 Page_Down Page_Down
shoot predict

open_app sample_data/revenue-complaint.tideline.json
shoot overview
press ctrl+2
xdotool mousemove 190 712 click 1 mousemove 700 5 type 55,986.16
press Return Escape
shoot explain

# The answers and the limits of the guide to settling a design.
"$program" compare sample_data/revenue-complaint.tideline.json --bears-change yes --record-matters yes \
    --repair-read yes --save-scenario "$scratch/review.tideline.json" >/dev/null
"$program" sweep "$scratch/review.tideline.json" --target 99.5% --max-wait 15m --max-final 30h \
    --save-scenario "$scratch/design.tideline.json" >/dev/null
open_app "$scratch/design.tideline.json"
press ctrl+3
shoot compare
press ctrl+4
shoot tune
close_app

"$program" report sample_data/session-merge.tideline.json --from '#11' --to '#14' --out docs/pictures/replay.gif --force
