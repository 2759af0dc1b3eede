//! How long to average, and how many bits the noise leaves.

use bayeslet_core::precision::{Bits, Error as CoreError};
use serde::Serialize;

use super::device::Device;
use super::{Error, Options, Sample, order};
use crate::input::Reading;
use crate::{Flag, Summary};

/// The questions about a series' stability.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StabilityOptions {
    /// The readings in a second.
    pub rate: Option<f64>,
    /// The converter's whole range, in the readings' unit.
    pub full_scale: Option<f64>,
    /// The probability in each central interval.
    pub level: f64,
}

impl Default for StabilityOptions {
    fn default() -> Self {
        Self { rate: None, full_scale: None, level: 0.95 }
    }
}

/// What averaging does for a series. It serialises to the command line's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Stability {
    /// How many readings there are.
    pub n: usize,
    /// Their sample SD.
    pub sd: f64,
    /// For means of 1, 2, 4 and so on readings, as long as there are two of them.
    pub averages: Vec<Average>,
    /// The length beyond which averaging is not shown to help.
    pub best_readings: u32,
    /// The same as a time, given the rate.
    pub best_seconds: Option<f64>,
    /// log₂(range / SD) of one reading, given the range.
    pub effective_bits: Option<f64>,
    /// log₂(range / 6.6 SD) of one reading, given the range.
    pub noise_free_bits: Option<f64>,
    /// Reasons to doubt the answer.
    pub flags: Vec<Flag>,
}

/// The scatter between the successive means of some number of readings.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Average {
    /// How many readings each mean is of.
    pub readings: u32,
    /// The time that they take, given the rate.
    pub seconds: Option<f64>,
    /// The non-overlapping Allan deviation.
    pub classical: f64,
    /// Its posterior, unless the means are all the same.
    pub allan: Option<Summary>,
    /// log₂(range / Allan deviation), given the range.
    pub effective_bits: Option<f64>,
}

/// The Allan deviations of readings at even intervals, by the device's own code.
///
/// ```
/// use bayeslet::input::Reading;
/// use bayeslet::precision::{self, StabilityOptions};
///
/// let readings = [892.0, 809.0, 823.0, 798.0, 671.0, 644.0, 883.0, 903.0].map(Reading::Value);
/// let stability = precision::stability(&readings, &StabilityOptions::default())?;
/// assert!((stability.averages[1].classical - 115.808).abs() < 1e-3);
/// # Ok::<(), precision::Error>(())
/// ```
pub fn stability(readings: &[Reading], options: &StabilityOptions) -> Result<Stability, Error> {
    let StabilityOptions { rate, full_scale, level } = *options;
    if !rate.iter().chain(&full_scale).all(|&size| (size as f32).is_normal() && size > 0.0) {
        return Err(Error::Options("the rate and the full scale must be above zero"));
    } else if order::is_sorted(readings) {
        return Err(Error::Options(
            "the readings are sorted: stability needs them as they were taken",
        ));
    }
    let (sample, model) = (Sample::repeats(readings), Options { level, ..Options::default() });
    model.check_values()?;
    let device = Device::new(&sample, &model)?;
    if device.series.watch().is_censored() {
        return Err(Error::Options("stability needs numbers, not bounds such as <0.1"));
    }
    let series = device.series.watch().readings();
    let (sd, best) = series.sd().zip(series.averages().best()).ok_or(CoreError::TooFewReadings)?;
    if sd == 0.0 {
        return Err(Error::Options(
            "the readings are identical, as those of a dead input would be",
        ));
    }
    let seconds = |readings: u32| rate.map(|rate| f64::from(readings) / rate);
    let bits = |sd: f32| Bits::new(full_scale? as f32, sd).ok();
    let averages = series.averages().map(|average| Average {
        readings: average.readings,
        seconds: seconds(average.readings),
        classical: average.deviation.into(),
        allan: average.allan(level as f32).ok().map(Summary::from),
        effective_bits: bits(average.deviation).map(|bits| bits.effective.into()),
    });
    Ok(Stability {
        n: readings.len(),
        sd: sd.into(),
        averages: averages.collect(),
        best_readings: best.readings,
        best_seconds: seconds(best.readings),
        effective_bits: bits(sd).map(|bits| bits.effective.into()),
        noise_free_bits: bits(sd).map(|bits| bits.noise_free.into()),
        flags: super::Findings::of(&sample, &device, &model).of_series(),
    })
}
