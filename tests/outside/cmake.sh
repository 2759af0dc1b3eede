#!/usr/bin/env bash
# A C project with newlib builds the library from source, with CMake.
# shellcheck source=tests/outside/common.sh
source "$(dirname "$0")/common.sh"
need_emulators
need_cross_compilers
need_targets thumbv6m-none-eabi thumbv7em-none-eabi thumbv7em-none-eabihf
need_old_cmake
cargo_dir=$root/target/c/cargo
checkout=(-D "SOURCE=$root/core/ffi" -D "BAYESLET_CARGO_DIR=$cargo_dir")

say "CMake 3.13 takes BAYESLET_TARGET on the first configure, and the application is unchanged"
quietly configure "$old_cmake" cortex-m4f "${checkout[@]}" -D RUST_TARGET=thumbv7em-none-eabihf \
  -D "CONTROL=$cargo_dir/thumbv7em-none-eabihf/device/libbayeslet_ffi.a"
check_no_side_effects
hard=$(ticks_for_sigma)

say "the same check does see what cargo's own archive replaces"
same_routines control || true
grep -q 'replaced: sinf' differences
grep -q 'ticks: memcpy' differences

# uses_fpu CMAKE OPTION...
uses_fpu() {
  say "softfp uses the FPU, with ${*:2}"
  quietly configure "$1" cortex-m4-softfp "${checkout[@]}" "${@:2}"
  softfp=$(ticks_for_sigma)
  [ "$softfp" -lt $((hard * 5 / 4)) ] || fail "softfp takes $softfp ticks, and hard float $hard"
}
uses_fpu "$old_cmake" -D FLAGS_IN=variable
uses_fpu "$old_cmake" -D FLAGS_IN=directory -D RUST_TARGET=thumbv7em-none-eabihf
uses_fpu cmake -D FLAGS_IN=target

say "flags that name no part get a message"
configure "$old_cmake" cortex-m4f "${checkout[@]}" >refusal 2>&1 && fail "it was accepted"
grep -q BAYESLET_TARGET refusal

say "the packaged crate builds in the same way"
unpack_packages
quietly configure "$old_cmake" cortex-m0 -D FLAGS_IN=directory \
  -D "SOURCE=$work/packages/bayeslet-ffi" -D "BAYESLET_CARGO_DIR=$CARGO_TARGET_DIR"
check_no_side_effects
