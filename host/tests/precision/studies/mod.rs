//! Studies: against published figures and closed forms, and their error rates by simulation.

mod designs;
mod laboratory;
mod simulation;

use bayeslet::input::Table;
use bayeslet::precision::study::{Design, Layout, Study};

fn read(table: &Table, design: Design<&str>, by: &[&str]) -> Vec<Study> {
    let by = by.iter().map(ToString::to_string).collect();
    Layout { design: design.map(ToString::to_string), by, ..Layout::default() }
        .read(table)
        .unwrap()
        .0
}
