//! Builds firmware images.

use crate::{Board, Image, in_checkout};
use anyhow::{Context, Result, ensure};
use std::process::Command;

/// The example application.
pub fn application(board: Board) -> Result<Image> {
    Ok(cargo(board, "bayeslet-firmware", &["bayeslet-firmware"])?.remove(0))
}

/// The benchmark's images of these names, in order.
pub fn benchmarks(board: Board, names: &[&str]) -> Result<Vec<Image>> {
    cargo(board, "bench", names)
}

fn cargo(board: Board, package: &str, names: &[&str]) -> Result<Vec<Image>> {
    let out = in_checkout("firmware-example/target");
    run(Command::new("cargo")
        .current_dir(in_checkout("firmware-example"))
        // The variable would replace the linker's arguments in .cargo/config.toml.
        .env_remove("RUSTFLAGS")
        .args(["build", "--quiet", "--release", "--package", package, "--target", board.target()])
        .arg("--target-dir")
        .arg(&out)
        .args(names.iter().flat_map(|name| ["--bin", name])))?;
    let out = out.join(board.target()).join("release");
    names.iter().map(|name| Image::open(&out.join(name))).collect()
}

/// Runs a tool, and shows what it printed only if it fails.
fn run(command: &mut Command) -> Result<()> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    let printed = [output.stdout, output.stderr].concat();
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&printed));
    Ok(())
}
