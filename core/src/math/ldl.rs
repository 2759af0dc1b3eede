//! A factor L D Lᵀ of a positive definite matrix that gains and loses rows, each in O(n²).

use super::Real;
use super::slices::{add_scaled, at, dot, part, part_mut, set, triangle};

/// The rows of the unit lower triangle L, packed, with D on the diagonal.
pub struct Ldl<'a, F> {
    packed: &'a mut [F],
    order: usize,
}

impl<'a, F: Real> Ldl<'a, F> {
    /// The factor whose first `order` rows are in `storage` already.
    pub fn new(storage: &'a mut [F], order: usize) -> Self {
        Self { packed: storage, order }
    }

    /// The number of rows.
    pub fn order(&self) -> usize {
        self.order
    }

    /// Adds a last row to the matrix: `entries`, which are overwritten, then `diagonal`.
    ///
    /// The pivot is at least `least_pivot`, so that rounding cannot make the matrix indefinite.
    pub fn push(&mut self, entries: &mut [F], diagonal: F, least_pivot: F) {
        self.solve_lower(entries);
        let start = triangle(self.order);
        let mut pivot = diagonal;
        for (column, &entry) in part(entries, 0, self.order).iter().enumerate() {
            let multiplier = entry / self.pivot(column);
            pivot -= multiplier * entry;
            set(self.packed, start + column, multiplier);
        }
        set(self.packed, start + self.order, pivot.at_least(least_pivot));
        self.order += 1;
    }

    /// Removes row and column `gone`, which is a rank-one update of the rows below it.
    pub fn remove(&mut self, gone: usize, spills: &mut [F], gains: &mut [F]) {
        let mut weight = self.pivot(gone);
        self.order = self.order.saturating_sub(1);
        for row in gone..self.order {
            let Some((above, below)) = self.packed.split_at_mut_checked(triangle(row + 1)) else {
                return;
            };
            let (new, old) = (part_mut(above, triangle(row), row + 1), &*below);
            super::slices::copy(new, part(old, 0, gone));
            let mut spill = at(old, gone);
            let moved = part_mut(new, gone, row - gone).iter_mut();
            let entries = moved.zip(part(old, gone + 1, row - gone));
            for ((new, &old), (&earlier, &gain)) in entries.zip(spills.iter().zip(&*gains)) {
                spill -= earlier * old;
                *new = old + gain * spill;
            }
            let old_pivot = at(old, row + 1);
            let pivot = old_pivot + weight * spill * spill;
            set(new, row, pivot);
            set(spills, row - gone, spill);
            set(gains, row - gone, weight * spill / pivot);
            weight *= old_pivot / pivot;
        }
    }

    /// Replaces `values` by the inverse of the matrix times them.
    pub fn solve(&self, values: &mut [F]) {
        self.solve_lower(values);
        for (row, value) in part_mut(values, 0, self.order).iter_mut().enumerate() {
            *value /= self.pivot(row);
        }
        for row in (1..self.order).rev() {
            add_scaled(values, -at(values, row), self.row(row));
        }
    }

    #[inline(never)]
    fn solve_lower(&self, values: &mut [F]) {
        for row in 1..self.order {
            set(values, row, at(values, row) - dot(self.row(row), values));
        }
    }

    fn row(&self, row: usize) -> &[F] {
        part(self.packed, triangle(row), row)
    }

    fn pivot(&self, row: usize) -> F {
        at(self.packed, triangle(row) + row)
    }
}
