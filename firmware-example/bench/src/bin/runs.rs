//! Repeatability, between-run and within-laboratory SD from five runs of five.

#![no_std]
#![no_main]

use bayeslet_core::precision::{Model, Runs, Scale};
use bench::{inputs, keep, summarise};

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        let mut runs = <Runs>::on(Scale::Linear);
        for run in inputs::runs() {
            runs.add(&summarise(Scale::Linear, run)?).ok()?;
        }
        let posterior = Model::new().posterior(&runs);
        let posterior = posterior.as_ref().ok()?;
        keep(&posterior.sigma(inputs::level()))?;
        keep(&posterior.between_run().as_ref().ok()?.sigma(inputs::level()))?;
        Some(keep(&posterior.within_lab().as_ref().ok()?.sigma(inputs::level()))?.median)
    })
    .send()
}
