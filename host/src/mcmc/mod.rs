//! Markov chain Monte Carlo: the No-U-Turn sampler, and checks on its draws.
//!
//! ```
//! use bayeslet::mcmc::{self, LogDensity, Sampling};
//!
//! #[derive(Clone)]
//! struct StandardNormal;
//!
//! impl LogDensity for StandardNormal {
//!     fn centre(&self) -> Vec<f64> {
//!         vec![0.0]
//!     }
//!
//!     fn ln_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
//!         gradient[0] = -position[0];
//!         -0.5 * position[0] * position[0]
//!     }
//! }
//!
//! let run = mcmc::sample(&StandardNormal, &Sampling::default(), &|_| {})?;
//! let trace = run.draws.trace(0);
//! assert!(run.diagnostics.converged());
//! assert!(trace.mean().abs() < 4.0 * trace.mcse_mean());
//! # Ok::<(), mcmc::Error>(())
//! ```

mod chain;
mod diagnostics;
mod draws;
mod psis;
mod sampler;
mod trace;

pub use diagnostics::Diagnostics;
pub use draws::Draws;
pub use psis::ImportanceWeights;
pub(crate) use sampler::draw;
pub use sampler::{Progress, Run, Sampling, sample};
pub use trace::Trace;

/// A density to sample, over unbounded coordinates. Each chain works on its own clone.
pub trait LogDensity: Clone + Sync {
    /// A point in the bulk of the density. Chains start within 1 of it in every coordinate.
    fn centre(&self) -> Vec<f64>;

    /// The log density, up to a constant, with its gradient written to `gradient`.
    /// A value that is not finite ends the trajectory as a divergence.
    fn ln_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64;

    /// Appends the quantities to keep from a draw, equally many each time.
    /// Convergence is judged on these.
    fn record(&mut self, position: &[f64], quantities: &mut Vec<f64>) {
        quantities.extend_from_slice(position);
    }
}

/// Why sampling could not be done.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The number of chains is outside its limits.
    #[error("the number of chains must be from 1 to {max}, not {0}", max = Sampling::MAX_CHAINS)]
    Chains(usize),
    /// The number of draws, or of warm-up draws, is outside its limits.
    #[error(
        "the number of draws in each chain must be from {min} to {max}, not {0}",
        min = Sampling::MIN_DRAWS,
        max = Sampling::MAX_DRAWS
    )]
    Draws(usize),
    /// The draws would take too much memory.
    #[error(
        "the draws would hold {0} numbers, and the limit is {max}: ask for fewer draws or chains",
        max = Sampling::MAX_VALUES
    )]
    TooLarge(usize),
    /// The target acceptance rate is not a probability.
    #[error("the target acceptance rate must lie between 0 and 1, not {0}")]
    TargetAccept(f64),
    /// The sampler gave up, for the reason given.
    #[error("the sampler failed: {0}")]
    Failed(String),
}
