//! The report for readings rounded to 0.1.

#![no_std]
#![no_main]

use bayeslet_core::precision::{Intervals, Model, Scale};
use bench::{inputs, keep};
use core::hint::black_box;

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        let mut readings = <Intervals>::on(Scale::Linear).with_step(black_box(0.1));
        inputs::potassium().iter().try_for_each(|&reading| readings.push(reading)).ok()?;
        let posterior = Model::new().posterior(&readings);
        let posterior = posterior.as_ref().ok()?;
        Some(keep(&posterior.report(inputs::level()))?.sigma.median)
    })
    .send()
}
