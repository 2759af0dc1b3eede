//! Counts of events in an exposure, and of successes in trials.

use super::{Family, Link, Sketch};
use crate::mixture::Error;
use crate::mixture::likelihoods::check_length;

/// Above this, rounding would show in a log likelihood.
const MOST: f64 = 1e12;

/// Each count is Poisson, with a mean of its unit's rate times its exposure.
#[derive(Clone, Debug, PartialEq)]
pub struct Poisson(Vec<Count>);

/// Each count is binomial, with its unit's proportion and its number of trials.
#[derive(Clone, Debug, PartialEq)]
pub struct Binomial(Vec<Count>);

#[derive(Clone, Copy, Debug, PartialEq)]
struct Count {
    count: f64,
    /// The exposure, or the trials.
    size: f64,
    /// The part of the log density that is the same for every true value.
    constant: f64,
}

/// `constant` gives that of a count and its size, or else what is wrong with them.
fn checked(
    counts: &[f64],
    sizes: &[f64],
    constant: impl Fn(f64, f64) -> Result<f64, &'static str>,
) -> Result<Vec<Count>, Error> {
    check_length("exposures or trials", counts.len(), sizes.len())?;
    let unit = |(row, (&count, &size)): (usize, (&f64, &f64))| {
        let constant = match is_whole(count) {
            true => constant(count, size),
            false => Err("a count must be a whole number from 0 to 1e12"),
        };
        Ok(Count {
            count,
            size,
            constant: constant.map_err(|problem| Error::Unit { row, problem })?,
        })
    };
    counts.iter().zip(sizes).enumerate().map(unit).collect()
}

fn is_whole(count: f64) -> bool {
    (0.0..=MOST).contains(&count) && count.fract() == 0.0
}

fn ln_factorial(count: f64) -> f64 {
    libm::lgamma(count + 1.0)
}

/// ln(`base` to the `power`), where anything to the power 0 is 1.
fn ln_power(base: f64, power: f64) -> f64 {
    if power == 0.0 { 0.0 } else { power * base.ln() }
}

/// Bounds on the Poisson means at which a count's log likelihood has fallen by `fall`.
fn means_within(count: f64, fall: f64) -> (f64, f64) {
    let reach = (2.0 * fall * count).sqrt();
    ((count - reach).max(0.0), count + fall + fall.hypot(reach))
}

impl Poisson {
    /// A count of 0 in an exposure of 0 says nothing of its unit.
    pub fn new(counts: &[f64], exposures: &[f64]) -> Result<Self, Error> {
        let constant = |count: f64, exposure: f64| {
            let is_possible =
                (1e-100..=1e100).contains(&exposure) || (count, exposure) == (0.0, 0.0);
            is_possible
                .then(|| -ln_factorial(count))
                .ok_or("the exposure must be from 1e-100 to 1e100, or 0 with a count of 0")
        };
        checked(counts, exposures, constant).map(Self)
    }
}

impl Family for Poisson {
    fn describe(&self) -> String {
        "each count is Poisson, with a mean of its unit's true rate times its exposure".into()
    }

    fn units(&self) -> usize {
        self.0.len()
    }

    fn ln_at(&self, unit: usize, rate: f64) -> f64 {
        let Count { count, size, constant } = self.0[unit];
        constant + ln_power(rate * size, count) - rate * size
    }

    fn sketch(&self, unit: usize) -> Sketch {
        let Count { count, size, .. } = self.0[unit];
        let scale = if size > 0.0 { (count + 0.5).sqrt().recip() } else { f64::INFINITY };
        Sketch { centre: ((count + 0.5) / size).ln(), scale }
    }

    fn window(&self, unit: usize, fall: f64) -> (f64, f64) {
        let Count { count, size, .. } = self.0[unit];
        let (low, high) = means_within(count, fall);
        (low / size, high / size)
    }

    fn link(&self) -> Link {
        Link::Log
    }

    fn estimate(&self, unit: usize) -> f64 {
        self.0[unit].count / self.0[unit].size
    }
}

impl Binomial {
    /// No trials say nothing of their unit.
    pub fn new(counts: &[f64], trials: &[f64]) -> Result<Self, Error> {
        let constant = |count: f64, trials: f64| match (is_whole(trials), count <= trials) {
            (false, _) => Err("the trials must be a whole number from 0 to 1e12"),
            (_, false) => Err("the count is greater than its number of trials"),
            _ => Ok(ln_factorial(trials) - ln_factorial(count) - ln_factorial(trials - count)),
        };
        checked(counts, trials, constant).map(Self)
    }
}

impl Family for Binomial {
    fn describe(&self) -> String {
        "each count is binomial, with its unit's true proportion and its number of trials".into()
    }

    fn units(&self) -> usize {
        self.0.len()
    }

    fn ln_at(&self, unit: usize, proportion: f64) -> f64 {
        let Count { count, size, constant } = self.0[unit];
        constant + ln_power(proportion, count) + ln_power(1.0 - proportion, size - count)
    }

    fn sketch(&self, unit: usize) -> Sketch {
        let Count { count, size, .. } = self.0[unit];
        let (hits, misses) = (count + 0.5, size - count + 0.5);
        let scale = if size > 0.0 { (1.0 / hits + 1.0 / misses).sqrt() } else { f64::INFINITY };
        Sketch { centre: (hits / misses).ln(), scale }
    }

    fn window(&self, unit: usize, fall: f64) -> (f64, f64) {
        // The fall is the sum of a Poisson's for the hits and one for the misses.
        let Count { count, size, .. } = self.0[unit];
        let (hits, misses) = (means_within(count, fall), means_within(size - count, fall));
        (hits.0.max(size - misses.1) / size, hits.1.min(size - misses.0) / size)
    }

    fn link(&self) -> Link {
        Link::Logit
    }

    fn estimate(&self, unit: usize) -> f64 {
        self.0[unit].count / self.0[unit].size
    }
}
