#!/bin/bash
# The tarball holds every file of the repository that a user needs.
source "$TEST_SOURCE_DIR/tests/package/common.sh"
need_git_checkout

copy_tree tree
git -C "$TEST_SOURCE_DIR" ls-files | grep -Ev '^\.(ci|git)' | while read -r file; do
    [[ -e tree/$file ]] || fail "the tarball lacks $file. Add it to EXTRA_DIST."
done
