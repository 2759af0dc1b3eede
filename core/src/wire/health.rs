//! What a device says of its own state, in a frame.

use serde::{Deserialize, Serialize};

use super::record::most::{COUNT, TAG};
use crate::precision::{Conflict, Doubts, Fault, Outcome, Verdict};

/// A device's verdict and flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Health {
    /// That of its self-test or its assessment, if it has made one.
    pub verdict: Option<Verdict>,
    /// Its doubts, the fault that failed its self-test, and its monitor's alarm.
    pub flags: Flags,
}

impl Health {
    /// No verdict and no flags.
    pub const UNKNOWN: Self = Self { verdict: None, flags: Flags(0) };

    pub(super) const MAX_BYTES: usize = 2 * TAG + COUNT;

    /// With the outcome of a self-test.
    pub fn with_outcome(self, outcome: Outcome) -> Self {
        Self { verdict: Some(outcome.verdict()), ..self }.with_alarm(outcome.fault())
    }

    /// With a monitor's alarm, if one stands. An alarm overrules an earlier pass.
    pub fn with_alarm(self, alarm: Option<Fault>) -> Self {
        alarm.map_or(self, |fault| Self {
            verdict: Some(Verdict::Fail),
            flags: Flags(self.flags.0 | 1 << (Flags::DOUBTS + fault as u32)),
        })
    }

    /// With a watch's doubts, and any conflict with the priors.
    pub fn with_doubts(self, doubts: Doubts, conflict: Conflict) -> Self {
        let raised = [
            doubts.outlier.is_some(),
            doubts.drift,
            doubts.coarse_resolution.is_some(),
            doubts.correlated,
            doubts.constant,
            conflict.mu || conflict.sigma,
        ];
        let bits = raised.iter().rev().fold(0, |bits, &raised| bits << 1 | u32::from(raised));
        Self { flags: Flags(self.flags.0 | bits), ..self }
    }
}

/// A set of flags: bit i stands for [`NAMES`](Self::NAMES)`[i]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Flags(pub u32);

impl Flags {
    const DOUBTS: u32 = 6;

    /// The doubts, and then the faults.
    pub const NAMES: [&str; 11] = [
        "outlier",
        "drift",
        "coarse-resolution",
        "correlated",
        "constant",
        "prior-conflict",
        Fault::Noisy.name(),
        Fault::Quiet.name(),
        Fault::Stuck.name(),
        Fault::Railed.name(),
        Fault::Unproven.name(),
    ];

    /// The names of those that are raised.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        (0..).zip(Self::NAMES).filter(move |(bit, _)| self.0 >> bit & 1 == 1).map(|(_, name)| name)
    }
}
