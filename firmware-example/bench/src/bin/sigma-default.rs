//! Sigma under the default priors.

#![no_std]
#![no_main]

use bayeslet_core::precision::{Model, Scale};
use bench::{inputs, keep, summarise};

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        let readings = summarise(Scale::Linear, inputs::potassium())?;
        let posterior = Model::new().posterior(&readings);
        let posterior = posterior.as_ref().ok()?;
        Some(keep(&posterior.sigma(inputs::level()))?.median)
    })
    .send()
}
