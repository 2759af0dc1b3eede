//! The operations' inputs, hidden from the optimiser. The host leaves this module's statics out
//! of the flash figure.

use bayeslet_core::precision::{Model, Prior, Table};
use core::hint::black_box;

/// The number of simulated effects.
pub const UNITS: usize = 1500;
/// The number of bins that they are deconvolved on.
pub const BINS: usize = 70;

static POTASSIUM: [f32; 6] = [4.0, 3.9, 4.0, 4.0, 4.7, 4.2];
static RUNS: [[f32; 5]; 5] = [
    [4.25, 4.14, 4.25, 4.21, 4.46],
    [3.91, 3.87, 3.88, 3.86, 3.83],
    [4.11, 4.16, 4.12, 4.19, 4.12],
    [4.06, 4.15, 4.09, 4.02, 4.04],
    [4.1, 4.18, 4.05, 4.05, 4.12],
];
static LN_DENSITY: [f32; 13] =
    [-18.0, -12.5, -8.0, -4.5, -2.0, -0.5, 0.0, -0.5, -2.0, -4.5, -8.0, -12.5, -18.0];
#[allow(clippy::approx_constant, reason = "data")]
static EFFECTS: [[f32; UNITS]; 2] = include!(concat!(env!("OUT_DIR"), "/effects.rs"));

/// Six repeat readings of blood potassium, in mmol/L.
pub fn potassium() -> &'static [f32] {
    black_box(&POTASSIUM)
}

/// 200 readings, evenly spread about 4.1 with an SD of 0.02, in a shuffled order.
pub fn tight_readings() -> [f32; 200] {
    let mut readings = core::array::from_fn(|i| 4.1 + 0.02 / 57.879_185 * (i as f32 - 99.5));
    crate::sweep::Case::new(0).shuffle(&mut readings);
    black_box(readings)
}

/// 256 counts of white noise, with an SD of 3 about 2,048.
pub fn counts() -> [i32; 256] {
    black_box(crate::sweep::Case::new(0).counts(3.0))
}

/// The mean and SD of the potassium example's normal prior on mu.
pub fn mu_prior() -> (f32, f32) {
    black_box((4.45, 0.6))
}

/// The shape and scale of its gamma prior on sigma.
pub fn sigma_prior() -> (f32, f32) {
    black_box((2.0, 0.5))
}

/// The model with both of those priors.
#[inline]
pub fn potassium_model() -> Model<'static> {
    let ((mean, sd), (shape, scale)) = (mu_prior(), sigma_prior());
    Model::new().with_mu(Prior::normal(mean, sd)).with_sigma(Prior::gamma(shape, scale))
}

/// A table of the prior under which ln sigma is normal, with mean -1 and SD 0.5.
pub fn prior_table() -> Table<'static> {
    black_box(Table { first: -4.0, step: 0.5, ln_density: &LN_DENSITY })
}

/// The probability in an interval.
pub fn level() -> f32 {
    black_box(0.95)
}

/// Five simulated runs of five readings.
pub fn runs() -> &'static [[f32; 5]] {
    black_box(&RUNS)
}

/// The estimates of the simulated effects, and their standard errors.
pub fn effects() -> (&'static [f32], &'static [f32]) {
    black_box((&EFFECTS[0], &EFFECTS[1]))
}

/// The outer edges of their bins.
pub fn effect_range() -> (f32, f32) {
    black_box((-2.05, 4.95))
}
