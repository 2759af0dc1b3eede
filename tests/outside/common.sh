# shellcheck shell=bash
# Each script here uses the project as someone else would, from an empty folder.

set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=.ci/install.sh
source "$root/.ci/install.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# One target folder for every route, so that the dependencies compile once.
export CARGO_TARGET_DIR="$root/target/outside"
export CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0

# Cargo would take one route's copy of our crates for another's, and not compile it.
forget_our_crates() { rm -rf "$CARGO_TARGET_DIR"/{,*/}*/.fingerprint/bayeslet*; }

# quietly COMMAND...: shows what it printed only if it fails.
quietly() {
  "$@" >"$work/log" 2>&1 </dev/null && return
  cat "$work/log" >&2
  fail "this failed: $*"
}

# Unpacks the published crates into packages/NAME. Under packages/, they stand in for a registry's.
unpack_packages() {
  local crate
  version=$(cargo pkgid --manifest-path "$root/core/Cargo.toml" | sed 's/.*[@#]//')
  quietly cargo package --no-verify --allow-dirty --manifest-path "$root/Cargo.toml" \
    --workspace --exclude bayeslet-tests
  mkdir -p packages/.cargo
  for crate in bayeslet bayeslet-core bayeslet-ffi bayeslet-input; do
    tar -xf "$CARGO_TARGET_DIR/package/$crate-$version.crate"
    mv "$crate-$version" "packages/$crate"
  done
  cat >packages/.cargo/config.toml <<END
[patch.crates-io]
bayeslet-core.path = "bayeslet-core"
bayeslet-input.path = "bayeslet-input"
END
  forget_our_crates
}

# Sets old_cmake to CMake 3.13, the oldest that the project supports.
need_old_cmake() {
  old_cmake=$tools/cmake-3.13/cmake/data/bin/cmake
  if [ "$(uname -sm)" != "Linux x86_64" ]; then
    say "there is no CMake 3.13 for this machine, so the installed one stands in"
    old_cmake=cmake
  elif [ ! -x "$old_cmake" ]; then
    need_python pip pip
    "$tools/pip/bin/pip" install --quiet --disable-pip-version-check --target "$tools/cmake-3.13" \
      --only-binary :all: --python-version 3.7 --platform manylinux1_x86_64 cmake==3.13.3
    chmod +x "$old_cmake"
  fi
}

# configure CMAKE PART OPTION...: the user's C project, afresh, in the folder build.
configure() {
  rm -rf build
  "$1" -S "$root/tests/outside/c" -B build -D "PART=$2" "${@:3}" \
    -D "CMAKE_TOOLCHAIN_FILE=$root/firmware-example/c/toolchain.cmake"
}

# The timer's ticks for the library's answer, in the project as it was last configured.
ticks_for_sigma() {
  quietly make -C build run-first
  awk '$1 == "bayeslet" { print $2 }' build/first.txt
}

# same_routines IMAGE: whether it has the symbols and the timings of the firmware without us.
same_routines() {
  local image
  for image in alone "$1"; do
    quietly make -C build "run-$image"
    arm-none-eabi-nm --print-size "build/$image" |
      awk 'NF == 4 && $3 ~ /[TW]/ && $4 != "main" { print $4, $2 }' | sort >"$image.symbols"
  done
  comm -23 alone.symbols "$1.symbols" | sed 's/^/replaced: /' >differences
  # An instruction is at least eight ticks, and the timer's phase is worth one.
  awk 'NR == FNR { alone[$1] = $2; next }
    $1 in alone && ($2 - alone[$1]) ^ 2 > 1 { print "ticks:", $1, alone[$1], "become", $2 }' \
    build/alone.txt "build/$1.txt" >>differences
  [ ! -s differences ]
}

# Fails unless the application is left as it was, with the library first or last in the link.
check_no_side_effects() {
  local order
  for order in first last; do
    same_routines $order || fail "linked $order, the library changes the application: $(cat differences)"
  done
}
