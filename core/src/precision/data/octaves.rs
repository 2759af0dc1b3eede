//! What the order of readings shows: their scatter at each octave of time, and their tails.

use core::fmt::{self, Formatter};

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::plain::Pushed;
use crate::math::{CompensatedSum, Real};
use crate::precision::float::sqrt;

/// One for each bit of the count.
pub const LEVELS: usize = 32;

/// At level j, the series of the means of 2ʲ readings.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Octave {
    /// The latest mean. While bit j of the count is set, it waits for a partner.
    pub last: f32,
    /// Of the differences between successive means.
    pub squares: CompensatedSum<f32>,
}

/// A cascade of pairwise means, like a binary counter: a push reaches two levels on average.
///
/// Everything is held in a unit that follows the readings, so that fourth powers stay in range.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Octaves {
    /// The readings whose order is known.
    pub count: u32,
    pub per_unit: f32,
    /// Σ (reading − the mean before it)⁴.
    pub fourth: CompensatedSum<f32>,
    #[serde(serialize_with = "write_used", deserialize_with = "read_used")]
    pub levels: [Octave; LEVELS],
}

impl Octave {
    const UNUSED: Self = Self { last: 0.0, squares: CompensatedSum::ZERO };
}

impl Octaves {
    /// The unit starts tiny, so that the first real deviation sets it.
    pub const EMPTY: Self = Self {
        count: 0,
        per_unit: 1e30,
        fourth: CompensatedSum::ZERO,
        levels: [Octave::UNUSED; LEVELS],
    };

    #[inline]
    pub fn push(&mut self, Pushed { offset, deviation, weight }: Pushed) {
        let mut scaled = deviation * self.per_unit;
        if !(scaled.abs() < 1e5 && self.count != 0) {
            scaled = self.make_room(offset, deviation);
        }
        let square = scaled * scaled * weight;
        self.fourth.add(square * square);
        self.carry(0, offset * self.per_unit, 0);
    }

    /// Adds the readings of a later series, once `shift` is added to its offsets. Its mean is then
    /// `gap` above ours, and `sd` is that of the shorter series.
    pub fn append(&mut self, later: &Self, shift: f32, gap: f32, sd: f32) {
        let Some(top) = later.count.checked_ilog2() else { return };
        let per_unit =
            self.per_unit.at_most(later.per_unit).at_most(1e5 / (shift.abs() + gap.abs() + sd));
        self.change_unit(per_unit);
        let (ratio, count) = (per_unit / later.per_unit, self.count);
        // Blocks of counts seldom need another unit, and without an FPU each product tells.
        let is_same_unit = ratio.to_bits() == 1_f32.to_bits();
        let rescaled = |value: f32| if is_same_unit { value } else { value * ratio };
        let (shift, squared) = (shift * per_unit, |value: f32| rescaled(rescaled(value)));
        let moved = |octave: &Octave| rescaled(octave.last) + shift;
        self.fourth.add(squared(squared(later.fourth.total())));
        // What the gap adds to the fourth powers: for normal readings, as much as pushing each would.
        let (few, gap) = (count.min(later.count) as f32, gap * per_unit);
        let share = few / (count as f32 + later.count as f32);
        let spread = (1.0 - share) * (1.0 - 3.0 * share * (1.0 - share));
        let within = 3.0 * (few - 1.0).at_least(0.0) * (sd * per_unit) * (sd * per_unit);
        self.fourth.add(spread * (gap * gap) * (few * gap * gap + within));
        // Below the top its means are no neighbours of ours, so there the differences across the seam
        // count as average ones.
        let (top, both) = (top as usize, count.wrapping_add(later.count));
        for (level, (own, other)) in self.levels.iter_mut().zip(&later.levels).enumerate().take(top)
        {
            let known = pairs(count, level) + pairs(later.count, level);
            let added = squared(other.squares.total());
            let average = (own.squares.total() + added) / known as f32;
            let seams = pairs(both, level).wrapping_sub(known);
            own.squares.add(added + if seams == 1 { average } else { average * seams as f32 });
        }
        // Its pending means join the cascade, oldest first.
        for (level, octave) in later.levels.iter().enumerate().take(top + 1).rev() {
            if later.count >> level & 1 == 1 {
                self.carry(level, moved(octave), top);
            }
        }
        for (level, (own, other)) in self.levels.iter_mut().zip(&later.levels).enumerate().take(top)
        {
            if both >> level & 1 == 0 {
                own.last = moved(other);
            }
        }
    }

    /// Adds `shift` to every offset.
    pub fn shift(&mut self, shift: f32) {
        self.change_unit(self.per_unit.at_most(1e5 / shift.abs()));
        let (shift, count) = (shift * self.per_unit, self.count);
        for (level, octave) in self.levels.iter_mut().enumerate() {
            if count >> level == 0 {
                break;
            }
            octave.last += shift;
        }
    }

    /// The Allan variance at a level, in this unit, if it has two means.
    #[inline]
    pub fn allan_variance(&self, level: usize) -> Option<f32> {
        let (squares, pairs) = (self.levels.get(level)?.squares, pairs(self.count, level));
        (pairs > 0).then(|| squares.total() / (2.0 * pairs as f32))
    }

    /// The Allan deviation at a level, on the model's scale.
    pub fn allan_deviation(&self, level: usize) -> Option<f32> {
        self.allan_variance(level).map(|variance| sqrt(variance) / self.per_unit)
    }

    /// That of the readings, whose SD is `sd` in this unit.
    pub fn excess_kurtosis(&self, sd: f32) -> f32 {
        self.fourth.total() / (self.count as f32 - 1.0) / (sd * sd) / (sd * sd) - 3.0
    }

    /// Adds the mean of 2^`level` readings. Only the levels from `first_summed` on sum its differences.
    #[inline(always)]
    fn carry(&mut self, level: usize, mut mean: f32, first_summed: usize) {
        let mut earlier = self.count >> level;
        self.count = self.count.wrapping_add(1 << level);
        for (level, octave) in self.levels.iter_mut().enumerate().skip(level) {
            let last = core::mem::replace(&mut octave.last, mean);
            if earlier == 0 {
                break;
            }
            if level >= first_summed {
                octave.squares.add((mean - last) * (mean - last));
            }
            if earlier & 1 == 0 {
                break;
            }
            (mean, earlier) = (0.5 * (mean + last), earlier >> 1);
        }
    }

    /// Finds a unit that suits a reading, and gives its deviation in that unit.
    #[cold]
    #[inline(never)]
    fn make_room(&mut self, offset: f32, deviation: f32) -> f32 {
        let size = deviation.abs().at_least(1e-5 * offset.abs());
        self.change_unit(self.per_unit.at_most(1.0 / size));
        deviation * self.per_unit
    }

    fn change_unit(&mut self, per_unit: f32) {
        let ratio = per_unit / self.per_unit;
        if ratio < 1.0 {
            let rescaled =
                |sum: CompensatedSum<f32>| CompensatedSum::new(sum.total() * ratio * ratio);
            let used = LEVELS - self.count.leading_zeros() as usize;
            for octave in self.levels.iter_mut().take(used) {
                *octave = Octave { last: octave.last * ratio, squares: rescaled(octave.squares) };
            }
            (self.fourth, self.per_unit) = (rescaled(rescaled(self.fourth)), per_unit);
        }
    }
}

/// How many differences a level has summed.
#[inline]
pub fn pairs(count: u32, level: usize) -> u32 {
    count.checked_shr(level as u32).unwrap_or(0).saturating_sub(1)
}

/// A record leaves out the levels that the count has not reached.
fn write_used<S: Serializer>(levels: &[Octave; LEVELS], serializer: S) -> Result<S::Ok, S::Error> {
    let mut used = levels.as_slice();
    while let [rest @ .., Octave::UNUSED] = used {
        used = rest;
    }
    used.serialize(serializer)
}

fn read_used<'de, D: Deserializer<'de>>(deserializer: D) -> Result<[Octave; LEVELS], D::Error> {
    let mut levels = [Octave::UNUSED; LEVELS];
    deserializer.deserialize_seq(Filler(&mut levels)).map(|()| levels)
}

/// Reads a list into the first levels, where they stand.
struct Filler<'a>(&'a mut [Octave]);

impl<'de> Visitor<'de> for Filler<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut Formatter) -> fmt::Result {
        formatter.write_str("at most 32 octaves")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let mut levels = self.0.iter_mut();
        while let Some(octave) = list.next_element()? {
            *levels.next().ok_or_else(|| A::Error::custom("too many octaves"))? = octave;
        }
        Ok(())
    }
}
