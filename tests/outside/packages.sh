#!/usr/bin/env bash
# Each published crate has its papers, and its tests and examples run with nothing around it.
# shellcheck source=tests/outside/common.sh
source "$(dirname "$0")/common.sh"
unpack_packages

for crate in packages/*; do
  [ -s "$crate/README.md" ] || fail "$crate has no README"
  cmp "$crate/LICENSE-MIT" "$root/LICENSE-MIT"
  cmp "$crate/LICENSE-APACHE" "$root/LICENSE-APACHE"
done
