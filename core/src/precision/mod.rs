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
//! | repeats of one quantity, in their order | [`Readings`] |
//! | the same, known to be independent | [`Plain`] |
//! | rounded by a display, or censored | [`Intervals`] |
//! | duplicates of many specimens | [`Specimens`] |
//! | repeats over several runs | [`Runs`] |
//! | any of these, chosen at run time | [`Series`] |
//!
//! A [`Model`] holds the priors, and a [`Watch`] says when the model is in doubt. A [`SelfTest`]
//! gives a verdict as soon as it can, and a [`Monitor`] watches the noise for the rest of the day.

mod averages;
mod conditional;
mod conflict;
mod course;
mod cv;
mod data;
mod draw;
mod error;
mod explicit;
mod float;
mod grid;
mod health;
mod joint;
mod marginal;
mod model;
mod outliers;
mod posterior;
mod prior;
mod report;
mod series;
mod shapes;
mod solve;
mod terms;
mod tolerance;
mod verdict;
mod watch;
mod worth;

pub use averages::{Average, Averages, Bits};
pub use conflict::Conflict;
pub(crate) use course::RunMeans;
pub use data::{Block, Intervals, Plain, Readings, Runs, Scale, Side, Specimens, Value};
pub use draw::Draw;
pub use error::Error;
pub use explicit::{Axis, ExplicitPosterior, GridFaults};
pub use health::{Fault, Monitor, Outcome, SelfTest};
pub use joint::Joint;
pub use model::{Data, Model};
pub use outliers::Outliers;
pub use posterior::Posterior;
pub use prior::{Prior, Table};
pub use report::{Report, Summary};
pub(crate) use series::Kept;
pub use series::{Grouping, Series};
pub use terms::{AnyTerms, Exact, Inexact, Nested, Pooled, Terms};
pub use verdict::{Assessment, Limit, Verdict};
pub use watch::{Doubts, Watch};
pub use worth::Worth;
