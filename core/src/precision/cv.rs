//! The coefficient of variation: sigma / mu, or √(exp(sigma²) − 1) on the log scale.

use super::conditional::Conditional;
use super::error::valid_level;
use super::float::{exp, ln, sqrt};
use super::solve::Quantiles;
use super::terms::Terms;
use super::{Error, Joint, Scale, Summary, Value};
use crate::math::{Real, normal};

/// A CV means something only while mu is less likely than this to be zero or less.
pub(super) const MOST_BELOW_ZERO: f32 = 0.01;

/// The CV in percent of a lognormal whose logarithm has this SD.
pub(super) fn lognormal_cv(sigma: f32) -> f32 {
    (100.0 * sqrt(libm::expm1f(sigma * sigma))).at_most(f32::MAX)
}

impl<T: Terms> Joint<'_, T> {
    /// The coefficient of variation, in percent.
    ///
    /// Its mean is given only where the far tail, in which it has none, does not bear on it.
    pub fn cv(&self, level: f32) -> Result<Summary, Error> {
        let (sigma, unit) = (self.posterior.sigma(level)?, self.axes().unit);
        let above_zero = 1.0 - self.posterior.or_zero(0.0);
        if self.axes().frame.scale == Scale::Log {
            let mean = self.expectation(|row| lognormal_cv(row.sigma * unit));
            let last = self
                .rows
                .last()
                .map_or(0.0, |row| row.probability * lognormal_cv(row.sigma * unit));
            let mean =
                sigma.mean.and((last < 1e-4 * mean && mean < 1e6).then_some(mean * above_zero));
            return Ok(Summary { mean, ..sigma.map(&lognormal_cv)? });
        }
        let tail = 0.5 - 0.5 * valid_level(level)?;
        let zero = self.zero(MOST_BELOW_ZERO.at_most(0.5 * tail))?;
        let z = -normal::quantile(tail);
        // The search is in ln(CV / the CV of the median sigma), and starts from sigma's own quantiles.
        let middle = self.posterior.standardised_median() * unit;
        let typical = middle / unit / (self.typical_row()?.mu.at(0.0) - zero);
        let cdf = |x: f32| self.posterior.or_zero(self.cv_cdf(typical * exp(x), zero));
        let quantiles =
            Quantiles::new(&cdf, 0.0, (ln(sigma.upper / sigma.lower) / (2.0 * z)).at_most(3.0));
        let near = |z: f32, guess: f32| {
            if guess > 0.0 { typical * exp(quantiles.near(z, ln(guess / middle))) } else { 0.0 }
        };
        let (median, lower, upper) = (
            if sigma.median > 0.0 { typical * exp(quantiles.at(0.0)) } else { 0.0 },
            near(-z, sigma.lower),
            near(z, sigma.upper),
        );
        let mean = sigma.mean.and(self.mean_cv(zero)).map(|mean| mean * above_zero);
        Summary { mean, median, lower, upper }.map(&|cv| 100.0 * cv)
    }

    pub(super) fn probability_cv_below(&self, percent: f32) -> Result<f32, Error> {
        Ok(self.cv_cdf(0.01 * percent, self.zero(MOST_BELOW_ZERO)?))
    }

    /// P(0 < sigma / mu ≤ cv).
    fn cv_cdf(&self, cv: f32, zero: f32) -> f32 {
        let per_cv = 1.0 / cv;
        1.0 - self.mu_below(&|sigma| zero + sigma * per_cv)
    }

    /// The mean of sigma / mu to second order in mu's SD, if mu keeps clear of zero.
    fn mean_cv(&self, zero: f32) -> Option<f32> {
        let (mut mean, mut near_zero) = (0.0, 0.0);
        for row in &self.rows {
            let mu = row.mu.mean() - zero;
            let relative_sd = row.mu.spread() / mu;
            if relative_sd > 0.0 && relative_sd < 0.3 {
                mean += row.probability * row.sigma / mu * (1.0 + relative_sd * relative_sd);
            } else {
                near_zero += row.probability;
            }
        }
        (near_zero < 1e-4).then_some(mean)
    }

    /// Where mu = 0 lies on the standardised axis, if at most `most` of the posterior is below it.
    fn zero(&self, most: f32) -> Result<f32, Error> {
        let zero = self.axes().place(Value::from(0.0));
        if self.posterior.terms().has_mu() && self.mu_cdf(zero) < most {
            Ok(zero)
        } else {
            Err(Error::NoCv)
        }
    }
}
