//! Turns the simulated effects into a constant, since 12 KB of input would crowd a small RAM.

use std::{env, fs};

const EFFECTS: &str = "../../tests/reference/effects.csv";

fn main() {
    let table = fs::read_to_string(EFFECTS).expect("the reference data are in the checkout");
    let units: Vec<Vec<f32>> = table
        .lines()
        .skip(1)
        .map(|row| row.split(',').take(2).map(|cell| cell.parse().expect("a number")).collect())
        .collect();
    let out = env::var("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(format!("{out}/effects.rs"), format!("{units:?}")).expect("OUT_DIR is writable");
    println!("cargo::rerun-if-changed={EFFECTS}");
}
