#!/bin/bash
source "$TEST_SOURCE_DIR/tests/harness/script.sh"
need python3

python3 "$TEST_SOURCE_DIR/tests/docs/samples.py"
