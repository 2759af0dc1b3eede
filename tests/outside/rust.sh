#!/usr/bin/env bash
# A bare-metal crate in a workspace of its own depends on the core, beside the newest postcard.
# shellcheck source=tests/outside/common.sh
source "$(dirname "$0")/common.sh"
need_packages git
need_cross_compilers
target=thumbv6m-none-eabi
need_targets $target
unpack_packages

# depends_on_core FOLDER SOURCE
depends_on_core() (
  say "a workspace depends on the core with $2"
  forget_our_crates
  mkdir -p "$1/firmware/src"
  cd "$1"
  printf '[workspace]\nmembers = ["firmware"]\nexclude = ["bayeslet"]\nresolver = "3"\n' >Cargo.toml
  cat >firmware/Cargo.toml <<END
[package]
name = "firmware"
edition = "2024"

[dependencies]
bayeslet-core = { $2, features = ["defmt"] }
postcard = { version = "1.2", default-features = false }
END
  printf '#![no_std]\npub use bayeslet_core::{mixture, precision, wire};\n' >firmware/src/lib.rs
  quietly cargo build --target $target
)
depends_on_core by-git "git = \"file://$root\""
git clone --quiet "$root" by-path/bayeslet
depends_on_core by-path 'path = "../bayeslet/core"'
depends_on_core packages/user "version = \"$version\""

say "with the newest dependencies, only saving and sending link a path to a panic"
forget_our_crates
rm packages/bayeslet-ffi/Cargo.lock
quietly cmake -D BAYESLET_TARGET=$target -D "BAYESLET_CARGO_DIR=$CARGO_TARGET_DIR" \
  -P packages/bayeslet-ffi/cmake/archive.cmake
arm-none-eabi-nm --extern-only --defined-only libbayeslet_ffi.a |
  awk '$2 == "T" && $3 !~ /_(save|send|send_with)$/ { print "--undefined=" $3 }' >kept
arm-none-eabi-ld --relocatable --gc-sections @kept libbayeslet_ffi.a -o kept.o
arm-none-eabi-nm kept.o >symbols
grep -q bayeslet_readings_restore symbols
! grep -E 'panic|rust_begin_unwind' symbols || fail "the symbols above should not be there"
