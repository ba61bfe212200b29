# shellcheck shell=bash
# Sourced by the other scripts: installs packages and configures a build tree.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "${BUILD_DIR:-$root/build}")
jobs=$(nproc)

# install_packages GROUP...: installs what is missing of those groups of packages.txt.
install_packages() {
    local group names name missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q
        -o DPkg::Lock::Timeout=300)
    if ! command -v apt-get >/dev/null; then
        echo "This isn't Debian, so nothing is installed. docs/installing.md lists what is needed."
        return
    fi
    while read -r group names; do
        [[ " $* " == *" $group "* ]] || continue
        for name in $names; do
            [[ $(dpkg-query -W -f '${db:Status-Status} ' "$name" 2>/dev/null) =~ (^| )installed ]] ||
                missing+=("$name")
        done
    done <"$root/scripts/packages.txt"
    ((${#missing[@]} > 0)) || return 0

    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "Packages are missing, and so is sudo. As root, run:" >&2
            echo "    apt-get update && apt-get install ${missing[*]}" >&2
            exit 1
        fi
        apt=(sudo "${apt[@]}")
    fi
    echo "Installing ${missing[*]}"
    "${apt[@]}" update
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

# configure_tree [OPTION...]: configures $build, and enters it.
configure_tree() {
    [[ -x $root/configure ]] || (cd "$root" && autoreconf -i)
    mkdir -p "$build"
    cd "$build"
    echo "Configuring $build"
    "$root/configure" --quiet "$@"
}

make_quietly() { make -s -j "$jobs" LIBTOOLFLAGS=--silent "$@"; }
