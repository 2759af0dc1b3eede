//! The quadratic subproblem, by an active-set method.

use crate::math::Real;
use crate::math::ldl::Ldl;
use crate::math::slices::{add_scaled, at, copy, part, part_mut, set, triangle};

/// Maximises `pull`·d - dᵀ H d / 2 over steps d that keep `weights` + d ≥ 0.
pub(super) struct Quadratic<'a, F> {
    /// H, from [`damped_square`].
    pub hessian: &'a [F],
    /// Moves from the start to the answer.
    pub weights: &'a mut [F],
    /// The objective's gradient at `weights`.
    pub pull: &'a mut [F],
    /// The weights that are free to move, in the order of the factor's rows.
    pub free: &'a mut [u16],
    /// The factor of H's part for the free weights.
    pub factor: Ldl<'a, F>,
    pub scratch: [&'a mut [F]; 2],
}

/// Neighbouring bins make H singular, so its diagonal is raised by this part, which is about the
/// rounding error of its entries.
fn ridge<F: Real>() -> F {
    F::of(16.0) * F::EPSILON
}

/// Unpacks a lower triangle in place into a whole symmetric matrix, with the ridge added.
pub(super) fn damped_square<F: Real>(hessian: &mut [F], order: usize) {
    // Backwards, every entry moves to a place that has been read already.
    for index in (0..order).rev() {
        for other in (0..index + 1).rev() {
            set(hessian, index * order + other, at(hessian, triangle(index) + other));
        }
    }
    for index in 0..order {
        for other in 0..index {
            set(hessian, other * order + index, at(hessian, index * order + other));
        }
        let diagonal = index * order + index;
        set(hessian, diagonal, at(hessian, diagonal) * (F::ONE + ridge()));
    }
}

/// How far a [`Quadratic`] has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(super) struct Progress {
    /// The first rounds free the weights above zero, one each.
    pub round: usize,
    /// The order of the factor.
    pub free: usize,
    /// The weight that the last round freed.
    newest: Option<u16>,
}

impl Progress {
    pub const NONE: Self = Self { round: 0, free: 0, newest: None };
}

impl<F: Real> Quadratic<'_, F> {
    /// Does one round, in O(n²). It is the last when no weight at zero is pulled by more than
    /// `tolerance`.
    pub fn round(&mut self, progress: &mut Progress, tolerance: F) -> bool {
        let (order, slot) = (self.weights.len(), progress.round);
        if slot >= order {
            progress.newest = match self.advance() {
                // Only rounding can block a weight as soon as it is freed.
                Some(blocked) if progress.newest == Some(blocked as u16) => return true,
                Some(_) => None,
                None => {
                    let Some(slot) = self.most_pulled(tolerance) else { return true };
                    self.release(slot);
                    Some(slot as u16)
                }
            };
        } else if !self.has_curvature(slot) {
            set(self.weights, slot, F::ZERO);
        } else if at(self.weights, slot) > F::ZERO {
            self.release(slot);
        }
        (progress.round, progress.free) = (progress.round + 1, self.factor.order());
        progress.round >= 5 * order + 4
    }

    /// Moves the free weights to their optimum, or until one is zero, which it then returns.
    fn advance(&mut self) -> Option<usize> {
        let order = self.weights.len();
        let free = part_mut(self.free, 0, self.factor.order());
        let [step, spare] = &mut self.scratch;
        gather(step, self.pull, free);
        self.factor.solve(step);

        let (mut length, mut blocked) = (F::ONE, None);
        for (row, (&slot, &step)) in free.iter().zip(&**step).enumerate() {
            let weight = at(self.weights, slot);
            if weight + length * step <= F::ZERO && step < F::ZERO {
                (length, blocked) = (-weight / step, Some((row, slot)));
            }
        }
        for (&slot, &step) in free.iter().zip(&**step) {
            let (slot, change) = (usize::from(slot), length * step);
            set(self.weights, slot, (at(self.weights, slot) + change).at_least(F::ZERO));
            add_scaled(self.pull, -change, part(self.hessian, slot * order, order));
        }

        let (row, slot) = blocked?;
        set(self.weights, slot, F::ZERO);
        self.factor.remove(row, step, spare);
        let later = free.get_mut(row..).unwrap_or_default();
        later.iter_mut().rev().fold(0, |next, slot| core::mem::replace(slot, next));
        Some(slot.into())
    }

    /// The weight at zero that would gain most from moving alone.
    fn most_pulled(&mut self, tolerance: F) -> Option<usize> {
        let pulls = &mut *self.scratch[0];
        copy(pulls, self.pull);
        for &slot in part(self.free, 0, self.factor.order()) {
            set(pulls, slot, F::ZERO);
        }
        let (mut best, mut best_gain) = (None, F::ZERO);
        for slot in 0..self.weights.len() {
            let pull = at(self.scratch[0], slot);
            if pull > tolerance && self.has_curvature(slot) {
                let gain = pull / self.diagonal(slot) * pull;
                if gain >= best_gain {
                    (best, best_gain) = (Some(slot), gain);
                }
            }
        }
        best
    }

    #[inline(never)]
    fn release(&mut self, slot: usize) {
        let (order, count, diagonal) =
            (self.weights.len(), self.factor.order(), self.diagonal(slot));
        let entries = &mut *self.scratch[0];
        gather(entries, part(self.hessian, slot * order, order), part(self.free, 0, count));
        self.factor.push(entries, diagonal, diagonal * ridge());
        set(self.free, count, slot as u16);
    }

    /// A bin without it explains no unit, to within rounding, and so gets no weight.
    fn has_curvature(&self, slot: usize) -> bool {
        self.diagonal(slot) > F::EPSILON * F::EPSILON
    }

    fn diagonal(&self, slot: usize) -> F {
        at(self.hessian, slot * (self.weights.len() + 1))
    }
}

/// Copies the elements of `source` at `indices` to the front of `target`.
#[inline(never)]
pub(super) fn gather<F: Real>(target: &mut [F], source: &[F], indices: &[u16]) {
    target.iter_mut().zip(indices).for_each(|(target, &index)| *target = at(source, index));
}
