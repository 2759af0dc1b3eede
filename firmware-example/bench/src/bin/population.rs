//! One unit's shrunk mean, SD and interval, under a constant population.

#![no_std]
#![no_main]

use bayeslet_core::mixture::{Part, Population};
use bench::{inputs, keep};
use core::hint::black_box;

const PARTS: &[Part] = &[
    Part { weight: 0.6, center: 0.0, sd: 0.3 },
    Part { weight: 0.25, center: 2.0, sd: 0.3 },
    Part { weight: 0.15, center: 3.2, sd: 0.3 },
];

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        let (population, estimate, se) =
            black_box((Population { parts: PARTS, near_zero: 0.6 }, 1.5, 1.0));
        Some(keep(&population.shrink(estimate, se, inputs::level()))?.mean)
    })
    .send()
}
