//! One input: what the interrupt does with its counts, and what the task says of them.

use bayeslet_core::precision::{Error, Fault, Model, Monitor, Readings, Report, SelfTest};
use defmt::{info, warn};

/// The greatest acceptable SD, in counts.
const LIMIT: f32 = 16.0;
const FULL_SCALE: i32 = 1 << 23;

pub fn self_test() -> SelfTest {
    SelfTest::new(LIMIT)
        .with_step(1.0)
        .with_rails(-FULL_SCALE, FULL_SCALE - 1)
        .with_most_readings(1_000)
}

/// What the interrupt keeps of an input.
pub struct Channel {
    monitor: Monitor,
    window: Window,
}

/// What an input did between two snapshots.
pub struct Window {
    /// The number of its first conversion.
    first: u32,
    readings: Readings,
    /// The first alarm, and the conversion that raised it.
    alarm: Option<(Fault, u32)>,
}

impl Channel {
    pub const fn new(first: u32) -> Self {
        Self { monitor: Monitor::new(LIMIT).with_step(1.0), window: Window::new(first) }
    }

    /// Takes a block of counts. The time is bounded, so an interrupt may call this.
    pub fn push(&mut self, counts: &[i32]) -> Result<(), Error> {
        for (&count, conversion) in counts.iter().zip(self.next()..) {
            if let Some(fault) = self.monitor.push(count)? {
                self.window.alarm.get_or_insert((fault, conversion));
            }
        }
        self.window.readings.push_block(counts)
    }

    /// Hands over the window and starts the next. It is only a copy, so it may hold a lock.
    pub fn snapshot(&mut self) -> Window {
        let fresh = Window::new(self.next());
        core::mem::replace(&mut self.window, fresh)
    }

    /// The number of the next conversion.
    pub const fn next(&self) -> u32 {
        self.window.first + self.window.readings.count()
    }
}

impl Window {
    const fn new(first: u32) -> Self {
        Self { first, readings: Readings::new(), alarm: None }
    }

    /// Logs the posterior. This is the slow part, so it must hold no lock.
    pub fn report(&self, name: &str) {
        let count = self.readings.count();
        match Model::new().posterior(&self.readings).and_then(|posterior| posterior.report(0.95)) {
            Ok(Report { sigma, mu, .. }) => info!(
                "{=str}: {} readings from {}, sigma {} in {} to {}, mu {}",
                name,
                count,
                self.first,
                sigma.median,
                sigma.lower,
                sigma.upper,
                mu.map_or(f32::NAN, |mu| mu.median)
            ),
            Err(why) => warn!("{=str}: {=str}", name, why.message()),
        }
        if let Some((fault, conversion)) = self.alarm {
            warn!("{=str}: alarm at {}: {=str}", name, conversion, fault.message());
        }
    }
}
