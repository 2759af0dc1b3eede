//! The device's table in `docs/figures.md`, which is a view of the baseline.

use super::{Row, grouped};
use crate::Board;

/// The page, from the checkout's top.
pub const PATH: &str = "docs/figures.md";

/// The page with each line that names an operation written again from these rows.
pub fn refreshed(page: &str, rows: &[Row]) -> String {
    let refreshed = |line: &str| {
        let (name, _) = line.strip_prefix("| `")?.split_once("` |")?;
        let on =
            |board: Board| rows.iter().find(|row| row.name == name && row.target == board.target());
        let instructions =
            |board| on(board).map(|row| cell(row.instructions, row.worst_instructions));
        let Row { ram_bytes, worst_ram_bytes, flash_bytes, .. } = *on(Board::M4f)?;
        let [m4f, m0, riscv] = Board::ALL.map(|board| instructions(board).unwrap_or_default());
        let (ram, flash) = (cell(ram_bytes, worst_ram_bytes), grouped(flash_bytes));
        Some(format!("| `{name}` | {m4f} | {ram} | {flash} | {m0} | {riscv} |"))
    };
    page.lines().map(|line| refreshed(line).unwrap_or_else(|| line.into()) + "\n").collect()
}

fn cell(typical: u64, worst: Option<u64>) -> String {
    grouped(typical) + &worst.map(|worst| format!(" / **{}**", grouped(worst))).unwrap_or_default()
}
