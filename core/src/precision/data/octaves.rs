//! What the order of readings shows: their scatter at each octave of time, and their tails.

use heapless::Vec;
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
        self.carry(0, offset * self.per_unit);
    }

    /// Adds the readings of a later series, once `shift` is added to its offsets. Its mean is then
    /// `gap` above ours, and `sd` is that of the shorter series.
    pub fn append(&mut self, later: &Self, shift: f32, gap: f32, sd: f32) {
        let Some(top) = later.count.checked_ilog2() else { return };
        let per_unit =
            self.per_unit.at_most(later.per_unit).at_most(1e5 / (shift.abs() + gap.abs() + sd));
        self.change_unit(per_unit);
        let (ratio, count) = (per_unit / later.per_unit, self.count);
        let moved = |octave: &Octave| octave.last * ratio + shift * per_unit;
        self.fourth.add(later.fourth.total() * (ratio * ratio) * (ratio * ratio));
        // What the gap adds to the fourth powers: for normal readings, as much as pushing each would.
        let (few, gap) = (count.min(later.count) as f32, gap * per_unit);
        let share = few / (count as f32 + later.count as f32);
        let spread = (1.0 - share) * (1.0 - 3.0 * share * (1.0 - share));
        let within = 3.0 * (few - 1.0).at_least(0.0) * (sd * per_unit) * (sd * per_unit);
        self.fourth.add(spread * (gap * gap) * (few * gap * gap + within));
        // Its pending means join the cascade, oldest first. Below the top they are no neighbours of
        // ours, so there the differences across the seam count as average ones.
        let mut before = [CompensatedSum::ZERO; LEVELS];
        before.iter_mut().zip(&self.levels).for_each(|(sum, own)| *sum = own.squares);
        for (level, octave) in later.levels.iter().enumerate().take(top as usize + 1).rev() {
            if later.count >> level & 1 == 1 {
                self.carry(level, moved(octave));
            }
        }
        let octaves = self.levels.iter_mut().zip(&later.levels).zip(before);
        for (level, ((own, other), mut sum)) in octaves.take(top as usize).enumerate() {
            let known = pairs(count, level) + pairs(later.count, level);
            let added = other.squares.total() * ratio * ratio;
            let seams = pairs(self.count, level).wrapping_sub(known) as f32;
            sum.add(added + (sum.total() + added) / known as f32 * seams);
            own.squares = sum;
            if self.count >> level & 1 == 0 {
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

    /// Adds the mean of 2^`level` readings.
    #[inline]
    fn carry(&mut self, level: usize, mut mean: f32) {
        let mut earlier = self.count >> level;
        self.count = self.count.wrapping_add(1 << level);
        for octave in self.levels.iter_mut().skip(level) {
            let last = core::mem::replace(&mut octave.last, mean);
            if earlier == 0 {
                break;
            }
            octave.squares.add((mean - last) * (mean - last));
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
    let used = Vec::<Octave, LEVELS>::deserialize(deserializer)?;
    levels.iter_mut().zip(&used).for_each(|(level, octave)| *level = *octave);
    Ok(levels)
}
