#!/bin/bash
# expect.sh STATUS [PATTERN...] -- COMMAND...
# Passes if COMMAND ends with STATUS (a number, or `nonzero`) and prints a match for every PATTERN,
# an extended regular expression.
set -u

wanted=$1
shift
patterns=()
while [[ $1 != -- ]]; do
    patterns+=("$1")
    shift
done
shift

output=$("$@" 2>&1)
status=$?
printf '%s\n' "$output"

if [[ $status == 77 && $wanted != 77 ]]; then
    exit 77
fi
if [[ $wanted != "$status" && ($wanted != nonzero || $status == 0) ]]; then
    echo "FAILED: the status is $status, and should be $wanted: $*"
    exit 1
fi
for pattern in "${patterns[@]}"; do
    if ! grep -Eq -- "$pattern" <<<"$output"; then
        echo "FAILED: the output has no match for '$pattern': $*"
        exit 1
    fi
done
