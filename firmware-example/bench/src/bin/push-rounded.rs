//! One more rounded reading.

#![no_std]
#![no_main]

use bayeslet_core::precision::{Intervals, Scale};
use bench::inputs;

#[bench::entry]
fn main() -> ! {
    let mut summary = <Intervals>::on(Scale::Linear).with_step(core::hint::black_box(0.1));
    let mut readings = inputs::potassium().iter().copied();
    let last = readings.next_back().unwrap_or_default();
    readings.for_each(|reading| _ = summary.push(reading));
    let cost = bench::measure(&mut || summary.push(last).ok().map(|()| 1.0));
    cost.holding(&summary).send()
}
