#!/bin/bash
# A harness that can't fail would hide every other failure.
source "$TEST_SOURCE_DIR/tests/harness/script.sh"
sample=$TEST_BUILD_DIR/tests/harness/sample

expect 0 -- "$sample"
expect 1 'sample.c:[0-9]+: FAILED: strcmp' -- "$sample" true
expect nonzero 'is 1, and should be 0' -- "$sample" equal
expect 1 'should contain "absent"' -- "$sample" contains
expect 77 'skipped: as asked' -- "$sample" skip

if expect nonzero -- true; then fail "success passed for a failure"; fi
if expect 2 -- false; then fail "a wrong status passed"; fi
if expect 0 one two -- echo one; then fail "a missing message passed"; fi
