//! Cargo's runner for the firmware.

use anyhow::{Context, Result};
use bayeslet_tests::{Emulator, Image, build, script};
use clap::Parser;
use std::fs;
use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;
use std::time::Duration;

/// Boots an image in QEMU, prints its defmt log, and exits with its status.
#[derive(Parser)]
#[command(bin_name = "./dev boot")]
struct Arguments {
    /// The ELF file, which also tells the board
    image: PathBuf,
    /// What to send to the UART; `-` is standard input [default: the instrument's example]
    input: Option<PathBuf>,
    /// Write what the UART sends to this file
    #[arg(long, value_name = "FILE")]
    capture: Option<PathBuf>,
    /// Fail after this many seconds [default: 300, or none while you type]
    #[arg(long, value_name = "SECONDS")]
    time_limit: Option<u64>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let image = Image::open(&arguments.image)?;
    let mut time_limit = Emulator::TIME_LIMIT;
    let input: Box<dyn Read + Send> = match &arguments.input {
        None if !arguments.image.ends_with(build::APPLICATION) => Box::new(io::empty()),
        None => {
            eprintln!(
                "Running the example. For your own input: cargo run -- FILE, or cargo run -- -"
            );
            Box::new(io::Cursor::new(script::example(image.board)?))
        }
        Some(path) if path.as_os_str() == "-" => {
            if io::stdin().is_terminal() {
                time_limit = Duration::MAX;
            }
            Box::new(io::stdin())
        }
        Some(path) => Box::new(io::Cursor::new(
            fs::read(path).with_context(|| format!("cannot read {}", path.display()))?,
        )),
    };
    let outcome = Emulator::new(&image)
        .time_limit(arguments.time_limit.map_or(time_limit, Duration::from_secs))
        .show(input.chain(script::EXIT.as_bytes()))?;
    if let Some(path) = &arguments.capture {
        fs::write(path, outcome.uart)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    std::process::exit(outcome.status)
}
