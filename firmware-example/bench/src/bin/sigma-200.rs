//! The sigma operation on the summary of 200 readings whose SD is 0.02.

#![no_std]
#![no_main]

use bayeslet_core::precision::Scale;
use bench::{inputs, keep, summarise};

#[bench::entry]
fn main() -> ! {
    let readings = summarise(Scale::Linear, &inputs::tight_readings());
    let cost = bench::measure(&mut || {
        let posterior = inputs::potassium_model().posterior(readings.as_ref()?);
        let posterior = posterior.as_ref().ok()?;
        Some(keep(&posterior.sigma(inputs::level()))?.median)
    });
    cost.holding(&readings).send()
}
