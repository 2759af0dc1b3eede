//! From the six potassium readings to the mean, median and interval of sigma.

#![no_std]
#![no_main]

use bayeslet_core::precision::Scale;
use bench::{inputs, keep, product};

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        product::ask(inputs::potassium_model, Scale::Linear, |posterior| {
            keep(&posterior.sigma(inputs::level()))?.mean
        })
    })
    .send()
}
