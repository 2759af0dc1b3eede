//! One more reading, with the checks for outliers and drift.

#![no_std]
#![no_main]

use bayeslet_core::precision::{Scale, Watch};
use bench::inputs;

#[bench::entry]
fn main() -> ! {
    let mut summary = Watch::on(Scale::Linear);
    let mut readings = inputs::potassium().iter().copied();
    let last = readings.next_back().unwrap_or_default();
    readings.for_each(|reading| _ = summary.push(reading));
    let cost = bench::measure(&mut || summary.push(last).ok().map(|()| 1.0));
    cost.holding(&summary).send()
}
