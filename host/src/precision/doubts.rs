//! The core's doubts about the model, in plain words.

use super::device::Device;
use super::{Design, Error, Options, Sample};
use crate::{Flag, FlagKind};

pub(super) fn flags(sample: &Sample, device: &Device, options: &Options) -> Vec<Flag> {
    let (doubts, conflict) = device.series.doubts(&device.model);
    let mut flags = Vec::new();
    // The uncensored readings of a group are not normal by themselves.
    if let Some(outlier) = doubts.outlier.filter(|_| device.unfit != Some(Error::CensoredGroups)) {
        let distance =
            |index: &usize| (sample.readings[*index].number() - device.widen(outlier)).abs();
        let index =
            (0..device.count).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
        let others =
            if sample.design == Design::Repeats { "the others" } else { "the rest of its group" };
        let message = format!(
            "Reading {} ({}) lies too far from {others} for normal scatter. It was kept, and it widens \
             sigma. Look for a typing or handling error; remove it only if you find one.",
            index + 1,
            sample.readings[index].number(),
        );
        flags.push(Flag::new(FlagKind::Outlier, message));
    }
    if doubts.drift && sample.design == Design::Repeats {
        let message = "In this order, the readings follow a trend or each depends on the one before, so \
                       the intervals may be too narrow. Let the device settle and measure again. If the \
                       list was sorted, ignore this.";
        flags.push(Flag::new(FlagKind::Drift, message));
    } else if doubts.drift {
        let message = "The run means follow a trend or each depends on the one before, so later runs may \
                       differ more than the within-laboratory SD says. Look for ageing material or \
                       calibration.";
        flags.push(Flag::new(FlagKind::Drift, message));
    }
    if let Some(spacing) = doubts.coarse_resolution {
        // Three digits undo the rounding of a difference of floats.
        let spacing: f64 = format!("{spacing:.2e}").parse().unwrap_or(0.0);
        let message = format!(
            "The readings take only a few values, {spacing} apart, so the display's rounding is part of \
             their scatter. Give the display's step as the resolution, to separate the two."
        );
        flags.push(Flag::new(FlagKind::CoarseResolution, message));
    }
    for (apart, what, prior) in
        [(conflict.mu, "mean", &options.mu_prior), (conflict.sigma, "SD", &options.sigma_prior)]
    {
        if apart {
            let message = format!(
                "The readings contradict the prior of the {what} ({prior}), and the answer is a compromise \
                 between them. Check the prior and its unit, and compare with the answer without it."
            );
            flags.push(Flag::new(FlagKind::PriorConflict, message));
        }
    }
    flags
}
