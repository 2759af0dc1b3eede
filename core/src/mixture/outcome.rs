//! When the solver stops, and what it then reports.

use core::fmt;

use crate::math::Real;

/// When the solver stops.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Settings<F = f32> {
    /// The KKT gap that counts as converged.
    pub tolerance: F,
    /// The most passes over the data.
    pub max_iterations: u32,
}

impl Settings {
    /// A gap of 10⁻⁵, which `f32` can resolve, within 200 passes.
    pub const DEFAULT: Self = Self { tolerance: 1e-5, max_iterations: 200 };
}

impl Default for Settings {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl<F: Real> Settings<F> {
    pub(super) fn is_possible(&self) -> bool {
        super::likelihood::is_weight(self.tolerance) && self.max_iterations > 0
    }
}

/// How the solver ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Status {
    /// The KKT gap over all bins is within the tolerance.
    Converged,
    /// The iterations ran out.
    IterationLimit,
    /// More bins need weight than the working set can hold.
    WorkingSetFull,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Converged => "converged",
            Self::IterationLimit => "the iterations ran out",
            Self::WorkingSetFull => "more bins need weight than the working set can hold",
        })
    }
}

/// How good the solver's weights are.
///
/// Weights that stop short may leave a unit all but impossible, with a gap above 10⁴. The gap is
/// then reported as infinite, and the log-likelihood as minus infinity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Outcome<F = f32> {
    /// How the solver ended.
    pub status: Status,
    /// Σᵢ wᵢ ln (L x)ᵢ.
    pub log_likelihood: F,
    /// maxₖ Σᵢ wᵢ Lᵢₖ / (L x)ᵢ / Σᵢ wᵢ - 1, over all bins. No weights can raise the
    /// log-likelihood by more than Σᵢ wᵢ times this.
    pub kkt_gap: F,
    /// The passes over all the units.
    pub iterations: u32,
}
