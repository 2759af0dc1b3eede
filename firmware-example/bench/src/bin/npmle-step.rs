//! The longest step in the NPMLE of the simulated effects, the start among them, at a budget of 50,000.

#![no_std]
#![no_main]

use bayeslet_core::mixture::Measurements;
use bench::{Stopwatch, inputs, product};

#[bench::entry]
fn main() -> ! {
    let mut watch = Stopwatch::default();
    let cost = bench::measure(&mut || {
        let (estimates, standard_errors) = inputs::effects();
        let data = Measurements::new(estimates, standard_errors, product::effect_bins()?).ok()?;
        product::in_steps::<2>(&data, &mut watch)
    });
    cost.of_longest(&watch).send()
}
