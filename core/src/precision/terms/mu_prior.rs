//! Any prior on mu, with the axis on which a row is integrated under it.

use super::Axes;
use super::gaussian::NormalPrior;
use crate::math::Real;
use crate::precision::error::in_range;
use crate::precision::prior::LogPrior;
use crate::precision::{Error, Model, Value};

#[derive(Clone, Copy, Debug)]
pub enum MuPrior<'a> {
    Normal(NormalPrior),
    /// The row's axis is u = ln(mu / base), where the base lies at `start` and is `length` above zero.
    Positive {
        prior: LogPrior<'a>,
        start: f32,
        length: f32,
    },
}

impl<'a> MuPrior<'a> {
    pub fn new(model: &Model<'a>, axes: &Axes) -> Result<Self, Error> {
        match NormalPrior::new(&model.mu, axes) {
            Err(Error::UnsupportedPrior) => {
                // The base is the data's mean, or one unit above zero if that is higher.
                let zero = in_range(axes.place(Value::from(0.0)))?;
                let start = (zero + 1.0).at_least(0.0);
                let length = (-zero).at_least(1.0);
                Ok(Self::Positive {
                    prior: model.mu.on_log_axis(length * axes.unit, 0.0)?,
                    start,
                    length,
                })
            }
            normal => normal.map(Self::Normal),
        }
    }

    /// The standardised mu at a point of the row's axis.
    pub fn mu_at(&self, u: f32) -> f32 {
        match *self {
            Self::Normal(_) => u,
            Self::Positive { start, length, .. } => start + length * libm::expm1f(u),
        }
    }
}
