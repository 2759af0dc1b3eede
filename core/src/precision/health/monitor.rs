//! A watch on an input's noise that runs without end.

use super::Fault;
use super::limit::Bound;
use super::stuck::Repeats;
use crate::math::Real;
use crate::precision::float::sqrt;
use crate::precision::{Error, Value};

/// The mean follows this many readings, so that a slow drift is not taken for noise.
const MEAN_WINDOW: u8 = 64;
/// A reading that lies farther from the mean than this many limits pulls it no harder.
const FARTHEST: f32 = 6.0;
/// So many such readings in a row are a new level, and not glitches.
const STRAYS: u8 = 4;
/// The correlation between neighbours is learnt from this many.
const LAG_WINDOW: u32 = 1024;
/// A reading counts for at most this many of the limit's variances, so that a few glitches raise nothing.
const CEILING: f32 = 9.0;
/// The excess, in those variances, that raises the alarm.
const THRESHOLD: f32 = 64.0;

/// Raises an alarm when the noise of a steady input rises over a limit, or the input sticks.
///
/// It sums each reading's excess over the limit's variance, and forgets a deficit (Page's CUSUM), so
/// a day of good readings does not delay it. Readings behind a filter are whitened first.
///
/// ```
/// use bayeslet_core::precision::{Fault, Monitor};
///
/// let mut monitor = Monitor::new(8.0).with_step(1.0);
/// for _ in 0..20 {
///     monitor.push(4095)?;
/// }
/// assert_eq!(monitor.alarm(), Some(Fault::Stuck));
/// # Ok::<(), bayeslet_core::precision::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Monitor {
    limit: Bound,
    /// One over the SD that readings at the limit would show; zero before the first.
    per_sd: f32,
    /// Up to [`LAG_WINDOW`].
    count: u32,
    repeats: Repeats,
    mean: Value,
    /// How many readings the mean is of, up to [`MEAN_WINDOW`].
    settled: u8,
    /// How many readings in a row have lain far to one side of it.
    strays: u8,
    /// The last reading less the mean, held to [`FARTHEST`]. This and all below are in units of the limit.
    deviation: f32,
    /// The mean squares of the deviations, and of the steps between them.
    variance: f32,
    successive: f32,
    /// The mean square of the last few deviations.
    recent: f32,
    excess: f32,
    is_noisy: bool,
}

impl Monitor {
    /// A monitor that the SD of one reading, before rounding, stays within `limit`.
    pub const fn new(limit: f32) -> Self {
        Self {
            limit: Bound { sd: limit, step: None },
            per_sd: 0.0,
            count: 0,
            repeats: Repeats::EMPTY,
            mean: Value::new(0.0, 0.0),
            settled: 0,
            strays: 0,
            deviation: 0.0,
            variance: 0.0,
            successive: 0.0,
            recent: 0.0,
            excess: 0.0,
            is_noisy: false,
        }
    }

    /// Sets the step that readings are rounded to, before any: 1 for a converter's counts.
    pub const fn with_step(mut self, step: f32) -> Self {
        self.limit.step = Some(step);
        self
    }

    /// Checks the settings. The first push does this itself.
    pub fn check(&self) -> Result<(), Error> {
        self.limit.check()
    }

    /// Takes the next reading, in constant time, and gives the alarm if this reading raised one.
    pub fn push(&mut self, reading: impl Into<Value>) -> Result<Option<Fault>, Error> {
        self.push_value(reading.into())
    }

    /// The alarm that stands. It ends by itself when the input has recovered.
    pub fn alarm(&self) -> Option<Fault> {
        if !self.limit.may_repeat() && self.repeats.is_stuck() {
            Some(Fault::Stuck)
        } else {
            self.is_noisy.then_some(Fault::Noisy)
        }
    }

    fn push_value(&mut self, reading: Value) -> Result<Option<Fault>, Error> {
        if !reading.is_finite() {
            return Err(Error::NotFinite);
        }
        let before = self.alarm();
        if self.count == 0 {
            self.check()?;
            self.per_sd = 1.0 / (self.limit.sd * sqrt(self.limit.most_variance()));
            (self.mean, self.settled, self.count) = (reading, 1, 1);
        } else {
            let before = self.deviation;
            self.follow_mean(reading);
            self.follow_noise(before, self.deviation);
        }
        self.repeats.push(reading);
        Ok(self.alarm().filter(|&alarm| Some(alarm) != before))
    }

    fn follow_mean(&mut self, reading: Value) {
        let deviation =
            (reading.minus(self.mean) * self.per_sd).at_least(-FARTHEST).at_most(FARTHEST);
        let strays_again = deviation.abs() == FARTHEST && deviation == self.deviation;
        self.strays = if strays_again { self.strays + 1 } else { 1 };
        self.deviation = deviation;
        if self.strays == STRAYS {
            (self.mean, self.settled, self.strays) = (reading, 1, 0);
        } else {
            self.settled = (self.settled + 1).min(MEAN_WINDOW);
            self.mean = self.mean.plus(deviation / (f32::from(self.settled) * self.per_sd));
        }
    }

    fn follow_noise(&mut self, before: f32, now: f32) {
        self.count = (self.count + 1).min(LAG_WINDOW);
        let share = 1.0 / self.count as f32;
        self.variance += share * (now * now - self.variance);
        self.successive += share * ((now - before) * (now - before) - self.successive);
        self.recent += ((now * now).at_most(CEILING) - self.recent) * (1.0 / 16.0);
        let lag_1 = (1.0 - 0.5 * self.successive / self.variance).at_least(0.0).at_most(0.99);
        let fresh = now - lag_1 * before;
        let square = (fresh * fresh / (1.0 - lag_1 * lag_1)).at_most(CEILING);
        self.excess = (self.excess + square - 1.0).at_least(0.0).at_most(THRESHOLD);
        // Noise that has only become whiter adds to the excess too, but not to the recent variance.
        self.is_noisy =
            self.excess > 0.0 && (self.is_noisy || self.excess == THRESHOLD && self.recent > 1.5);
    }
}
