//! Text for the example application's UART.

use crate::{Board, in_checkout};
use anyhow::Result;
use bayeslet_input::Reading;
use std::fs;

/// Ends any line that is under way, and then the session.
pub const EXIT: &str = "\nexit\n";

/// The potassium example, and then as many of the simulated effects as the board can hold.
pub fn example(board: Board) -> Result<String> {
    let potassium = fs::read_to_string(in_checkout("firmware-example/example.txt"))?;
    Ok(potassium + &effects(if board == Board::M0 { 300 } else { 1500 })?)
}

/// Deconvolves the first `units` of the simulated effects.
pub fn effects(units: usize) -> Result<String> {
    let mut script = String::from("bins -2.05 4.95 70\n");
    for row in
        fs::read_to_string(in_checkout("tests/reference/effects.csv"))?.lines().skip(1).take(units)
    {
        let cells: Vec<_> = row.split(',').take(2).collect();
        script += &format!("unit {}\n", cells.join(" "));
    }
    Ok(script + "deconvolve\n")
}

/// The designs that the firmware takes, with each reading's group.
#[derive(Clone, Copy, Debug)]
pub enum Groups<'a> {
    /// Repeats of one material.
    None,
    /// Replicates of several specimens.
    Specimens(&'a [u32]),
    /// Runs of one material.
    Runs(&'a [u32]),
}

/// Starts a new series, sends the readings, and asks for the report.
pub fn precision(
    readings: &[Reading],
    groups: Groups,
    log: bool,
    resolution: Option<f64>,
) -> String {
    let (start, groups) = match groups {
        Groups::None => ("new", &[][..]),
        Groups::Specimens(groups) => ("new specimens", groups),
        Groups::Runs(groups) => ("new runs", groups),
    };
    let mut script = String::from(start) + if log { " log" } else { "" };
    // Debug is a float's shortest exact form, with an exponent where one is needed.
    script.extend(resolution.map(|step| format!(" step {step:?}")));

    // The device takes one group at a time. The sort is stable, so each keeps its order.
    let mut rows: Vec<_> = (0..readings.len()).collect();
    rows.sort_by_key(|&row| groups.get(row));
    for group in rows.chunk_by(|&a, &b| groups.get(a) == groups.get(b)) {
        script.extend(group.iter().map(|&row| match readings[row] {
            Reading::Value(value) => format!("\n{value:?}"),
            Reading::Below(limit) => format!("\n<{limit:?}"),
            Reading::Above(limit) => format!("\n>{limit:?}"),
        }));
        script += if groups.is_empty() { "" } else { "\nnext" };
    }
    script + "\nreport\n"
}
