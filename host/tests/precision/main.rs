//! The precision analysis against reference and published answers, and its two engines against each other.

#[path = "../common/mod.rs"]
mod common;

mod crosscheck;
mod noise;
mod nuts;
mod published;
mod reference;
mod studies;

use bayeslet::input::Reading;
use rand_core::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;

fn normals(seed: u64, count: usize, mean: f64, sd: f64) -> Vec<f64> {
    let draws = StandardNormal.sample_iter(Xoshiro256PlusPlus::seed_from_u64(seed));
    draws.take(count).map(|z: f64| mean + sd * z).collect()
}

fn exact(values: &[f64]) -> Vec<Reading> {
    values.iter().copied().map(Reading::Value).collect()
}
