//! A count in a block of 256, added to the counts of an earlier block.

#![no_std]
#![no_main]

use bayeslet_core::precision::Readings;
use bench::inputs;

#[bench::entry]
fn main() -> ! {
    let (mut summary, counts) = (Readings::new(), inputs::counts());
    _ = summary.push_block(&counts);
    let cost =
        bench::measure(&mut || summary.push_block(&counts).ok().map(|()| summary.count() as f32));
    cost.per(256).holding(&summary).send()
}
