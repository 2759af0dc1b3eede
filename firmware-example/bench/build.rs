//! Turns the simulated effects into a constant, since 12 KB of input would crowd a small RAM.

use std::{env, fs};

const EFFECTS: &str = "../../tests/reference/effects.csv";

fn main() {
    let table = fs::read_to_string(EFFECTS).expect("the reference data are in the checkout");
    let column = |index: usize| -> Vec<f32> {
        let cells = table.lines().skip(1).filter_map(|row| row.split(',').nth(index));
        cells.map(|cell| cell.parse().expect("a number")).collect()
    };
    let columns = [column(0), column(1)];
    let out = env::var("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(format!("{out}/effects.rs"), format!("{columns:?}")).expect("OUT_DIR is writable");
    println!("cargo::rerun-if-changed={EFFECTS}");
}
