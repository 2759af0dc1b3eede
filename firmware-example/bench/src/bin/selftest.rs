//! A reading of a self-test, on average up to the verdict, for noise at 0.6 of the limit.

#![no_std]
#![no_main]

use bench::{inputs, product};

#[bench::entry]
fn main() -> ! {
    let (counts, mut readings) = (inputs::counts(), 0);
    let cost = bench::measure(&mut || product::self_test(&counts, 5.0, &mut readings));
    cost.per(readings).send()
}
