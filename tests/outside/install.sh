#!/usr/bin/env bash
# The command, installed in each way that a user can get it, does its main job.
# shellcheck source=tests/outside/common.sh
source "$(dirname "$0")/common.sh"
need_packages git
unpack_packages

# installs CARGO_INSTALL_OPTION...
installs() {
  say "cargo install $*"
  forget_our_crates
  rm -rf prefix page.html
  # What is in question is the package, so the optimiser's minutes would add nothing.
  quietly cargo install --debug --root prefix "$@"
  echo 4.0 3.9 4.0 4.0 4.7 4.2 | prefix/bin/bayeslet precision - --json --report page.html >answer
  # The chi-square closed form puts sigma's median at 0.31557.
  grep -Eq '"median": ?0\.31[56]' answer
  grep -q '<svg' page.html
}
installs --git "file://$root" bayeslet
installs --path packages/bayeslet
