#!/bin/bash
# The library has a versioned soname, and exports what its headers declare and nothing else.
source "$TEST_SOURCE_DIR/tests/package/common.sh"
library=$TEST_BUILD_DIR/.libs/libyonder.so

expect 0 'soname: \[libyonder\.so\.0\]' -- readelf -d "$library"

nm -D --defined-only "$library" | awk '{print $3}' | sort >exported
if grep -Ev '^(yd|YD)_' exported; then fail "these names have no prefix"; fi

printf '#include <%s>\n' yonder.h yonder/device.h >all.c
$CC -E -P -I"$TEST_SOURCE_DIR/api" all.c | grep -Eo '\b(yd|YD)_\w+' | sort -u >mentioned
if comm -23 exported mentioned | grep .; then fail "no header declares these exports"; fi

$CC -E -P -DYD_NO_INLINE -I"$TEST_SOURCE_DIR/api" all.c | grep -Ev '^( |typedef|static)' |
    grep -Eo '\byd_\w+\(' | tr -d '(' | sort -u >declared
grep -qx yd_put declared || fail "the declarations weren't found"
if comm -13 exported declared | grep .; then fail "the library lacks these functions"; fi

# Fortran and dlopen need these by name, even if a header makes one a macro.
for name in acc acc_strided alloc alloc_local allreduce atomic barrier call cas complete finalize \
    flush flush_all free free_local get get_strided init last_error membar method_register \
    notice_take ptr_add ptr_local ptr_on ptr_rank put put_strided rank reply send set_error_mode \
    size test wait wait_for; do
    grep -qx "yd_$name" exported || fail "the library lacks yd_$name"
done
