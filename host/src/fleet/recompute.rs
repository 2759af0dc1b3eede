//! Devices' posteriors again, from their frames.

use bayeslet_core::precision::Worth;
use bayeslet_core::wire::{Brief, Digest, Telemetry};
use rayon::prelude::*;
use serde::Serialize;

use super::{Capture, Device, Scale, flags};
use crate::Flag;
use crate::precision::{self, Analysis, Error, Limit, Options};

/// A step of this many SDs makes up 4% of the variance.
const COARSEST_STEP: f64 = 0.7;

/// Every series of a capture, worked out again.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Recomputation {
    /// In order of device and series.
    pub series: Vec<SeriesResult>,
    /// What was amiss in the capture.
    pub flags: Vec<Flag>,
    /// Whether every sampler converged.
    pub converged: bool,
}

/// The host's answer for one series, and the device's own.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SeriesResult {
    /// The device's ID.
    pub device: u32,
    /// The number of the series.
    pub series: u32,
    /// How many readings it holds.
    pub n: u32,
    /// Whether mu and sigma are those of the logarithms.
    pub log: bool,
    /// The host's answer, if the frame holds enough for one.
    pub analysis: Option<Analysis>,
    /// If not, why.
    pub error: Option<String>,
    /// What the device concluded, if it said.
    pub reported: Option<Brief>,
}

impl Recomputation {
    /// Applies [`recompute`] to each series. One that has no answer does not lose the others.
    pub fn of(capture: &Capture, options: &Options) -> Result<Self, super::Error> {
        let answer = |frame: &Telemetry| {
            let result = recompute(frame, options);
            SeriesResult {
                device: frame.sender.device,
                series: frame.sender.series,
                n: frame.digest.count,
                log: frame.digest.scale == Scale::Log,
                error: result.as_ref().err().map(Error::to_string),
                analysis: result.ok(),
                reported: frame.report,
            }
        };
        let series: Vec<_> =
            capture.devices.par_iter().flat_map(|source| &source.series).map(answer).collect();
        if series.is_empty() {
            let Capture { damaged, later_version, .. } = *capture;
            return Err(super::Error::NoFrames { damaged, later_version });
        }
        let converged = series.iter().flat_map(|one| &one.analysis).all(Analysis::converged);
        let flags = flags::losses(capture).into_iter().chain(flags::shared(capture)).collect();
        Ok(Self { series, flags, converged })
    }
}

/// The posterior of a frame's running summary by NUTS, to set beside the device's own report.
///
/// The frame gives the scale and the display step, and `options` the priors and the questions.
/// For specimens and runs, the answer is of sigma alone.
pub fn recompute(frame: &Telemetry, options: &Options) -> Result<Analysis, Error> {
    let Digest { scale, count, censored, mean, worth, .. } = frame.digest;
    let Device { degrees_of_freedom, sd, step, .. } = Device::of_digest(&frame.digest);
    let step = step.unwrap_or(0.0);
    if censored > 0 || step > COARSEST_STEP * sd {
        return Err(Error::Options(
            "a frame does not sum up censored or coarsely rounded readings",
        ));
    }
    // Sheppard's correction.
    let sd = (sd * sd - step * step / 12.0).sqrt();
    let options = Options { log: scale == Scale::Log, resolution: None, ..options.clone() };
    if let Some(mean) = mean {
        let worth = worth.unwrap_or(Worth::independent(count));
        return precision::analyse_digest(count, mean.to_f64(), sd, worth, &options);
    }
    let asks_for_cv = !options.log && matches!(options.limit, Some(Limit::Cv(_)));
    if asks_for_cv || options.mu_prior != precision::Prior::Reference {
        return Err(Error::Options("the frame has no one mean, for a prior on mu or for a CV"));
    }
    // Under a flat prior on mu, one more reading than degrees of freedom says the same of sigma.
    let options = Options { plots: false, ..options };
    let like = precision::analyse_summary(degrees_of_freedom as u32 + 1, 0.0, sd, &options)?;
    let (n, cv) = (count as usize, like.cv.filter(|_| options.log));
    Ok(Analysis {
        n,
        cv,
        effective_n: None,
        mu: None,
        next: None,
        tolerance_range: None,
        classical: None,
        ..like
    })
}
