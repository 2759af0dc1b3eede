//! Cargo's runner for the firmware.

use anyhow::Result;
use bayeslet_tests::{Emulator, Image};

fn main() -> Result<()> {
    let image = Image::open(std::env::args().nth(1).unwrap_or_default().as_ref())?;
    let outcome = Emulator::new(&image).stream(std::io::stdin(), |line| println!("{line}"))?;
    std::process::exit(outcome.status)
}
