# shellcheck shell=bash
# Installs what is missing, and says so first. `dev` sources this file.

tools="${root:?}/target/tools"

say() { echo "dev: $*" >&2; }

fail() {
  say "$@"
  exit 2
}

has() { command -v "$1" >/dev/null; }

as_root() {
  if [ "$(id -u)" = 0 ]; then
    "$@"
  elif has sudo; then
    sudo "$@"
  else
    fail "this needs root, and there is no sudo: $*"
  fi
}

# need_packages PROGRAM[:PACKAGE]...: the Debian packages of the programs that are missing.
need_packages() {
  local need missing=()
  for need in "$@"; do
    has "${need%:*}" || missing+=("${need#*:}")
  done
  [ ${#missing[@]} = 0 ] || install_packages "${missing[@]}"
}

install_packages() {
  has apt-get || fail "please install these (Debian's names) and run again: $*"
  say "installing Debian packages: $*"
  # One unreachable source fails the update, though the others may hold all that is needed.
  as_root apt-get update -qq >&2 || true
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "$@" >&2
}

need_rust() {
  has cargo || fail "Rust is missing: install it with rustup, and run again"
  need_packages cc:build-essential
}

need_component() {
  cargo "$1" --version >/dev/null 2>&1 && return
  say "installing $2 with rustup"
  rustup component add "$2" >&2
}

need_micromamba() {
  has micromamba || fail "$1 comes from conda-forge: install micromamba, and run again"
}

# need_targets TARGET...: from rustup, or else built from the standard library's source.
need_targets() {
  local target rustlib
  rustlib="$(rustc --print sysroot)/lib/rustlib"
  for target in "$@"; do
    compgen -G "$rustlib/$target/lib/libcore-*.rlib" >/dev/null && continue
    say "installing the Rust target $target"
    if [ -z "${TARGETS_FROM_SOURCE:-}" ] && has rustup; then
      rustup target add "$target" >&2 && continue
      say "rustup could not add it"
    fi
    build_target "$target" "$rustlib"
  done
}

build_target() (
  target=$1 rustlib=$2
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  cd "$work" || exit
  in_toolchain() { if [ -w "$rustlib" ]; then "$@"; else as_root "$@"; fi; }

  if [ ! -d "$rustlib/src/rust/library" ]; then
    say "installing rust-src"
    if ! rustup component add rust-src >/dev/null 2>&1; then
      need_micromamba "without rustup's server, rust-src"
      micromamba create --quiet --yes --prefix "$work/source" --channel conda-forge --no-deps \
        "rust-src=$(rustc --version | cut -d' ' -f2)" >&2
      in_toolchain cp -rL source/lib/rustlib/src "$rustlib/"
    fi
  fi

  say "building $target from rust-src, into $rustlib"
  mkdir src
  printf '[package]\nname = "empty"\nedition = "2024"\n[workspace]\n' >Cargo.toml
  echo '#![no_std]' >src/lib.rs
  RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Cembed-bitcode=yes -Zforce-unstable-if-unmarked" \
    cargo build --quiet --release --target-dir out --target "$target" \
    -Zbuild-std=core,alloc -Zbuild-std-features=compiler-builtins-mem
  in_toolchain mkdir -p "$rustlib/$target/lib"
  in_toolchain cp out/"$target"/release/deps/lib{core,alloc,compiler_builtins}-*.{rlib,rmeta} \
    "$rustlib/$target/lib/"
)

# need_python NAME REQUIREMENT...: a virtual environment at $tools/NAME.
need_python() {
  local venv="$tools/$1"
  shift
  is_installed "$venv" "$@" && return
  python3 -c 'import ensurepip' 2>/dev/null || install_packages python3 python3-venv
  say "installing from PyPI into $venv: $*"
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check "$@" >&2
  echo "$*" >"$venv/installed"
}

# need_conda NAME PACKAGE...: an environment at $tools/NAME.
need_conda() {
  local prefix="$tools/$1"
  shift
  is_installed "$prefix" "$@" && return
  need_micromamba "$1"
  say "installing from conda-forge into $prefix: $*"
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@" >&2
  echo "$*" >"$prefix/installed"
}

is_installed() { [ "$(cat "$1/installed" 2>/dev/null)" = "${*:2}" ]; }
