#!/bin/bash
# The library exports every entry point that the compiler knows of, and no other of its kind.
source "$TEST_SOURCE_DIR/tests/harness/script.sh"
need nm strings

nm -D --defined-only "$TEST_BUILD_DIR/.libs/libyonder-caf.so" | awk '$3 !~ /^__wrap_/ {print $3}' |
    sort >ours
strings "$($FC -print-prog-name=f951)" | grep -E '^_gfortran_caf_[a-z_]+$' | sort -u >theirs
(($(wc -l <theirs) > 40)) || fail "the compiler's entry points weren't found"
diff ours theirs || fail "the exports (<) differ from the compiler's entry points (>)"
