//! A thousand simulated readings, each from its own draw of (mu, sigma).

#![no_std]
#![no_main]

use bayeslet_core::precision::Scale;
use bench::{inputs, product};
use core::hint::black_box;
use rand_xoshiro::Xoshiro128PlusPlus;
use rand_xoshiro::rand_core::SeedableRng;

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        product::ask(inputs::potassium_model, Scale::Linear, |posterior| {
            let mut rng = Xoshiro128PlusPlus::seed_from_u64(black_box(1));
            let mut share_below = 0.0;
            for _ in 0..1000 {
                if posterior.draw(&mut rng).ok()?.reading(&mut rng).to_f32() < 5.119 {
                    share_below += 1e-3;
                }
            }
            Some(share_below)
        })
    })
    .send()
}
