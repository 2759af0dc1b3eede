//! The bins of t = ln sigma.
//!
//! They are equal in asinh((t − centre) / width): narrow where most units are, and wider away
//! from there. So one unit that is a million times off costs the others little resolution.

use crate::mixture::{Bins, ChiSquare, Error};
use crate::summary::quantile;

const BINS: usize = 60;
/// The bins reach to where each unit's log likelihood has fallen by this much.
const FALL: f64 = 6.0;
/// They reach this much further, for units unlike any seen.
const MARGIN: f64 = 0.5;
/// If a likelihood never falls on the low side, they reach this far below its SD.
const BELOW_A_BOUND: f64 = 2.5;

/// Bins for at least one likelihood, none of them flat.
pub(crate) fn bins_for(likelihoods: &[ChiSquare]) -> Result<Bins, Error> {
    let mut typical: Vec<f64> = likelihoods.iter().map(ChiSquare::typical).collect();
    typical.sort_unstable_by(f64::total_cmp);
    let centre = quantile(&typical, 0.5);
    let quartile_range = quantile(&typical, 0.75) - quantile(&typical, 0.25);
    // A few units that happen to agree must not make the bins, and so the prior, narrow.
    let width = (0.5 * quartile_range).max(2.0 / typical.len() as f64).max(1e-3);

    let reach = |likelihood: &ChiSquare| {
        let (low, high) = likelihood.window(FALL);
        (low.max(likelihood.ln_sd - BELOW_A_BOUND), high)
    };
    let (low, high) = likelihoods
        .iter()
        .map(reach)
        .fold((centre, centre), |all, one| (all.0.min(one.0), all.1.max(one.1)));
    let [low, high] = [low - MARGIN, high + MARGIN].map(|t| ((t - centre) / width).asinh());
    let edge = |k: usize| centre + width * (low + (high - low) * k as f64 / BINS as f64).sinh();
    Bins::from_edges((0..=BINS).map(edge).collect())
}

/// The bin that holds t, and how far through it t lies. Beyond the bins it is their end.
pub(super) fn locate(bins: &Bins, t: f64) -> (usize, f64) {
    let edges = bins.edges();
    let bin = bins.nearest(t);
    (bin, ((t - edges[bin]) / (edges[bin + 1] - edges[bin])).clamp(0.0, 1.0))
}
