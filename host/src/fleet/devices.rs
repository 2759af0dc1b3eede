//! A fleet's data: each device's scatter, from readings, summaries or frames.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use bayeslet_core::precision::Worth;
use bayeslet_core::wire::{Digest, Health};

use super::{Capture, Error, Scale, Source, flags};
use crate::Flag;
use crate::input::{Groups, Reading, Readings, Spreads, skipped_flag};
use crate::precision;
use crate::precision::study::{Design, Factor, Study};

/// The SDs and steps that a device's `f32` can work with.
const SIZES: RangeInclusive<f64> = 1e-30..=1e30;

/// What one device's readings say of its sigma, on the model's scale.
#[derive(Clone, Debug, PartialEq)]
pub struct Device {
    /// Its name.
    pub id: String,
    /// How many readings it took.
    pub n: u64,
    /// Those of the SD: the readings less the means that were fitted to them, or fewer if the noise is
    /// correlated or has heavy tails.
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

    /// Pools series of readings, each about its own mean.
    fn pooled(id: String, series: &[Self]) -> Self {
        let degrees_of_freedom: u64 = series.iter().map(|one| one.degrees_of_freedom).sum();
        let pooled = |size: fn(&Self) -> f64| {
            let squares =
                series.iter().map(|one| size(one).powi(2) * one.degrees_of_freedom as f64);
            (squares.sum::<f64>() / degrees_of_freedom.max(1) as f64).sqrt()
        };
        let (n, step) =
            (series.iter().map(|one| one.n).sum(), pooled(|one| one.step.unwrap_or(0.0)));
        match series {
            [only] => Self { id, ..*only },
            _ => Self {
                id,
                n,
                degrees_of_freedom,
                sd: pooled(|one| one.sd),
                step: (step > 0.0).then_some(step),
            },
        }
    }

    /// One series of frames.
    pub(super) fn of_digest(digest: &Digest) -> Self {
        let series = Self {
            degrees_of_freedom: digest.degrees_of_freedom.into(),
            step: digest.step.map(f64::from),
            ..Self::new("", digest.count.into(), digest.sd.into())
        };
        series.worth(digest.worth)
    }

    /// With no more degrees of freedom than its readings are worth.
    fn worth(self, worth: Option<Worth>) -> Self {
        let most = worth.map_or(u64::MAX, |worth| worth.degrees_of_freedom.round() as u64);
        Self { degrees_of_freedom: self.degrees_of_freedom.min(most), ..self }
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
    /// What the devices that sent frames said of themselves.
    pub(super) health: HashMap<String, Health>,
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
        Ok(Self { scale, devices, flags: Vec::new(), health: HashMap::new() })
    }

    /// From readings that are grouped by device, and rounded to `resolution` if there is one.
    ///
    /// A device with a censored reading is left out, and flagged.
    pub fn from_readings(
        readings: &Readings,
        scale: Scale,
        resolution: Option<f64>,
    ) -> Result<Self, Error> {
        Self::from_specimens(readings, None, scale, resolution)
    }

    /// The same, where each device read several `specimens`, each with a mean of its own.
    pub fn from_specimens(
        readings: &Readings,
        specimens: Option<&Groups>,
        scale: Scale,
        resolution: Option<f64>,
    ) -> Result<Self, Error> {
        check_resolution(resolution)?;
        let devices = readings.groups.as_ref().ok_or(Error::NoLabels)?;
        let labels_all = |groups: &Groups| {
            let is_named = |&group: &u32| (group as usize) < groups.names.len();
            groups.of_row.len() == readings.values.len() && groups.of_row.iter().all(is_named)
        };
        if !labels_all(devices) || !specimens.is_none_or(labels_all) {
            return Err(Error::NoLabels);
        }
        let joined = specimens.map(|specimens| devices.join(specimens));
        let groups = joined.as_ref().unwrap_or(devices);
        let mut tallies = vec![Tally::default(); groups.names.len()];
        let mut censored = vec![false; devices.names.len()];
        for ((&reading, &group), &device) in
            readings.values.iter().zip(&groups.of_row).zip(&devices.of_row)
        {
            let tally = &mut tallies[group as usize];
            tally.device = device as usize;
            match (reading, scale) {
                (Reading::Value(value), Scale::Linear) => tally.push(value),
                (Reading::Value(value), Scale::Log) if value > 0.0 => tally.push(value.ln()),
                (Reading::Value(_), Scale::Log) => {
                    let id = devices.names[tally.device].clone();
                    let problem = "the log scale needs readings above zero";
                    return Err(Error::Device { id, problem });
                }
                (Reading::Below(_) | Reading::Above(_), _) => censored[tally.device] = true,
            }
        }
        let mut in_order = vec![Vec::new(); tallies.len()];
        for (&reading, &group) in readings.values.iter().zip(&groups.of_row) {
            if tallies[group as usize].count >= Worth::FEWEST.into() {
                in_order[group as usize].push(reading);
            }
        }
        let mut series = vec![Vec::new(); devices.names.len()];
        for (tally, own) in tallies.into_iter().zip(in_order) {
            let step = resolution.map(|step| match scale {
                Scale::Linear => step,
                Scale::Log => step / tally.mean.exp(),
            });
            let worth =
                own.first().and_then(|_| precision::worth(&own, scale == Scale::Log, resolution));
            let one = Device { step, ..Device::new("", tally.count, tally.sd()) };
            series[tally.device].push(one.worth(worth));
        }
        let devices = devices
            .names
            .iter()
            .zip(series)
            .map(|(id, series)| Device::pooled(id.clone(), &series));
        Self::without_censored(scale, devices.zip(censored), skipped_flag(readings.skipped))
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
            let series: Vec<_> =
                source.series.iter().map(|frame| Device::of_digest(&frame.digest)).collect();
            let is_censored = source.series.iter().any(|frame| frame.digest.censored > 0);
            (Device::pooled(source.id.to_string(), &series), is_censored)
        };
        let flags = flags::losses(capture)
            .into_iter()
            .chain(flags::shared(capture))
            .chain(flags::faults(capture));
        let health =
            capture.devices.iter().map(|source| (source.id.to_string(), source.health)).collect();
        Ok(Self {
            health,
            ..Self::without_censored(scale, capture.devices.iter().map(device), flags)?
        })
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
        flags: impl IntoIterator<Item = Flag>,
    ) -> Result<Self, Error> {
        let (mut kept, mut censored) = (Vec::new(), Vec::new());
        for (device, is_censored) in devices {
            if is_censored { &mut censored } else { &mut kept }.push(device);
        }
        let flags = flags.into_iter().chain(flags::censored(&censored)).collect();
        Ok(Self { flags, ..Self::new(scale, kept)? })
    }
}

/// The name of one of the `others` that explains the scatter within devices and specimens.
///
/// It should then label specimens too, or each device's SD takes in their differences.
pub fn forgotten_label(
    readings: &Readings,
    specimens: Option<&Groups>,
    others: Vec<(String, Groups)>,
    scale: Scale,
) -> Option<String> {
    others.first()?;
    let within = Groups::join_all(readings.groups.iter().chain(specimens).cloned())?;
    let design = Design::Specimens(vec![Factor::of_groups("device", within)]);
    let mut others = others.into_iter().map(|(name, levels)| Factor::of_groups(name, levels));
    let study =
        others.try_fold(Study::new(readings.values.clone(), design).ok()?, Study::with_other);
    Some(study.ok()?.forgotten_factor(scale == Scale::Log)?.0)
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
    device: usize,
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
