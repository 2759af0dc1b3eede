//! From the six potassium readings to sigma, mu and the next reading.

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
        Some(keep(&posterior.report(inputs::level()))?.next?.upper)
    })
    .send()
}
