//! The whole grid: each row of sigma with its distribution of mu.

use heapless::Vec;

use super::conditional::{Conditional, Weights, cdf_to_a_millionth};
use super::error::valid_level;
use super::float::{exp, ln};
use super::grid::MAX_NODES;
use super::marginal::Marginal;
use super::solve::Quantiles;
use super::terms::{Axes, Node, Terms};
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
    marginal: T::Marginal,
}

impl<'a, T: Terms> Joint<'a, T> {
    #[inline]
    pub(super) fn empty(posterior: &'a Posterior<T>) -> Self {
        Self { posterior, rows: Vec::new(), marginal: Marginal::EMPTY }
    }

    #[inline(never)]
    pub(super) fn fill(&mut self) {
        self.lay_rows();
        if self.posterior.terms().interpolates_mu() {
            self.fill_by_halves();
        }
        let total = self.expectation(|_| 1.0);
        self.rows.iter_mut().for_each(|row| row.probability /= total);
    }

    /// A row for each node that counts. It has its mu, unless that is left to be interpolated.
    #[inline]
    fn lay_rows(&mut self) {
        let terms = self.posterior.terms();
        self.posterior.curve().for_each_node(&mut |t, probability, ln_density| {
            if probability > 1e-6 {
                let (sigma, mut mu) = (exp(t), T::Conditional::default());
                if !terms.interpolates_mu() {
                    let node = Node { t, sigma, probability, ln_density };
                    mu = terms.gather_mu(&node, &mut self.marginal);
                }
                let _ = self.rows.push(Row { sigma, probability, mu });
            }
        });
    }

    /// Integrates the end rows and every eighth. Each row halfway between two known ones is then
    /// interpolated if its neighbours allow, and else integrated too.
    #[inline]
    fn fill_by_halves(&mut self) {
        let count = self.rows.len();
        for stride in [8, 4, 2, 1] {
            let stride_of = |index: usize| {
                if index + 1 == count { 8 } else { 1 << (index | 8).trailing_zeros() }
            };
            for index in (0..count).filter(|&index| stride_of(index) == stride) {
                let interpolated = self.interpolated(index, stride);
                if let Some(row) = self.rows.get_mut(index) {
                    row.mu = interpolated.unwrap_or_else(|| {
                        self.posterior.terms().mu_given(ln(row.sigma), row.sigma)
                    });
                }
            }
        }
    }

    /// A row's mu from the rows `stride` to each side, and the known one below those.
    #[inline(never)]
    fn interpolated(&self, index: usize, stride: usize) -> Option<T::Conditional> {
        let far = self.rows.get(index.checked_sub(3 * stride).filter(|_| stride < 8)?)?;
        let (below, row) = (self.rows.get(index - stride)?, self.rows.get(index)?);
        let above = self.rows.get(index + stride).or(self.rows.last())?;
        let weights = Weights::new([far.sigma, below.sigma, above.sigma], row.sigma);
        let is_faint = below.probability + row.probability + above.probability < 2e-3;
        Conditional::between(
            [&far.mu, &below.mu, &above.mu],
            &weights,
            if is_faint { 0.05 } else { 0.01 },
        )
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
        if let Some(below) = self.marginal.cdf(mu) {
            below.at_most(1.0)
        } else if self.posterior.terms().mu_follows_sigma() {
            self.mu_below(&|_| mu)
        } else {
            self.expectation(|row| cdf_to_a_millionth(row.mu.score(mu))).at_most(1.0)
        }
    }

    /// The probability that mu is at most a bound, which may be a straight function of sigma.
    pub(super) fn mu_below(&self, bound: &impl Fn(f32) -> f32) -> f32 {
        let (mut sum, mut leaps, mut last) = (0.0, false, None::<(f32, f32)>);
        for row in &self.rows {
            let to = row.mu.score(bound(row.sigma));
            sum += row.probability * cdf_to_a_millionth(to);
            // Where the score leaps across zero between rows, a sum over rows would be a staircase.
            if let Some((before, from)) = last.replace((row.sigma, to))
                && from.is_sign_negative() != to.is_sign_negative()
            {
                let leap = (to - from).abs();
                leaps |= leap > 1.2 && leap * (row.sigma + before) > 8.0 * (row.sigma - before);
            }
        }
        let probability = if leaps {
            // Take mu's score at three Gauss–Hermite nodes, and sigma exactly.
            const NODES: [(f32, f32); 3] =
                [(-1.732_050_8, 1.0 / 6.0), (0.0, 2.0 / 3.0), (1.732_050_8, 1.0 / 6.0)];
            let mass_at =
                |z: f32| self.mass_where(&|row| (bound(row.sigma) - row.mu.at(z)) / row.sigma);
            NODES.iter().map(|&(z, weight)| weight * mass_at(z)).sum()
        } else {
            sum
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
