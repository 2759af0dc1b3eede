//! Repeatability, between-run and within-laboratory SD from five runs of five.

#![no_std]
#![no_main]

use bayeslet_core::precision::{Runs, Scale};
use bench::{inputs, plain, product};

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        let mut runs = <Runs>::on(Scale::Linear);
        for run in inputs::runs() {
            runs.add(&plain(run)?).ok()?;
        }
        product::three_sds(&runs)
    })
    .send()
}
