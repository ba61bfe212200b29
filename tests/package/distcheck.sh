#!/bin/bash
source "$TEST_SOURCE_DIR/tests/package/common.sh"

copy_tree source
mkdir build
cd build
../source/configure --quiet
# Without the unset, the tarball's own suite would start this test again.
env -u TEST_SLOW make -s -j "$(nproc)" distcheck CTESTFLAGS="-j $(nproc) ${CTESTFLAGS:-}"
[[ -f yonder-$TEST_VERSION.tar.gz ]] || fail "there is no tarball"
