//! The committed figures, which no change may raise by more than 5%.

use super::{Row, page};
use crate::{Board, in_checkout};
use anyhow::{Context, Result};
use std::fs;
use std::path::Path;
use std::process::Command;

const PATH: &str = "tests/device-baseline.jsonl";
const ALLOWED_GROWTH: f64 = 1.05;

/// The file's first line names the toolchain, and each other line is a [`Row`].
pub struct Baseline {
    /// The toolchain that gave these figures. Another compiles to other counts.
    pub toolchain: String,
    rows: Vec<Row>,
}

impl Baseline {
    /// Reads the committed file.
    pub fn read() -> Result<Self> {
        let text = fs::read_to_string(in_checkout(PATH)).context(PATH)?;
        let mut lines = text.lines();
        let toolchain = serde_json::from_str(lines.next().unwrap_or_default()).context(PATH)?;
        let rows = lines.map(serde_json::from_str).collect::<Result<_, _>>().context(PATH)?;
        Ok(Self { toolchain, rows })
    }

    /// Replaces the committed file, and its figures in the docs.
    pub fn write(rows: &[Row]) -> Result<()> {
        let mut text = serde_json::to_string(&Self::active_toolchain()?)? + "\n";
        for row in rows {
            text += &(serde_json::to_string(row)? + "\n");
        }
        fs::write(in_checkout(PATH), text).context(PATH)?;
        let path = in_checkout(page::PATH);
        fs::write(&path, page::refreshed(&fs::read_to_string(&path)?, rows)).context(page::PATH)
    }

    /// The lines of the docs' table that differ from these figures.
    pub fn stale_lines(&self) -> Result<Vec<String>> {
        let text = fs::read_to_string(in_checkout(page::PATH)).context(page::PATH)?;
        let fresh = page::refreshed(&text, &self.rows);
        Ok(fresh
            .lines()
            .zip(text.lines())
            .filter(|(new, old)| new != old)
            .map(|(new, _)| new.into())
            .collect())
    }

    /// The compiler, and where its targets came from: rustup's have other soft-float routines.
    pub fn active_toolchain() -> Result<String> {
        let rustc = |argument: &str| -> Result<String> {
            let output = Command::new("rustc").arg(argument).output()?;
            Ok(String::from_utf8(output.stdout)?.trim().to_owned())
        };
        let manifests = Path::new(&rustc("--print=sysroot")?).join("lib/rustlib");
        let from_rustup = Board::ALL
            .iter()
            .any(|board| manifests.join(format!("manifest-rust-std-{}", board.target())).exists());
        let origin = if from_rustup { "rustup" } else { "rust-src" };
        Ok(format!("{}, targets from {origin}", rustc("--version")?))
    }

    /// The figures of `row` that have grown too much.
    pub fn overruns(&self, row: &Row) -> Vec<String> {
        let same = |old: &&Row| old.target == row.target && old.name == row.name;
        let Some(old) = self.rows.iter().find(same) else {
            return vec![format!("{PATH} has no such row")];
        };
        (row.figures().into_iter().zip(old.figures()))
            .filter(|((_, now), (_, before))| *now as f64 > *before as f64 * ALLOWED_GROWTH)
            .map(|((unit, now), (_, before))| format!("{before} {unit} have grown to {now}"))
            .collect()
    }
}
