//! Builds firmware images.

use crate::{Board, Image, in_checkout};
use anyhow::{Context, Result, bail, ensure};
use object::read::archive::ArchiveFile;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;

/// The name of the example application's package and image.
pub const APPLICATION: &str = "bayeslet-firmware";

/// The example application.
pub fn application(board: Board) -> Result<Image> {
    Ok(rust(board, APPLICATION, "release", &[APPLICATION])?.remove(0))
}

/// The C images of these names, in order.
pub fn c(board: Board, names: &[&str]) -> Result<Vec<Image>> {
    let out = cmake(board, names)?;
    names.iter().map(|name| Image::open(&out.join(name))).collect()
}

/// The C library's one object file, which holds all the Rust that its functions reach.
pub fn c_library(board: Board) -> Result<Image> {
    let path = cmake(board, &["bayeslet-cargo"])?.join("bayeslet/libbayeslet_ffi.a");
    let archive = std::fs::read(&path)?;
    let [object] = &ArchiveFile::parse(&*archive)?.members().collect::<Result<Vec<_>, _>>()?[..]
    else {
        bail!("{} should have one member", path.display());
    };
    Image::parse(&path, object.data(&*archive)?.to_vec())
}

/// Builds these targets of the C example, and gives their folder.
fn cmake(board: Board, targets: &[&str]) -> Result<PathBuf> {
    // Unlike cargo, CMake does not lock its folder against the tests' other threads.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    let out = in_checkout("target/c").join(board.part());
    run(Command::new("cmake")
        .arg("-S")
        .arg(in_checkout("firmware-example/c"))
        .arg("-B")
        .arg(&out)
        .arg(format!("-DPART={}", board.part()))
        .arg(format!("-DBAYESLET_CARGO_DIR={}", in_checkout("target/c/cargo").display())))?;
    run(Command::new("cmake").arg("--build").arg(&out).arg("--target").args(targets))?;
    Ok(out)
}

/// The example on RTIC, for the Cortex-M4F.
pub fn sampler() -> Result<Image> {
    let name = "bayeslet-sampler";
    Ok(cargo("firmware-example/rtic", Board::M4f, name, "release", &[name])?.remove(0))
}

/// The binaries of these names, in order, from a package in `firmware-example`.
pub fn rust(board: Board, package: &str, profile: &str, names: &[&str]) -> Result<Vec<Image>> {
    cargo("firmware-example", board, package, profile, names)
}

fn cargo(
    folder: &str,
    board: Board,
    package: &str,
    profile: &str,
    names: &[&str],
) -> Result<Vec<Image>> {
    let out = in_checkout("firmware-example/target");
    run(Command::new("cargo")
        .current_dir(in_checkout(folder))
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
