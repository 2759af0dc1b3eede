//! A block of integer counts, summed with no floating point.

use core::cell::Cell;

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
        let (lowest, highest, sum) = range_and_sum(counts);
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
        if is_short(bits, counts.len()) {
            block.sum_powers::<u32>(counts, &mut sums);
        } else {
            block.sum_powers::<u64>(counts, &mut sums);
        }
        block.sum_levels(sums.get_mut(..counts.len())?, bits);
        Some((block, rest))
    }

    /// How many counts it holds.
    pub const fn count(&self) -> u32 {
        1 << self.top
    }

    /// Sums the squares and fourth powers, and leaves the offsets in `offsets`.
    #[inline(never)]
    fn sum_powers<S: SumOfSquares>(&mut self, counts: &[i32], offsets: &mut [i32]) {
        let dropped = if S::IS_SHORT { 0 } else { self.dropped[0] };
        let coarser = u32::from(self.dropped[1] - dropped) % 32;
        let (centre, half) = (self.centre >> dropped, (1 << coarser) >> 1);
        let (mut squares, mut fourth) = (S::default(), 0_u32);
        for (&count, place) in counts.iter().zip(offsets) {
            *place = (count >> dropped).wrapping_sub(centre);
            squares.add_square(*place);
            let coarse = (*place + half) >> coarser;
            fourth = fourth.wrapping_add(((coarse * coarse) * (coarse * coarse)) as u32);
        }
        (self.squares, self.fourth) = (squares.into(), fourth);
    }

    /// Sums each level's differences, given offsets of so many bits.
    fn sum_levels(&mut self, mut sums: &mut [i32], mut bits: u32) {
        for (last, differences) in self.last.iter_mut().zip(&mut self.differences) {
            let Some(&newest) = sums.last() else { break };
            bits += 1;
            *last = newest;
            *differences =
                if is_short(bits, sums.len()) { halve::<u32>(sums) } else { halve::<u64>(sums) };
            let half = sums.len() / 2;
            sums = sums.split_at_mut(half).0;
        }
    }
}

// Each loop has a function to itself, or a Cortex-M0 would run out of registers.

#[inline(never)]
fn range_and_sum(counts: &[i32]) -> (i32, i32, i64) {
    let first = counts.first().copied().unwrap_or(0);
    let (mut lowest, mut highest, mut range, mut wrapped) = (first, first, 0, 0_i32);
    for &count in counts {
        // One comparison serves, since a count is seldom a new extreme.
        if count.wrapping_sub(lowest) as u32 > range {
            (lowest, highest) = (lowest.min(count), highest.max(count));
            range = highest.abs_diff(lowest);
        }
        wrapped = wrapped.wrapping_add(count);
    }
    let least = i64::from(lowest) * counts.len() as i64;
    let sum = if range < 1 << 24 {
        least + i64::from(wrapped.wrapping_sub(least as i32) as u32)
    } else {
        counts.iter().map(|&count| i64::from(count)).sum()
    };
    (lowest, highest, sum)
}

/// Puts the sums of pairs in the first half of the series, and gives the sum of its squared differences.
#[inline(never)]
fn halve<S: SumOfSquares>(series: &mut [i32]) -> u64 {
    let (cells, mut total) = (Cell::from_mut(series).as_slice_of_cells(), S::default());
    let mut previous = cells.first().map_or(0, Cell::get);
    for (pair, place) in cells.as_chunks::<2>().0.iter().zip(cells) {
        let first = pair[0].get();
        total.add_square(first.wrapping_sub(previous));
        previous = pair[1].get();
        total.add_square(previous.wrapping_sub(first));
        place.set(first.wrapping_add(previous));
    }
    total.into()
}

/// A Cortex-M0 has no long multiplication. It is told by its lack of atomics.
const SHUNS_LONG_PRODUCTS: bool = cfg!(any(test, not(target_has_atomic = "ptr")));

/// Whether to sum the squares of a power of two of numbers, of so many bits, in a `u32`.
fn is_short(bits: u32, count: usize) -> bool {
    SHUNS_LONG_PRODUCTS && 2 * bits + count.trailing_zeros() <= 32
}

trait SumOfSquares: Default + Into<u64> {
    const IS_SHORT: bool;

    fn add_square(&mut self, value: i32);
}

impl SumOfSquares for u32 {
    const IS_SHORT: bool = true;

    #[inline(always)]
    fn add_square(&mut self, value: i32) {
        *self += value.wrapping_mul(value) as u32;
    }
}

impl SumOfSquares for u64 {
    const IS_SHORT: bool = false;

    #[inline(always)]
    fn add_square(&mut self, value: i32) {
        let size = value.unsigned_abs();
        *self += if SHUNS_LONG_PRODUCTS && size >> 16 == 0 {
            u64::from(size * size)
        } else {
            (i64::from(value) * i64::from(value)) as u64
        };
    }
}

/// Without an FPU, gcc's routine for `u64 as f32` would link double precision.
fn to_f32(sum: u64) -> f32 {
    match (sum >> 32) as u32 {
        0 => sum as u32 as f32,
        high => high as f32 * 4_294_967_296.0 + sum as u32 as f32,
    }
}

/// A whole number over 2^`halvings`, with no multiplication.
fn halved(whole: f32, halvings: u32) -> f32 {
    if whole.to_bits() == 0 { 0.0 } else { f32::from_bits(whole.to_bits() - (halvings << 23)) }
}

impl From<&Block> for Readings {
    fn from(block: &Block) -> Self {
        let [unit, coarse_unit] = block.dropped.map(|bits| (1_u32 << bits) as f32);
        let (count, coarser) = (block.count(), coarse_unit / unit);
        let fourth = block.fourth as f32 * (coarser * coarser) * (coarser * coarser);
        let (per_unit, fourth) = (1.0 / unit, CompensatedSum::new(fourth));
        let mut octaves = Octaves { count, per_unit, fourth, ..Octaves::EMPTY };
        let mut mean = 0.0;
        let levels = block.last.iter().zip(&block.differences).take(usize::from(block.top) + 1);
        for ((level, octave), (&last, &differences)) in (0..).zip(&mut octaves.levels).zip(levels) {
            mean = halved(last as f32, level);
            let squares = CompensatedSum::new(halved(to_f32(differences), 2 * level));
            *octave = Octave { last: mean, squares };
        }
        let mut moments = Moments::repeated(mean * unit, count);
        moments.squares.add(unit, to_f32(block.squares) - count as f32 * mean * mean);
        // Dropping bits rounds down, by half a unit on average.
        let origin = Value::from(block.centre >> block.dropped[0] << block.dropped[0]);
        let origin = if block.dropped[0] > 0 { origin.plus(0.5 * (unit - 1.0)) } else { origin };
        let frame = Frame { origin, scale: Scale::Linear };
        Self::from_parts(Plain { frame, moments }, octaves)
    }
}

#[cfg(test)]
mod tests {
    use super::Block;

    #[test]
    fn short_squares_are_exact_up_to_where_long_ones_take_over() {
        for size in (0..=20).flat_map(|bits| [1 << bits, (1 << bits) - (1 << bits) / 60]) {
            for length in [1, 2, 16, 128] {
                // A square wave has the greatest differences at the level of its half period.
                let counts: [i32; 256] =
                    core::array::from_fn(|at| if at / length % 2 == 0 { size } else { -size });
                let (block, size) = (Block::take(&counts).unwrap().0, size as u64);
                let (level, length) = (length.ilog2() as usize, length as u64);
                assert_eq!(block.squares, 256 * size * size);
                assert_eq!(
                    block.differences[level],
                    (256 / length - 1) * (2 * size * length).pow(2)
                );
            }
        }
    }
}
