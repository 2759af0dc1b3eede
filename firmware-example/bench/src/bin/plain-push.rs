//! One more reading, in the summary that takes them as independent.

#![no_std]
#![no_main]

use bayeslet_core::precision::Plain;
use bench::inputs;

#[bench::entry]
fn main() -> ! {
    let mut summary = Plain::new();
    let mut readings = inputs::potassium().iter().copied();
    let last = readings.next_back().unwrap_or_default();
    readings.for_each(|reading| _ = summary.push(reading));
    let cost = bench::measure(&mut || summary.push(last).ok().map(|()| 1.0));
    cost.holding(&summary).send()
}
