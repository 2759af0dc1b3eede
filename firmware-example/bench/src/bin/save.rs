//! Saves a running summary.

#![no_std]
#![no_main]

use bayeslet_core::precision::{Readings, Scale};
use bayeslet_core::wire::{self, Record};
use bench::{inputs, keep, summarise};

#[bench::entry]
fn main() -> ! {
    let readings = summarise(Scale::Linear, inputs::potassium());
    bench::measure(&mut || {
        keep(&wire::save(readings.as_ref()?, &mut [0; Readings::MAX_BYTES])).map(|_| 1.0)
    })
    .send()
}
