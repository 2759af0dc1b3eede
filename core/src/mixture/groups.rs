//! Groups of like measurements: a small problem whose answer is close to the real one's.

use crate::math::Real;
use crate::math::slices::part_mut;

/// A table this crowded counts as full, which bounds the time.
const MOST_PROBES: u32 = 256;

/// Measurements with nearly the same estimate and standard error.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Group<F = f32> {
    pub(super) cell: u32,
    /// Their total weight.
    pub weight: F,
    /// Their mean estimate.
    pub estimate: F,
    /// Their mean standard error.
    pub se: F,
}

impl<F: Real> Group<F> {
    /// A group with no members.
    pub const EMPTY: Self = Self { cell: 0, weight: F::ZERO, estimate: F::ZERO, se: F::ZERO };
}

/// Sorts `[weight, estimate, se]` of each unit into cells, and returns how many groups then stand
/// at the front of `table`, or `None` if they do not fit.
///
/// Each doubling of the standard error is cut into 2^`fineness` classes, and the line into cells
/// of about 2^-`fineness` standard errors.
pub fn group<F: Real>(
    mut units: impl Iterator<Item = [F; 3]>,
    fineness: u32,
    table: &mut [Group<F>],
) -> Option<usize> {
    let mut sorting = Sorting::new(fineness, table);
    units.try_for_each(|unit| sorting.add(unit, table))?;
    Some(compact(table))
}

/// A [`group`] that is under way.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(super) struct Sorting {
    pub fineness: u32,
    /// How many more groups the table may take.
    room: usize,
}

impl Sorting {
    pub fn new<F: Real>(fineness: u32, table: &mut [Group<F>]) -> Self {
        table.fill(Group::EMPTY);
        Self { fineness: fineness.min(8), room: table.len() - table.len().div_ceil(8) }
    }

    #[inline]
    pub fn add<F: Real>(
        &mut self,
        [weight, estimate, se]: [F; 3],
        table: &mut [Group<F>],
    ) -> Option<()> {
        if weight <= F::ZERO {
            return Some(());
        }
        let (fineness, cell_width) = (self.fineness, f32::from_bits((127 - self.fineness) << 23));
        // A float's leading bits are its logarithm, rounded down.
        let class = se.to_f32().to_bits() >> (23 - fineness) << (23 - fineness);
        let along = estimate.to_f32() / (f32::from_bits(class) * cell_width);
        let cell = class.wrapping_add((along as i32 as u32).wrapping_sub((along < 0.0).into()));
        let hash = u64::from((cell ^ cell >> 15).wrapping_mul(0x9E37_79B9));
        let mut index = ((hash * table.len() as u64) >> 32) as usize;
        let is_taken = |group: &Group<F>| {
            group.weight > F::ZERO && !(group.cell == cell && group.is_near(estimate, se))
        };
        let mut probes_left = MOST_PROBES;
        while is_taken(table.get(index)?) {
            index = if index + 1 < table.len() { index + 1 } else { 0 };
            probes_left = probes_left.checked_sub(1)?;
        }
        let group = table.get_mut(index)?;
        self.room = self.room.checked_sub(usize::from(group.weight == F::ZERO))?;
        group.absorb(&Group { cell, weight, estimate, se });
        Some(())
    }
}

impl<F: Real> Group<F> {
    /// Takes in the members of another group, and its cell.
    #[inline]
    pub(super) fn absorb(&mut self, other: &Self) {
        self.cell = other.cell;
        self.weight += other.weight;
        let share = other.weight / self.weight;
        self.estimate += share * (other.estimate - self.estimate);
        self.se += share * (other.se - self.se);
    }

    /// Cells that are far apart can have the same number.
    fn is_near(&self, estimate: F, se: F) -> bool {
        (estimate - self.estimate).abs() <= F::of(4.0) * se.at_most(self.se)
    }
}

/// Moves the groups to the front of the table, and counts them.
pub(super) fn compact<F: Real>(table: &mut [Group<F>]) -> usize {
    let mut count = 0;
    for index in 0..table.len() {
        if let Some(&group) = table.get(index).filter(|group| group.weight > F::ZERO) {
            part_mut(table, count, 1).fill(group);
            count += 1;
        }
    }
    count
}
