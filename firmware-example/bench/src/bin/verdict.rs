//! The verdict against a limit on sigma.

#![no_std]
#![no_main]

use bayeslet_core::precision::{Limit, Scale};
use bench::{inputs, keep, product};
use core::hint::black_box;

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        product::ask(inputs::potassium_model, Scale::Linear, |posterior| {
            Some(keep(&posterior.assess(Limit::Sd(black_box(0.3)), inputs::level()))?.probability)
        })
    })
    .send()
}
