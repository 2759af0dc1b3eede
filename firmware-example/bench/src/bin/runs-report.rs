//! Repeatability, mu and the next reading from five runs of five.

#![no_std]
#![no_main]

use bayeslet_core::precision::{Model, Runs, Scale};
use bench::{inputs, keep, product};

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        let mut runs = <Runs>::on(Scale::Linear);
        product::add_five_runs(&mut runs)?;
        let posterior = Model::new().posterior(&runs);
        Some(keep(&posterior.as_ref().ok()?.report(inputs::level()))?.mu?.upper)
    })
    .send()
}
