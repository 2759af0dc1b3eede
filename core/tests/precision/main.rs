//! The precision core against closed forms and independent quadrature.

mod calibration;
mod closed_forms;
mod doubts;
mod explicit;
mod groups;
mod health;
mod inexact;
mod noise;
mod order;
mod priors;
mod properties;
mod quadrature;
mod refusals;
mod summaries;

use bayeslet_core::precision::{Readings, Scale, Summary, Value};
use rand_core::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;

const POTASSIUM: [f64; 6] = [4.0, 3.9, 4.0, 4.0, 4.7, 4.2];

fn rng(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

fn normals(seed: u64, count: usize, mean: f64, sd: f64) -> Vec<f64> {
    StandardNormal.sample_iter(rng(seed)).take(count).map(|z: f64| mean + sd * z).collect()
}

/// As independent readings, for which the closed forms hold.
fn readings_on(scale: Scale, values: &[f64]) -> Readings {
    let mut readings = in_order(scale, values);
    readings.forget_order();
    readings
}

fn in_order(scale: Scale, values: &[f64]) -> Readings {
    let mut readings = Readings::on(scale);
    values.iter().for_each(|&value| readings.push(Value::from_f64(value)).unwrap());
    readings
}

fn readings(values: &[f64]) -> Readings {
    readings_on(Scale::Linear, values)
}

fn mean_and_sd(values: &[f64]) -> (f64, f64) {
    let n = values.len() as f64;
    let mean = values[0] + values.iter().map(|value| value - values[0]).sum::<f64>() / n;
    (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (n - 1.0)).sqrt())
}

/// (lower, median, upper).
fn quantiles(summary: Summary) -> [f64; 3] {
    [summary.lower, summary.median, summary.upper].map(f64::from)
}

/// Holds each quantile to a share of the expected interval's width.
#[track_caller]
fn assert_close(what: &str, found: [f64; 3], expected: [f64; 3], share: f64) {
    let miss = (0..3).map(|at| (found[at] - expected[at]).abs()).fold(0.0, f64::max)
        / (expected[2] - expected[0]);
    println!("off by {:.3}% of the width: {what}", 100.0 * miss);
    assert!(
        miss <= share,
        "{what}: {found:?} is not {expected:?}, by {:.2}% of the width",
        100.0 * miss
    );
}

#[track_caller]
fn assert_close_in_log(what: &str, found: Summary, expected: [f64; 3], share: f64) {
    assert_close(what, quantiles(found).map(f64::ln), expected.map(f64::ln), share);
}
