#!/usr/bin/env bash
# Builds a clone of the last commit, removes it, and checks what `cmake --install` and the Debian packages left.
# It installs the packages on this machine, and removes them again.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
packages=(tideline tideline-worker libtideline-dev)
as_root=()
((EUID == 0)) || as_root=(sudo)
for package in "${packages[@]}"; do
    if [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *'ok installed'* ]]; then
        echo "The package $package is installed, and this test would remove it. Remove it first." >&2
        exit 2
    fi
done

scratch=$(mktemp -d)
chmod a+rx "$scratch" # apt reads packages as a user of its own
trap 'rm -rf "$scratch"' EXIT
git clone --quiet "file://$(git -C "$here" rev-parse --show-toplevel)" "$scratch/clone"
# With relative paths, the compiler's cache serves the next clone too.
CCACHE_BASEDIR=$scratch/clone "$scratch/clone/dev" package
cmake --install "$scratch/clone/build" --prefix "$scratch/prefix" >/dev/null
mv "$scratch"/clone/build/packages/*.deb "$scratch"
rm -rf "$scratch/clone"
"$here/check_prefix.sh" "$scratch/prefix"

trap '"${as_root[@]}" dpkg --purge "${packages[@]}"; rm -rf "$scratch"' EXIT
# A container's dpkg is often set to leave manuals out.
"${as_root[@]}" apt-get install -y -qq --no-install-recommends -o 'Dpkg::Options::=--path-include=/usr/share/*' \
    "$scratch"/*.deb
"$here/check_prefix.sh" /usr
