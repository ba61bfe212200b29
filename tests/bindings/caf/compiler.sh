#!/bin/bash
# compiler.sh VERSION
# Builds Yonder for that gfortran from conda-forge, and runs the coarray tests and examples with it.
# The compiler is kept in the build tree.
source "$TEST_SOURCE_DIR/tests/harness/script.sh"
need micromamba

version=$1
prefix=$TEST_BUILD_DIR/gfortran-$version
compiler=$prefix/bin/$(uname -m)-conda-linux-gnu-gfortran
package=gfortran_impl_linux-$(uname -m | sed s/x86_//)
[[ -x $compiler ]] ||
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$package=$version"

"$TEST_SOURCE_DIR/configure" --quiet --enable-werror --prefix="$PWD/installed" FC="$compiler"
mapfile -t programs < <(cd "$TEST_SOURCE_DIR" && printf '%s\n' tests/bindings/caf/*.F90)
make -s -j2 LIBTOOLFLAGS=--silent install >/dev/null
make -s -j2 LIBTOOLFLAGS=--silent "${programs[@]%.F90}" >/dev/null
env -u TEST_SLOW ctest --output-on-failure --no-tests=error -R 'bindings/caf|coarray' | tee log
! grep -q Skipped log || fail "gfortran $version was not accepted"

export PKG_CONFIG_PATH=$PWD/installed/lib/pkgconfig
read -ra libraries < <(pkg-config --libs yonder-caf)
"$compiler" -fcoarray=lib "$TEST_SOURCE_DIR/examples/coarray_heat.f90" "${libraries[@]}"
expect 0 "coarray_heat: correct" -- installed/bin/yonder run -n 4 ./a.out
