//! Is this input fit for use? A test at power-on, and a monitor for the rest of the device's life.

mod evidence;
mod limit;
mod monitor;
mod selftest;
mod stuck;

pub use monitor::Monitor;
pub use selftest::{Outcome, SelfTest};

/// What is wrong with an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Fault {
    /// Its SD is over the limit.
    Noisy,
    /// Its SD is under the floor.
    Quiet,
    /// It has repeated one value for longer than its noise allows.
    Stuck,
    /// A reading is at a rail, or beyond it.
    Railed,
    /// The greatest number of readings did not show that it meets the limits.
    Unproven,
}

impl Fault {
    /// Its name, in one word.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Noisy => "noisy",
            Self::Quiet => "quiet",
            Self::Stuck => "stuck",
            Self::Railed => "railed",
            Self::Unproven => "unproven",
        }
    }

    /// The fault, in plain words.
    pub const fn message(self) -> &'static str {
        match self {
            Self::Noisy => "the noise is over the limit",
            Self::Quiet => "the noise is under the floor",
            Self::Stuck => "the input is stuck at one value",
            Self::Railed => "the input is at a rail",
            Self::Unproven => "the noise is too near a limit to tell in the readings allowed",
        }
    }
}
