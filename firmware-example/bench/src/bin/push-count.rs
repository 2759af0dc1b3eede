//! An integer count, on average over 256.

#![no_std]
#![no_main]

use bayeslet_core::precision::Readings;
use bench::inputs;

#[bench::entry]
fn main() -> ! {
    let (mut summary, readings) = (Readings::new(), inputs::counts());
    let cost = bench::measure(&mut || {
        readings.iter().try_for_each(|&reading| summary.push(reading)).ok().map(|()| 1.0)
    });
    cost.per(256).holding(&summary).send()
}
