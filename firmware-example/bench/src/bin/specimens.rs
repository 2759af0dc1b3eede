//! The report for three specimens in duplicate.

#![no_std]
#![no_main]

use bayeslet_core::precision::{Model, Scale, Specimens};
use bench::{inputs, keep, plain};

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        let mut specimens = Specimens::on(Scale::Linear);
        for pair in inputs::potassium().chunks(2) {
            specimens.add(&plain(pair)?).ok()?;
        }
        let posterior = Model::new().posterior(&specimens);
        let posterior = posterior.as_ref().ok()?;
        Some(keep(&posterior.report(inputs::level()))?.sigma.median)
    })
    .send()
}
