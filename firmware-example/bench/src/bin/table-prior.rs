//! Sigma under a prior table.

#![no_std]
#![no_main]

use bayeslet_core::precision::{Model, Prior, Scale};
use bench::{inputs, keep, summarise};

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        let readings = summarise(Scale::Linear, inputs::potassium())?;
        let posterior =
            Model::new().with_sigma(Prior::Table(inputs::prior_table())).posterior(&readings);
        Some(keep(&posterior.as_ref().ok()?.sigma(inputs::level()))?.median)
    })
    .send()
}
