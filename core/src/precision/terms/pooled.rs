//! Specimens that share sigma. Their means are integrated out, so a row is a single number.

use super::gaussian::Scatter;
use super::{Axes, Setting, Terms};
use crate::math::{Real, normal};
use crate::precision::conditional::Normal;
use crate::precision::data::{Frame, Specimens, step_variance};
use crate::precision::float::{exp, ln, ln_1p};
use crate::precision::prior::LogPrior;
use crate::precision::{Error, Model, Prior};

/// The steps between the readings of a close pair.
const APART: [f32; 5] = [0.0, 1.0, 2.0, 3.0, 4.0];

/// The terms of [`Specimens`].
#[derive(Clone, Copy, Debug)]
pub struct Pooled<'a> {
    setting: Setting,
    scatter: Scatter,
    /// Under a coarse step, the duplicates that are 0 to 4 steps apart. `scatter` has the others, and the
    /// unit is the step.
    close_pairs: [u32; 5],
    sigma_prior: LogPrior<'a>,
}

impl<'a> Pooled<'a> {
    pub(in crate::precision) fn new(
        model: &Model<'a>,
        specimens: &Specimens,
    ) -> Result<Self, Error> {
        if !matches!(model.mu, Prior::Reference) {
            return Err(Error::NoCommonMean);
        }
        let [close @ .., far] = specimens.pairs;
        let all_pairs =
            close.into_iter().fold(far, u32::saturating_add) == specimens.degrees_of_freedom();
        let step = specimens.width();
        let pooled = Scatter::within(specimens);
        let coarse = pooled.map_or_else(|error| error == Error::StepTooCoarse, |(_, sd)| step > sd);
        let (scatter, unit, close_pairs) = if all_pairs && coarse {
            // In steps, a pair that is k apart adds k² / 2 to the squares.
            let of_close: f32 =
                APART.iter().zip(close).map(|(k, count)| 0.5 * k * k * count as f32).sum();
            let squares = specimens.squares.total_in(step) - of_close;
            let variance = (squares / (far as f32).at_least(1.0)).at_least(12.5);
            (
                Scatter { degrees_of_freedom: far as f32, variance, blur: step_variance(1.0) },
                step,
                close,
            )
        } else {
            pooled.map(|(scatter, unit)| (scatter, unit, [0; 5]))?
        };
        let axes = Axes { frame: Frame::new(specimens.scale()), centre: 0.0, unit };
        let (count, degrees_of_freedom) =
            (specimens.count(), specimens.degrees_of_freedom() as f32);
        Ok(Self {
            setting: Setting { axes, count, degrees_of_freedom, mu_is_proper: false },
            scatter,
            close_pairs,

            sigma_prior: model.sigma.on_log_axis(unit, scatter.blur)?,
        })
    }
}

impl Terms for Pooled<'_> {
    type Conditional = Normal;

    #[inline]
    fn has_mu(&self) -> bool {
        false
    }

    #[inline]
    fn mu_follows_sigma(&self) -> bool {
        false
    }

    fn ln_marginal(&self, t: f32, sigma: f32) -> f32 {
        let mut sum = self.scatter.ln_likelihood(sigma * sigma + self.scatter.blur);
        for (apart, count) in APART.into_iter().zip(self.close_pairs) {
            if count > 0 {
                sum += count as f32 * ln_steps_apart(apart, core::f32::consts::SQRT_2 * sigma);
            }
        }
        sum + self.sigma_prior.ln_density(t, sigma)
    }

    fn mu_given(&self, _: f32, _: f32) -> Normal {
        Normal::new(0.0, 1.0)
    }

    fn landmarks(&self) -> [f32; 3] {
        self.sigma_prior.landmarks(0.0, f32::NAN)
    }

    fn setting(&self) -> &Setting {
        &self.setting
    }
}

/// The log probability that two rounded readings are `k` steps apart, if before rounding their
/// difference has an SD of `sd` steps and their mean may lie anywhere.
///
/// It is sd × the second difference of the normal loss function φ(z) − z P(Z > z), at z = k / sd.
fn ln_steps_apart(k: f32, sd: f32) -> f32 {
    if sd > 2.0 {
        let variance = sd * sd + 2.0 * step_variance(1.0);
        return -0.5 * (k * k / variance + ln(variance)) - f32::LN_SQRT_TAU;
    }
    // The loss at `steps`, over φ at `from`.
    let loss = |steps: f32, from: f32| {
        let z = steps / sd;
        exp(0.5 * (from * from - steps * steps) / (sd * sd)) * (1.0 - z * z.mills()).at_least(1e-12)
    };
    if k == 0.0 {
        return ln_1p(-2.0 * sd * normal::pdf(0.0) * (1.0 - loss(1.0, 0.0)));
    }
    let near = k - 1.0;
    normal::ln_pdf(near / sd)
        + ln(sd * (loss(near, near) - 2.0 * loss(k, near) + loss(k + 1.0, near)))
}
