#!/usr/bin/env bash
# Uses the project from outside its checkout, in each way that a user can get it.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
# One target directory for every route, so that the dependencies compile once.
export CARGO_TARGET_DIR="$root/target/outside"

cargo package --quiet --no-verify --allow-dirty --manifest-path "$root/Cargo.toml" \
  --workspace --exclude bayeslet-tests
version=$(cargo pkgid --manifest-path "$root/core/Cargo.toml" | sed 's/.*[@#]//')
for crate in bayeslet bayeslet-core bayeslet-ffi; do
  tar -xf "$CARGO_TARGET_DIR/package/$crate-$version.crate"
done
packaged_core=(--config "patch.crates-io.bayeslet-core.path='$work/bayeslet-core-$version'")

# Cargo would take one route's copy of our crates for another's, and not compile it.
forget_our_crates() { rm -rf "$CARGO_TARGET_DIR"/{,*/}*/.fingerprint/bayeslet*; }

# depends_on_core SOURCE [CARGO_OPTION...]
depends_on_core() {
  echo "a bare-metal crate depends on the core with $1"
  forget_our_crates
  rm -rf user
  mkdir -p user/src
  printf '[package]\nname = "user"\nedition = "2024"\n[dependencies]\n%s\n' \
    "bayeslet-core = { $1, features = [\"defmt\"] }" >user/Cargo.toml
  printf '#![no_std]\npub use bayeslet_core::{mixture, precision, wire};\n' >user/src/lib.rs
  cargo build --quiet --manifest-path user/Cargo.toml --target thumbv6m-none-eabi "${@:2}"
}
depends_on_core "git = \"file://$root\""
depends_on_core "version = \"$version\"" "${packaged_core[@]}"

echo "the packaged C library builds"
forget_our_crates
cargo build --quiet --release --manifest-path "bayeslet-ffi-$version/Cargo.toml" \
  --target thumbv6m-none-eabi "${packaged_core[@]}"

# installs CARGO_INSTALL_OPTION...
installs() {
  echo "cargo install $*"
  forget_our_crates
  rm -rf prefix page.html
  cargo install --quiet --root prefix "$@"
  echo 4.0 3.9 4.0 4.0 4.7 4.2 | prefix/bin/bayeslet precision - --json --report page.html >answer
  # The chi-square closed form puts sigma's median at 0.31557.
  grep -Eq '"median": ?0\.31[56]' answer
  grep -q '<svg' page.html
}
installs --path "$root/host"
installs --git "file://$root" bayeslet
installs --path "bayeslet-$version" "${packaged_core[@]}"
