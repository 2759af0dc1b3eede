//! The sums over units that an iteration needs.

use super::likelihood::Row;
use crate::math::Real;
use crate::math::slices::{add_scaled, part, part_mut, triangle};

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

/// The Hessian is updated for this many units at once, which saves loads and stores.
const BLOCK: usize = 4;

/// Adds units to a [`Pass`], one row at a time.
pub(super) struct Accumulator<'a, F> {
    pass: Pass<'a, F>,
    pub totals: Totals<F>,
    /// For each bin of the working set, the likelihoods of the units that the Hessian still lacks.
    waiting: &'a mut [[F; BLOCK]],
    /// Their w / f².
    curvatures: [F; BLOCK],
    count: usize,
    /// The part of `waiting` that is not zero.
    first: usize,
    end: usize,
}

impl<'a, F: Real> Accumulator<'a, F> {
    /// Clears the sums. `scratch` has four floats for each bin of the working set.
    pub fn new(pass: Pass<'a, F>, scratch: &'a mut [F]) -> Self {
        pass.gradient.fill(F::ZERO);
        pass.hessian.fill(F::ZERO);
        scratch.fill(F::ZERO);
        let (waiting, curvatures) = (scratch.as_chunks_mut().0, [F::ZERO; BLOCK]);
        Self {
            pass,
            totals: Totals::ZERO,
            waiting,
            curvatures,
            count: 0,
            first: usize::MAX,
            end: 0,
        }
    }

    /// Adds one unit's terms, all but its scale.
    #[inline(never)]
    pub fn add(&mut self, share: F, row: &[F], band: &Row<F>) {
        let Pass { weights, columns, .. } = self.pass;
        let skipped = columns.iter().take_while(|&&bin| usize::from(bin) < band.first).count();
        let (row, weights) = (part(row, 0, band.end), part(weights, 0, band.end));
        let (lane, mut fit, mut slot) = (self.count % BLOCK, F::ZERO, skipped);
        while let (Some(&bin), Some(waiting)) = (columns.get(slot), self.waiting.get_mut(slot))
            && let Some((&likelihood, &weight)) =
                row.get(usize::from(bin)).zip(weights.get(usize::from(bin)))
        {
            waiting[lane] = likelihood;
            fit += likelihood * weight;
            slot += 1;
        }

        let floor = F::of(STARVED) * share;
        if fit < floor {
            self.totals.merit += share * (fit / floor - F::ONE);
            self.totals.starved = true;
            fit = floor;
        }
        self.totals.merit += share * fit.ln();

        let (pull, len) = (share / fit, band.end.saturating_sub(band.first));
        add_scaled(part_mut(self.pass.gradient, band.first, len), pull, part(row, band.first, len));

        self.curvatures[lane] = pull / fit;
        (self.first, self.end, self.count) =
            (self.first.min(skipped), self.end.max(slot), lane + 1);
        if self.count == BLOCK {
            self.flush();
        }
    }

    /// Brings the Hessian up to date.
    #[inline(never)]
    pub fn flush(&mut self) {
        let waiting = part_mut(self.waiting, self.first, self.end.saturating_sub(self.first));
        let [c0, c1, c2, c3] = self.curvatures;
        for (index, &[a0, a1, a2, a3]) in waiting.iter().enumerate() {
            let (f0, f1, f2, f3) = (c0 * a0, c1 * a1, c2 * a2, c3 * a3);
            let start = triangle(self.first + index) + self.first;
            let sums = part_mut(self.pass.hessian, start, index + 1);
            for (sum, &[b0, b1, b2, b3]) in sums.iter_mut().zip(&*waiting) {
                *sum += f0 * b0 + f1 * b1 + f2 * b2 + f3 * b3;
            }
        }
        waiting.fill([F::ZERO; BLOCK]);
        (self.first, self.end, self.count) = (usize::MAX, 0, 0);
    }
}
