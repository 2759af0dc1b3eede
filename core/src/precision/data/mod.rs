//! Running summaries: readings go in one at a time, in fixed memory.

mod block;
mod blur;
mod intervals;
mod moments;
mod octaves;
mod patterns;
mod plain;
mod readings;
mod runs;
mod specimens;
mod value;

pub use block::Block;
pub(super) use blur::{Blurred, step_variance};
pub(super) use intervals::{Cell, Tally};
pub use intervals::{Intervals, Side};
pub(super) use moments::{Moments, Squares};
pub(super) use octaves::{Octaves, pairs};
pub(super) use patterns::Pattern;
pub use plain::Plain;
pub use readings::Readings;
pub use runs::Runs;
pub(super) use runs::RunsOfSize;
pub use specimens::Specimens;
pub(super) use specimens::Within;
pub(super) use value::Frame;
pub use value::{Scale, Value};
