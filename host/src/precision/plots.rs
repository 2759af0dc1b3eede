//! The curves that picture a posterior.

use statrs::distribution::{Continuous, ContinuousCDF, Gamma, LogNormal, Normal};

use super::nuts::table_ln_density;
use super::{Options, Prior};
use crate::Summary;

/// The points on each axis.
const POINTS: usize = 121;
/// The draws of (mu, sigma) that make the fan of possible futures.
pub(super) const FUTURES: usize = 40;

/// The curves that picture a posterior, all on the model's scale.
#[derive(Clone, Debug, PartialEq)]
pub struct Plots {
    /// Sigma. For runs, the repeatability.
    pub sigma: Marginal,
    /// Mu, unless each specimen has its own.
    pub mu: Option<Marginal>,
    /// Mu and sigma together. For runs, sigma here is the within-laboratory SD.
    pub joint: Option<Surface>,
    /// Draws of (mu, sigma) from that joint posterior: devices that could have given the readings.
    pub futures: Vec<(f64, f64)>,
}

/// One parameter's densities, at equally spaced points that cover its posterior.
#[derive(Clone, Debug, PartialEq)]
pub struct Marginal {
    /// The points, rising.
    pub points: Vec<f64>,
    /// The posterior density at each.
    pub posterior: Vec<f64>,
    /// The prior density at each, unless the prior is the default, which has none.
    pub prior: Option<Vec<f64>>,
}

/// A joint density on a rectangular grid.
#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    /// The columns.
    pub mu: Vec<f64>,
    /// The rows.
    pub sigma: Vec<f64>,
    /// The density, row by row.
    pub density: Vec<f64>,
}

impl Plots {
    /// Smooths draws of sigma, and of (mu, the SD of a new reading) if there is a mu.
    pub(super) fn of_draws(sigmas: &[f64], pairs: &[(f64, f64)], options: &Options) -> Self {
        let interval = |draws: &[f64]| Summary::of_draws(draws.to_vec(), 0.95);
        let points = sigma_points(&interval(sigmas));
        let density = Smoother::new(&points, sigmas).density();
        let sigma = Marginal::of_sigma(points, density, &options.sigma_prior);
        if pairs.is_empty() {
            return Self { sigma, mu: None, joint: None, futures: Vec::new() };
        }
        let (mus, sigmas): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
        let (columns, rows) = (mu_points(&interval(&mus)), sigma_points(&interval(&sigmas)));
        let (across, down) = (Smoother::new(&columns, &mus), Smoother::new(&rows, &sigmas));
        let mut density = vec![0.0; POINTS * POINTS];
        for &(mu, sigma) in pairs {
            let along: Vec<_> = across.spread(mu).collect();
            for (row, height) in down.spread(sigma) {
                along
                    .iter()
                    .for_each(|(column, share)| density[row * POINTS + column] += height * share);
            }
        }
        density.iter_mut().for_each(|value| *value /= pairs.len() as f64);
        let mu = Marginal::of_mu(columns.clone(), across.density(), &options.mu_prior);
        let futures = pairs.iter().step_by(pairs.len().div_ceil(FUTURES)).copied().collect();
        Self {
            sigma,
            mu: Some(mu),
            joint: Some(Surface { mu: columns, sigma: rows, density }),
            futures,
        }
    }
}

impl Marginal {
    pub(super) fn of_mu(points: Vec<f64>, posterior: Vec<f64>, prior: &Prior) -> Self {
        Self { prior: prior_density(prior, &points), points, posterior }
    }

    pub(super) fn of_sigma(points: Vec<f64>, posterior: Vec<f64>, prior: &Prior) -> Self {
        let mut marginal = Self::of_mu(points, posterior, prior);
        if let (Prior::Normal { mean, sd }, Some(density)) = (prior, &mut marginal.prior) {
            let above_zero = Normal::standard().cdf(mean / sd).max(f64::MIN_POSITIVE);
            density.iter_mut().for_each(|value| *value /= above_zero);
        }
        marginal
    }
}

/// Points that reach well beyond mu's 95% interval.
pub(super) fn mu_points(interval: &Summary) -> Vec<f64> {
    let margin = 0.45 * (interval.upper - interval.lower);
    points(interval.lower - margin, interval.upper + margin)
}

/// Points that reach well beyond sigma's 95% interval, and stay above zero.
pub(super) fn sigma_points(interval: &Summary) -> Vec<f64> {
    let margin = 0.45 * (interval.upper - interval.lower);
    points((interval.lower - margin).max(0.02 * interval.lower), interval.upper + margin)
}

fn points(low: f64, high: f64) -> Vec<f64> {
    (0..POINTS).map(|index| low + (high - low) * index as f64 / (POINTS - 1) as f64).collect()
}

fn prior_density(prior: &Prior, points: &[f64]) -> Option<Vec<f64>> {
    let at_points =
        |density: &dyn Fn(f64) -> f64| Some(points.iter().map(|&x| density(x)).collect());
    let normal = Normal::standard();
    match *prior {
        Prior::Reference => None,
        Prior::Normal { mean, sd } => at_points(&|x| normal.pdf((x - mean) / sd) / sd),
        Prior::HalfNormal { scale } => {
            at_points(&|x| 2.0 * f64::from(x >= 0.0) * normal.pdf(x / scale) / scale)
        }
        Prior::Gamma { shape, scale } => {
            let gamma = Gamma::new(shape, 1.0 / scale).ok()?;
            at_points(&|x| gamma.ln_pdf(x).exp())
        }
        Prior::LogNormal { median, log_sd } => {
            let lognormal = LogNormal::new(median.ln(), log_sd).ok()?;
            at_points(&|x| lognormal.pdf(x))
        }
        Prior::Table(ref table) => {
            let table = table.table();
            let density = |ln_x: f64| table_ln_density(&table, ln_x).0.exp();
            // The sum reaches one table's length into each tail.
            let (first, step, length) =
                (f64::from(table.first), f64::from(table.step), table.ln_density.len() as i32);
            let total: f64 = (-length..2 * length)
                .map(|index| density(first + f64::from(index) * step) * step)
                .sum();
            at_points(&|x| if x > 0.0 { density(x.ln()) / (x * total) } else { 0.0 })
        }
    }
}

/// Spreads each draw over nearby points with a Gaussian kernel.
struct Smoother<'a> {
    points: &'a [f64],
    draws: &'a [f64],
    bandwidth: f64,
}

impl<'a> Smoother<'a> {
    fn new(points: &'a [f64], draws: &'a [f64]) -> Self {
        let quartiles = Summary::of_draws(draws.to_vec(), 0.5);
        let bandwidth =
            (0.12 * (quartiles.upper - quartiles.lower)).max(0.6 * (points[1] - points[0]));
        Self { points, draws, bandwidth }
    }

    fn spread(&self, draw: f64) -> impl Iterator<Item = (usize, f64)> {
        let place = |x: f64| self.points.partition_point(|&point| point < x);
        let near = place(draw - 4.0 * self.bandwidth)..place(draw + 4.0 * self.bandwidth);
        near.map(move |at| {
            (at, Normal::standard().pdf((self.points[at] - draw) / self.bandwidth) / self.bandwidth)
        })
    }

    fn density(&self) -> Vec<f64> {
        let mut density = vec![0.0; self.points.len()];
        for (at, height) in self.draws.iter().flat_map(|&draw| self.spread(draw)) {
            density[at] += height / self.draws.len() as f64;
        }
        density
    }
}
