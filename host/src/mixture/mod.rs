//! Likelihoods and the NPMLE: noisy results on bins, the population that makes them most likely,
//! and what a population says of each unit.

mod bins;
mod error;
mod family;
mod gaussian;
mod lanes;
mod likelihoods;
mod narrowed;
mod npmle;
mod population;
mod problem;
mod profile;
mod tile;
mod units;

pub use bayeslet_core::mixture::Status;
pub use bins::Bins;
pub use error::Error;
pub(crate) use family::{ChiSquare, ChiSquares};
pub use family::{Family, Sketch};
pub use likelihoods::{Likelihoods, Measurements};
pub use npmle::{Engine, Npmle, NpmleOptions};
pub use population::Population;
pub(crate) use profile::Profile;
pub use units::UnitSummary;
