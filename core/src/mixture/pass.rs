//! The sums over units that an iteration needs.

use super::likelihood::Row;
use crate::math::Real;
use crate::math::slices::{add_scaled, at, part, part_mut, triangle};

/// A unit is *starved* if its fit f = (L x)ᵢ is below this times its [`share`].
///
/// At the optimum, no fit is below its share, for rows scaled to a maximum of 1. So ln f can be
/// continued below that floor by its tangent, which keeps the optimum and makes all sums finite.
pub const STARVED: f32 = 1e-4;

/// A unit's positive weight as a part of the total. Parts too small to matter are raised, so that
/// their inverses stay in range.
#[inline]
pub fn share<F: Real>(weight: F, total: F) -> F {
    (weight / total).at_least(F::EPSILON * F::EPSILON)
}

/// A pass over the units, each with its [`share`] w and its fit f, held at the [`STARVED`] floor.
#[derive(Debug)]
pub struct Pass<'a, F> {
    /// The weights x of all bins. They are zero outside `columns`.
    pub weights: &'a [F],
    /// The bins of the working set, in order.
    pub columns: &'a [u16],
    /// Receives Σᵢ wᵢ Lᵢₖ / fᵢ for every bin k.
    pub gradient: &'a mut [F],
    /// Receives Σᵢ wᵢ Lᵢₐ Lᵢᵦ / fᵢ² for the working set, as the packed rows of a lower triangle.
    pub hessian: &'a mut [F],
}

/// The scalars of a [`Pass`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Totals<F> {
    /// Σᵢ wᵢ ln fᵢ, on the tangent for starved units.
    pub merit: F,
    /// Σᵢ wᵢ times the logarithm of the factor that row i was divided by.
    pub ln_scale: F,
    /// Whether a unit was starved.
    pub starved: bool,
}

impl<F: Real> Totals<F> {
    /// The totals of no units.
    pub const ZERO: Self = Self { merit: F::ZERO, ln_scale: F::ZERO, starved: false };
}

impl<F: Real> Pass<'_, F> {
    /// Adds one unit's terms, all but its scale.
    #[inline(never)]
    pub(super) fn add(
        &mut self,
        share: F,
        (row, band): (&[F], &Row<F>),
        gathered: &mut [F],
        totals: &mut Totals<F>,
    ) {
        let skipped = self.columns.iter().take_while(|&&bin| usize::from(bin) < band.first).count();
        let row = part(row, 0, band.end);
        let (mut fit, mut count) = (F::ZERO, 0);
        let columns = self.columns.get(skipped..).unwrap_or_default();
        for (&bin, gathered) in columns.iter().zip(&mut *gathered) {
            let Some(&likelihood) = row.get(usize::from(bin)) else { break };
            *gathered = likelihood;
            fit += likelihood * at(self.weights, bin);
            count += 1;
        }

        let floor = F::of(STARVED) * share;
        if fit < floor {
            totals.merit += share * (fit / floor - F::ONE);
            totals.starved = true;
            fit = floor;
        }
        totals.merit += share * fit.ln();

        let pull = share / fit;
        let len = band.end.saturating_sub(band.first);
        add_scaled(part_mut(self.gradient, band.first, len), pull, part(row, band.first, len));

        let (gathered, curvature) = (part(gathered, 0, count), pull / fit);
        let mut start = triangle(skipped) + skipped;
        for (index, &likelihood) in gathered.iter().enumerate() {
            let factor = curvature * likelihood;
            for (sum, &other) in part_mut(self.hessian, start, index + 1).iter_mut().zip(gathered) {
                *sum += factor * other;
            }
            start += skipped + index + 1;
        }
    }
}
