#!/usr/bin/env bash
# Each published crate has its papers, and its tests and examples run with no checkout around it.
# All are compiled. The `host` stage has run the simulations, so here they wait for --all.
# shellcheck source=tests/outside/common.sh
source "$(dirname "$0")/common.sh"
unpack_packages
cd packages
all=${1:-}
[ "$all" != --all ] || export CARGO_PROFILE_DEV_OPT_LEVEL=2

is_whole() {
  say "$crate has its README and licences, and its tests and examples compile"
  [ -s README.md ]
  cmp LICENSE-MIT "$root/LICENSE-MIT"
  cmp LICENSE-APACHE "$root/LICENSE-APACHE"
  # The tests on public data skip themselves where it is missing.
  grep -rn 'CARGO_MANIFEST_DIR.*\.\./' --include '*.rs' . | grep -v public-data &&
    fail "the paths above leave the package"
  quietly cargo test --no-run
  [ "$all" != --all ] || quietly cargo test
}
for crate in *; do inside "$crate" is_whole; done

# passes CRATE CARGO_TEST_OPTION...
passes() (
  say "$1: cargo test ${*:2}"
  cd "$1"
  quietly cargo test "${@:2}"
  grep -q '^test result: ok. [1-9]' "$work/log"
)
passes bayeslet-ffi
passes bayeslet-input
passes bayeslet-core --test mixture
passes bayeslet --test precision reference

cd bayeslet
for example in potassium picture; do
  say "bayeslet: cargo run --example $example"
  quietly cargo run --example $example
done
