//! The host's half of the device benchmark: instructions, RAM and flash for each operation.

mod baseline;
mod operations;
mod page;

pub use baseline::Baseline;
pub use operations::{Kind, OPERATIONS, Operation};

use crate::{Emulator, Image};
use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

/// What one operation costs on one target.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    /// Rust's name for the target.
    pub target: String,
    /// The operation.
    pub name: String,
    /// Instructions executed, which are not cycles.
    pub instructions: u64,
    /// Stack, state and statics, without the input.
    pub ram_bytes: u64,
    /// Code and constants, without the input.
    pub flash_bytes: u64,
    /// The most instructions on this input or any of the seeded sweep, if there is one.
    pub worst_instructions: Option<u64>,
    /// The most RAM, likewise.
    pub worst_ram_bytes: Option<u64>,
}

impl Row {
    /// Takes in the worst case of the sweep.
    pub fn with_worst(self, sweep: &Self) -> Self {
        Self {
            worst_instructions: Some(self.instructions.max(sweep.instructions)),
            worst_ram_bytes: Some(self.ram_bytes.max(sweep.ram_bytes)),
            ..self
        }
    }

    /// Each figure with its unit. Without a sweep, the worst case is the one that was run.
    fn figures(&self) -> [(&'static str, u64); 5] {
        [
            ("instructions", self.instructions),
            ("bytes of RAM", self.ram_bytes),
            ("bytes of flash", self.flash_bytes),
            ("instructions at worst", self.worst_instructions.unwrap_or(self.instructions)),
            ("bytes of RAM at worst", self.worst_ram_bytes.unwrap_or(self.ram_bytes)),
        ]
    }
}

/// One run of an image, with the harness's own cost still in it.
pub struct Measurement {
    row: Row,
    /// The figure that the operation computed, or NaN if it failed.
    pub answer: f32,
    /// How many readings the count is the mean of.
    share: u64,
}

impl Measurement {
    /// Runs the image.
    pub fn of(name: &str, image: &Image) -> Result<Self> {
        // A tick is up to 100 instructions at first. A short operation runs again with a clock so
        // slow that an instruction takes several ticks; a long one would wrap the timer.
        let mut counted = count(image, 0, &[])?;
        if counted.0 < 100_000_000 {
            counted = count(image, 9, &[])?;
        }
        Ok(Self::new(name, image, counted))
    }

    /// Runs a sweep's image on this input. Its count is that of the longest case, to the nearest tick.
    pub fn of_sweep(image: &Image, input: &[u8]) -> Result<Self> {
        Ok(Self::new("sweep", image, count(image, 0, input)?))
    }

    fn new(
        name: &str,
        image: &Image,
        (instructions, ram_bytes, answer, share): (u64, u64, f32, u64),
    ) -> Self {
        let input_bytes = image.size_of_symbols(|name| name.contains("inputs"));
        let row = Row {
            target: image.board.target().to_owned(),
            name: name.to_owned(),
            instructions,
            ram_bytes: ram_bytes + image.static_ram_bytes,
            flash_bytes: image.flash_bytes - input_bytes,
            worst_instructions: None,
            worst_ram_bytes: None,
        };
        Self { row, answer, share }
    }

    /// The cost beyond that of the harness.
    pub fn beyond(&self, empty: &Self) -> Row {
        Row {
            instructions: self.row.instructions.saturating_sub(empty.row.instructions / self.share),
            ram_bytes: self.row.ram_bytes.saturating_sub(empty.row.ram_bytes),
            flash_bytes: self.row.flash_bytes.saturating_sub(empty.row.flash_bytes),
            ..self.row.clone()
        }
    }
}

/// Instructions, RAM, the answer and the share, from a run in which an instruction takes 2^`shift` ns.
fn count(image: &Image, shift: u8, input: &[u8]) -> Result<(u64, u64, f32, u64)> {
    // An image that waits for input must be able to sleep. It does not while it is timed.
    let sleep = if input.is_empty() { "off" } else { "on" };
    let mut emulator =
        Emulator::new(image).option("-icount", &format!("shift={shift},sleep={sleep}"));
    if image.board == crate::Board::M0 {
        emulator = emulator.option("-global", "nrf51-soc.sram-size=1048576");
    }
    let outcome = emulator.run(input)?;
    ensure!(outcome.status == 0, "{} exited with {}", image.path.display(), outcome.status);
    let (&[ticks, ram_bytes, answer, share], []) = outcome.uart.as_chunks() else {
        bail!("{} sent {} bytes, not four words", image.path.display(), outcome.uart.len());
    };
    let nanoseconds = f64::from(u32::from_le_bytes(ticks)) * image.board.tick_nanoseconds();
    let instructions =
        (nanoseconds / f64::from(1 << shift) / f64::from(u32::from_le_bytes(share))).round() as u64;
    Ok((
        instructions,
        u32::from_le_bytes(ram_bytes).into(),
        f32::from_le_bytes(answer),
        u32::from_le_bytes(share).into(),
    ))
}

/// 1386000 as 1,386,000.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
