//! The range that holds 95% of future readings with 95% probability.

#![no_std]
#![no_main]

use bayeslet_core::precision::{Model, Scale};
use bench::{inputs, keep, product};

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        product::ask(Model::new, Scale::Linear, |posterior| {
            let range = posterior
                .with_joint(|joint| joint.tolerance_range(inputs::level(), inputs::level()));
            Some(keep(&range)?.1.to_f32())
        })
    })
    .send()
}
