//! The operations' inputs, hidden from the optimiser. The host leaves this module's statics out
//! of the flash figure.

use core::hint::black_box;

/// The number of simulated effects.
pub const UNITS: usize = 1500;
/// The number of bins that they are deconvolved on.
pub const BINS: usize = 70;

static POTASSIUM: [f32; 6] = [4.0, 3.9, 4.0, 4.0, 4.7, 4.2];
#[allow(clippy::approx_constant, reason = "data")]
static EFFECTS: [[f32; 2]; UNITS] = include!(concat!(env!("OUT_DIR"), "/effects.rs"));

/// Six repeat readings of blood potassium, in mmol/L.
pub fn potassium() -> &'static [f32] {
    black_box(&POTASSIUM)
}

/// The mean and SD of the potassium example's normal prior on mu.
pub fn mu_prior() -> (f32, f32) {
    black_box((4.45, 0.6))
}

/// The shape and scale of its gamma prior on sigma.
pub fn sigma_prior() -> (f32, f32) {
    black_box((2.0, 0.5))
}

/// The estimate and the standard error of each simulated effect.
pub fn effects() -> &'static [[f32; 2]] {
    black_box(&EFFECTS)
}

/// The outer edges of their bins.
pub fn effect_range() -> (f32, f32) {
    black_box((-2.05, 4.95))
}
