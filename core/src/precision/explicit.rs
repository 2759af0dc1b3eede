//! A posterior on a grid that the caller lays out.

use super::cv::{MOST_BELOW_ZERO, lognormal_cv};
use super::error::{positive, valid_level};
use super::float::exp;
use super::solve::Quantiles;
use super::terms::{Axes, Inexact, Terms};
use super::{Assessment, Error, Intervals, Limit, Model, Report, Scale, Summary, Value};
use crate::math::{CompensatedSum, Real, normal};

/// Equally spaced points from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Axis {
    /// The first point.
    pub low: Value,
    /// The last point.
    pub high: Value,
    /// How many points; at least two.
    pub points: u16,
}

impl Axis {
    /// `points` points from `low` to `high`.
    pub const fn new(low: f32, high: f32, points: u16) -> Self {
        Self { low: Value::new(low, 0.0), high: Value::new(high, 0.0), points }
    }
}

/// An axis, standardised.
#[derive(Clone, Copy, Debug)]
struct Ruler {
    low: f32,
    step: f32,
    points: usize,
}

impl Ruler {
    fn new(axis: Axis, low: f32, unit: f32) -> Result<Self, Error> {
        let step = axis.high.minus(axis.low) / unit / (f32::from(axis.points) - 1.0);
        let usable = axis.points >= 2 && low.is_finite();
        let step = positive(if usable { step } else { 0.0 }, Error::InvalidGrid)?;
        Ok(Self { low, step, points: axis.points.into() })
    }

    fn values(self) -> impl Iterator<Item = f32> + Clone {
        (0..self.points).map(move |index| self.low + index as f32 * self.step)
    }

    fn bounded(&self, x: f32) -> f32 {
        x.at_least(self.low).at_most(self.low + (self.points as f32 - 1.0) * self.step)
    }
}

/// What is wrong with an explicit grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct GridFaults {
    /// A marginal is above 1% of its peak at an end of its axis: the grid cuts the posterior off.
    pub edge: bool,
    /// One point holds over half of a marginal: the grid cannot resolve it.
    pub coarse: bool,
}

/// The posterior on an explicit grid, with its probabilities in the caller's table.
///
/// Means are sums over the points. Quantiles spread each point evenly over its cell.
#[derive(Debug)]
pub struct ExplicitPosterior<'t> {
    axes: Axes,
    count: u32,
    mu: Ruler,
    sigma: Ruler,
    table: &'t [f32],
}

impl Model<'_> {
    /// The posterior on an explicit grid. `table` needs one entry for each point of the grid.
    ///
    /// [`Readings`](super::Readings) convert to `Intervals<0>` with `into`.
    pub fn posterior_on<'t, const N: usize>(
        &self,
        data: &Intervals<N>,
        mu: Axis,
        sigma: Axis,
        table: &'t mut [f32],
    ) -> Result<ExplicitPosterior<'t>, Error> {
        ExplicitPosterior::new(
            &Inexact::new(self, &data.tally, &data.cells, data.worth(), 1.0)?,
            mu,
            sigma,
            table,
        )
    }
}

impl<'t> ExplicitPosterior<'t> {
    fn new(terms: &Inexact, mu: Axis, sigma: Axis, table: &'t mut [f32]) -> Result<Self, Error> {
        let (axes, count) = (terms.setting().axes, terms.setting().count);
        let mu = Ruler::new(mu, axes.place(mu.low), axes.unit)?;
        let sigma = Ruler::new(
            sigma,
            positive(sigma.low.to_f32() / axes.unit, Error::InvalidGrid)?,
            axes.unit,
        )?;
        let table = table.get_mut(..mu.points * sigma.points).ok_or(Error::InvalidGrid)?;
        let points = sigma.values().flat_map(|sigma| mu.values().map(move |mu| (mu, sigma)));
        let mut peak = f32::MIN;
        for (entry, (mu, sigma)) in table.iter_mut().zip(points) {
            *entry = terms.ln_joint(mu, sigma).at_least(f32::NEG_INFINITY);
            peak = entry.at_least(peak);
        }
        let mut total = CompensatedSum::ZERO;
        for entry in table.iter_mut() {
            *entry = exp(*entry - peak);
            total.add(*entry);
        }
        let total = positive(total.total(), Error::InvalidGrid)?;
        table.iter_mut().for_each(|entry| *entry /= total);
        Ok(Self { axes, count, mu, sigma, table })
    }

    /// The probability of each point: one row for each sigma, one column for each mu.
    pub fn probabilities(&self) -> &[f32] {
        self.table
    }

    /// Whether the grid cuts the posterior off, or is too coarse for it.
    pub fn faults(&self) -> GridFaults {
        let columns = self.mu.points;
        let entry =
            |row: usize, column: usize| self.table.get(row * columns + column).unwrap_or(&0.0);
        let mut faults = GridFaults::default();
        let mut inspect = |points: usize, marginal: &dyn Fn(usize) -> f32| {
            let peak = (0..points).map(marginal).fold(0.0, Real::at_least);
            faults.edge |= marginal(0).at_least(marginal(points - 1)) > 0.01 * peak;
            faults.coarse |= peak > 0.5;
        };
        inspect(self.sigma.points, &|row| (0..columns).map(|column| entry(row, column)).sum());
        inspect(columns, &|column| (0..self.sigma.points).map(|row| entry(row, column)).sum());
        faults
    }

    /// Sigma, mu and the next reading, with central intervals at `level`.
    pub fn report(&self, level: f32) -> Result<Report, Error> {
        let (frame, anchor) = (self.axes.frame, self.axes.frame.anchor());
        let mu = self.mu_offset(level)?.map_to_floats(&|offset| anchor.plus(offset))?;
        let next = self.next_offset(level)?.map_to_floats(&|offset| frame.reading(offset))?;
        Ok(Report { count: self.count, sigma: self.sigma(level)?, mu: Some(mu), next: Some(next) })
    }

    /// The mean, the median and the central interval of sigma.
    pub fn sigma(&self, level: f32) -> Result<Summary, Error> {
        let summary =
            self.summarise(&|_, sigma| sigma, &|x| self.sigma_cdf(x), self.sigma.step, level)?;
        summary.map(&|sigma| self.sigma.bounded(sigma) * self.axes.unit)
    }

    /// The mean, as an offset from the [`origin`](Self::origin).
    pub fn mu_offset(&self, level: f32) -> Result<Summary, Error> {
        let cdf = |x: f32| self.expectation(&|mu, _| share_of_cell(x - mu, self.mu.step));
        let summary = self.summarise(&|mu, _| mu, &cdf, self.mu.step, level)?;
        summary.map(&|mu| self.axes.offset(self.mu.bounded(mu)))
    }

    /// The next reading, as an offset from the [`origin`](Self::origin).
    pub fn next_offset(&self, level: f32) -> Result<Summary, Error> {
        let cdf = |x: f32| self.expectation(&|mu, sigma| normal::cdf((x - mu) / sigma));
        let mut summary =
            self.summarise(&|mu, _| mu, &cdf, self.expectation(&|_, sigma| sigma), level)?;
        summary.mean = summary.mean.filter(|_| self.axes.frame.scale == Scale::Linear);
        summary.map(&|x| self.axes.offset(x))
    }

    /// The coefficient of variation, in percent.
    pub fn cv(&self, level: f32) -> Result<Summary, Error> {
        if self.axes.frame.scale == Scale::Log {
            let mean = self.expectation(&|_, sigma| lognormal_cv(sigma * self.axes.unit));
            return Ok(Summary { mean: Some(mean), ..self.sigma(level)?.map(&lognormal_cv)? });
        }
        let zero = self.zero()?;
        let cv = |mu: f32, sigma: f32| if mu > zero { sigma / (mu - zero) } else { 0.0 };
        let summary =
            self.summarise(&cv, &|x| self.cv_cdf(x, zero), 0.3 * self.expectation(&cv), level)?;
        summary.map(&|cv| 100.0 * cv.at_least(0.0))
    }

    /// Whether the limit is met, with probability `level` or more.
    pub fn assess(&self, limit: Limit, level: f32) -> Result<Assessment, Error> {
        let bound = positive(limit.bound(), Error::InvalidLimit)?;
        let (probability, bound, spread) = match limit.on_sigma(self.axes.frame.scale) {
            Some(sigma) => {
                (self.sigma_cdf(sigma / self.axes.unit), sigma, self.sigma(Assessment::ONE_SD)?)
            }
            None => (self.cv_cdf(0.01 * bound, self.zero()?), bound, self.cv(Assessment::ONE_SD)?),
        };
        Assessment::new(probability, level, bound, &spread, 1.0)
    }

    /// A value near the readings; see [`Posterior::origin`](super::Posterior::origin).
    pub fn origin(&self) -> Value {
        self.axes.frame.origin
    }

    fn sigma_cdf(&self, x: f32) -> f32 {
        self.expectation(&|_, sigma| share_of_cell(x - sigma, self.sigma.step))
    }

    fn cv_cdf(&self, cv: f32, zero: f32) -> f32 {
        let width = self.sigma.step.at_least(cv * self.mu.step);
        self.expectation(&|mu, sigma| share_of_cell(cv * (mu - zero) - sigma, width))
    }

    /// Where mu = 0 lies on the standardised axis, if the posterior keeps above it.
    fn zero(&self) -> Result<f32, Error> {
        let zero = self.axes.place(Value::from(0.0));
        let below = self.expectation(&|mu, _| f32::from(mu <= zero));
        if below < MOST_BELOW_ZERO { Ok(zero) } else { Err(Error::NoCv) }
    }

    fn summarise(
        &self,
        value: &dyn Fn(f32, f32) -> f32,
        cdf: &dyn Fn(f32) -> f32,
        spread: f32,
        level: f32,
    ) -> Result<Summary, Error> {
        let (z, mean) =
            (normal::quantile(0.5 + 0.5 * valid_level(level)?), self.expectation(value));
        let quantiles = Quantiles::new(cdf, mean, spread);
        Ok(Summary {
            mean: Some(mean),
            median: quantiles.at(0.0),
            lower: quantiles.at(-z),
            upper: quantiles.at(z),
        })
    }

    /// The mean of a function of (mu, sigma).
    fn expectation(&self, of: &dyn Fn(f32, f32) -> f32) -> f32 {
        let (mut sum, mut entries) = (CompensatedSum::ZERO, self.table.iter());
        for sigma in self.sigma.values() {
            for (mu, &probability) in self.mu.values().zip(&mut entries) {
                if probability > 1e-12 {
                    sum.add(probability * of(mu, sigma));
                }
            }
        }
        sum.total()
    }
}

/// The share of a cell that lies below a point `distance` above its centre.
fn share_of_cell(distance: f32, width: f32) -> f32 {
    (0.5 + distance / width).at_least(0.0).at_most(1.0)
}
