//! What any running summary says of sigma, in a few bytes.

use serde::{Deserialize, Serialize};

use super::record::most::{COUNT, FLOAT, TAG, VALUE};
use crate::precision::{
    Intervals, Kept, Plain, Readings, Runs, Scale, Series, Specimens, Value, Worth,
};

/// The sufficient statistics of a running summary, on the model's scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Digest {
    /// Whether these are statistics of the readings or of their logarithms.
    pub scale: Scale,
    /// How many readings there are.
    pub count: u32,
    /// How many of them are censored. If any are, the statistics below are of the others, and
    /// do not estimate mu and sigma.
    pub censored: u32,
    /// Those of the SD.
    pub degrees_of_freedom: u32,
    /// The mean, if the readings are repeats of one quantity.
    pub mean: Option<Value>,
    /// The SD of the readings as displayed, pooled within specimens or runs.
    pub sd: f32,
    /// The display step, if the readings are rounded.
    pub step: Option<f32>,
    /// What repeats are worth in independent normal readings, if their order has shown it.
    pub worth: Option<Worth>,
}

/// The fields of a digest of version 1.
pub(super) type Unordered = (Scale, u32, u32, u32, Option<Value>, f32, Option<f32>);

impl Digest {
    pub(super) const MAX_BYTES: usize =
        TAG + 3 * COUNT + (TAG + VALUE) + FLOAT + (TAG + FLOAT) + (2 * TAG + 2 * FLOAT);

    pub(super) fn unordered(fields: Unordered) -> Self {
        let (scale, count, censored, degrees_of_freedom, mean, sd, step) = fields;
        Self { scale, count, censored, degrees_of_freedom, mean, sd, step, worth: None }
    }

    fn with_worth(self, worth: Worth) -> Self {
        Self { worth: (worth != Worth::independent(self.count)).then_some(worth), ..self }
    }

    pub(super) fn is_valid(&self) -> bool {
        let is_size = |value: f32| value >= 0.0 && value.is_finite();
        self.count.checked_sub(self.censored).is_some_and(|n| self.degrees_of_freedom < n.max(1))
            && is_size(self.sd)
            && self.step.is_none_or(|step| is_size(step) && step != 0.0)
            && self.mean.is_none_or(|mean| mean.to_f32().is_finite())
            && self.worth.is_none_or(|Worth { readings, degrees_of_freedom, .. }| {
                [readings, degrees_of_freedom].iter().all(|n| (1.0..=self.count as f32).contains(n))
            })
    }
}

impl From<&Readings> for Digest {
    fn from(readings: &Readings) -> Self {
        Self::from(readings.plain()).with_worth(readings.worth())
    }
}

impl From<&Plain> for Digest {
    fn from(readings: &Plain) -> Self {
        let degrees_of_freedom = readings.count().saturating_sub(1);
        Self {
            scale: readings.scale(),
            count: readings.count(),
            censored: 0,
            degrees_of_freedom,
            mean: readings.mean(),
            sd: sd_or_invalid(readings.sd(), degrees_of_freedom),
            step: None,
            worth: None,
        }
    }
}

impl<const N: usize> From<&Intervals<N>> for Digest {
    fn from(intervals: &Intervals<N>) -> Self {
        let uncensored = match intervals.midpoints() {
            Ok(readings) => Self::from(&readings),
            Err(_) => Self { sd: f32::INFINITY, ..Self::from(&Plain::new()) },
        };
        let count = intervals.count();
        let censored = count.saturating_sub(uncensored.count);
        Self { count, censored, step: step_of(intervals.width()), ..uncensored }
            .with_worth(intervals.worth())
    }
}

impl<const PATTERNS: usize> From<&Specimens<PATTERNS>> for Digest {
    fn from(specimens: &Specimens<PATTERNS>) -> Self {
        let degrees_of_freedom = specimens.degrees_of_freedom();
        Self {
            scale: specimens.scale(),
            count: specimens.count(),
            censored: 0,
            degrees_of_freedom,
            mean: None,
            sd: sd_or_invalid(specimens.sd(), degrees_of_freedom),
            step: step_of(specimens.width()),
            worth: None,
        }
    }
}

impl<const SIZES: usize> From<&Runs<SIZES>> for Digest {
    fn from(runs: &Runs<SIZES>) -> Self {
        runs.within().into()
    }
}

impl<const SIZES: usize> From<&Series<SIZES>> for Digest {
    fn from(series: &Series<SIZES>) -> Self {
        match &series.kept {
            Kept::Exact => series.watch.readings().into(),
            Kept::Inexact(intervals) => intervals.into(),
            Kept::Specimens(specimens) => specimens.into(),
            Kept::Runs { runs, .. } => runs.into(),
        }
    }
}

fn step_of(width: f32) -> Option<f32> {
    (width > 0.0).then_some(width)
}

/// An SD beyond `f32` must be refused, not sent as zero.
fn sd_or_invalid(sd: Option<f32>, degrees_of_freedom: u32) -> f32 {
    sd.unwrap_or(if degrees_of_freedom == 0 { 0.0 } else { f32::INFINITY })
}
