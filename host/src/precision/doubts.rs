//! What is in doubt about a sample, and the same in plain words.

use bayeslet_core::precision::{Conflict, Doubts, Worth};

use super::device::Device;
use super::{Design, Noise, NoiseChange, Options, Outlier, Sample, outliers};
use crate::{Flag, FlagKind};

/// The core's doubts, and those that need all the readings.
pub(super) struct Findings<'a> {
    pub conflict: Conflict,
    pub outliers: Vec<Outlier>,
    pub change: Option<NoiseChange>,
    doubts: Doubts,
    is_repeats: bool,
    device: &'a Device<'a>,
    options: &'a Options,
}

impl<'a> Findings<'a> {
    pub fn of(sample: &Sample, device: &'a Device<'a>, options: &'a Options) -> Self {
        let (doubts, conflict) = device.series.doubts(&device.model);
        let is_repeats = sample.design == Design::Repeats;
        let is_in_order = is_repeats
            && !device.is_sorted
            && !doubts.constant
            && !device.series.watch().is_censored();
        let (outliers, change) = rayon::join(
            || outliers::find(sample, device, doubts.outlier),
            || {
                let values = is_in_order.then(|| sample.on_scale(options.log))?;
                let step = f64::from(device.series.watch().step());
                let first = sample.readings.first()?.number();
                NoiseChange::find(values, if options.log { step / first } else { step })
            },
        );
        Self { conflict, outliers, change, doubts, is_repeats, device, options }
    }

    /// Every flag.
    pub fn flags(&self) -> Vec<Flag> {
        let mut flags = self.of_series();
        flags.extend(self.correlated().into_iter().chain(self.drift()).chain(self.display()));
        let priors = [
            (self.conflict.mu, "mean", &self.options.mu_prior),
            (self.conflict.sigma, "SD", &self.options.sigma_prior),
        ];
        for (_, what, prior) in priors.into_iter().filter(|prior| prior.0) {
            let message = format!(
                "The readings contradict the prior of the {what} ({prior}), and the answer is a compromise \
                 between them. Check the prior and its unit, and compare with the answer without it.{}",
                if what == "SD" && self.options.limit.is_some() {
                    " No PASS rests on that prior."
                } else {
                    ""
                }
            );
            flags.push(Flag::new(FlagKind::PriorConflict, message));
        }
        flags
    }

    /// The flags that say a series is not of one steady noise.
    pub fn of_series(&self) -> Vec<Flag> {
        let change = self.change.map(|NoiseChange { reading, before, after, .. }| {
            let [before, after] = [before, after].map(three_digits);
            let message = format!(
                "The scatter changes at about reading {reading}, from an SD of {before} to one of {after}. \
                 The answer is a blend of the two. Find the cause, and analyse each part by itself."
            );
            Flag::new(FlagKind::NoiseChange, message)
        });
        self.outlier().into_iter().chain(change).collect()
    }

    fn outlier(&self) -> Option<Flag> {
        let (first, more) = self.outliers.split_first()?;
        let others = if self.is_repeats { "the others" } else { "the rest of its group" };
        let (place, value) = (first.index + 1, first.value);
        let message = match more.len() {
            0 => format!(
                "Reading {place} ({value}) lies too far from {others} for normal scatter. It was kept, and it \
                 widens sigma. Look for a typing or handling error; remove it only if you find one."
            ),
            more => format!(
                "Reading {place} ({value}) and {more} more lie too far from {others} for normal scatter. They \
                 were kept, and they widen sigma. Look for glitches or error codes; remove them only if you \
                 find a cause."
            ),
        };
        Some(Flag::new(FlagKind::Outlier, message))
    }

    fn correlated(&self) -> Option<Flag> {
        let worth = self.device.series.worth().filter(|worth| worth.correlated)?;
        let cause = if self.doubts.drift {
            ""
        } else {
            ", as a filter or an average makes them. That is no fault"
        };
        let message = format!(
            "Neighbouring readings are alike{cause}. They are worth about {} independent ones, and the \
             intervals allow for that.",
            two_digits(worth.readings.into()),
        );
        Some(Flag::new(FlagKind::Correlated, message))
    }

    fn drift(&self) -> Option<Flag> {
        let is_few = self.device.count < Worth::FEWEST as usize;
        let message = if self.device.is_sorted {
            let message = "The readings are sorted, so their order says nothing and they count as \
                           independent. If they were taken in this order, the device is drifting.";
            return Some(Flag::new(FlagKind::Sorted, message));
        } else if !self.is_repeats {
            "The run means follow a trend or each depends on the one before, so later runs may differ \
             more than the within-laboratory SD says. Look for ageing material or calibration."
        } else if is_few || self.options.noise == Noise::Independent {
            "In this order, the readings follow a trend or each depends on the one before, so the \
             intervals may be too narrow. Let the device settle and measure again. If the list was \
             sorted, ignore this."
        } else {
            "The readings follow a trend, or wander for as long as they were watched, so later ones may \
             lie beyond the intervals. Let the device settle, or measure for longer."
        };
        self.doubts.drift.then(|| Flag::new(FlagKind::Drift, message))
    }

    fn display(&self) -> Option<Flag> {
        if self.doubts.constant {
            let message = "All the readings are the same. Either the display is too coarse to show the \
                           scatter, or the input is dead or stuck, and these readings cannot tell which. \
                           Check that it responds before you trust a PASS.";
            return Some(Flag::new(FlagKind::Constant, message));
        }
        // Three digits undo the rounding of a difference of floats.
        let spacing = three_digits(self.doubts.coarse_resolution?.into());
        let message = format!(
            "The readings take only a few values, {spacing} apart, so the display's rounding is part of \
             their scatter. Give the display's step as the resolution, to separate the two."
        );
        Some(Flag::new(FlagKind::CoarseResolution, message))
    }
}

fn three_digits(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

/// A count of readings, as words would give it.
pub(crate) fn two_digits(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value).round()
}
