//! A fleet's data: each device's scatter, from readings, summaries or frames.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use bayeslet_core::wire::Digest;

use super::{Capture, Error, Scale, Source, flags};
use crate::Flag;
use crate::input::{Reading, Readings, Spreads, skipped_flag};

/// The SDs and steps that a device's `f32` can work with.
const SIZES: RangeInclusive<f64> = 1e-30..=1e30;

/// What one device's readings say of its sigma, on the model's scale.
#[derive(Clone, Debug, PartialEq)]
pub struct Device {
    /// Its name.
    pub id: String,
    /// How many readings it took.
    pub n: u64,
    /// Those of the SD: the readings less the means that were fitted to them.
    pub degrees_of_freedom: u64,
    /// The SD of the readings as displayed.
    pub sd: f64,
    /// The display step, if they are rounded.
    pub step: Option<f64>,
}

impl Device {
    /// A device with `n` unrounded repeats of one quantity.
    pub fn new(id: impl Into<String>, n: u64, sd: f64) -> Self {
        Self { id: id.into(), n, degrees_of_freedom: n.saturating_sub(1), sd, step: None }
    }

    /// Pools the device's series, each about its own mean.
    fn of_source(source: &Source) -> Self {
        let digests = || source.series.iter().map(|frame| frame.digest);
        let degrees_of_freedom: u64 = digests().map(|one| u64::from(one.degrees_of_freedom)).sum();
        let pooled = |size: fn(&Digest) -> f32| {
            let square = |one| f64::from(size(&one)).powi(2) * f64::from(one.degrees_of_freedom);
            (digests().map(square).sum::<f64>() / degrees_of_freedom.max(1) as f64).sqrt()
        };
        Self {
            id: source.id.to_string(),
            n: digests().map(|one| u64::from(one.count)).sum(),
            degrees_of_freedom,
            sd: pooled(|one| one.sd),
            step: Some(pooled(|one| one.step.unwrap_or(0.0))).filter(|&step| step > 0.0),
        }
    }

    fn check(&self) -> Result<(), Error> {
        let problem = if self.degrees_of_freedom >= self.n.max(1) {
            "its degrees of freedom must be fewer than its readings"
        } else if self.degrees_of_freedom > 0 && self.sd != 0.0 && !SIZES.contains(&self.sd) {
            "its SD must be 0, or from 1e-30 to 1e30"
        } else if !self.step.is_none_or(|step| SIZES.contains(&step)) {
            "its display step must be from 1e-30 to 1e30"
        } else {
            return Ok(());
        };
        Err(Error::Device { id: self.id.clone(), problem })
    }
}

/// Devices of one make, whose sigmas are in one unit.
#[derive(Clone, Debug, PartialEq)]
pub struct Fleet {
    pub(super) scale: Scale,
    pub(super) devices: Vec<Device>,
    /// What was amiss in the input.
    pub(super) flags: Vec<Flag>,
}

impl Fleet {
    /// The fewest devices with repeats that a prior is learnt from.
    pub const FEWEST_FOR_PRIOR: usize = 10;

    /// Devices whose SDs are on `scale`.
    pub fn new(scale: Scale, devices: Vec<Device>) -> Result<Self, Error> {
        devices.iter().try_for_each(Device::check)?;
        let mut ids = HashSet::with_capacity(devices.len());
        if let Some(twin) = devices.iter().find(|device| !ids.insert(&device.id)) {
            return Err(Error::Repeated(twin.id.clone()));
        }
        Ok(Self { scale, devices, flags: Vec::new() })
    }

    /// From readings that are grouped by device, and rounded to `resolution` if there is one.
    ///
    /// A device with a censored reading is left out, and flagged.
    pub fn from_readings(
        readings: &Readings,
        scale: Scale,
        resolution: Option<f64>,
    ) -> Result<Self, Error> {
        check_resolution(resolution)?;
        let groups = readings.groups.as_ref().ok_or(Error::NoLabels)?;
        let mut tallies = vec![Tally::default(); groups.names.len()];
        for (&reading, &group) in readings.values.iter().zip(&groups.of_row) {
            let tally = tallies.get_mut(group as usize).ok_or(Error::NoLabels)?;
            match (reading, scale) {
                (Reading::Value(value), Scale::Linear) => tally.push(value),
                (Reading::Value(value), Scale::Log) if value > 0.0 => tally.push(value.ln()),
                (Reading::Value(_), Scale::Log) => {
                    let id = groups.names[group as usize].clone();
                    let problem = "the log scale needs readings above zero";
                    return Err(Error::Device { id, problem });
                }
                (Reading::Below(_) | Reading::Above(_), _) => tally.censored = true,
            }
        }
        let device = |(id, tally): (&String, Tally)| {
            let step = resolution.map(|step| match scale {
                Scale::Linear => step,
                Scale::Log => step / tally.mean.exp(),
            });
            (Device { step, ..Device::new(id, tally.count, tally.sd()) }, tally.censored)
        };
        let devices = groups.names.iter().zip(tallies).map(device);
        Self::without_censored(scale, devices, skipped_flag(readings.skipped))
    }

    /// From each device's count and SD. The SDs and the `resolution` are on `scale`.
    pub fn from_spreads(
        spreads: &Spreads,
        scale: Scale,
        resolution: Option<f64>,
    ) -> Result<Self, Error> {
        check_resolution(resolution)?;
        let devices = spreads
            .rows
            .iter()
            .map(|row| Device { step: resolution, ..Device::new(&row.id, row.n.into(), row.sd) });
        let flags = skipped_flag(spreads.skipped).into_iter().collect();
        Ok(Self { flags, ..Self::new(scale, devices.collect())? })
    }

    /// From frames, which carry their own scale and display step.
    ///
    /// A device with a censored reading is left out, and flagged.
    pub fn from_capture(capture: &Capture) -> Result<Self, Error> {
        let series = || capture.devices.iter().flat_map(|source| &source.series);
        let on = |scale| series().filter(|frame| frame.digest.scale == scale).count();
        let scale = match (on(Scale::Linear), on(Scale::Log)) {
            (0, 0) => {
                let Capture { damaged, later_version, .. } = *capture;
                return Err(Error::NoFrames { damaged, later_version });
            }
            (_, 0) => Scale::Linear,
            (0, _) => Scale::Log,
            (linear, log) => return Err(Error::MixedScales { linear, log }),
        };
        let device = |source: &Source| {
            (Device::of_source(source), source.series.iter().any(|one| one.digest.censored > 0))
        };
        Self::without_censored(scale, capture.devices.iter().map(device), flags::losses(capture))
    }

    /// Whether the sigmas are those of the readings or of their logarithms.
    pub fn scale(&self) -> Scale {
        self.scale
    }

    /// The devices.
    pub fn devices(&self) -> &[Device] {
        &self.devices
    }

    /// An SD of the uncensored readings alone would be too low, so such devices get no number.
    fn without_censored(
        scale: Scale,
        devices: impl Iterator<Item = (Device, bool)>,
        flag: Option<Flag>,
    ) -> Result<Self, Error> {
        let (mut kept, mut censored) = (Vec::new(), Vec::new());
        for (device, is_censored) in devices {
            if is_censored { &mut censored } else { &mut kept }.push(device);
        }
        let flags = flag.into_iter().chain(flags::censored(&censored)).collect();
        Ok(Self { flags, ..Self::new(scale, kept)? })
    }
}

fn check_resolution(resolution: Option<f64>) -> Result<(), Error> {
    match resolution {
        Some(step) if !(step > 0.0 && step.is_finite()) => Err(Error::Resolution(step)),
        _ => Ok(()),
    }
}

/// Welford's running mean and sum of squares.
#[derive(Clone, Copy, Default)]
struct Tally {
    count: u64,
    mean: f64,
    squares: f64,
    censored: bool,
}

impl Tally {
    fn push(&mut self, value: f64) {
        self.count += 1;
        let deviation = value - self.mean;
        self.mean += deviation / self.count as f64;
        self.squares += deviation * (value - self.mean);
    }

    fn sd(&self) -> f64 {
        (self.squares / (self.count as f64 - 1.0).max(1.0)).sqrt()
    }
}
