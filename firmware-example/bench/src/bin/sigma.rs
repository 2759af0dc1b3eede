//! From the six potassium readings to the mean, median and interval of sigma.

#![no_std]
#![no_main]

use bayeslet_core::precision::Scale;
use bench::{inputs, keep, summarise};

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        let readings = summarise(Scale::Linear, inputs::potassium())?;
        let posterior = inputs::potassium_model().posterior(&readings);
        let posterior = posterior.as_ref().ok()?;
        keep(&posterior.sigma(inputs::level()))?.mean
    })
    .send()
}
