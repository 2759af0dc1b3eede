//! The closed forms: a sample's scatter, and its mean under a flat or normal prior.

use super::{Axes, Terms};
use crate::math::Real;
use crate::precision::data::{Within, step_variance};
use crate::precision::error::in_range;
use crate::precision::float::{exp, ln, rough_ln, sqrt};
use crate::precision::{Error, Posterior, Prior};

/// Pooling moves a quantile by under 1% of the interval while the step is below this many SDs.
pub const COARSEST_POOLED_STEP: f32 = 1.5;

/// A sample variance that is a scaled chi-square about sigma² + blur.
#[derive(Clone, Copy, Debug)]
pub struct Scatter {
    pub degrees_of_freedom: f32,
    pub variance: f32,
    /// The variance that rounding adds.
    pub blur: f32,
}

impl Scatter {
    /// The scatter within groups, and its SD, which is the unit that it is standardised by. The step
    /// may be up to `coarsest` SDs.
    pub fn within(within: &Within, coarsest: f32) -> Result<(Self, f32), Error> {
        if within.degrees_of_freedom == 0 {
            return Err(Error::TooFewReadings);
        }
        let (sd, width) = (in_range(within.sd())?, within.width());
        let degrees_of_freedom = within.degrees_of_freedom as f32;
        // The step must be small even beside the lower end of the interval, about sd / (1 + 1.4 / √ν).
        if width * (1.0 + 1.4 / sqrt(degrees_of_freedom)) > coarsest * sd {
            return Err(Error::StepTooCoarse);
        } else if sd == 0.0 {
            return Err(Error::IdenticalReadings);
        }
        Ok((Self { degrees_of_freedom, variance: 1.0, blur: step_variance(width / sd) }, sd))
    }

    /// Whether the blur stands for the rounding where this posterior puts sigma. A prior can put it
    /// far below the sample SD.
    ///
    /// To first order the blur leaves out ν (step² / total)² He₄(z) / 2880 of the log likelihood, and
    /// what matters is how that changes across the posterior. An answer moves by a sixteenth of it, as
    /// a share of the interval.
    pub fn blur_holds(&self, posterior: &Posterior<impl Terms>, coarsest: f32) -> bool {
        if self.blur == 0.0 || self.degrees_of_freedom == 0.0 {
            return true;
        }
        let ends = [0.025, 0.975].map(|p| posterior.curve().quantile(p));
        let [low, high] = ends.map(|t| exp(2.0 * t) + self.blur);
        let scale = |total: f32| self.degrees_of_freedom * square(self.blur / total);
        if 12.0 * self.blur <= square(1.1 * coarsest) * low {
            // The readings look normal, so He₄ averages 3 (variance / total − 1)².
            let left_out = |total: f32| 0.15 * scale(total) * square(self.variance / total - 1.0);
            (left_out(low) - left_out(high)).abs() < 0.15
        } else {
            // Nothing cancels, so these readings must be too few to count, or move sigma by under 0.2%.
            let width = ends[1] - ends[0];
            let change = 1.2 * scale(low) * (1.0 + square(self.variance / low)) * width;
            change < 0.15 || change * width < 16.0 * 0.002
        }
    }

    /// The log likelihood of `total` = sigma² + blur.
    #[inline]
    pub fn ln_likelihood(&self, total: f32) -> f32 {
        // In this form the terms that grow with the sample cancel before they are multiplied.
        let ratio = self.variance / total;
        let deviance = if ratio > 0.0 { (ratio - 1.0) - ln(ratio) } else { ln(total) };
        -0.5 * self.degrees_of_freedom * deviance
    }
}

fn square(x: f32) -> f32 {
    x * x
}

/// A normal prior on mu; flat if its precision is zero.
#[derive(Clone, Copy, Debug)]
pub struct NormalPrior {
    mean: f32,
    per_sd: f32,
}

impl NormalPrior {
    pub const FLAT: Self = Self { mean: 0.0, per_sd: 0.0 };

    pub fn new(prior: &Prior, axes: &Axes) -> Result<Self, Error> {
        prior.check()?;
        match *prior {
            Prior::Reference => Ok(Self::FLAT),
            Prior::Normal { mean, sd } => {
                // A prior this narrow is a known mean already, and its square stays in range.
                let per_sd = (axes.unit / sd).at_most(1e9).at_least(1e-30);
                Ok(Self { mean: in_range(axes.place(mean))?, per_sd })
            }
            _ => Err(Error::UnsupportedPrior),
        }
    }

    pub fn is_proper(&self) -> bool {
        self.per_sd > 0.0
    }

    /// The t at which sigma alone explains the data's distance from the prior, if they are far apart.
    pub fn conflict(&self) -> f32 {
        if (self.mean * self.per_sd).abs() > 2.0 { ln(self.mean.abs()) } else { f32::NAN }
    }

    #[inline]
    pub fn ln_density(&self, mu: f32) -> f32 {
        let z = (mu - self.mean) * self.per_sd;
        -0.5 * z * z
    }

    /// The log density of an estimate of mu with this variance, up to a constant.
    #[inline]
    pub fn ln_evidence(&self, estimate: f32, variance: f32) -> f32 {
        if self.per_sd == 0.0 {
            return 0.0;
        }
        let widening = 1.0 + variance * self.per_sd * self.per_sd;
        self.ln_density(estimate) / widening - 0.5 * rough_ln(widening)
    }

    /// The mean and variance of mu, given an estimate of it with this variance.
    #[inline]
    pub fn update(&self, estimate: f32, variance: f32) -> (f32, f32) {
        let odds = variance * self.per_sd * self.per_sd;
        let kept = 1.0 / (1.0 + odds);
        (estimate + (self.mean - estimate) * (odds * kept), variance * kept)
    }
}
