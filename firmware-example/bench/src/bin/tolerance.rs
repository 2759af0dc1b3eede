//! The range that holds 95% of future readings with 95% probability.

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
        let range = posterior.joint().tolerance_range(inputs::level(), inputs::level());
        Some(keep(&range)?.1.to_f32())
    })
    .send()
}
