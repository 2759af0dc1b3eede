//! Every outlier of a sample, and the answer without them.

use bayeslet_core::precision::{Outliers, Plain, Scale, Value};
use serde::Serialize;

use super::device::Device;
use super::{Design, Error, Options, Sample, order};
use crate::Summary;

/// A reading that lies too far from the others. It is still counted in the answer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outlier {
    /// Its place in the sample, from zero.
    #[serde(skip)]
    pub index: usize,
    /// Its line: its place from 1, until [`Analysis::set_lines`](super::Analysis::set_lines).
    pub line: u64,
    /// The reading.
    pub value: f64,
}

/// The answer of the readings that are no outliers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WithoutOutliers {
    /// How many they are.
    pub n: usize,
    /// The mean, on the model's scale. Specimens have none in common.
    pub mu: Option<Summary>,
    /// The SD of one reading, on the model's scale.
    pub sigma: Summary,
}

/// The outliers, in their order. `farthest` is the one that the device has flagged.
pub(super) fn find(sample: &Sample, device: &Device, farthest: Option<Value>) -> Vec<Outlier> {
    let number = |index: usize| sample.readings[index].number();
    let is_plain = sample.design == Design::Repeats && !device.series.watch().is_censored();
    let mut places = if is_plain { among_repeats(sample, device) } else { Vec::new() };
    // The uncensored readings of a group are not normal by themselves.
    if places.is_empty() && device.unfit != Some(Error::CensoredGroups) {
        let distance = |index: usize, from: Value| (number(index) - device.widen(from)).abs();
        let nearest = |from| {
            (0..device.count).min_by(|&a, &b| distance(a, from).total_cmp(&distance(b, from)))
        };
        places.extend(farthest.and_then(nearest));
    }
    let outlier = |index| Outlier { index, line: index as u64 + 1, value: number(index) };
    places.into_iter().map(outlier).collect()
}

/// The device's own test, on all the readings that could be outliers and not on the few that it keeps.
fn among_repeats(sample: &Sample, device: &Device) -> Vec<usize> {
    let numbers = || sample.readings.iter().map(|reading| reading.number());
    // Nothing within a few robust SDs of the median can be one.
    let quantile = |share: f64| order::quantile(numbers(), share);
    let (median, reach) = (quantile(0.5), 2.0 * (quantile(0.75) - quantile(0.25)));
    let reach =
        if device.count > 200 && device.series.scale() == Scale::Linear { reach } else { 0.0 };

    let (mut inner, mut outer) = (Plain::on(device.series.scale()), Vec::new());
    for (index, number) in numbers().enumerate() {
        if (number - median).abs() > reach || inner.push(device.narrow(number)).is_err() {
            outer.push((number, index));
        }
    }
    outer.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let values: Vec<Value> = outer.iter().map(|&(number, _)| device.narrow(number)).collect();
    let (below, above) = values.split_at(outer.partition_point(|&(number, _)| number < median));
    let found = Outliers::among(below, inner, above, device.series.watch().step());
    outer.drain(found.below..outer.len() - found.above);
    let mut places: Vec<usize> = outer.into_iter().map(|(_, index)| index).collect();
    places.sort_unstable();
    places
}

/// The same model on the other readings, if there are outliers and the others have an answer.
pub(super) fn without(
    sample: &Sample,
    outliers: &[Outlier],
    options: &Options,
) -> Option<WithoutOutliers> {
    fn kept<T: Copy>(all: &[T], outliers: &[Outlier]) -> Vec<T> {
        let is_kept =
            |index: &usize| outliers.binary_search_by_key(index, |one| one.index).is_err();
        (0..all.len()).filter(is_kept).map(|index| all[index]).collect()
    }
    outliers.first()?;
    let (readings, labels);
    readings = kept(sample.readings, outliers);
    let design = match sample.design {
        Design::Repeats => Design::Repeats,
        Design::Specimens(all) | Design::Runs(all) => {
            labels = kept(all, outliers);
            if matches!(sample.design, Design::Runs(_)) {
                Design::Runs(&labels)
            } else {
                Design::Specimens(&labels)
            }
        }
    };
    let options = Options { plots: false, limit: None, within_lab_limit: None, ..options.clone() };
    let sample = Sample { readings: &readings, design };
    let analysis = super::fit(&sample, &Device::new(&sample, &options).ok()?, &options).ok()?;
    Some(WithoutOutliers { n: analysis.n, mu: analysis.mu, sigma: analysis.sigma })
}
