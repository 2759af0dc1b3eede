//! Running summaries: readings go in one at a time, in fixed memory.

mod blur;
mod intervals;
mod moments;
mod patterns;
mod readings;
mod runs;
mod specimens;
mod value;

pub(super) use blur::{Blurred, step_variance};
pub(super) use intervals::{Cell, Tally};
pub use intervals::{Intervals, Side};
pub(super) use moments::{Moments, Squares};
pub(super) use patterns::Pattern;
pub use readings::Readings;
pub use runs::Runs;
pub(super) use runs::RunsOfSize;
pub use specimens::Specimens;
pub(super) use specimens::Within;
pub(super) use value::Frame;
pub use value::{Scale, Value};
