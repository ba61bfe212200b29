#!/bin/sh
# add-sources.sh SOURCE-TREE TARBALL-TREE
# Copies the sources that no module.am names: headers, scripts, lists of tests and the manual.
set -eu

tarball=$(cd "$2" && pwd)
cd "$1"

is_source() {
    [ ! -e "$1.in" ] || return 1
    case $1 in
    *.[ch] | *.cpp | *.cu | *.[fF]90 | *.inc | *.in | *.map | *.cmake | *.sh | *.py) ;;
    *.md | *.svg | *.txt | *.csv | *.xml | *.supp) ;;
    *~) return 1 ;;
    *) [ "$(head -c 2 "$1" | tr -d '\0')" = '#!' ] ;;
    esac
}

find alloc api bindings docs examples packaging rmi runtime scripts tests tools \
    -name '.*' -prune -o -type f -print | while read -r file; do
    if [ ! -e "$tarball/$file" ] && is_source "$file"; then
        mkdir -p "$tarball/${file%/*}"
        cp -p "$file" "$tarball/$file"
    fi
done
