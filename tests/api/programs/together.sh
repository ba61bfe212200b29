#!/bin/bash
# Two different programs in one job.
source "$TEST_SOURCE_DIR/tests/harness/script.sh"
programs=$TEST_BUILD_DIR/tests/api/programs

yonder run -n 1 "$programs/server" : -n $((TEST_RANKS - 1)) "$programs/client"
