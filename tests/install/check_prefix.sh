#!/usr/bin/env bash
# check_prefix.sh PREFIX: uses an installation as a newcomer would, from an empty folder.
set -euo pipefail
trap 'echo "Failed at line $LINENO: $BASH_COMMAND" >&2' ERR

prefix=$1
tideline=$prefix/bin/tideline
lessons=$prefix/share/tideline/sample_data
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export QT_QPA_PLATFORM=offscreen XDG_CONFIG_HOME=$scratch/config

[[ $("$tideline" --version) =~ ^tideline\ [0-9]+\.[0-9]+\.[0-9]+$ ]]

# The window loads its built-in lessons as it starts, and stays open only if it has them all.
status=0
timeout 2 "$tideline" || status=$?
((status == 124))

"$tideline" run "$lessons/clickstream.tideline.json" --out by-program >/dev/null

"$tideline" report "$lessons/lesson-02-sessions-merge.tideline.json" --out report.html
"$tideline" report "$lessons/lesson-02-sessions-merge.tideline.json" --out report.pdf
grep -q '</html>' report.html
[[ $(head -c 5 report.pdf) == %PDF- ]]

# The worker is for machines without Qt.
[[ $("$tideline-worker" --version) == "tideline-worker "* && $(ldd "$tideline-worker") != *Qt* ]]
[[ -s $prefix/share/tideline/spark/tideline_spark.py ]]

# The desktop entry, the icon and the file type name one another.
entry=$prefix/share/applications/tideline.desktop
[[ -s $prefix/share/icons/hicolor/scalable/apps/$(sed -n 's/^Icon=//p' "$entry").svg ]]
grep -qF "type=\"$(sed -n 's/^MimeType=\(.*\);/\1/p' "$entry")\"" "$prefix/share/mime/packages/tideline.xml"

# The man page has every command and flag that --help-all has.
gzip -dc "$prefix/share/man/man1/tideline.1.gz" | sed 's/\\-/-/g' >man.txt
commands=$("$tideline" --help | sed -n '/^Subcommands/,/^$/s/^  \([a-z]\+\) .*/\1/p')
[[ $commands == *explain* ]]
for command in $commands; do
    grep -q "tideline $command$" man.txt
    for flag in $("$tideline" "$command" --help-all | sed -n 's/^  \(--[a-z-]*\).*/\1/p'); do
        grep -qF -e "$flag\\fR" man.txt || { echo "The man page lacks $flag." >&2 && false; }
    done
done

# The example finds the library by its CMake package, and gives what the program gives.
cmake -S "$prefix/share/doc/tideline/docs/example" -B example -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build example
example/example "$lessons/clickstream.tideline.json" by-library
cmp by-program/ledger.csv by-library/ledger.csv

echo "The installation under $prefix works."
