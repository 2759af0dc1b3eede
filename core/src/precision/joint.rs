//! The whole grid: each row of sigma with its distribution of mu.

use heapless::Vec;

use super::conditional::{Conditional, cdf_to_a_millionth};
use super::error::valid_level;
use super::float::{exp, ln};
use super::grid::MAX_NODES;
use super::solve::Quantiles;
use super::terms::{Axes, Terms};
use super::{Error, Posterior, Scale, Summary, Value};
use crate::math::{Real, normal};

/// One value of sigma, standardised.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row<C> {
    pub sigma: f32,
    pub probability: f32,
    pub mu: C,
}

/// The joint posterior of mu and sigma.
pub struct Joint<'a, T: Terms> {
    pub(super) posterior: &'a Posterior<T>,
    pub(super) rows: Vec<Row<T::Conditional>, MAX_NODES>,
}

impl<'a, T: Terms> Joint<'a, T> {
    #[inline]
    pub(super) fn empty(posterior: &'a Posterior<T>) -> Self {
        Self { posterior, rows: Vec::new() }
    }

    #[inline(never)]
    pub(super) fn fill(&mut self) {
        self.posterior.curve().for_each_node(&mut |t, probability| {
            if probability > 1e-6 {
                let sigma = exp(t);
                let _ = self.rows.push(Row {
                    sigma,
                    probability,
                    mu: self.posterior.terms().mu_given(t, sigma),
                });
            }
        });
        let total = self.expectation(|_| 1.0);
        self.rows.iter_mut().for_each(|row| row.probability /= total);
    }

    /// The mean, on the model's scale.
    pub fn mu(&self, level: f32) -> Result<Summary, Error> {
        let anchor = self.axes().frame.anchor();
        self.mu_offset(level)?.map_to_floats(&|offset| anchor.plus(offset))
    }

    /// The mean, as an offset from the posterior's [`origin`](Posterior::origin).
    pub fn mu_offset(&self, level: f32) -> Result<Summary, Error> {
        let proper = self.posterior.terms().setting().mu_is_proper;
        self.summarise(&|mu| self.mu_cdf(mu), proper || self.posterior.sigma_has_mean(), 0.0, level)
    }

    /// The probability that mu is at most this offset from the [`origin`](Posterior::origin).
    pub fn probability_mu_below(&self, offset: f32) -> Result<f32, Error> {
        self.posterior.covers_readings()?;
        let offset = if offset.is_nan() { Err(Error::NotFinite) } else { Ok(offset) }?;
        Ok(self.mu_cdf(self.axes().standardise(offset)))
    }

    /// The next reading before rounding, in the readings' unit. On the log scale it has no mean.
    pub fn next(&self, level: f32) -> Result<Summary, Error> {
        let frame = self.axes().frame;
        self.next_offset(level)?.map_to_floats(&|offset| frame.reading(offset))
    }

    /// The next reading, as an offset from the posterior's [`origin`](Posterior::origin).
    pub fn next_offset(&self, level: f32) -> Result<Summary, Error> {
        let linear = self.axes().frame.scale == Scale::Linear;
        self.summarise(&|x| self.next_cdf(x), linear && self.posterior.sigma_has_mean(), 1.0, level)
    }

    /// The probability that the next reading, before rounding, is at most this one.
    pub fn probability_next_below(&self, reading: impl Into<Value>) -> Result<f32, Error> {
        self.posterior.covers_readings()?;
        let offset = self.axes().frame.offset(reading.into())?;
        Ok(self.next_cdf(self.axes().standardise(offset)).at_least(0.0).at_most(1.0))
    }

    #[inline(never)]
    fn next_cdf(&self, x: f32) -> f32 {
        self.expectation(|row| row.mu.next_cdf(x, row.sigma))
    }

    /// Summarises mu + `noise` × sigma × Z, given its CDF, as an offset.
    fn summarise(
        &self,
        cdf: &dyn Fn(f32) -> f32,
        has_mean: bool,
        noise: f32,
        level: f32,
    ) -> Result<Summary, Error> {
        self.posterior.covers_readings()?;
        let z = normal::quantile(0.5 + 0.5 * valid_level(level)?);
        let typical = self.typical_row()?;
        let (of_mu, of_noise) = (typical.mu.spread(), noise * typical.sigma);
        let spread = of_mu.at_least(of_noise) + 0.4 * of_mu.at_most(of_noise);
        let quantiles = Quantiles::new(cdf, typical.mu.at(0.0), spread);
        let mean = has_mean.then(|| self.expectation(|row| row.mu.mean()));
        // The first guess is Fisher's expansion of Student's t, and the second its mirror image.
        let degrees = self.posterior.terms().setting().degrees_of_freedom + 1.0;
        let median = quantiles.at(0.0);
        let lower =
            quantiles.near(-z, median - spread * z * (1.0 + (z * z + 1.0) / (4.0 * degrees)));
        let summary =
            Summary { mean, median, lower, upper: quantiles.near(z, 2.0 * median - lower) };
        summary.map(&|x| self.axes().offset(x))
    }

    #[inline(never)]
    pub(super) fn mu_cdf(&self, mu: f32) -> f32 {
        if self.posterior.terms().mu_follows_sigma() {
            self.mu_below(&|_| mu)
        } else {
            self.expectation(|row| cdf_to_a_millionth(row.mu.score(mu))).at_most(1.0)
        }
    }

    /// The probability that mu is at most a bound, which may be a straight function of sigma.
    pub(super) fn mu_below(&self, bound: &impl Fn(f32) -> f32) -> f32 {
        let score = &|row: &Row<T::Conditional>| row.mu.score(bound(row.sigma));
        // Where the score leaps across zero between rows, a sum over rows would be a staircase.
        let leaps = self.crossings(score).any(|(before, after, from, to)| {
            let leap = (to - from).abs();
            leap > 1.2 && leap * (after + before) > 8.0 * (after - before)
        });
        let probability = if leaps {
            // Take mu's score at three Gauss–Hermite nodes, and sigma exactly.
            const NODES: [(f32, f32); 3] =
                [(-1.732_050_8, 1.0 / 6.0), (0.0, 2.0 / 3.0), (1.732_050_8, 1.0 / 6.0)];
            let mass_at =
                |z: f32| self.mass_where(&|row| (bound(row.sigma) - row.mu.at(z)) / row.sigma);
            NODES.iter().map(|&(z, weight)| weight * mass_at(z)).sum()
        } else {
            self.expectation(|row| cdf_to_a_millionth(score(row)))
        };
        probability.at_least(0.0).at_most(1.0)
    }

    /// The probability of those sigmas whose margin is above zero.
    pub(super) fn mass_where(&self, margin: &impl Fn(&Row<T::Conditional>) -> f32) -> f32 {
        let mut mass = f32::from(self.rows.last().is_some_and(|row| margin(row) > 0.0));
        for crossing in self.crossings(margin) {
            let below = self.mass_below(crossing);
            mass += if crossing.2 > 0.0 { below } else { -below };
        }
        mass
    }

    /// The probability of the sigmas below a crossing.
    pub(super) fn mass_below(&self, (before, after, from, to): (f32, f32, f32, f32)) -> f32 {
        // Margins in units of sigma are close to straight in 1 / sigma.
        let share = from / (from - to);
        self.posterior.curve().cdf(-ln((1.0 - share) / before + share / after))
    }

    /// Each pair of neighbouring rows between which the margin changes sign: their sigmas, then margins.
    fn crossings(
        &self,
        margin: &impl Fn(&Row<T::Conditional>) -> f32,
    ) -> impl Iterator<Item = (f32, f32, f32, f32)> {
        let mut last: Option<(f32, f32)> = None;
        self.rows.iter().filter_map(move |row| {
            let to = margin(row);
            let (before, from) = last.replace((row.sigma, to))?;
            ((from > 0.0) != (to > 0.0)).then_some((before, row.sigma, from, to))
        })
    }

    #[inline]
    pub(super) fn expectation(&self, of: impl Fn(&Row<T::Conditional>) -> f32) -> f32 {
        self.rows.iter().map(|row| row.probability * of(row)).sum()
    }

    /// The row of the median sigma.
    pub(super) fn typical_row(&self) -> Result<&Row<T::Conditional>, Error> {
        let mut below = 0.0;
        let reaches_half = |row: &&Row<_>| {
            below += row.probability;
            below > 0.5
        };
        self.rows.iter().find(reaches_half).ok_or(Error::OutOfRange)
    }

    pub(super) fn axes(&self) -> &Axes {
        &self.posterior.terms().setting().axes
    }
}
