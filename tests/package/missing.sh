#!/bin/bash
# configure names the package to install when a library is missing.
source "$TEST_SOURCE_DIR/tests/package/common.sh"

[[ ! -e $TEST_SOURCE_DIR/config.status ]] || skip "the source tree is configured in place"
echo $'Name: ucx\nDescription: absent\nVersion: 1\nLibs: -lno-such-library' >ucx.pc
configure=("$TEST_SOURCE_DIR/configure" --quiet --config-cache FC=no PKG_CONFIG_PATH="$scratch")

expect 1 'ucx is missing.*libucx-dev.*--with-ucx=DIR' -- "${configure[@]}"
expect 1 "$scratch/include/ucp/api/ucp.h doesn't exist" -- "${configure[@]}" --with-ucx="$scratch"
