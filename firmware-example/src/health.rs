//! The self-test that a series of readings may start with, and the monitor that follows it.

use crate::error::Result;
use bayeslet_core::precision::{Monitor, Outcome, SelfTest, Value};
use bayeslet_core::wire::Health;
use defmt::{info, warn};

/// Which of the two has the readings.
#[expect(clippy::large_enum_variant, reason = "there is no heap")]
pub enum Guard {
    Off,
    Testing(SelfTest, Monitor),
    Watching(Outcome, Monitor),
}

impl Guard {
    pub fn push(&mut self, reading: Value, count: u32) -> Result {
        match self {
            Self::Off => {}
            Self::Testing(test, monitor) => {
                let outcome = test.push(reading)?;
                if outcome != Outcome::GoOn {
                    let word = if outcome == Outcome::Pass { "pass" } else { "fail" };
                    let used = test.readings().count();
                    info!(
                        "self-test: {=str} after {} readings; {=str}",
                        word,
                        used,
                        outcome.reason()
                    );
                    *self = Self::Watching(outcome, *monitor);
                }
            }
            Self::Watching(_, monitor) => {
                if let Some(fault) = monitor.push(reading)? {
                    warn!("alarm at reading {}: {=str}", count, fault.message());
                }
            }
        }
        Ok(())
    }

    /// What a frame says of them.
    pub fn health(&self, health: Health) -> Health {
        match self {
            Self::Off => health,
            Self::Testing(test, _) => health.with_outcome(test.outcome()),
            Self::Watching(outcome, monitor) => {
                health.with_outcome(*outcome).with_alarm(monitor.alarm())
            }
        }
    }
}
