#!/bin/bash
# Cross-compiles for aarch64, and runs a job there under emulation. Debian's arm64 packages are
# unpacked in the scratch folder, so the machine's own stay as they are.
source "$TEST_SOURCE_DIR/tests/package/common.sh"
need aarch64-linux-gnu-gcc qemu-aarch64 apt-get dpkg-deb
sysroot=$scratch/sysroot
libdir=$sysroot/usr/lib/aarch64-linux-gnu

mkdir -p apt/{lists,archives}/partial
touch apt/status
apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=true
    -o Dir::State="$scratch/apt" -o Dir::State::status="$scratch/apt/status"
    -o Dir::Cache="$scratch/apt" -o APT::Sandbox::User="$(id -un)")
{ "${apt[@]}" update && "${apt[@]}" install -y --download-only --no-install-recommends \
    libucx-dev libpmix-dev libjemalloc-dev libhwloc-dev; } || skip "apt has no arm64 packages"
for package in apt/archives/lib*.deb apt/archives/zlib*.deb; do
    dpkg-deb --extract "$package" "$sysroot"
done

# CPPFLAGS keeps the headers of the cross-compiler's own C library from mixing with these.
copy_tree source
mkdir build
cd build
../source/configure --quiet --enable-werror --host=aarch64-linux-gnu \
    --build="$(../source/build-aux/config.guess)" CC="aarch64-linux-gnu-gcc --sysroot=$sysroot" \
    CPPFLAGS="-isystem $sysroot/usr/include/aarch64-linux-gnu -isystem $sysroot/usr/include" \
    FC=no MPICC= MPIRUN= PKG_CONFIG="env PKG_CONFIG_SYSROOT_DIR=$sysroot pkg-config" \
    PKG_CONFIG_LIBDIR="$libdir/pkgconfig" LDFLAGS="-Wl,-rpath-link,$libdir:$sysroot/lib/aarch64-linux-gnu"
make -s -j "$(nproc)" libyonder.la bin/yonder tests/package/later_library
expect 0 AArch64 -- readelf -h .libs/libyonder.so

emulate=(qemu-aarch64 -L "$sysroot")
expect 0 'accumulates use +NEON' -- "${emulate[@]}" bin/yonder info topology
expect_hello yonder run -n 2 "${emulate[@]}" tests/package/later_library
