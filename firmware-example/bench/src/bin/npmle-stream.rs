//! The simulated effects pushed one at a time, their smooth population, and one unit shrunk under it.

#![no_std]
#![no_main]

use bayeslet_core::mixture::{Npmle, Settings, Status, Stream};
use bench::inputs::{self, BINS};
use bench::{keep, product};
use core::hint::black_box;

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        let mut stream: Stream = Stream::new(product::effect_bins()?);
        let (estimates, standard_errors) = inputs::effects();
        for (&estimate, &se) in estimates.iter().zip(standard_errors) {
            stream.push(estimate, se).ok()?;
        }
        let data = stream.smoothed();
        let mut npmle = Npmle::<BINS, 16, 0>::new();
        let outcome = npmle.solver().solve(&data, None, Settings::DEFAULT).ok()?;
        let fitted = data.population(npmle.weights());
        let (estimate, se) = black_box((1.5, 1.0));
        let unit = fitted.as_ref().ok()?.population().shrink(estimate, se, inputs::level());
        (outcome.status == Status::Converged).then_some(keep(&unit)?.mean)
    })
    .send()
}
