//! Repeatability, between-run and within-laboratory SD from five runs of five.

#![no_std]
#![no_main]

use bayeslet_core::precision::{Runs, Scale};
use bench::product;

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        let mut runs = <Runs>::on(Scale::Linear);
        product::add_five_runs(&mut runs)?;
        product::three_sds(&runs)
    })
    .send()
}
