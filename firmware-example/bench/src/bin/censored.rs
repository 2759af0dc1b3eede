//! The report from an assay that reads from 3.95 to 4.5.

#![no_std]
#![no_main]

use bayeslet_core::precision::{Intervals, Model, Scale};
use bench::{inputs, keep};
use core::hint::black_box;

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        let mut readings = <Intervals>::on(Scale::Linear);
        let (lowest, highest): (f32, f32) = black_box((3.95, 4.5));
        for &reading in inputs::potassium() {
            let pushed = if reading < lowest {
                readings.push_below(lowest)
            } else if reading > highest {
                readings.push_above(highest)
            } else {
                readings.push(reading)
            };
            pushed.ok()?;
        }
        let posterior = Model::new().posterior(&readings);
        let posterior = posterior.as_ref().ok()?;
        Some(keep(&posterior.report(inputs::level()))?.sigma.median)
    })
    .send()
}
