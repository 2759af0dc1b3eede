//! Likelihoods of one true value for each unit.

mod chi_square;

use std::fmt::Debug;

pub(crate) use chi_square::{ChiSquare, ChiSquares};

/// What each unit's data say of its true value.
///
/// [`Likelihoods::of`](super::Likelihoods::of) averages it over bins, and all else follows.
pub trait Family: Debug + Send + Sync {
    /// The number of units.
    fn units(&self) -> usize;

    /// The log density of a unit's data, if its true value is `value`.
    fn ln_at(&self, unit: usize, value: f64) -> f64;

    /// Roughly where the likelihood peaks, and how wide it is there.
    fn sketch(&self, unit: usize) -> Sketch;

    /// The values beyond which `ln_at` is at least `fall` below its peak. An end may be infinite.
    fn window(&self, unit: usize, fall: f64) -> (f64, f64);
}

/// A normal likelihood that resembles a unit's own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sketch {
    /// The value that the data point to.
    pub centre: f64,
    /// Its standard error. It is infinite if the data say nothing.
    pub scale: f64,
}
