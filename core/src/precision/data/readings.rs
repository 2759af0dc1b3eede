//! Repeat readings of one quantity, in their order.

use serde::{Deserialize, Serialize};

use super::{Block, Octaves, Plain, Scale, Value};
use crate::precision::error::in_range;
use crate::precision::{Averages, Error, Worth};

/// The running summary of repeat readings of one quantity, in fixed memory and on average in
/// constant time. Push them in the order that they were taken.
///
/// From 20 readings on, its posterior allows for noise that is filtered, wanders or has heavy tails.
/// [`Plain`] takes the readings as independent and normal, in 36 bytes. For readings that are
/// rounded or censored, see [`Intervals`](super::Intervals).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Readings {
    plain: Plain,
    pub(in crate::precision) octaves: Octaves,
}

impl Readings {
    /// No readings yet, under the normal model.
    pub const fn new() -> Self {
        Self::on(Scale::Linear)
    }

    /// No readings yet, under the normal or the lognormal model.
    pub const fn on(scale: Scale) -> Self {
        Self { plain: Plain::on(scale), octaves: Octaves::EMPTY }
    }

    /// Independent readings of which only the count, mean and sample SD are known.
    pub fn from_summary(count: u32, mean: impl Into<Value>, sd: f32) -> Result<Self, Error> {
        Plain::from_summary(count, mean, sd).map(Self::from)
    }

    /// Adds a reading: an `f32`, an `i32` count or a [`Value`].
    #[inline]
    pub fn push(&mut self, reading: impl Into<Value>) -> Result<(), Error> {
        let reading = reading.into();
        match self.plain.push_routine(reading) {
            Some(pushed) => self.octaves.push(pushed),
            None => self.push_any(reading)?,
        }
        Ok(())
    }

    /// Adds integer counts, in a fraction of the time that pushing each would take.
    pub fn push_block(&mut self, counts: &[i32]) -> Result<(), Error> {
        if self.scale() == Scale::Log {
            return Err(Error::Mismatch);
        }
        let length = u32::try_from(counts.len()).ok();
        length.and_then(|length| self.count().checked_add(length)).ok_or(Error::CountFull)?;
        let mut rest = counts;
        // A few counts are quicker one by one, and show their tails better so.
        while let Some((block, later)) = Block::take(rest).filter(|_| rest.len() >= 16) {
            self.add(&block)?;
            rest = later;
        }
        rest.iter().try_for_each(|&count| self.push(count))
    }

    /// Adds a block of counts that was summed elsewhere, such as in an interrupt.
    pub fn add(&mut self, block: &Block) -> Result<(), Error> {
        self.merge(&block.into())
    }

    /// Adds all the readings of another summary, as if they came after these.
    ///
    /// The count, mean and SD are exact. What their order shows is estimated across the seam.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        let mut plain = self.plain;
        plain.merge(&other.plain)?;
        let (own, others) = (self.shift_to(&plain)?, other.shift_to(&plain)?);
        let gap =
            in_range((other.plain.moments.mean() + others) - (self.plain.moments.mean() + own))?;
        let shorter = if self.count() < other.count() { &*self } else { other };
        let sd = shorter.sd().unwrap_or(0.0);
        if own != 0.0 {
            self.octaves.shift(own);
        }
        self.octaves.append(&other.octaves, others, gap, sd);
        self.plain = plain;
        Ok(())
    }

    /// How many readings there are.
    pub const fn count(&self) -> u32 {
        self.plain.count()
    }

    /// Whether the model is of the readings or of their logarithms.
    pub const fn scale(&self) -> Scale {
        self.plain.scale()
    }

    /// The sample mean, on the model's scale.
    pub fn mean(&self) -> Option<Value> {
        self.plain.mean()
    }

    /// The sample SD, with divisor n − 1, on the model's scale.
    pub fn sd(&self) -> Option<f32> {
        self.plain.sd()
    }

    /// The same readings without their order. Its posterior is the textbook's.
    pub const fn plain(&self) -> &Plain {
        &self.plain
    }

    /// How many independent normal readings these are worth.
    #[inline]
    pub fn worth(&self) -> Worth {
        self.worth_of(self.count())
    }

    /// The Allan deviation of the means of 1, 2, 4 and so on readings.
    pub fn averages(&self) -> Averages<'_> {
        Averages::of(&self.octaves, self.plain.moments.sd())
    }

    /// Lets the readings so far count as independent and normal, as if their order were unknown.
    pub fn forget_order(&mut self) {
        self.octaves = Octaves::EMPTY;
    }

    /// The worth of `count` readings whose noise is like that of these.
    #[inline]
    pub(super) fn worth_of(&self, count: u32) -> Worth {
        Worth::of(&self.octaves, &self.plain.moments, count)
    }

    /// These octaves under other moments of the same readings.
    pub(super) fn with_plain(&self, plain: Plain) -> Result<Self, Error> {
        let mut octaves = self.octaves;
        octaves.shift(self.shift_to(&plain)?);
        Ok(Self { plain, octaves })
    }

    pub(super) const fn from_parts(plain: Plain, octaves: Octaves) -> Self {
        Self { plain, octaves }
    }

    /// What to add to an offset, for it to be one from the origin of `other`.
    fn shift_to(&self, other: &Plain) -> Result<f32, Error> {
        let is_settled = self.count() == 0 || self.plain.frame == other.frame;
        if is_settled { Ok(0.0) } else { other.frame.offset(self.plain.frame.origin) }
    }

    #[cold]
    #[inline(never)]
    fn push_any(&mut self, reading: Value) -> Result<(), Error> {
        let (pushed, shift) = self.plain.push_any(reading)?;
        self.octaves.push(pushed);
        if shift != 0.0 {
            self.octaves.shift(shift);
        }
        Ok(())
    }
}

impl Default for Readings {
    fn default() -> Self {
        Self::new()
    }
}

/// The readings count as independent, until later ones show how the noise behaves.
impl From<Plain> for Readings {
    fn from(plain: Plain) -> Self {
        Self { plain, octaves: Octaves::EMPTY }
    }
}

impl AsRef<Plain> for Readings {
    fn as_ref(&self) -> &Plain {
        &self.plain
    }
}
