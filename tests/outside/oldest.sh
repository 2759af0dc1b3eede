#!/usr/bin/env bash
# The packages compile with the lowest versions that they declare, of Rust and of each dependency.
# shellcheck source=tests/outside/common.sh
source "$(dirname "$0")/common.sh"
need_cross_compilers
unpack_packages

# Locks the direct dependencies of the package in this folder at their lower bounds.
lock_lower_bounds() {
  # A user's build has no part in the tests' dependencies, and they must not raise a bound.
  awk '/^\[/ { skip = /^\[dev-dependencies/ } !skip' Cargo.toml >manifest
  mv manifest Cargo.toml
  RUSTC_BOOTSTRAP=1 quietly cargo generate-lockfile -Zdirect-minimal-versions
}

for crate in bayeslet bayeslet-input; do
  say "$crate compiles with its lower bounds"
  inside packages/$crate lock_lower_bounds
  inside packages/$crate quietly cargo check --all-features
done

oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' packages/bayeslet-core/Cargo.toml)
inside packages/bayeslet-core lock_lower_bounds
inside packages/bayeslet-ffi lock_lower_bounds
if may_use_rustup && rustup toolchain install --profile minimal --no-self-update "$oldest" >&2; then
  export RUSTUP_TOOLCHAIN=$oldest
else
  need_conda "rust-$oldest" "rust=$oldest" "rust-std-$(rustc --print host-tuple)=$oldest" --no-deps
  export PATH=$tools/rust-$oldest/bin:$PATH TARGETS_FROM_SOURCE=1
fi
rustc --version | grep -q "^rustc $oldest"
target=thumbv7em-none-eabihf
need_targets $target
export CARGO_TARGET_DIR=$CARGO_TARGET_DIR-$oldest
forget_our_crates

say "the core and the C library compile with Rust $oldest and their lower bounds"
inside packages/bayeslet-core quietly cargo check --all-features --target $target
inside packages/bayeslet-ffi quietly cargo check --target $target

say "the checkout's C library, built with Rust $oldest, answers in QEMU"
need_emulators
quietly cmake -S "$root/firmware-example/c" -B example -D "BAYESLET_CARGO_DIR=$CARGO_TARGET_DIR"
quietly make -C example run-interface-test
