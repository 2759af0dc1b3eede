//! Repeat readings of one quantity.

use serde::{Deserialize, Serialize};

use super::{Frame, Moments, Scale, Value};
use crate::precision::Error;
use crate::precision::error::in_range;

/// The running summary of repeat readings of one quantity, in constant time and memory.
///
/// For readings that are rounded or censored, see [`Intervals`](super::Intervals).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Readings {
    pub(in crate::precision) frame: Frame,
    pub(in crate::precision) moments: Moments,
}

impl Readings {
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
        let deviation = self.moments.deviation(reading.minus(self.frame.origin));
        // At 0, 255, 511, ..., u32::MAX the general path also moves the origin and checks the count.
        let routine = self.moments.count != 0 && self.moments.count as u8 != u8::MAX;
        if routine && self.frame.scale == Scale::Linear && self.moments.squares.fits(deviation) {
            self.moments.push_deviation(deviation);
            return Ok(());
        }
        self.push_any(reading)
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
        }
        self.moments.shifted(frame.offset(self.frame.origin)?)
    }

    #[cold]
    #[inline(never)]
    fn push_any(&mut self, reading: Value) -> Result<(), Error> {
        match self.count() {
            0 => {
                *self = Self { frame: self.frame.at(reading)?, moments: Moments::repeated(0.0, 1) }
            }
            u32::MAX => return Err(Error::CountFull),
            count => {
                let deviation = in_range(self.moments.deviation(self.frame.offset(reading)?))?;
                self.moments.push_deviation(deviation);
                if count >= 255 && count & (count + 1) == 0 {
                    self.centre();
                }
            }
        }
        Ok(())
    }

    /// Moves the origin to the mean, so that a wild first reading costs the later ones no digits.
    fn centre(&mut self) {
        let origin = self.frame.reading(self.moments.mean());
        if let Ok(offset) = self.frame.offset(origin) {
            self.frame.origin = origin;
            self.moments.shift(-offset);
        }
    }
}

impl Default for Readings {
    fn default() -> Self {
        Self::new()
    }
}
