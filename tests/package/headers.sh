#!/bin/bash
# The public headers compile without a warning, as C11 and as C++17, with gcc and with clang.
source "$TEST_SOURCE_DIR/tests/package/common.sh"
need gcc g++ clang clang++

warnings=(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wcast-qual -Wundef -Werror)
read -ra mpi < <("${MPICC:-echo}" --showme:compile | sed 's/-I/-isystem /g')
for compiler in 'gcc -std=c11 -x c' 'clang -std=c11 -x c' 'g++ -std=c++17 -x c++' \
    'clang++ -std=c++17 -x c++'; do
    for option in -O0 -Og -O2 -DYD_NO_INLINE; do
        $compiler $option "${warnings[@]}" -I"$TEST_SOURCE_DIR/api" -c -o hello.o \
            "$TEST_SOURCE_DIR/tests/package/hello.c" || fail "$compiler $option"
    done
    nm hello.o | grep ' U yd_put$' || fail "$compiler doesn't give yd_put C's linkage"
    $compiler "${warnings[@]}" -I"$TEST_SOURCE_DIR/api" -fsyntax-only - <<<'#include <yonder/device.h>'
    [[ -z $MPICC ]] || printf '#include <%s>\n' armci.h armcix.h gpc.h message.h parmci.h |
        $compiler "${warnings[@]}" "${mpi[@]}" -I"$TEST_SOURCE_DIR/bindings/armci/include" \
            -fsyntax-only -
done
