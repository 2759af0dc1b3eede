//! Sets the device's `f32` answers beside the host's, on the user's own data.
//!
//! ```
//! use bayeslet::crosscheck;
//! use bayeslet::input::Reading;
//! use bayeslet::precision::{Options, Sample};
//!
//! let readings = [4.0, 3.9, 4.0, 4.0, 4.7, 4.2].map(Reading::Value);
//! let comparison = crosscheck::precision(&Sample::repeats(&readings), &Options::default())?;
//! assert!(comparison.agree);
//! # Ok::<(), bayeslet::precision::Error>(())
//! ```

mod npmle;
mod precision;

pub use npmle::deconvolve;
pub use precision::precision;

use serde::Serialize;

use crate::Flag;

/// The outcome of a cross-check.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// Whether every check agrees, and the host's method converged.
    pub agree: bool,
    /// Each figure from both sides.
    pub checks: Vec<Check>,
    /// Reasons to doubt either side.
    pub flags: Vec<Flag>,
}

impl Comparison {
    fn new(checks: Vec<Check>, host_converged: bool, flags: Vec<Flag>) -> Self {
        Self { agree: host_converged && checks.iter().all(Check::agrees), checks, flags }
    }
}

/// One figure from both sides.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Check {
    /// Which figure.
    pub name: String,
    /// By the device's `f32` code.
    pub core: f64,
    /// By the host's method.
    pub host: f64,
    /// How far apart they may be.
    pub tolerance: f64,
}

impl Check {
    /// Whether the two are within the tolerance.
    pub fn agrees(&self) -> bool {
        (self.core - self.host).abs() <= self.tolerance
    }
}
