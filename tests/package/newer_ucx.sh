#!/bin/bash
# --with-ucx builds against a newer UCX, and the result uses it with no help from the environment.
source "$TEST_SOURCE_DIR/tests/package/common.sh"
[[ -f ${TEST_CONDA_PREFIX:-}/include/ucp/api/ucp.h ]] ||
    skip "set TEST_CONDA_PREFIX to an environment with conda-forge's ucx"

copy_tree source
mkdir build
cd build
../source/configure --quiet --enable-werror --with-ucx="$TEST_CONDA_PREFIX" FC=no CFLAGS=-O0
make -s -j "$(nproc)" bin/yonder examples/stencil
expect 0 "$TEST_CONDA_PREFIX/lib/libucp" -- ldd examples/stencil
expect 0 'stencil: correct' -- \
    env YONDER_TRANSPORT=ucx UCX_TLS=tcp,self bin/yonder run -n 3 examples/stencil
