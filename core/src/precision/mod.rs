//! A device's own precision: readings → running summary → grid posterior → report.
//!
//! ```
//! use bayeslet_core::precision::{Model, Readings};
//!
//! let mut readings = Readings::new();
//! for reading in [4.0, 3.9, 4.0, 4.0, 4.7, 4.2] {
//!     readings.push(reading)?;
//! }
//! let sigma = Model::new().posterior(&readings)?.sigma(0.95)?;
//! assert!((sigma.lower - 0.184).abs() < 1e-3 && (sigma.upper - 0.722).abs() < 1e-3);
//! # Ok::<(), bayeslet_core::precision::Error>(())
//! ```
//!
//! | The readings are | Summary |
//! |---|---|
//! | repeats of one quantity | [`Readings`] |
//! | rounded by a display, or censored | [`Intervals`] |
//! | duplicates of many specimens | [`Specimens`] |
//! | repeats over several runs | [`Runs`] |
//! | any of these, chosen at run time | [`Series`] |
//!
//! A [`Model`] holds the priors, and a [`Watch`] says when the model is in doubt.

mod conditional;
mod conflict;
mod cv;
mod data;
mod draw;
mod error;
mod explicit;
mod float;
mod grid;
mod joint;
mod model;
mod posterior;
mod prior;
mod report;
mod series;
mod solve;
mod terms;
mod tolerance;
mod verdict;
mod watch;

pub use conflict::Conflict;
pub use data::{Intervals, Readings, Runs, Scale, Side, Specimens, Value};
pub use draw::Draw;
pub use error::Error;
pub use explicit::{Axis, ExplicitPosterior, GridFaults};
pub use joint::Joint;
pub use model::{Data, Model};
pub use posterior::Posterior;
pub use prior::{Prior, Table};
pub use report::{Report, Summary};
pub(crate) use series::Kept;
pub use series::{Grouping, Series};
pub use terms::{AnyTerms, Exact, Inexact, Nested, Pooled, Terms};
pub use verdict::{Assessment, Limit, Verdict};
pub use watch::{Doubts, Watch};
