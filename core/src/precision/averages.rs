//! How long to average: the Allan deviation at each octave.

use super::data::{Octaves, pairs};
use super::error::positive;
use super::float::{ln, sqrt};
use super::model::posterior_of_worth;
use super::{Error, Model, Plain, Summary, Worth};
use crate::math::Real;

/// The scatter between the successive means of some number of readings.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Average {
    /// How many readings each mean is of.
    pub readings: u32,
    /// The non-overlapping Allan deviation, on the model's scale. For independent readings it is
    /// sigma / √`readings`.
    pub deviation: f32,
    /// Those of the deviation.
    pub degrees_of_freedom: f32,
}

impl Average {
    /// The posterior of the Allan deviation, under the default prior.
    pub fn allan(&self, level: f32) -> Result<Summary, Error> {
        let plain = Plain::from_summary(2, 0.0, self.deviation)?;
        let worth = Worth { degrees_of_freedom: self.degrees_of_freedom, ..Worth::independent(2) };
        posterior_of_worth(&Model::new(), &plain, worth)?.sigma(level)
    }

    /// A bound that the true deviation is unlikely to pass.
    fn ceiling(&self) -> f32 {
        self.deviation * (1.0 + sqrt(1.0 / self.degrees_of_freedom) + 3.0 / self.degrees_of_freedom)
    }
}

/// An [`Average`] for 1, 2, 4 and so on readings, as long as there are two such means.
#[derive(Clone, Debug)]
pub struct Averages<'a> {
    octaves: &'a Octaves,
    /// Heavy tails add kurtosis / count to a variance's relative variance, at every length.
    tails: f32,
    level: usize,
}

impl<'a> Averages<'a> {
    pub(super) fn of(octaves: &'a Octaves, sd: f32) -> Self {
        let kurtosis = octaves.excess_kurtosis(sd * octaves.per_unit);
        Self { octaves, tails: (kurtosis / octaves.count as f32).at_least(0.0), level: 0 }
    }

    /// The length beyond which averaging is not shown to help: that of the least upper bound, among
    /// those with about eight means or more, so that a chance dip cannot win.
    pub fn best(self) -> Option<Average> {
        let wins = |next: &Average, best: &Average| {
            next.degrees_of_freedom >= 4.0 && next.ceiling() < best.ceiling()
        };
        self.reduce(|best, next| if wins(&next, &best) { next } else { best })
    }
}

impl Iterator for Averages<'_> {
    type Item = Average;

    fn next(&mut self) -> Option<Average> {
        let (octaves, level) = (self.octaves, self.level);
        let deviation = octaves.allan_deviation(level)?.at_most(f32::MAX);
        self.level += 1;
        // Neighbouring differences of white noise correlate by −½, which costs them a third.
        let pairs = pairs(octaves.count, level) as f32;
        let normal = 2.0 * pairs * pairs / (3.0 * pairs - 1.0);
        let degrees_of_freedom = (1.0 / (1.0 / normal + 0.5 * self.tails)).at_least(1.0);
        Some(Average { readings: 1 << level, deviation, degrees_of_freedom })
    }
}

/// How many bits of a converter's range its noise leaves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Bits {
    /// log₂(range / sigma), which data sheets call the effective resolution.
    pub effective: f32,
    /// log₂(range / 6.6 sigma): the bits that hold still in 99.9% of normal readings.
    pub noise_free: f32,
}

impl Bits {
    /// For noise of this SD in this full-scale range.
    pub fn new(range: f32, sd: f32) -> Result<Self, Error> {
        let range = positive(range, Error::InvalidLimit)?;
        let sd = positive(sd, Error::IdenticalReadings)?;
        let effective = (ln(range) - ln(sd)) * core::f32::consts::LOG2_E;
        Ok(Self { effective, noise_free: effective - ln(6.6) * core::f32::consts::LOG2_E })
    }
}
