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
