#!/usr/bin/env bash
# A C team with no Rust links each archive of `./dev dist`, and runs it.
# shellcheck source=tests/outside/common.sh
source "$(dirname "$0")/common.sh"
need_emulators
need_cross_compilers
need_old_cmake

"$root/dev" dist written
mv written "third party"
dist="$work/third party"
mkdir no-rust
for program in cargo rustc; do ln -s "$(type -P false)" no-rust/$program; done
PATH=$work/no-rust:$PATH

for part in cortex-m0 cortex-m3 cortex-m4-softfp cortex-m4f cortex-m33 rv32imc rv32imac; do
  say "$part: the archive defines only our names, and needs only libgcc and memcpy's kin"
  readelf --syms --wide "$dist/lib/$part/libbayeslet_ffi.a" | awk '$5 == "GLOBAL" || $5 == "WEAK"' >symbols
  grep -q ' bayeslet_readings_push$' symbols
  grep -Ev ' bayeslet_[a-z0-9_]+$| UND (__[a-z0-9_]+|mem(cpy|move|set|cmp))$' symbols &&
    fail "the symbols above should not be there"
  grep __aeabi_mem symbols && fail "not every C library has the routines above"

  say "$part: every function answers in QEMU"
  rm -rf example
  quietly cmake -S "$root/firmware-example/c" -B example -D PART=$part -D "PREBUILT=$dist"
  grep -q "/lib/$part/" example/CMakeFiles/interface-test.dir/link.txt
  quietly make -C example run-interface-test

  case $part in cortex-*)
    say "$part: CMake 3.13 finds it, and newlib's routines stay as they were"
    quietly configure "$old_cmake" $part -D FLAGS_IN=variable -D "PREBUILT=$dist"
    check_no_side_effects
    ;;
  esac
done

# serves ARCHIVE BOARD FLAGS: a part with no archive of its own links this one, and runs on the
# board, if there is one.
serves() {
  say "$1 also serves $3"
  quietly configure cmake "${2:-cortex-m4f}" -D "OTHER_FLAGS=$3" -D "PREBUILT=$dist"
  grep -q "/lib/$1/" build/CMakeFiles/first.dir/link.txt
  quietly make -C build "${2:+run-}first"
}
serves cortex-m0 cortex-m33 -mcpu=cortex-m23
serves cortex-m3 cortex-m4f "-mcpu=cortex-m4 -mfloat-abi=soft"
serves cortex-m3 cortex-m33 "-mcpu=cortex-m33 -mfloat-abi=soft"
serves cortex-m4-softfp cortex-m33 "-mcpu=cortex-m33 -mfloat-abi=softfp"
serves cortex-m4f "" "-mcpu=cortex-m7 -mfloat-abi=hard -mfpu=fpv5-d16"
