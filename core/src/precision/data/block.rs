//! A block of integer counts, summed with no floating point.

use super::octaves::Octave;
use super::{Frame, Moments, Octaves, Plain, Readings, Scale, Value};
use crate::math::CompensatedSum;

/// A block of 2⁸ counts has nine levels.
const LEVELS: usize = 9;

/// All that [`Readings`] keep of up to 256 successive counts, in integers.
///
/// An interrupt can sum a DMA buffer with [`Block::take`], which uses no floating point, and leave
/// [`Readings::add`] to a task. [`Readings::push_block`] does both at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Block {
    /// The counts are held as offsets from this one, which is their mean rounded.
    centre: i32,
    /// The block has 2^`top` counts.
    top: u8,
    /// Offsets lose this many low bits if they would not fit 22, and more for their fourth powers.
    dropped: [u8; 2],
    squares: u64,
    fourth: u32,
    /// At each level, the latest sum of 2ʲ offsets, and the squared differences of such sums.
    last: [i32; LEVELS],
    differences: [u64; LEVELS],
}

impl Block {
    /// The most counts in a block.
    pub const MOST: usize = 1 << (LEVELS - 1);

    /// Sums the first 256 counts, or else the greatest power of two that there is, and gives the
    /// rest. `None` if there are no counts.
    pub fn take(counts: &[i32]) -> Option<(Self, &[i32])> {
        let top = counts.len().min(Self::MOST).checked_ilog2()?;
        let (counts, rest) = counts.split_at_checked(1 << top)?;
        let (mut lowest, mut highest, mut sum) = (i32::MAX, i32::MIN, 0);
        for &count in counts {
            (lowest, highest, sum) =
                (lowest.min(count), highest.max(count), sum + i64::from(count));
        }
        let centre = ((2 * sum + (1 << top)) >> (top + 1)) as i32;
        // With a 64th to spare, no offset rounds up to 64 in six bits, and the fourth powers fit 32.
        let farthest = highest.abs_diff(centre).max(lowest.abs_diff(centre));
        let bits = 64 - (u64::from(farthest) + u64::from(farthest / 64)).leading_zeros();
        let dropped = [22, 6].map(|room| bits.saturating_sub(room) as u8);
        let mut block = Self {
            centre,
            top: top as u8,
            dropped,
            squares: 0,
            fourth: 0,
            last: [0; LEVELS],
            differences: [0; LEVELS],
        };
        let mut sums = [0; Self::MOST];
        block.sum_powers(counts, &mut sums);
        block.sum_levels(sums.get_mut(..counts.len())?);
        Some((block, rest))
    }

    /// How many counts it holds.
    pub const fn count(&self) -> u32 {
        1 << self.top
    }

    /// Sums the squares and fourth powers, and leaves the offsets in `offsets`.
    fn sum_powers(&mut self, counts: &[i32], offsets: &mut [i32]) {
        let [dropped, coarser] = [self.dropped[0], self.dropped[1] - self.dropped[0]];
        let (centre, half) = (self.centre >> dropped, (1 << coarser) >> 1);
        let (mut squares, mut fourth) = (0, 0_u32);
        for (&count, place) in counts.iter().zip(offsets) {
            *place = (count >> dropped).wrapping_sub(centre);
            squares += square(*place);
            let coarse = (place.unsigned_abs() + half) >> coarser;
            fourth = fourth.wrapping_add((coarse * coarse) * (coarse * coarse));
        }
        (self.squares, self.fourth) = (squares, fourth);
    }

    /// Sums each level's differences, and halves the series in place for the next.
    fn sum_levels(&mut self, mut sums: &mut [i32]) {
        for (last, differences) in self.last.iter_mut().zip(&mut self.differences) {
            let Some(&(mut previous)) = sums.first() else { break };
            let (cells, mut total) = (core::cell::Cell::from_mut(sums).as_slice_of_cells(), 0);
            for (pair, place) in cells.as_chunks::<2>().0.iter().zip(cells) {
                let (first, second) = (pair[0].get(), pair[1].get());
                total += square(first.wrapping_sub(previous)) + square(second.wrapping_sub(first));
                place.set(first.wrapping_add(second));
                previous = second;
            }
            (*last, *differences) = (previous, total);
            let half = sums.len() / 2;
            sums = sums.split_at_mut(half).0;
        }
    }
}

/// Without a long multiplication where 32 bits will do, on a Cortex-M0, which has none. It is told by
/// its lack of atomics.
#[inline(always)]
fn square(value: i32) -> u64 {
    let size = value.unsigned_abs();
    if cfg!(target_has_atomic = "ptr") {
        (i64::from(value) * i64::from(value)) as u64
    } else if size >> 16 == 0 {
        u64::from(size * size)
    } else {
        u64::from(size) * u64::from(size)
    }
}

/// Without an FPU, gcc's routine for `u64 as f32` would link double precision.
fn to_f32(sum: u64) -> f32 {
    (sum >> 32) as u32 as f32 * 4_294_967_296.0 + sum as u32 as f32
}

impl From<&Block> for Readings {
    fn from(block: &Block) -> Self {
        let [unit, coarse_unit] = block.dropped.map(|bits| (1_u32 << bits) as f32);
        let (count, coarser) = (block.count(), coarse_unit / unit);
        let fourth = block.fourth as f32 * (coarser * coarser) * (coarser * coarser);
        let (per_unit, fourth) = (1.0 / unit, CompensatedSum::new(fourth));
        let mut octaves = Octaves { count, per_unit, fourth, ..Octaves::EMPTY };
        let (mut per_length, mut mean) = (1.0, 0.0);
        let levels = block.last.iter().zip(&block.differences).take(usize::from(block.top) + 1);
        for (octave, (&last, &differences)) in octaves.levels.iter_mut().zip(levels) {
            mean = last as f32 * per_length;
            let squares = CompensatedSum::new(to_f32(differences) * (per_length * per_length));
            *octave = Octave { last: mean, squares };
            per_length *= 0.5;
        }
        let mut moments = Moments::repeated(mean * unit, count);
        moments.squares.add(unit, to_f32(block.squares) - count as f32 * mean * mean);
        // Dropping bits rounds down, by half a unit on average.
        let origin = Value::from(block.centre >> block.dropped[0] << block.dropped[0]);
        let frame = Frame { origin: origin.plus(0.5 * (unit - 1.0)), scale: Scale::Linear };
        Self::from_parts(Plain { frame, moments }, octaves)
    }
}
