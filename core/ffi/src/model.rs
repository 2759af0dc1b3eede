//! What the caller says: scales, values, priors and limits.
//!
//! Choices are integers, since a C caller can pass any number where an enum is expected.

use crate::memory::array;
use crate::status::{BayesletStatus, Result};
use bayeslet_core::precision::{Limit, Model, Prior, Scale, Table, Value};

/// One of the BAYESLET_SCALE constants.
pub type BayesletScale = u32;
/// The readings are normal.
pub const BAYESLET_SCALE_LINEAR: BayesletScale = 0;
/// The readings are lognormal; mu and sigma are those of the natural logarithm.
pub const BAYESLET_SCALE_LOG: BayesletScale = 1;

pub fn scale_of(scale: BayesletScale) -> Result<Scale> {
    match scale {
        BAYESLET_SCALE_LINEAR => Ok(Scale::Linear),
        BAYESLET_SCALE_LOG => Ok(Scale::Log),
        _ => Err(BayesletStatus::InvalidArgument),
    }
}

pub fn step_of(step: f32) -> Result<Option<f32>> {
    let is_valid = step >= 0.0 && step.is_finite();
    is_valid.then_some((step > 0.0).then_some(step)).ok_or(BayesletStatus::InvalidStep)
}

/// The exact sum of two floats, such as a nominal value and a small deviation from it.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct BayesletValue {
    /// In a result, the nearest float.
    coarse: f32,
    /// The rest; 0 for a plain float.
    fine: f32,
}

impl From<BayesletValue> for Value {
    fn from(value: BayesletValue) -> Self {
        Self::new(value.coarse, value.fine)
    }
}

impl From<Value> for BayesletValue {
    fn from(value: Value) -> Self {
        let (coarse, fine) = value.parts();
        Self { coarse, fine }
    }
}

/// Flat for mu and 1 / sigma for sigma, which give the textbook intervals.
pub const BAYESLET_FAMILY_DEFAULT: u32 = 0;
/// Normal: the mean and the SD.
pub const BAYESLET_FAMILY_NORMAL: u32 = 1;
/// Gamma: the shape and the scale.
pub const BAYESLET_FAMILY_GAMMA: u32 = 2;
/// Lognormal: the median and the SD of the natural logarithm.
pub const BAYESLET_FAMILY_LOGNORMAL: u32 = 3;
/// Half-normal: the scale.
pub const BAYESLET_FAMILY_HALF_NORMAL: u32 = 4;
/// A table of the log density of ln x: ln x at the first value, and the step in ln x.
pub const BAYESLET_FAMILY_TABLE: u32 = 5;

/// A prior for mu or sigma. BAYESLET_NORMAL and the macros beside it fill one in.
#[repr(C)]
pub struct BayesletPrior {
    /// One of the BAYESLET_FAMILY constants, which name the two parameters.
    family: u32,
    first: f32,
    second: f32,
    /// Added to a normal's mean, if that has more digits than a float.
    first_fine: f32,
    /// A table's values.
    ln_density: *const f32,
    length: usize,
}

impl BayesletPrior {
    fn to_core(&self) -> Result<Prior<'_>> {
        let Self { first, second, .. } = *self;
        Ok(match self.family {
            BAYESLET_FAMILY_DEFAULT => Prior::Reference,
            BAYESLET_FAMILY_NORMAL => {
                Prior::Normal { mean: Value::new(first, self.first_fine), sd: second }
            }
            BAYESLET_FAMILY_GAMMA => Prior::gamma(first, second),
            BAYESLET_FAMILY_LOGNORMAL => Prior::log_normal(first, second),
            BAYESLET_FAMILY_HALF_NORMAL => Prior::half_normal(first),
            BAYESLET_FAMILY_TABLE => {
                // SAFETY: the header's rule for pointers.
                let ln_density = unsafe { array(self.ln_density, self.length) }?;
                Prior::Table(Table { first, step: second, ln_density })
            }
            _ => return Err(BayesletStatus::InvalidArgument),
        })
    }
}

impl From<Table<'_>> for BayesletPrior {
    fn from(Table { first, step, ln_density }: Table) -> Self {
        let (ln_density, length) = (ln_density.as_ptr(), ln_density.len());
        Self {
            family: BAYESLET_FAMILY_TABLE,
            first,
            second: step,
            first_fine: 0.0,
            ln_density,
            length,
        }
    }
}

/// The priors. All zeros is the default model, which needs no set-up and two readings.
#[repr(C)]
pub struct BayesletModel {
    /// BayesletIntervals take any family; readings and runs the default or a normal.
    mu: BayesletPrior,
    sigma: BayesletPrior,
}

impl BayesletModel {
    pub fn to_core(&self) -> Result<Model<'_>> {
        Ok(Model::new().with_mu(self.mu.to_core()?).with_sigma(self.sigma.to_core()?))
    }
}

/// A limit on sigma, on the model's scale.
pub const BAYESLET_LIMIT_SD: u32 = 0;
/// A limit on the CV, in percent.
pub const BAYESLET_LIMIT_CV: u32 = 1;

/// A claim about precision.
#[repr(C)]
pub struct BayesletLimit {
    /// One of the BAYESLET_LIMIT constants.
    kind: u32,
    /// The greatest acceptable value.
    bound: f32,
}

impl TryFrom<BayesletLimit> for Limit {
    type Error = BayesletStatus;

    fn try_from(limit: BayesletLimit) -> Result<Self> {
        match limit.kind {
            BAYESLET_LIMIT_SD => Ok(Self::Sd(limit.bound)),
            BAYESLET_LIMIT_CV => Ok(Self::Cv(limit.bound)),
            _ => Err(BayesletStatus::InvalidArgument),
        }
    }
}
