//! A test of an input's noise that may be asked after every reading.

use super::Fault;
use super::evidence::Lagged;
use super::limit::Bound;
use super::stuck::Repeats;
use crate::math::Real;
use crate::precision::data::step_variance;
use crate::precision::error::valid_level;
use crate::precision::float::{rough_ln, sqrt};
use crate::precision::{Error, Readings, Value, Verdict};

/// Where a [`SelfTest`] stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Outcome {
    /// It needs another reading.
    GoOn,
    /// The noise is within the limit, and above any floor.
    Pass,
    /// The input is not fit for use.
    Fail(Fault),
}

impl Outcome {
    /// Undecided while the test goes on.
    pub const fn verdict(self) -> Verdict {
        match self {
            Self::GoOn => Verdict::Undecided,
            Self::Pass => Verdict::Pass,
            Self::Fail(_) => Verdict::Fail,
        }
    }

    /// Why the test failed, if it did.
    pub const fn fault(self) -> Option<Fault> {
        if let Self::Fail(fault) = self { Some(fault) } else { None }
    }

    /// The reason for it, in plain words.
    pub const fn reason(self) -> &'static str {
        match self {
            Self::GoOn => "more readings are needed",
            Self::Pass => "the noise is within the limit",
            Self::Fail(fault) => fault.message(),
        }
    }
}

/// Takes readings of a steady input until it can say whether their SD meets a limit.
///
/// However often it is asked, a wrong pass and a wrong fail each have a probability of at most
/// 1 − level, also behind a filter. The first verdict stands.
///
/// ```
/// use bayeslet_core::precision::{Outcome, SelfTest};
///
/// # let mut counts = [3, -1, 0, 2, -4, 1, -2, 2, 0, -3, 1].into_iter().cycle();
/// # let mut read_adc = || 2048 + counts.next().unwrap();
/// let mut test = SelfTest::new(8.0).with_step(1.0).with_rails(0, 4095);
/// while test.push(read_adc())? == Outcome::GoOn {}
/// assert_eq!(test.outcome(), Outcome::Pass);
/// # Ok::<(), bayeslet_core::precision::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct SelfTest {
    limit: Bound,
    floor: Option<f32>,
    rails: Option<(Value, Value)>,
    level: f32,
    most_readings: u32,
    readings: Readings,
    first: Value,
    repeats: Repeats,
    /// The count from which the evidence is next weighed.
    due: u32,
    /// Whether sigma has been shown to be under the limit, and over the floor.
    shown: [bool; 2],
    /// For each of those, how far the evidence last fell short of its cheap bound.
    shortfalls: [f32; 2],
    outcome: Outcome,
}

impl SelfTest {
    /// The most readings that a test can take.
    pub const MOST_READINGS: u32 = 100_000;

    /// A test that the SD of one reading, before rounding, is at most `limit`, at a level of 0.95.
    pub const fn new(limit: f32) -> Self {
        Self {
            limit: Bound { sd: limit, step: None },
            floor: None,
            rails: None,
            level: 0.95,
            most_readings: Self::MOST_READINGS,
            readings: Readings::new(),
            first: Value::new(0.0, 0.0),
            repeats: Repeats::EMPTY,
            due: 0,
            shown: [false; 2],
            shortfalls: [0.0; 2],
            outcome: Outcome::GoOn,
        }
    }

    /// Sets the step that readings are rounded to: 1 for a converter's counts.
    pub const fn with_step(mut self, step: f32) -> Self {
        self.limit.step = Some(step);
        self
    }

    /// The SD must also be at least this. An input that is too quiet may be disconnected.
    pub const fn with_floor(mut self, floor: f32) -> Self {
        self.floor = Some(floor);
        self
    }

    /// A reading at or beyond either of these fails.
    pub fn with_rails(mut self, low: impl Into<Value>, high: impl Into<Value>) -> Self {
        self.rails = Some((low.into(), high.into()));
        self
    }

    /// Sets the level, from 0.5 to 0.9999.
    pub const fn with_level(mut self, level: f32) -> Self {
        self.level = level;
        self
    }

    /// With no verdict after so many readings, the test fails as [`Fault::Unproven`].
    pub const fn with_most_readings(mut self, most: u32) -> Self {
        self.most_readings = most;
        self
    }

    /// Checks the settings. Every push does this itself.
    pub fn check(&self) -> Result<(), Error> {
        self.limit.check()?;
        valid_level(self.level)?;
        let floor_fits = self.floor.is_none_or(|floor| floor > 0.0 && floor < self.limit.sd);
        let rails_fit = self.rails.is_none_or(|(low, high)| high.minus(low) > 0.0);
        let length_fits = (1..=Self::MOST_READINGS).contains(&self.most_readings);
        if floor_fits && rails_fit && length_fits { Ok(()) } else { Err(Error::InvalidTest) }
    }

    /// Takes the next reading. After a verdict, readings are ignored.
    pub fn push(&mut self, reading: impl Into<Value>) -> Result<Outcome, Error> {
        self.push_value(reading.into())
    }

    /// Where the test stands.
    pub const fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// The readings that it has used.
    pub const fn readings(&self) -> &Readings {
        &self.readings
    }

    fn push_value(&mut self, reading: Value) -> Result<Outcome, Error> {
        self.check()?;
        if self.outcome == Outcome::GoOn {
            self.readings.push(reading)?;
            if self.readings.count() == 1 {
                self.first = reading;
            }
            self.repeats.push(reading);
            self.outcome = match self.judge(reading) {
                Outcome::GoOn if self.readings.count() >= self.most_readings => {
                    Outcome::Fail(Fault::Unproven)
                }
                outcome => outcome,
            };
        }
        Ok(self.outcome)
    }

    fn judge(&mut self, reading: Value) -> Outcome {
        let is_railed = |(low, high)| reading.minus(low) <= 0.0 || reading.minus(high) >= 0.0;
        let floor = self.floor.map(|sd| Bound { sd, ..self.limit });
        if self.rails.is_some_and(is_railed) {
            return Outcome::Fail(Fault::Railed);
        } else if self.repeats.run > 1 && !self.limit.may_repeat() {
            // An input that has died grows quieter with every reading, and must not pass for that.
            return if self.repeats.is_stuck() {
                Outcome::Fail(Fault::Stuck)
            } else {
                Outcome::GoOn
            };
        } else if self.readings.count() < self.due.max(3) {
            return Outcome::GoOn;
        }
        // A long test looks less often, which costs it 3% more readings at most.
        self.due = self.readings.count() + self.readings.count() / 32;
        match self.is_below(self.limit, 0) {
            Some(false) => return Outcome::Fail(Fault::Noisy),
            below => self.shown[0] |= below.is_some(),
        }
        match floor.map_or(Some(false), |floor| self.is_below(floor, 1)) {
            Some(true) => return Outcome::Fail(Fault::Quiet),
            above => self.shown[1] |= above.is_some(),
        }
        if self.shown == [true; 2] { Outcome::Pass } else { Outcome::GoOn }
    }

    /// Whether sigma is below a bound, if the readings now show which side it is on.
    fn is_below(&mut self, bound: Bound, which: usize) -> Option<bool> {
        let lagged = self.lagged(bound)?;
        let (variance, lag_1) = (lagged.variance(), lagged.lag_1());
        let needed = -rough_ln((1.0 - self.level).at_most(0.5));
        // The log likelihood ratio of one degree of freedom. The evidence is dear, and less than this.
        let deviance = 0.5 * (variance - 1.0 - rough_ln(variance.at_least(1e-30)));
        let degrees = (lagged.count - 1.0) * (1.0 - lag_1 * lag_1) / (1.0 + lag_1 * lag_1);
        let (most, shortfall) = (deviance * degrees, self.shortfalls.get_mut(which)?);
        *shortfall *= 0.98;
        if most - *shortfall < needed {
            return None;
        }
        // It falls short by about as much from one look to the next, so most looks can be spared.
        let evidence = lagged.ln_evidence();
        *shortfall = (0.8 * (most - evidence)).at_least(0.0).at_most(5.0);
        let is_shown = evidence >= needed
            // Heavy tails and wander are beyond the evidence's model, but not that of the readings.
            && deviance * self.readings.worth().degrees_of_freedom >= 1.4 * needed;
        is_shown.then_some(variance < 1.0)
    }

    /// The statistics, in units of the variance that readings at the bound would show.
    fn lagged(&self, bound: Bound) -> Option<Lagged> {
        let (count, mean) = (self.readings.count() as f32, self.readings.mean()?);
        let scaled = |size: f32| (size / bound.sd).at_least(-1e12).at_most(1e12);
        let sd = scaled(self.readings.sd().unwrap_or(f32::MAX));
        let neighbours = scaled(self.readings.octaves.allan_deviation(0)?);
        // Readings that seldom change would seem to have no noise at all, and not less than a step.
        let hidden = (step_variance(bound.width()) - neighbours * neighbours).at_least(0.0);
        let edge = if sd * sd < bound.least_variance() {
            bound.least_variance()
        } else if sd * sd > bound.most_variance() {
            bound.most_variance()
        } else {
            return None;
        };
        let (per_variance, degrees) = (1.0 / (edge + hidden), count - 1.0);
        let per_sd = sqrt(per_variance);
        Some(Lagged {
            count,
            squares: degrees * (sd * sd + hidden) * per_variance,
            successive: 2.0 * degrees * (neighbours * neighbours + hidden) * per_variance,
            ends: [self.first, self.repeats.last]
                .map(|end| scaled(end.minus(mean)) * per_sd)
                .into(),
        })
    }
}
