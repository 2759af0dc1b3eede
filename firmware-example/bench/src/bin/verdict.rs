//! The verdict against a limit on sigma.

#![no_std]
#![no_main]

use bayeslet_core::precision::{Limit, Scale};
use bench::{inputs, keep, summarise};
use core::hint::black_box;

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        let readings = summarise(Scale::Linear, inputs::potassium())?;
        let posterior = inputs::potassium_model().posterior(&readings);
        let posterior = posterior.as_ref().ok()?;
        Some(keep(&posterior.assess(Limit::Sd(black_box(0.3)), inputs::level()))?.probability)
    })
    .send()
}
