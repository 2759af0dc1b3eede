//! Checks of the model that need the readings one by one: outliers, drift and a coarse display.

use serde::{Deserialize, Serialize};

use super::course::Course;
use super::data::step_variance;
use super::float::sqrt;
use super::outliers::{Extremes, OUTLIER_RATE, chance_of_explaining};
use super::terms::Terms;
use super::{Error, Joint, Plain, Readings, Scale, Specimens, Value, Worth};
use crate::math::Real;

/// A step of this many SDs makes up 4% of the variance.
const COARSE_STEP: f32 = 0.7;

/// Reasons to doubt that the readings are independent draws from one normal.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Doubts {
    /// The farthest of the readings that lie too far from the others. None is dropped.
    pub outlier: Option<Value>,
    /// The readings follow a trend, or wander for as long as they were watched. Among fewer than 20,
    /// which count as independent, any correlation is drift too.
    pub drift: bool,
    /// No step was given, and readings repeat at about this spacing.
    pub coarse_resolution: Option<f32>,
    /// Neighbours are alike, as behind a filter. The posterior of [`Readings`] allows for that.
    pub correlated: bool,
    /// All the readings are the same, as those of a dead input would be.
    pub constant: bool,
}

/// Watches readings in their order, in constant time and memory.
///
/// It holds their [`Readings`] too, so exact readings need only one `push`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Watch {
    step: Option<f32>,
    group: Readings,
    lowest: Value,
    highest: Value,
    /// The latest readings of the group, newest first.
    recent: [Value; 6],
    course: Course,
    /// The least distance between unequal readings that were near in time.
    spacing: f32,
    /// How many readings equalled a recent one, up to 255.
    ties: u8,
    censored: bool,
    earlier: Specimens<0>,
    /// The reading of the earlier groups that lay farthest out, and how far.
    farthest: (Value, f32),
    /// Of the first group, or of an unbroken series.
    extremes: Extremes,
}

/// The fields of a record of version 1.
type Unordered = (
    Option<f32>,
    Plain,
    (Value, Value),
    [Value; 6],
    Course,
    (f32, u8, bool),
    Specimens<0>,
    (Value, f32),
);

impl Watch {
    /// No readings yet.
    pub const fn on(scale: Scale) -> Self {
        const NONE: Value = Value::new(1.0, 0.0);
        Self {
            step: None,
            group: Readings::on(scale),
            lowest: NONE,
            highest: NONE,
            recent: [NONE; 6],
            course: Course::EMPTY,
            spacing: f32::MAX,
            ties: 0,
            censored: false,
            earlier: Specimens::with_room(scale),
            farthest: (NONE, 0.0),
            extremes: Extremes::on(scale),
        }
    }

    pub(crate) fn unordered(fields: Unordered) -> Self {
        let (step, group, (lowest, highest), recent, course, marks, earlier, farthest) = fields;
        let ((spacing, ties, censored), extremes) = (marks, Extremes::around(group));
        let group = group.into();
        Self {
            step,
            group,
            lowest,
            highest,
            recent,
            course,
            spacing,
            ties,
            censored,
            earlier,
            farthest,
            extremes,
        }
    }

    /// Sets the display step, so that rounding is not taken for an outlier.
    pub const fn with_step(mut self, step: f32) -> Self {
        self.step = Some(step);
        self
    }

    /// Adds an uncensored reading.
    pub fn push(&mut self, reading: impl Into<Value>) -> Result<(), Error> {
        self.push_value(reading.into())
    }

    /// Notes a censored reading. Outliers are then judged by [`doubts_under`](Self::doubts_under).
    pub fn push_censored(&mut self) {
        self.censored = true;
    }

    /// Ends a specimen or a run, and gives its readings. Later ones are set against their own mean.
    pub fn end_group(&mut self) -> Result<Readings, Error> {
        let group = self.group;
        self.earlier.add(&group)?;
        self.farthest = self.farthest_of_all();
        self.group = Readings::on(group.scale());
        Ok(group)
    }

    /// The readings so far, or since the last group ended.
    pub const fn readings(&self) -> &Readings {
        &self.group
    }

    /// The scatter within all the groups, the one under way included.
    pub fn pooled(&self) -> Specimens<0> {
        let mut all = self.earlier;
        // An empty group adds nothing.
        let _ = all.add(&self.group);
        all
    }

    /// Whether any reading was censored.
    pub const fn is_censored(&self) -> bool {
        self.censored
    }

    /// Lets the readings so far count as independent, so that any correlation is drift.
    pub fn forget_order(&mut self) {
        self.group.forget_order();
    }

    pub(super) const fn given_step(&self) -> Option<f32> {
        self.step
    }

    /// What is in doubt. Drift is judged only in an unbroken series.
    pub fn doubts(&self) -> Doubts {
        let all = self.pooled();
        let Some(sd) = all.sd() else { return Doubts::default() };
        let degrees = all.degrees_of_freedom() as f32;
        let (reading, distance) = self.farthest_of_all();
        let is_outlier = !self.censored && degrees >= 2.0 && distance > 0.0 && {
            // Of the scatter, the share that this one reading explains.
            let (blur, z) = (step_variance(self.width() / sd), distance / sd);
            let share = z * z / (degrees * (1.0 + blur));
            all.count() as f32 * chance_of_explaining(share, degrees - 1.0) < OUTLIER_RATE
        };
        let spacing = if sd > 0.0 { self.spacing } else { 0.0 };
        // One tie in a small sample is often chance.
        let is_coarse = self.step.is_none() && self.ties >= 2 && self.width() >= COARSE_STEP * sd;
        let mut doubts = Doubts {
            outlier: is_outlier.then_some(reading),
            coarse_resolution: is_coarse.then_some(spacing),
            ..Doubts::default()
        };
        if self.earlier.count() == 0 {
            let worth = self.group.worth();
            doubts.correlated = worth.correlated;
            doubts.drift = self.drifts(sd, worth);
            doubts.constant = sd == 0.0 && !self.censored;
            if !self.censored && !is_outlier {
                let many = self.has_many_outliers(sd).then_some(reading);
                doubts.outlier = self.extremes.outlier(self.step()).or(many);
            }
        }
        doubts
    }

    /// As [`doubts`](Self::doubts), but if any reading was censored, the extremes are set against the
    /// posterior, since the other readings alone are not normal.
    pub fn doubts_under<T: Terms>(&self, joint: &Joint<T>) -> Doubts {
        let mut doubts = self.doubts();
        if self.censored && self.group.count() > 0 {
            let (count, half_step) =
                (joint.posterior.count() as f32, 0.5 * self.step.unwrap_or(0.0));
            let below = |reading: Value| joint.probability_next_below(reading).unwrap_or(0.5);
            let rare = |tail: f32| 2.0 * count * tail.at_least(2e-6) < OUTLIER_RATE;
            if rare(1.0 - below(self.highest.plus(-half_step))) {
                doubts.outlier = Some(self.highest);
            } else if rare(below(self.lowest.plus(half_step))) {
                doubts.outlier = Some(self.lowest);
            }
        }
        doubts
    }

    /// Whether a push of this reading would succeed.
    pub(super) fn admits(&self, reading: Value) -> Result<(), Error> {
        self.course.with(reading, self.group.plain(), self.recent[0])?;
        self.group.plain().clone().push(reading)
    }

    fn push_value(&mut self, reading: Value) -> Result<(), Error> {
        let before = self.group.count();
        let course = self.course.with(reading, self.group.plain(), self.recent[0])?;
        self.group.push(reading)?;
        self.course = course;
        if self.earlier.count() == 0 {
            self.extremes.push(reading);
        }
        if before == 0 {
            (self.lowest, self.highest) = (reading, reading);
        }
        if reading.minus(self.lowest) < 0.0 {
            self.lowest = reading;
        } else if reading.minus(self.highest) > 0.0 {
            self.highest = reading;
        }
        let (mut carried, mut tied) = (reading, false);
        for (age, earlier) in (0..).zip(&mut self.recent) {
            if age < before {
                match reading.minus(*earlier).abs() {
                    0.0 => tied = true,
                    gap => self.spacing = gap.at_most(self.spacing),
                }
            }
            carried = core::mem::replace(earlier, carried);
        }
        self.ties = self.ties.saturating_add(tied.into());
        Ok(())
    }

    /// The step on the model's scale.
    fn width(&self) -> f32 {
        match self.group.scale() {
            Scale::Linear => self.step(),
            Scale::Log => 2.0 * self.step() / (self.lowest.to_f32() + self.highest.to_f32()),
        }
    }

    /// The display's step as given, or as tied readings show it, or else zero.
    pub fn step(&self) -> f32 {
        self.step.unwrap_or(if self.ties > 0 { self.spacing } else { 0.0 })
    }

    /// The reading farthest from its group's mean, and that distance scaled to have sigma as its SD.
    fn farthest_of_all(&self) -> (Value, f32) {
        let (Plain { frame, moments }, count) = (self.group.plain(), self.group.count() as f32);
        let mut farthest = self.farthest;
        for reading in [self.lowest, self.highest].into_iter().filter(|_| count >= 2.0) {
            let offset = frame.offset(reading).unwrap_or(0.0);
            // Rounding may have moved it out by half a step.
            let slack = 0.5 * frame.step_at(self.step(), offset);
            let distance = (moments.deviation(offset).abs() - slack) * sqrt(count / (count - 1.0));
            if distance > farthest.1 {
                farthest = (reading, distance);
            }
        }
        farthest
    }

    /// More glitches than the extremes hold can hide each other, but not their kurtosis.
    fn has_many_outliers(&self, sd: f32) -> bool {
        let octaves = &self.group.octaves;
        let kurtosis = octaves.excess_kurtosis(sd * octaves.per_unit);
        let usual = 1.5 + 14.0 / sqrt(octaves.count as f32);
        octaves.count >= Worth::FEWEST && self.width() < COARSE_STEP * sd && kurtosis > usual
    }

    fn drifts(&self, sd: f32, worth: Worth) -> bool {
        // Where nearly all readings show one value, the few others decide the tests by chance.
        let damping =
            1.0 + step_variance(self.width() / sd) / sqrt(self.group.count() as f32) * 6.0;
        if self.group.octaves.count < Worth::FEWEST {
            self.course.is_ordered(self.group.plain(), damping)
        } else {
            let wanders = worth.correlated && worth.readings < 2.0;
            wanders || self.course.has_trend(self.group.plain(), damping)
        }
    }
}
