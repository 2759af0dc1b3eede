//! Priors and the posterior: the population behind noisy results, and each unit under it.
//!
//! ```
//! use bayeslet::deconvolve::Options;
//! use bayeslet::mixture::Likelihoods;
//!
//! let estimates = vec![-0.9, 0.4, 0.1, 3.2, -0.3, 2.6, 0.8, -0.2];
//! let standard_errors = vec![1.0; 8];
//!
//! let options = Options::default();
//! let bins = options.default_bins(&estimates, &standard_errors)?;
//! let fit = options.fit(Likelihoods::gaussian(estimates, standard_errors, bins)?)?;
//!
//! let share_above_two = fit.mass(2.0, f64::INFINITY, 0.95)?;
//! assert!(fit.converged() && share_above_two.upper < 0.9);
//! assert!(fit.units(0.95)?[3].mean < 3.2);
//! # Ok::<(), bayeslet::deconvolve::Error>(())
//! ```

mod clusters;
mod default_bins;
mod dirichlet;
mod draws;
mod error;
mod estimates;
mod exact;
mod export;
mod fit;
mod flags;
mod gp;
mod importance;
mod laplace;
mod newton;
mod options;
mod overview;
mod posterior;
mod quadrature;
mod range;
mod ranks;
mod results;
mod rows;
mod saved;
mod shapes;
pub(crate) mod sigmas;
#[cfg(test)]
mod tests;
mod units;

pub use draws::UnitDraws;
pub use error::Error;
pub use estimates::Estimates;
pub use fit::Fit;
pub use options::{Method, Null, Options, Prior};
pub use overview::{Detail, Overview, Percentile, Spread};
pub use posterior::Posterior;
pub use ranks::Rank;
pub use results::UnitResult;
pub use saved::{Saved, SavedError};
pub use shapes::Shape;
pub use units::Units;

use crate::mixture::vector;
