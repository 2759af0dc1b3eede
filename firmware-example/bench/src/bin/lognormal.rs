//! The report on the log scale.

#![no_std]
#![no_main]

use bayeslet_core::precision::{Model, Scale};
use bench::{inputs, keep, product};

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        product::ask(Model::new, Scale::Log, |posterior| {
            Some(keep(&posterior.report(inputs::level()))?.next?.upper)
        })
    })
    .send()
}
