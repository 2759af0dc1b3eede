//! Likelihoods and the NPMLE: noisy results on bins, the population that makes them most likely,
//! and what a population says of each unit.

mod belief;
mod bins;
mod blur;
mod error;
mod family;
mod gaussian;
mod lanes;
mod likelihoods;
mod narrowed;
mod npmle;
mod outline;
mod population;
mod problem;
mod profile;
mod tile;
mod units;
pub(crate) mod vector;

pub use bayeslet_core::mixture::Status;
pub(crate) use belief::Belief;
pub use belief::UnitSummary;
pub use bins::Bins;
pub use error::Error;
pub use family::{Binomial, Family, Link, Logged, Normal, Poisson, Replicates, Sketch, Student};
pub(crate) use family::{ChiSquare, ChiSquares, Chosen};
pub(crate) use likelihoods::check_length;
pub use likelihoods::{Likelihoods, Measurements};
pub use npmle::{Engine, Npmle, NpmleOptions};
pub(crate) use outline::Outline;
pub use population::Population;
pub(crate) use profile::Profile;
