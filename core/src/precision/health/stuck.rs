//! Notices an input that has stopped moving.

use crate::math::Real;
use crate::precision::Value;

/// So many equal readings are a fault, in an input that has not repeated itself before.
const SHORTEST: f32 = 16.0;

/// The run of equal readings that is under way, beside the usual one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Repeats {
    pub last: Value,
    pub run: u32,
    /// The mean length of the latest runs, and how many that is of.
    usual: f32,
    runs: u8,
}

impl Repeats {
    pub const EMPTY: Self = Self { last: Value::new(0.0, 0.0), run: 0, usual: 1.0, runs: 0 };

    pub fn push(&mut self, reading: Value) {
        if self.run > 0 && reading != self.last {
            self.runs = self.runs.saturating_add(1);
            // A stuck spell must not pass for the input's habit.
            let run = (self.run as f32).at_most(self.longest());
            self.usual += (run - self.usual) / f32::from(self.runs);
            self.run = 0;
        }
        (self.last, self.run) = (reading, self.run.saturating_add(1));
    }

    pub fn is_stuck(&self) -> bool {
        self.run as f32 >= self.longest()
    }

    /// A quiet converter repeats itself, and may go on for about this long once in 10⁹ readings.
    fn longest(&self) -> f32 {
        SHORTEST + 64.0 * (self.usual - 1.0)
    }
}
