//! Specimens that share sigma. Their means are integrated out, so a row is a single number.

use super::gaussian::{COARSEST_POOLED_STEP, Scatter};
use super::patterns::{ln_pattern, ln_steps_apart};
use super::{Axes, Setting, Terms};
use crate::math::Real;
use crate::precision::conditional::Normal;
use crate::precision::data::{Frame, Pattern, Within, step_variance};
use crate::precision::prior::LogPrior;
use crate::precision::{Error, Model, Posterior, Prior, Scale};

/// The steps between the readings of a close pair.
const APART: [f32; 5] = [0.0, 1.0, 2.0, 3.0, 4.0];
/// From this many degrees of freedom, pooling is within 1% of sigma up to a step of this many SDs.
const COARSEST_FOR_MANY: (u32, f32) = (500, 2.2);

/// The terms of [`Specimens`](crate::precision::Specimens).
#[derive(Clone, Copy, Debug)]
pub struct Pooled<'a> {
    setting: Setting,
    /// Of the specimens that have no term of their own.
    scatter: Scatter,
    /// Under a coarse step, the duplicates that are 0 to 4 steps apart, and the other patterns. The
    /// unit is then the step.
    close_pairs: &'a [u32],
    patterns: &'a [Pattern],
    sigma_prior: LogPrior<'a>,
}

impl<'a> Pooled<'a> {
    /// Pools the specimens where that is as good as their exact terms, which cost far more.
    #[inline(never)]
    pub(in crate::precision) fn posterior(
        model: &Model<'a>,
        within: &'a Within,
        patterns: &'a [Pattern],
    ) -> Result<Posterior<Self>, Error> {
        if !matches!(model.mu, Prior::Reference) {
            return Err(Error::NoCommonMean);
        }
        let [close_pairs @ .., _] = &within.pairs;
        let rest = beyond_patterns(within, patterns);
        let has_patterns = within.scale == Scale::Linear && within.width() > 0.0;
        let coarsest = match COARSEST_FOR_MANY {
            _ if has_patterns && rest.degrees_of_freedom == 0.0 => 1.0,
            (many, coarsest) if within.degrees_of_freedom >= many => coarsest,
            _ => COARSEST_POOLED_STEP,
        };
        for is_exact in [false, true] {
            let terms = match Scatter::within(within, coarsest) {
                _ if is_exact && has_patterns => Self {
                    close_pairs,
                    patterns,
                    ..Self::new(model, within, rest, within.width())?
                },
                Ok((scatter, unit)) if !is_exact => Self::new(model, within, scatter, unit)?,
                Ok(_) | Err(Error::StepTooCoarse) => continue,
                Err(error) => return Err(error),
            };
            // Under the default prior, the sample SD has already shown that pooling holds.
            let is_shown = !is_exact && matches!(model.sigma, Prior::Reference);
            let posterior = Posterior::fit(terms);
            if !matches!(&posterior, Ok(fit) if !is_shown && !terms.scatter.blur_holds(fit, coarsest))
            {
                return posterior;
            }
        }
        Err(Error::StepTooCoarse)
    }

    fn new(model: &Model<'a>, within: &Within, scatter: Scatter, unit: f32) -> Result<Self, Error> {
        let axes = Axes { frame: Frame::new(within.scale), centre: 0.0, unit };
        let (count, degrees_of_freedom) = (within.count, within.degrees_of_freedom as f32);
        Ok(Self {
            setting: Setting { axes, count, degrees_of_freedom, mu_is_proper: false },
            scatter,
            close_pairs: &[],
            patterns: &[],
            sigma_prior: model.sigma.on_log_axis(unit, scatter.blur)?,
        })
    }
}

/// The scatter, in steps, of the specimens that are neither close pairs nor among the patterns.
fn beyond_patterns(within: &Within, patterns: &[Pattern]) -> Scatter {
    let (mut degrees, mut squares) =
        (within.degrees_of_freedom, within.squares.total_in(within.width()));
    for (apart, count) in APART.into_iter().zip(within.pairs) {
        degrees = degrees.saturating_sub(count);
        squares -= 0.5 * apart * apart * count as f32;
    }
    for pattern in patterns {
        let each = pattern.size().saturating_sub(1);
        degrees = degrees.saturating_sub(pattern.specimens.saturating_mul(each));
        squares -= pattern.squares() * pattern.specimens as f32;
    }
    let degrees_of_freedom = degrees as f32;
    let variance = (squares / degrees_of_freedom.at_least(1.0)).at_least(0.0);
    Scatter { degrees_of_freedom, variance, blur: step_variance(1.0) }
}

impl Terms for Pooled<'_> {
    type Conditional = Normal;
    type Marginal = ();

    #[inline]
    fn has_mu(&self) -> bool {
        false
    }

    #[inline]
    fn mu_follows_sigma(&self) -> bool {
        false
    }

    fn has_dear_rows(&self) -> bool {
        !self.patterns.is_empty() && self.sigma_prior.is_smooth()
    }

    fn ln_marginal(&self, t: f32, sigma: f32) -> f32 {
        let mut sum = self.scatter.ln_likelihood(sigma * sigma + self.scatter.blur);
        for (apart, &count) in APART.into_iter().zip(self.close_pairs) {
            if count > 0 {
                sum += count as f32 * ln_steps_apart(apart, core::f32::consts::SQRT_2 * sigma);
            }
        }
        for pattern in self.patterns {
            sum += pattern.specimens as f32 * ln_pattern(pattern, sigma);
        }
        sum + self.sigma_prior.ln_density(t, sigma)
    }

    fn mu_given(&self, _: f32, _: f32) -> Normal {
        Normal::new(0.0, 1.0)
    }

    fn landmarks(&self) -> [f32; 3] {
        self.sigma_prior.landmarks(0.0, f32::NAN)
    }

    fn without_prior(&self) -> (Self, LogPrior<'_>) {
        (Self { sigma_prior: self.sigma_prior.forgotten(), ..*self }, self.sigma_prior)
    }

    fn setting(&self) -> &Setting {
        &self.setting
    }
}
