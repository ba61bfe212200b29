#!/bin/bash
# The checks that need a GPU, from the folder that cuda.sh has made.
# shellcheck source=tests/harness/script.sh
source "$TEST_SOURCE_DIR/tests/harness/script.sh"
folder=$TEST_BUILD_DIR/tests/device/packed

[[ -x $folder/run ]] || skip "the CUDA programs haven't been compiled"
"$folder/run"
