//! Which bins are in play: those that have weight, and those likeliest to gain some.

use super::Solver;
use crate::math::Real;
use crate::math::slices::{at, divide, part, part_mut, set, sum};

/// The most bins that a cold start gives weight to.
const COLD_ATOMS: usize = 10;
/// A start with weight in more bins than this is thinned, since the optimum is sparse.
const WARM_ATOMS: usize = 256;

impl<F: Real> Solver<'_, F> {
    /// Makes a start's weights, or even ones, the trial, in few enough bins to leave room.
    pub(super) fn lay_out(&mut self, start: Option<(&[F], F)>) {
        let (bins, capacity) = (self.state.search.bins, self.columns.len());
        let weight_of = |bin| start.map_or(F::ONE, |(weights, most)| at(weights, bin) / most);
        let atoms = (0..bins).filter(|&bin| weight_of(bin) > F::ZERO).count();
        let kept = match start {
            Some(_) if atoms <= capacity.min(WARM_ATOMS) => atoms,
            _ => atoms.min(COLD_ATOMS).min(capacity - capacity / 4),
        };
        // Each of `kept` runs of atoms pools its weight in its middle one.
        let trial = part_mut(self.trial, 0, bins);
        trial.fill(F::ZERO);
        let (mut progress, mut middle, mut pooled) = (0, None, F::ZERO);
        for bin in (0..bins).filter(|&bin| weight_of(bin) > F::ZERO) {
            pooled += weight_of(bin);
            progress += kept;
            if 2 * progress >= atoms {
                set(trial, *middle.get_or_insert(bin), pooled);
            }
            if progress >= atoms {
                (progress, middle, pooled) = (progress - atoms, None, F::ZERO);
            }
        }
        divide(trial, sum(trial));
    }

    /// Chooses the working set for the next pass from the last one's gradient.
    ///
    /// It holds every bin with weight, now or on trial, then the gradient's peaks, then
    /// the neighbours of bins with weight, since an atom often has to move by one bin. Bins
    /// whose gradient is more than `margin` below 1 are passed over.
    #[inline(never)]
    pub(super) fn choose_columns(&mut self, margin: F) {
        let search = &mut self.state.search;
        let (gradient, trial) =
            (part(self.gradient, 0, search.bins), part(self.trial, 0, search.bins));
        let claims = part_mut(self.row, 0, search.bins);
        let mut count = 0_usize;
        for (bin, (claim, &pull)) in claims.iter_mut().zip(gradient).enumerate() {
            let (before, after) = (bin.wrapping_sub(1), bin + 1);
            *claim = if at(trial, bin) + at(self.weights, bin) > F::ZERO {
                F::INFINITY
            } else if pull <= F::ONE - margin {
                F::ZERO
            } else if is_peak(gradient, bin) {
                pull + F::of(2.0)
            } else if at(trial, before) + at(trial, after) > F::ZERO {
                pull.at_most(F::of(2.0))
            } else {
                F::ZERO
            };
            count += usize::from(*claim > F::ZERO);
        }
        // If there are too many, the strongest claims are raised to certainty, and the rest dropped.
        let mut least = F::ZERO;
        if count > self.columns.len() {
            let certain = claims.iter().filter(|&&claim| claim == F::INFINITY).count();
            for _ in certain..self.columns.len() {
                let open = claims.iter_mut().filter(|claim| **claim < F::INFINITY);
                if let Some(claim) = open.reduce(|a, b| if *b < *a { a } else { b }) {
                    *claim = F::INFINITY;
                }
            }
            least = F::of(f32::MAX);
        }
        let chosen = claims.iter().enumerate().filter(|&(_, &claim)| claim > least);
        search.working = 0;
        for (column, (bin, _)) in self.columns.iter_mut().zip(chosen) {
            *column = bin as u16;
            search.working += 1;
        }
    }
}

/// The first bin of a flat top counts as the peak.
fn is_peak<F: Real>(gradient: &[F], bin: usize) -> bool {
    let pull = at(gradient, bin);
    pull > at(gradient, bin.wrapping_sub(1)) && pull >= at(gradient, bin + 1)
}
