//! Sigma under a prior table.

#![no_std]
#![no_main]

use bayeslet_core::precision::{Model, Prior, Scale};
use bench::{inputs, keep, product};

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        product::ask(
            || Model::new().with_sigma(Prior::Table(inputs::prior_table())),
            Scale::Linear,
            |posterior| Some(keep(&posterior.sigma(inputs::level()))?.median),
        )
    })
    .send()
}
