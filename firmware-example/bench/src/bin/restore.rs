//! Restores a running summary. The image saves it first.

#![no_std]
#![no_main]

use bayeslet_core::precision::{Readings, Scale};
use bayeslet_core::wire::{self, Record};
use bench::{inputs, keep, summarise};

#[bench::entry]
fn main() -> ! {
    let mut page = [0xff; Readings::MAX_BYTES];
    if let Some(readings) = summarise(Scale::Linear, inputs::potassium()) {
        _ = wire::save(&readings, &mut page);
    }
    bench::measure(&mut || Some(keep(&wire::restore::<Readings>(&page))?.count() as f32)).send()
}
