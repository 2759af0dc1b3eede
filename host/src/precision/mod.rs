//! How precise a device is, from its repeat readings.
//!
//! ```
//! use bayeslet::input::Reading;
//! use bayeslet::precision::{self, Limit, Options, Sample, Verdict};
//!
//! let readings = [4.0, 3.9, 4.0, 4.0, 4.7, 4.2].map(Reading::Value);
//! let options = Options { limit: Some(Limit::Sd(1.0)), ..Options::default() };
//! let analysis = precision::analyse(&Sample::repeats(&readings), &options)?;
//! assert!((analysis.sigma.median - 0.3156).abs() < 1e-3);
//! assert_eq!(analysis.assessment.map(|assessment| assessment.verdict), Some(Verdict::Pass));
//! # Ok::<(), precision::Error>(())
//! ```

mod analysis;
mod anova;
mod device;
mod distributions;
mod doubts;
mod error;
mod estimate;
mod grid;
mod model;
mod nuts;
mod options;
mod plots;
mod prior;
mod sample;
mod squares;
mod structure;
pub mod study;
mod tolerance;

pub use analysis::{Analysis, Assessment, Classical, Components, Method, Range, Verdict};
pub use anova::Anova;
pub use error::Error;
pub use estimate::{Estimate, Name};
pub use options::{Axis, Engine, Limit, Options};
pub use plots::{Marginal, Plots, Surface};
pub use prior::Prior;
pub use sample::{Design, Sample};

pub(crate) use model::{Sampled, cv};
pub(crate) use nuts::Moments;

use device::Device;
use squares::Squares;
use structure::{Effect, Structure};

/// The posterior of a sample, with its verdicts and flags.
///
/// Under [`Engine::Core`], data that the `f32` core declines go to NUTS, and
/// [`Analysis::reason`] says why.
pub fn analyse(sample: &Sample, options: &Options) -> Result<Analysis, Error> {
    options.check(&sample.design)?;
    let device = Device::new(sample, options)?;
    let mut analysis = match options.engine {
        Engine::Core => match grid::placed(&device, options) {
            Err(error) if error.is_limit_of_core() => {
                let reason = Some(format!("NUTS ran in place of the core: {error}"));
                Analysis { reason, ..nuts::analyse(sample, &device, options)?.analysis }
            }
            answer => answer?,
        },
        Engine::Grid { mu, sigma } => grid::explicit(&device, mu, sigma, options)?,
        Engine::Nuts => nuts::analyse(sample, &device, options)?.analysis,
    };
    analysis.classical = device.classical();
    if let Some(runs) = &mut analysis.runs {
        runs.anova = Anova::of_runs(sample, options);
    }
    analysis.flags.splice(0..0, doubts::flags(sample, &device, options));
    Ok(analysis)
}

/// The posterior by NUTS of readings known only by their count, mean and SD on the model's scale,
/// as a device's frame gives them.
pub fn analyse_summary(
    count: u32,
    mean: f64,
    sd: f64,
    options: &Options,
) -> Result<Analysis, Error> {
    options.check(&Design::Repeats)?;
    nuts::analyse_summary(count, mean, sd, options)
}

/// The core's answer and that of NUTS, with no fallback from one to the other.
pub(crate) fn by_both_engines(
    sample: &Sample,
    options: &Options,
) -> Result<(Analysis, Sampled), Error> {
    options.check(&sample.design)?;
    let device = Device::new(sample, options)?;
    let core = match options.engine {
        Engine::Grid { mu, sigma } => grid::explicit(&device, mu, sigma, options)?,
        Engine::Core | Engine::Nuts => grid::placed(&device, options)?,
    };
    Ok((core, nuts::analyse(sample, &device, options)?))
}
