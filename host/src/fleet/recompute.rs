//! One device's posterior again, from its frame.

use bayeslet_core::wire::{Digest, Telemetry};

use super::Scale;
use crate::precision::{self, Analysis, Error, Limit, Options};

/// A step of this many SDs makes up 4% of the variance.
const COARSEST_STEP: f64 = 0.7;

/// The posterior of a frame's running summary by NUTS, to set beside the device's own report.
///
/// The frame gives the scale and the display step, and `options` the priors and the questions.
/// For specimens and runs the answer is of sigma alone.
pub fn recompute(frame: &Telemetry, options: &Options) -> Result<Analysis, Error> {
    let Digest { scale, count, censored, degrees_of_freedom, mean, sd, step, .. } = frame.digest;
    let (sd, step) = (f64::from(sd), f64::from(step.unwrap_or(0.0)));
    if censored > 0 || step > COARSEST_STEP * sd {
        return Err(Error::Options(
            "a frame does not sum up censored or coarsely rounded readings",
        ));
    }
    // Sheppard's correction.
    let sd = (sd * sd - step * step / 12.0).sqrt();
    let options = Options { log: scale == Scale::Log, resolution: None, ..options.clone() };
    if let Some(mean) = mean {
        return precision::analyse_summary(count, mean.to_f64(), sd, &options);
    }
    let asks_for_cv = !options.log && matches!(options.limit, Some(Limit::Cv(_)));
    if asks_for_cv || options.mu_prior != precision::Prior::Reference {
        return Err(Error::Options("the frame has no one mean, for a prior on mu or for a CV"));
    }
    // Under a flat prior on mu, one more reading than degrees of freedom says the same of sigma.
    let options = Options { plots: false, ..options };
    let like = precision::analyse_summary(degrees_of_freedom.saturating_add(1), 0.0, sd, &options)?;
    let (n, cv) = (count as usize, like.cv.filter(|_| options.log));
    Ok(Analysis { n, cv, mu: None, next: None, tolerance_range: None, classical: None, ..like })
}
