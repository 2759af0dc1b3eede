//! The population behind noisy results, as weights on bins: likelihoods, the NPMLE, and what a
//! population says of each unit.

mod bins;
mod error;
mod likelihoods;
mod npmle;
mod units;

pub use bins::Bins;
pub use error::Error;
pub use likelihoods::{Likelihoods, Measurements};
pub use npmle::{Engine, Npmle, NpmleOptions, Status};
pub use units::UnitSummary;
