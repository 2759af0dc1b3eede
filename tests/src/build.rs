//! Builds firmware images.

use crate::{Board, Image, in_checkout};
use anyhow::{Context, Result, ensure};
use object::read::archive::ArchiveFile;
use std::process::Command;
use std::sync::Mutex;

const C_CARGO_DIR: &str = "target/c/cargo";

/// The example application.
pub fn application(board: Board) -> Result<Image> {
    Ok(rust(board, "bayeslet-firmware", "release", &["bayeslet-firmware"])?.remove(0))
}

/// The C images of these names, in order.
pub fn c(board: Board, names: &[&str]) -> Result<Vec<Image>> {
    // Unlike cargo, CMake does not lock its folder against the tests' other threads.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    let out = in_checkout("target/c").join(board.target());
    run(Command::new("cmake")
        .arg("-S")
        .arg(in_checkout("firmware-example/c"))
        .arg("-B")
        .arg(&out)
        .arg(format!("-DBAYESLET_TARGET={}", board.target()))
        .arg(format!("-DBAYESLET_CARGO_DIR={}", in_checkout(C_CARGO_DIR).display())))?;
    run(Command::new("cmake").arg("--build").arg(&out).arg("--target").args(names))?;
    names.iter().map(|name| Image::open(&out.join(name))).collect()
}

/// The C library's own object file, which holds all the Rust that its functions reach.
pub fn c_library(board: Board) -> Result<Image> {
    let out = in_checkout(C_CARGO_DIR);
    run(Command::new("cargo")
        .current_dir(in_checkout("core/ffi"))
        .args(["build", "--profile", "device", "--target", board.target(), "--target-dir"])
        .arg(&out))?;
    let path = out.join(board.target()).join("device/libbayeslet_ffi.a");
    let archive = std::fs::read(&path)?;
    let mut members = ArchiveFile::parse(&*archive)?.members().flatten();
    let own = members.find(|member| member.name().starts_with(b"bayeslet_ffi"));
    Image::parse(
        &path,
        own.context("the library has no object of its own")?.data(&*archive)?.to_vec(),
    )
}

/// The binaries of these names, in order, from a package in `firmware-example`.
pub fn rust(board: Board, package: &str, profile: &str, names: &[&str]) -> Result<Vec<Image>> {
    let out = in_checkout("firmware-example/target");
    run(Command::new("cargo")
        .current_dir(in_checkout("firmware-example"))
        // The variable would replace the linker's arguments in .cargo/config.toml.
        .env_remove("RUSTFLAGS")
        .args(["build", "--profile", profile, "--package", package, "--target", board.target()])
        .arg("--target-dir")
        .arg(&out)
        .args(names.iter().flat_map(|name| ["--bin", name])))?;
    let out = out.join(board.target()).join(profile);
    names.iter().map(|name| Image::open(&out.join(name))).collect()
}

/// Runs a tool, and shows what it printed only if it fails.
fn run(command: &mut Command) -> Result<()> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    let printed = [output.stdout, output.stderr].concat();
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&printed));
    Ok(())
}
