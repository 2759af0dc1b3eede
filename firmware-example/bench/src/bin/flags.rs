//! The checks for outliers, drift, a coarse display and a conflict with the priors.

#![no_std]
#![no_main]

use bayeslet_core::precision::{Scale, Watch};
use bench::{inputs, keep};
use core::hint::black_box;

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        let mut watch = Watch::on(Scale::Linear);
        inputs::potassium().iter().try_for_each(|&reading| watch.push(reading)).ok()?;
        black_box(watch.doubts());
        Some(keep(&inputs::potassium_model().conflict(watch.readings()))?.sigma.into())
    })
    .send()
}
