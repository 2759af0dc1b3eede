//! Repeats of many specimens, each with its own mean.

use serde::{Deserialize, Serialize};

use super::patterns::Patterns;
use super::{Plain, Scale, Squares};
use crate::math::Real;
use crate::precision::Error;
use crate::precision::error::{in_range, positive};

/// The running summary of specimens that each have their own mean and all share sigma.
///
/// A device can learn its repeatability from the duplicates of routine work, in constant memory.
/// For a display step that is coarse beside sigma, it counts up to `PATTERNS` ways in which a
/// specimen's readings can lie on the steps. Close duplicates need none of that room.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Specimens<const PATTERNS: usize = 24> {
    pub(in crate::precision) within: Within,
    pub(in crate::precision) patterns: Patterns<PATTERNS>,
}

impl Specimens {
    /// No specimens yet.
    pub const fn on(scale: Scale) -> Self {
        Self::with_room(scale)
    }
}

impl<const PATTERNS: usize> Specimens<PATTERNS> {
    /// No specimens yet, and room for another number of patterns.
    pub const fn with_room(scale: Scale) -> Self {
        Self { within: Within::on(scale, None), patterns: Patterns::NONE }
    }

    /// Sets the display step, before any specimen.
    pub const fn with_step(mut self, step: f32) -> Self {
        self.within.step = Some(step);
        self
    }

    /// Adds the readings of one specimen.
    pub fn add(&mut self, specimen: &impl AsRef<Plain>) -> Result<(), Error> {
        let specimen = specimen.as_ref();
        let one = Within::of(specimen, self.within.step)?;
        self.within.merge(&one)?;
        if PATTERNS > 0
            && let (Scale::Linear, Some(step)) = (one.scale, one.step)
            && (one.count > 2 || one.pairs[5] > 0)
        {
            self.patterns.add(&specimen.moments, step);
        }
        Ok(())
    }

    /// Adds all the specimens of another summary.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        self.within.merge(&other.within)?;
        other.patterns.seen().iter().for_each(|pattern| self.patterns.count(pattern));
        Ok(())
    }

    /// How many readings there are.
    pub const fn count(&self) -> u32 {
        self.within.count
    }

    /// Whether the model is of the readings or of their logarithms.
    pub const fn scale(&self) -> Scale {
        self.within.scale
    }

    /// The readings less the specimens.
    pub const fn degrees_of_freedom(&self) -> u32 {
        self.within.degrees_of_freedom
    }

    /// The pooled within-specimen SD, on the model's scale.
    pub fn sd(&self) -> Option<f32> {
        let sd = self.within.sd();
        sd.is_finite().then_some(sd)
    }

    /// The root mean square of the step on the model's scale; zero if there is none.
    pub(crate) fn width(&self) -> f32 {
        self.within.width()
    }
}

/// All of [`Specimens`] but its patterns, so that one copy of the code serves any room.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Within {
    pub scale: Scale,
    step: Option<f32>,
    pub count: u32,
    pub degrees_of_freedom: u32,
    pub squares: Squares,
    /// The step on the model's scale, once for each degree of freedom.
    widths: Squares,
    /// The duplicates that are 0, 1, 2, 3, 4 and more steps apart, on the linear scale.
    pub pairs: [u32; 6],
}

impl Within {
    const fn on(scale: Scale, step: Option<f32>) -> Self {
        let (squares, widths) = (Squares::ZERO, Squares::ZERO);
        Self { scale, step, count: 0, degrees_of_freedom: 0, squares, widths, pairs: [0; 6] }
    }

    fn of(specimen: &Plain, step: Option<f32>) -> Result<Self, Error> {
        let mut one = Self { count: specimen.count(), ..Self::on(specimen.scale(), step) };
        one.degrees_of_freedom = one.count.checked_sub(1).ok_or(Error::TooFewReadings)?;
        one.squares = specimen.moments.squares;
        if let Some(step) = step {
            let step = positive(step, Error::InvalidStep)?;
            let width = in_range(specimen.frame.step_at(step, specimen.moments.mean()))?;
            one.widths.add(width, one.degrees_of_freedom as f32);
            if one.count == 2 && one.scale == Scale::Linear {
                let steps_apart = one.squares.root_mean(0.5) / step;
                one.pairs[((steps_apart + 0.5) as usize).min(5)] = 1;
            }
        }
        Ok(one)
    }

    fn merge(&mut self, other: &Self) -> Result<(), Error> {
        if (self.scale, self.step) != (other.scale, other.step) {
            return Err(Error::Mismatch);
        }
        self.count = self.count.checked_add(other.count).ok_or(Error::CountFull)?;
        self.degrees_of_freedom = self.degrees_of_freedom.saturating_add(other.degrees_of_freedom);
        self.squares.merge(other.squares);
        self.widths.merge(other.widths);
        for (pairs, more) in self.pairs.iter_mut().zip(other.pairs) {
            *pairs = pairs.saturating_add(more);
        }
        Ok(())
    }

    /// The pooled SD; not finite if there is none.
    pub fn sd(&self) -> f32 {
        self.squares.root_mean(self.degrees_of_freedom as f32)
    }

    /// The root mean square of the step on the model's scale; zero if there is none.
    pub fn width(&self) -> f32 {
        self.widths.root_mean((self.degrees_of_freedom as f32).at_least(1.0))
    }
}
