//! The population behind noisy results: the nonparametric maximum-likelihood estimate (NPMLE) of
//! its weights on bins, by a mix-SQP that stores no matrix.
//!
//! ```
//! use bayeslet_core::mixture::{Bins, Measurements, Npmle, Settings, Status};
//!
//! let estimates = [0.1, -0.4, 0.3, 2.9, 3.4, -0.1, 2.6, 0.2];
//! let standard_errors = [0.5; 8];
//! let data = Measurements::new(&estimates, &standard_errors, Bins::new(-2.0, 5.0, 70)?)?;
//! let data = data.smoothed()?;
//!
//! // Room for 70 bins, of which 16 can be in play at once.
//! let mut npmle = Npmle::<70, 16>::new();
//! let mut solver = npmle.solver();
//! let outcome = solver.solve(&data, None, Settings::DEFAULT)?;
//! assert_eq!(outcome.status, Status::Converged);
//!
//! let fitted = data.population(solver.weights())?;
//! let second = fitted.population().shrink(estimates[1], 0.5, 0.95)?;
//! assert!(second.mean > -0.4 && second.lower < 0.0 && second.upper > 0.0);
//! # Ok::<(), bayeslet_core::mixture::Error>(())
//! ```
//!
//! Without [`smoothed`](Measurements::smoothed) the weights are the plain NPMLE. A [`Stream`] takes
//! the units one at a time, in fixed memory.

mod bins;
mod error;
mod fitted;
mod gaussian;
mod groups;
mod likelihood;
mod measurements;
mod memory;
mod outcome;
mod pass;
mod population;
mod quadratic;
mod shrink;
mod smooth;
mod sqp;
mod steps;
mod stream;
mod working_set;

pub use bins::Bins;
pub use error::Error;
pub use fitted::FittedPopulation;
pub use groups::Group;
pub use likelihood::{Likelihood, Matrix};
pub use measurements::Measurements;
pub use memory::{Npmle, Solver, State};
pub use outcome::{Outcome, Settings, Status};
pub use population::{Part, Population, tiny_effects};
pub use shrink::Shrunk;
pub use smooth::{Smoothed, Smoothing};
pub use stream::Stream;

/// For running the solver on one's own kernels, through [`Solver::iterate`].
pub mod kernel {
    pub use super::groups::group;
    pub use super::pass::{Pass, STARVED, Totals, share};
}
