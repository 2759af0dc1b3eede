//! Sends a running summary and its report as a frame.

#![no_std]
#![no_main]

use bayeslet_core::precision::Scale;
use bayeslet_core::wire::{Brief, Estimate, Sender};
use bench::{inputs, summarise};
use core::hint::black_box;

#[bench::entry]
fn main() -> ! {
    let readings = summarise(Scale::Linear, inputs::potassium());
    let sigma = Estimate { median: 0.36, lower: 0.2, upper: 0.84 };
    let mu = Some(Estimate { median: 4.15, lower: 3.83, upper: 4.51 });
    let (mut sender, brief) = black_box((Sender::new(1042, 1), Brief { level: 0.95, sigma, mu }));
    bench::measure(&mut || {
        let sent = sender.send(readings.as_ref()?, Some(brief), |byte| _ = black_box(byte));
        sent.ok().map(|()| 1.0)
    })
    .send()
}
