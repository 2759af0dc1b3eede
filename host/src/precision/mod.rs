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
mod order;
mod outliers;
mod plots;
mod prior;
mod replay;
mod sample;
mod squares;
mod stability;
mod structure;
pub mod study;
mod tolerance;

pub use analysis::{Analysis, Assessment, Classical, Components, Method, Range, Verdict};
pub use anova::Anova;
pub use bayeslet_core::precision::{Fault, Monitor, SelfTest, Value};
pub use error::Error;
pub use estimate::{Estimate, Name};
pub use options::{Axis, Engine, Limit, Options};
pub use order::{Noise, NoiseChange};
pub use outliers::{Outlier, WithoutOutliers};
pub use plots::{Marginal, Plots, Surface};
pub use prior::Prior;
pub use replay::{Alarm, Monitored, Tested, monitor, self_test};
pub use sample::{Design, Sample};
pub use stability::{Average, Stability, StabilityOptions, stability};

pub(crate) use device::worth;
#[cfg(feature = "report")]
pub(crate) use doubts::two_digits;
pub(crate) use model::{Sampled, cv};
pub(crate) use nuts::Moments;

use bayeslet_core::precision::Worth;
use device::Device;
use doubts::Findings;
use squares::Squares;
use structure::{Effect, Structure};

/// The posterior of a sample, with its verdicts and flags.
///
/// Under [`Engine::Core`], data that the `f32` core declines go to NUTS, and
/// [`Analysis::reason`] says why.
pub fn analyse(sample: &Sample, options: &Options) -> Result<Analysis, Error> {
    options.check(&sample.design)?;
    let device = Device::new(sample, options)?;
    let mut analysis = fit(sample, &device, options)?;
    analysis.classical = device.classical();
    if let Some(runs) = &mut analysis.runs {
        runs.anova = Anova::of_runs(sample, options);
    }
    let findings = Findings::of(sample, &device, options);
    // The grid that places itself sees to this on its own, as it does on a device.
    let is_guarded = options.engine == Engine::Core && analysis.engine == Method::Core;
    if findings.conflict.sigma && !is_guarded && analysis.has_pass() {
        let options = Options { sigma_prior: Prior::Reference, plots: false, ..options.clone() };
        analysis.overrule_passes(&fit(sample, &Device::new(sample, &options)?, &options)?);
    }
    analysis.flags.splice(0..0, findings.flags());
    analysis.effective_n = device.series.worth().map(|worth| worth.readings.into());
    analysis.without_outliers = outliers::without(sample, &findings.outliers, options);
    (analysis.outliers, analysis.noise_change) = (findings.outliers, findings.change);
    Ok(analysis)
}

/// The estimates, by the engine that suits.
fn fit(sample: &Sample, device: &Device, options: &Options) -> Result<Analysis, Error> {
    match options.engine {
        Engine::Core => match grid::placed(device, options) {
            Err(error) if error.is_limit_of_core() => {
                let reason = Some(format!("NUTS ran in place of the core: {error}"));
                Ok(Analysis { reason, ..nuts::analyse(sample, device, options)?.analysis })
            }
            answer => answer,
        },
        Engine::Grid { mu, sigma } => grid::explicit(device, mu, sigma, options),
        Engine::Nuts => Ok(nuts::analyse(sample, device, options)?.analysis),
    }
}

/// The posterior by NUTS of readings known only by their count, mean and SD on the model's scale,
/// as a device's frame gives them.
pub fn analyse_summary(
    count: u32,
    mean: f64,
    sd: f64,
    options: &Options,
) -> Result<Analysis, Error> {
    analyse_digest(count, mean, sd, Worth::independent(count), options)
}

/// The same for readings that are worth fewer than their count.
pub(crate) fn analyse_digest(
    count: u32,
    mean: f64,
    sd: f64,
    worth: Worth,
    options: &Options,
) -> Result<Analysis, Error> {
    options.check(&Design::Repeats)?;
    let analysis = nuts::analyse_summary(count, mean, sd, worth, options)?;
    Ok(Analysis { effective_n: Some(worth.readings.into()), ..analysis })
}

/// The core's answer for the first thousand readings, and that of NUTS under a model of their noise,
/// both with the default priors. `None` if their order does not count, or no such model suits them.
pub(crate) fn by_both_noise_models(
    sample: &Sample,
    options: &Options,
) -> Result<Option<[Analysis; 2]>, Error> {
    let Options { log, noise, resolution, seed, .. } = *options;
    let level = bayeslet_core::precision::Assessment::ONE_SD.into();
    let options =
        Options { log, noise, resolution, seed, level, draws: Some(500), ..Options::default() };
    let stretch = Sample::repeats(&sample.readings[..sample.readings.len().min(1000)]);
    if sample.design != Design::Repeats
        || noise != Noise::Auto
        || stretch.readings.len() < Worth::FEWEST as usize
    {
        return Ok(None);
    }
    let Ok(core) = analyse(&stretch, &options) else { return Ok(None) };
    let is_fine = |classical: Classical| log || resolution.unwrap_or(0.0) < classical.sd;
    let is_steady = core.flags.iter().all(|flag| flag.kind == crate::FlagKind::Correlated);
    if !(is_steady && core.classical.is_some_and(is_fine)) {
        return Ok(None);
    }
    let values: Vec<f64> = stretch.on_scale(log).collect();
    let host = nuts::run(&nuts::Serial::new(&values), core.n, &options)?;
    Ok(Some([core, host.analysis]))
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
