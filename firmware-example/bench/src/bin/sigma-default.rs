//! Sigma under the default priors.

#![no_std]
#![no_main]

use bayeslet_core::precision::{Model, Scale};
use bench::{inputs, keep, product};

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        product::ask(Model::new, Scale::Linear, |posterior| {
            Some(keep(&posterior.sigma(inputs::level()))?.median)
        })
    })
    .send()
}
