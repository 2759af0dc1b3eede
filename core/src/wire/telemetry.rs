//! What a device tells the host.

use serde::{Deserialize, Serialize};

use super::record::most::{COUNT, FLOAT, TAG};
use super::record::{Body, Kind, whole};
use super::{Digest, Error, Health, Record, save, write_frame};
use crate::precision::{Report, Summary};

/// Who sends, and how many frames have gone. Save it beside the running summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Sender {
    /// The device's ID.
    pub device: u32,
    /// Names one running summary, from when it was empty. The host takes the fullest digest of each
    /// series and pools the series, so readings must never be sent under two numbers.
    pub series: u32,
    /// The number of the next frame. Gaps tell the host what it lost.
    pub sequence: u32,
}

impl Sender {
    /// A sender that has sent nothing.
    ///
    /// Give a summary that starts from empty a new `series`, such as a boot count or a random
    /// number. A constant is safe too: the host then keeps only the longest run of readings.
    pub const fn new(device: u32, series: u32) -> Self {
        Self { device, series, sequence: 0 }
    }

    /// Sends one frame, a byte at a time: any running summary, and its report if there is one yet.
    pub fn send(
        &mut self,
        summary: impl Into<Digest>,
        report: Option<Brief>,
        put: impl FnMut(u8),
    ) -> Result<(), Error> {
        self.send_with(summary, report, Health::UNKNOWN, put)
    }

    /// The same, with the device's verdict and flags.
    pub fn send_with(
        &mut self,
        summary: impl Into<Digest>,
        report: Option<Brief>,
        health: Health,
        put: impl FnMut(u8),
    ) -> Result<(), Error> {
        let telemetry = Telemetry { sender: *self, digest: summary.into(), report, health };
        write_frame(save(&telemetry, &mut [0; Telemetry::MAX_BYTES])?, put);
        self.sequence = self.sequence.wrapping_add(1);
        Ok(())
    }
}

impl Body for Sender {
    const KIND: Kind = Kind::Sender;
    const VERSION: u8 = 1;
    const MAX_BODY_BYTES: usize = 3 * COUNT;
}

/// The content of one frame from a device.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Telemetry {
    /// The device, the series and this frame's number.
    pub sender: Sender,
    /// The running summary.
    pub digest: Digest,
    /// What the device concluded, under its own priors.
    pub report: Option<Brief>,
    /// Its verdict and its flags.
    pub health: Health,
}

impl Telemetry {
    /// The most bytes that its frame takes on the line.
    pub const MAX_FRAME_BYTES: usize = Self::MAX_BYTES + 3;
}

impl Body for Telemetry {
    const KIND: Kind = Kind::Telemetry;
    const MAX_BODY_BYTES: usize =
        Sender::MAX_BODY_BYTES + Digest::MAX_BYTES + TAG + Brief::MAX_BYTES + Health::MAX_BYTES;

    fn migrate(body: &[u8]) -> Option<Self> {
        let (sender, digest, report) = whole(body)?;
        Some(Self { sender, digest: Digest::unordered(digest), report, health: Health::UNKNOWN })
    }

    fn is_valid(&self) -> bool {
        self.digest.is_valid() && self.report.is_none_or(|report| report.is_valid())
    }
}

/// The part of a [`Report`] that travels: sigma and mu.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Brief {
    /// The probability in each interval.
    pub level: f32,
    /// The SD of one reading.
    pub sigma: Estimate,
    /// The mean, if the device worked it out.
    pub mu: Option<Estimate>,
}

impl Brief {
    const MAX_BYTES: usize = FLOAT + Estimate::BYTES + TAG + Estimate::BYTES;

    /// Of a report whose intervals are at `level`.
    pub fn new(report: &Report, level: f32) -> Self {
        Self { level, sigma: report.sigma.into(), mu: report.mu.map(Estimate::from) }
    }

    /// Of sigma alone, for firmware that links nothing else.
    pub fn of_sigma(sigma: Summary, level: f32) -> Self {
        Self { level, sigma: sigma.into(), mu: None }
    }

    fn is_valid(&self) -> bool {
        (0.0..1.0).contains(&self.level)
            && self.sigma.is_valid()
            && self.mu.is_none_or(|mu| mu.is_valid())
    }
}

/// A posterior's median and central interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Estimate {
    /// The median.
    pub median: f32,
    /// The lower end of the interval.
    pub lower: f32,
    /// The upper end of the interval.
    pub upper: f32,
}

impl Estimate {
    const BYTES: usize = 3 * FLOAT;

    fn is_valid(&self) -> bool {
        self.lower.is_finite()
            && self.upper.is_finite()
            && (self.lower..=self.upper).contains(&self.median)
    }
}

impl From<Summary> for Estimate {
    fn from(Summary { median, lower, upper, .. }: Summary) -> Self {
        Self { median, lower, upper }
    }
}
