//! Outliers that cannot hide behind each other.

use serde::{Deserialize, Serialize};

use super::data::step_variance;
use super::float::{ln_1p, sqrt};
use super::{Plain, Scale, Value};
use crate::math::{Real, normal};

/// The share of clean samples in which the farthest reading is flagged.
pub const OUTLIER_RATE: f32 = 0.02;
/// The same for each reading within it.
const MASKED_RATE: f32 = 0.003;

/// How many of the lowest and of the highest readings lie too far from the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Outliers {
    /// How many are too low.
    pub below: usize,
    /// How many are too high.
    pub above: usize,
}

impl Outliers {
    /// Rosner's test, from the middle outwards: the first reading that lies too far from those within
    /// it is an outlier, and so are all beyond it. At most a third of the readings can be.
    ///
    /// `below` and `above` are the readings to each side of those in `inner`, in rising order.
    /// `step` is the display's, or zero.
    pub fn among(mut below: &[Value], mut inner: Plain, mut above: &[Value], step: f32) -> Self {
        loop {
            let distance = |reading: &Value| match inner.count() {
                0 => 0.0,
                _ => inner
                    .frame
                    .offset(*reading)
                    .map_or(f32::MAX, |x| inner.moments.deviation(x).abs()),
            };
            let left = Self { below: below.len(), above: above.len() };
            let next = match (below, above) {
                ([rest @ .., low], [high, ..]) if distance(low) < distance(high) => {
                    below = rest;
                    low
                }
                (_, [high, rest @ ..]) => {
                    above = rest;
                    high
                }
                ([rest @ .., low], []) => {
                    below = rest;
                    low
                }
                ([], []) => return left,
            };
            let (suspects, others) = (left.below + left.above, inner.count() as usize);
            let rate = if suspects == 1 { OUTLIER_RATE } else { MASKED_RATE };
            let is_tested = others >= 2 && 2 * suspects <= others;
            if is_tested && chance_of_lying(distance(next), &inner, step) < rate
                || inner.push(*next).is_err()
            {
                return left;
            }
        }
    }
}

/// The chance that the farthest of a normal sample lies this far from the mean of the others.
fn chance_of_lying(distance: f32, others: &Plain, step: f32) -> f32 {
    let (count, width) = (others.count() as f32, others.frame.step_at(step, others.moments.mean()));
    // Rounding may have moved it out by half a step, and the others together.
    let (distance, sd) = (distance - 0.5 * width, others.moments.sd());
    if distance <= 2.0 * sd {
        return 1.0;
    }
    let scatter =
        (count - 1.0) * (sd / distance) * (sd / distance) + count * step_variance(width / distance);
    let share = 1.0 / (1.0 + scatter * (count + 1.0) / count);
    (count + 1.0) * chance_of_explaining(share, count - 1.0)
}

/// The chance that one direction explains this share of a normal scatter, with `degrees` others.
///
/// It is the two-sided tail of Student's t, by Wallace's normal approximation.
pub fn chance_of_explaining(share: f32, degrees: f32) -> f32 {
    let deviance = -degrees * ln_1p(-share.at_most(1.0));
    2.0 * normal::cdf(-sqrt(deviance) * (8.0 * degrees + 1.0) / (8.0 * degrees + 3.0))
}

/// How many readings are kept at each end.
pub const KEPT: usize = 6;

/// The lowest and the highest few readings, and the moments of those between.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Extremes {
    inner: Plain,
    length: u8,
    sorted: [Value; 2 * KEPT],
}

impl Extremes {
    pub const fn on(scale: Scale) -> Self {
        Self::around(Plain::on(scale))
    }

    /// With readings that are known only by their moments.
    pub const fn around(inner: Plain) -> Self {
        Self { inner, length: 0, sorted: [Value::new(0.0, 0.0); 2 * KEPT] }
    }

    pub fn push(&mut self, new: Value) {
        // One pass of an insertion sort, which ends holding the innermost reading.
        let mut reading = new;
        let mut order = |kept: &mut Value, sign: f32| {
            if sign * reading.minus(*kept) < 0.0 {
                core::mem::swap(kept, &mut reading);
            }
        };
        if let Some((kept, [free, ..])) = self.sorted.split_at_mut_checked(self.length.into()) {
            kept.iter_mut().for_each(|kept| order(kept, 1.0));
            (*free, self.length) = (reading, self.length + 1);
            return;
        }
        let (lowest, highest) = self.sorted.split_at_mut(KEPT);
        if new.minus(lowest[KEPT - 1]) < 0.0 {
            lowest.iter_mut().for_each(|kept| order(kept, 1.0));
        } else if new.minus(highest[0]) > 0.0 {
            highest.iter_mut().rev().for_each(|kept| order(kept, -1.0));
        }
        // A reading beyond the range of the others' moments has no bearing on which are outliers.
        let _ = self.inner.push(reading);
    }

    /// The farthest outlier, if there are any.
    pub fn outlier(&self, step: f32) -> Option<Value> {
        let sorted = self.sorted.get(..self.length.into())?;
        let (below, above) = sorted.split_at_checked(sorted.len() / 2)?;
        let Outliers { below: low, above: high } = Outliers::among(below, self.inner, above, step);
        let (&lowest, &middle, &highest) = (sorted.first()?, above.first()?, sorted.last()?);
        match (low, high) {
            (0, 0) => None,
            (_, 0) => Some(lowest),
            (1.., _) if middle.minus(lowest) > highest.minus(middle) => Some(lowest),
            _ => Some(highest),
        }
    }
}
