//! The NPMLE of the 1,500 simulated effects on 70 bins, from the estimates to the weights.

#![no_std]
#![no_main]

use bayeslet_core::mixture::{Bins, Measurements, Npmle, Settings, Status};
use bench::inputs::{self, BINS};
use core::hint::black_box;

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        let ((low, high), (estimates, standard_errors)) =
            (inputs::effect_range(), inputs::effects());
        let bins = Bins::new(low, high, black_box(BINS)).ok()?;
        let data = Measurements::new(estimates, standard_errors, bins).ok()?;
        let mut npmle = Npmle::<BINS, 16>::new();
        let outcome = npmle.solver().solve(&data, None, Settings::DEFAULT).ok()?;
        black_box(npmle.weights());
        (outcome.status == Status::Converged).then_some(outcome.log_likelihood)
    })
    .send()
}
