//! A reading of the monitor, on average over 256 that raise no alarm.

#![no_std]
#![no_main]

use bayeslet_core::precision::Monitor;
use bench::inputs;
use core::hint::black_box;

#[bench::entry]
fn main() -> ! {
    let (mut monitor, counts) = (black_box(Monitor::new(5.0).with_step(1.0)), inputs::counts());
    let cost = bench::measure(&mut || {
        counts.iter().all(|&count| monitor.push(count) == Ok(None)).then_some(1.0)
    });
    cost.per(256).holding(&monitor).send()
}
