# shellcheck shell=bash
# Installs what is missing, and says so first. It never removes a package. `dev` sources this file.

tools="${root:?}/target/tools"
export PATH="$PATH:$tools/bin"
[ -z "${TARGETS_FROM_SOURCE:-}" ] || export RUSTUP_AUTO_INSTALL=0

say() { echo "dev: $*" >&2; }

fail() {
  say "$@"
  exit 2
}

has() { command -v "$1" >/dev/null; }

# inside FOLDER COMMAND... In bash 3.2, `set -e` sees a function fail, but not a bare subshell.
inside() (
  cd "$1" || exit
  "${@:2}"
)

may_use_rustup() { [ -z "${TARGETS_FROM_SOURCE:-}" ] && has rustup; }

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
    has "${need%:*}" || missing+=("$need")
  done
  [ ${#missing[@]} = 0 ] || install_packages "${missing[@]}"
}

# install_packages [PROGRAM:]PACKAGE...
install_packages() {
  local need harmless=() install=(apt-get install -qq --yes --no-install-recommends --no-remove)
  has apt-get || fail "please install these (Debian's names) and run again: ${*#*:}"
  say "installing Debian packages: ${*#*:}"
  # One unreachable source fails the update, though the others may hold all that is needed.
  as_root apt-get update -qq >&2 || true
  for need in "$@"; do
    if "${install[@]}" --simulate "${need#*:}" >/dev/null 2>&1; then
      harmless+=("${need#*:}")
    else
      unpack_package "${need%:*}" "${need#*:}"
    fi
  done
  [ ${#harmless[@]} = 0 ] ||
    as_root env DEBIAN_FRONTEND=noninteractive "${install[@]}" "${harmless[@]}" >&2
}

# unpack_package PROGRAM PACKAGE: puts a program whose package conflicts with an installed one
# into $tools, with the libraries that it lacks, and leaves the system alone.
unpack_package() (
  plan=$(apt-get install --simulate --no-install-recommends "$2")
  conflicts=$(awk '$1 == "Remv" { printf " %s", $2 }' <<<"$plan")
  say "installing $2 would remove$conflicts, so it is unpacked into $tools instead"
  mkdir -p "$tools/debian" "$tools/bin"
  cd "$tools/debian" || exit
  awk '$1 == "Inst" { print $2 }' <<<"$plan" | xargs apt-get download -qq -o APT::Sandbox::User=root >&2
  for archive in *.deb; do
    dpkg --extract "$archive" .
    rm "$archive"
  done
  [ -x "usr/bin/$1" ] || fail "$2 does not work unpacked: please install it, and run again"
  cat >"$tools/bin/$1" <<END
#!/bin/sh
debian=\$(dirname "\$0")/../debian
for folder in "\$debian"/lib/*-linux-* "\$debian"/usr/lib/*-linux-*; do
  export LD_LIBRARY_PATH="\$folder\${LD_LIBRARY_PATH:+:\$LD_LIBRARY_PATH}"
done
exec "\$debian/usr/bin/$1" "\$@"
END
  chmod +x "$tools/bin/$1"
)

need_rust() {
  has cargo || fail "Rust is missing: install it with rustup, and run again"
  need_packages cc:build-essential
}

need_component() {
  cargo "$1" --version >/dev/null 2>&1 && return
  may_use_rustup || fail "please install Rust's $2, and run again"
  say "installing $2 with rustup"
  rustup component add "$2" >&2
}

need_cross_compilers() {
  need_packages cmake make arm-none-eabi-gcc:gcc-arm-none-eabi \
    riscv64-unknown-elf-gcc:gcc-riscv64-unknown-elf
  [ -f "$(arm-none-eabi-gcc -print-file-name=libc.a)" ] || install_packages libnewlib-arm-none-eabi
}

need_emulators() { need_packages qemu-system-arm qemu-system-riscv32:qemu-system-misc; }

# need_targets TARGET...: from rustup, or else built from the standard library's source.
need_targets() {
  local target
  for target in "$@"; do
    # The files may be there and yet be of no use, if an earlier compiler built them.
    echo '#![no_std]' | rustc - --target "$target" --crate-type lib --emit dep-info=- \
      >/dev/null 2>&1 && continue
    say "installing the Rust target $target"
    forget_target "$target"
    if may_use_rustup; then
      rustup target add "$target" >&2 && continue
      say "rustup could not add it"
    fi
    build_target "$target"
  done
}

rustlib() { echo "$(rustc --print sysroot)/lib/rustlib"; }

in_toolchain() { if [ -w "$(rustlib)" ]; then "$@"; else as_root "$@"; fi; }

# Deletes what build_target wrote for an earlier compiler, which rustup's updates leave behind.
forget_target() {
  local folder
  folder="$(rustlib)/$1/lib"
  [ -d "$folder" ] || return 0
  [ ! -f "$(rustlib)/manifest-rust-std-$1" ] ||
    fail "the target $1 is installed but does not work: please install it again"
  in_toolchain rm -f "$folder"/lib{core,alloc,compiler_builtins,rustc_std_workspace_core}-*.{rlib,rmeta}
}

# Prints the folder of the standard library's source, for this very compiler.
rust_source() {
  local version library=src/rust/library
  version=$(rustc --version | cut -d' ' -f2)
  if [ -f "$(rustlib)/manifest-rust-src" ] ||
    { may_use_rustup && rustup component add rust-src >/dev/null 2>&1; }; then
    echo "$(rustlib)/$library"
  elif [ -d "$(rustlib)/$library" ] && ! has micromamba; then
    echo "$(rustlib)/$library"
  else
    # Without its manifest, a copy in the toolchain may be an earlier compiler's.
    need_conda "rust-src-$version" "rust-src=$version" --no-deps &&
      echo "$tools/rust-src-$version/lib/rustlib/$library"
  fi
}

build_target() (
  target=$1 folder="$(rustlib)/$1/lib"
  source=$(rust_source)
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  cd "$work" || exit
  say "building $target from rust-src, into $folder"
  mkdir src
  printf '[package]\nname = "empty"\nedition = "2024"\n[workspace]\n' >Cargo.toml
  echo '#![no_std]' >src/lib.rs
  # The variable with the odd name is cargo's only way to take the source from another folder.
  RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Cembed-bitcode=yes -Zforce-unstable-if-unmarked" \
    __CARGO_TESTS_ONLY_SRC_ROOT="$source" \
    cargo build --quiet --release --target-dir out --target "$target" \
    -Zbuild-std=core,alloc -Zbuild-std-features=compiler-builtins-mem
  in_toolchain mkdir -p "$folder"
  rm out/"$target"/release/deps/libempty-*
  in_toolchain cp out/"$target"/release/deps/lib*.{rlib,rmeta} "$folder/"
)

need_pip() { python3 -c 'import ensurepip' 2>/dev/null || install_packages python3 python3-venv; }

# need_python NAME REQUIREMENT...: a virtual environment at $tools/NAME.
need_python() {
  local venv="$tools/$1"
  shift
  is_installed "$venv" "$@" && return
  need_pip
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
  has micromamba || fail "$1 comes from conda-forge: install micromamba, and run again"
  say "installing from conda-forge into $prefix: $*"
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@" >&2 || return
  echo "$*" >"$prefix/installed"
}

is_installed() { [ "$(cat "$1/installed" 2>/dev/null)" = "${*:2}" ]; }
