//! The population behind noisy results, as weights on bins: likelihoods, the NPMLE, and what a
//! population says of each unit.

mod bins;
mod error;
mod gaussian;
mod lanes;
mod likelihoods;
mod narrowed;
mod npmle;
mod problem;
mod tile;
mod units;

pub use bayeslet_core::mixture::Status;
pub use bins::Bins;
pub use error::Error;
pub use likelihoods::{Likelihoods, Measurements};
pub use npmle::{Engine, Npmle, NpmleOptions};
pub use units::UnitSummary;
