//! A limit on sigma, as the readings of a display would show it.

use crate::math::{Real, normal};
use crate::precision::Error;
use crate::precision::data::step_variance;
use crate::precision::error::positive;

/// An SD before rounding, and the display's step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Bound {
    pub sd: f32,
    pub step: Option<f32>,
}

impl Bound {
    pub fn check(&self) -> Result<(), Error> {
        positive(self.sd, Error::InvalidLimit)?;
        self.step.map_or(Ok(0.0), |step| positive(step, Error::InvalidStep)).map(drop)
    }

    /// The step, in units of the SD.
    pub fn width(&self) -> f32 {
        self.step.map_or(0.0, |step| (step / self.sd).at_most(1e6))
    }

    /// Whether a live input this noisy could well repeat one value.
    pub fn may_repeat(&self) -> bool {
        self.width() > 0.500_1
    }

    /// The least variance that readings at the bound can show, in its units: with their mean in the
    /// middle of a step.
    pub fn least_variance(&self) -> f32 {
        let width = self.width();
        if width < 1.5 {
            return 1.0 + step_variance(width);
        }
        let beyond = |steps: f32| normal::cdf(-steps * width);
        2.0 * width * width * (beyond(0.5) + 3.0 * beyond(1.5) + 5.0 * beyond(2.5))
    }

    /// The greatest: with their mean on the edge of a step.
    pub fn most_variance(&self) -> f32 {
        let width = self.width();
        if width < 1.5 {
            return 1.0 + step_variance(width);
        }
        width * width * (0.25 + 4.0 * normal::cdf(-width) + 8.0 * normal::cdf(-2.0 * width))
    }
}
