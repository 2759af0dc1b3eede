//! Independent repeat readings of one quantity.

use serde::{Deserialize, Serialize};

use super::{Frame, Moments, Scale, Value};
use crate::precision::Error;
use crate::precision::error::in_range;

/// The count, mean and scatter of repeat readings, in constant time and 36 bytes.
///
/// Its posterior is the textbook's, which holds only for independent normal readings. It suits the
/// few readings of a specimen or a run, and the smallest parts. Otherwise use
/// [`Readings`](super::Readings).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Plain {
    pub(in crate::precision) frame: Frame,
    pub(in crate::precision) moments: Moments,
}

/// Where a reading fell, relative to the origin and the mean before it.
#[derive(Clone, Copy, Default)]
pub struct Pushed {
    pub offset: f32,
    pub deviation: f32,
    /// The deviation's variance is sigma² over this.
    pub weight: f32,
}

impl Plain {
    /// No readings yet, under the normal model.
    pub const fn new() -> Self {
        Self::on(Scale::Linear)
    }

    /// No readings yet, under the normal or the lognormal model.
    pub const fn on(scale: Scale) -> Self {
        Self { frame: Frame::new(scale), moments: Moments::EMPTY }
    }

    /// Readings of which only the count, mean and sample SD are known, under the normal model.
    pub fn from_summary(count: u32, mean: impl Into<Value>, sd: f32) -> Result<Self, Error> {
        let frame = Frame::new(Scale::Linear).at(mean.into())?;
        let repeats = count.checked_sub(1).ok_or(Error::TooFewReadings)?;
        if !sd.is_finite() {
            return Err(Error::NotFinite);
        } else if sd < 0.0 {
            return Err(Error::OutOfRange);
        }
        let mut moments = Moments::repeated(0.0, count);
        moments.squares.add(sd, repeats as f32);
        Ok(Self { frame, moments })
    }

    /// Adds a reading: an `f32`, an `i32` count or a [`Value`].
    #[inline]
    pub fn push(&mut self, reading: impl Into<Value>) -> Result<(), Error> {
        let reading = reading.into();
        match self.push_routine(reading) {
            Some(_) => Ok(()),
            None => self.push_any(reading).map(drop),
        }
    }

    /// Adds all the readings of another summary.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        if self.frame.scale != other.frame.scale {
            return Err(Error::Mismatch);
        }
        let frame = if self.count() >= other.count() { self.frame } else { other.frame };
        let moments = self.moments_in(&frame)?.merged(&other.moments_in(&frame)?)?;
        *self = Self { frame, moments };
        Ok(())
    }

    /// How many readings there are.
    pub const fn count(&self) -> u32 {
        self.moments.count
    }

    /// Whether the model is of the readings or of their logarithms.
    pub const fn scale(&self) -> Scale {
        self.frame.scale
    }

    /// The sample mean, on the model's scale.
    pub fn mean(&self) -> Option<Value> {
        let mean = self.frame.anchor().plus(self.moments.mean());
        (self.count() >= 1 && mean.is_finite()).then_some(mean)
    }

    /// The sample SD, with divisor n − 1, on the model's scale.
    pub fn sd(&self) -> Option<f32> {
        let sd = self.moments.sd();
        (self.count() >= 2 && sd.is_finite()).then_some(sd)
    }

    /// The moments as offsets in another frame.
    pub(in crate::precision) fn moments_in(&self, frame: &Frame) -> Result<Moments, Error> {
        if self.count() == 0 {
            return Ok(Moments::EMPTY);
        } else if self.frame == *frame {
            return Ok(self.moments);
        }
        self.moments.shifted(frame.offset(self.frame.origin)?)
    }

    /// Adds a reading, unless it needs [`push_any`](Self::push_any).
    #[inline]
    pub(super) fn push_routine(&mut self, reading: Value) -> Option<Pushed> {
        let offset = reading.minus(self.frame.origin);
        let deviation = self.moments.deviation(offset);
        // At 0, 255, 511, ..., u32::MAX the general path also moves the origin and checks the count.
        let routine = self.moments.count != 0 && self.moments.count as u8 != u8::MAX;
        (routine && self.frame.scale == Scale::Linear && self.moments.squares.fits(deviation))
            .then(|| Pushed { offset, deviation, weight: self.moments.push_deviation(deviation) })
    }

    /// Adds any reading. Also gives what a move of the origin has since added to every offset.
    #[cold]
    #[inline(never)]
    pub(super) fn push_any(&mut self, reading: Value) -> Result<(Pushed, f32), Error> {
        match self.count() {
            0 => {
                *self = Self { frame: self.frame.at(reading)?, moments: Moments::repeated(0.0, 1) };
                Ok(Default::default())
            }
            u32::MAX => Err(Error::CountFull),
            count => {
                let offset = self.frame.offset(reading)?;
                let deviation = in_range(self.moments.deviation(offset))?;
                let weight = self.moments.push_deviation(deviation);
                let shift =
                    if count >= 255 && count & (count + 1) == 0 { self.centre() } else { 0.0 };
                Ok((Pushed { offset, deviation, weight }, shift))
            }
        }
    }

    /// Moves the origin to the mean, so that a wild first reading costs the later ones no digits.
    fn centre(&mut self) -> f32 {
        let origin = self.frame.reading(self.moments.mean());
        let Ok(offset) = self.frame.offset(origin) else { return 0.0 };
        self.frame.origin = origin;
        self.moments.shift(-offset);
        -offset
    }
}

impl AsRef<Plain> for Plain {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl Default for Plain {
    fn default() -> Self {
        Self::new()
    }
}
