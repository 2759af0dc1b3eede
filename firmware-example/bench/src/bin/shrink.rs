//! One unit's shrunk mean, SD and interval, under the simulated effects' six atoms.

#![no_std]
#![no_main]

use bayeslet_core::mixture::Bins;
use bench::inputs::{self, BINS};
use bench::keep;
use core::hint::black_box;

#[bench::entry]
fn main() -> ! {
    let mut weights = [0.0; BINS];
    [weights[7], weights[20], weights[39]] = [0.006, 0.602, 0.235];
    [weights[52], weights[53], weights[69]] = [0.062, 0.092, 0.002];
    bench::measure(&mut || {
        let ((low, high), (estimate, se)) = (inputs::effect_range(), black_box((1.5, 1.0)));
        let bins = Bins::new(low, high, black_box(BINS)).ok()?;
        Some(keep(&bins.shrink(estimate, se, black_box(&weights), inputs::level()))?.mean)
    })
    .send()
}
