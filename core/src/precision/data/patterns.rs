//! How the rounded readings of each specimen lie on the display's steps.
//!
//! When the step is coarse beside sigma, nearly all specimens show one of a few patterns, and
//! counts of those say everything about sigma.

use heapless::Vec;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Moments;

/// Readings on up to three of the display's values, and how many specimens showed them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Pattern {
    /// How many readings show the lowest value, one between if there is one, and the highest.
    readings: [u8; 3],
    /// The steps from the lowest value to the other two.
    steps: [u8; 2],
    pub specimens: u32,
}

impl Pattern {
    const NONE: Self = Self { readings: [0; 3], steps: [0; 2], specimens: 0 };

    /// The narrowest pattern with these moments, which are of offsets from one of the readings.
    /// For three readings it is theirs. For more it may be another, of much the same likelihood.
    fn of(moments: &Moments, step: f32) -> Option<Self> {
        let size = u8::try_from(moments.count).ok()?;
        let (count, mean) = (f32::from(size), moments.mean() / step);
        let sum = whole(count * mean)?;
        let squares = whole(moments.squares.total_in(step) + count * mean * mean)?;
        if squares == 0 {
            return Some(Self { readings: [size, 0, 0], steps: [0; 2], specimens: 1 });
        }
        // Some readings lie `near` steps from the known one. The sums then fix the far ones.
        let with = |near: i32, nears: i32| {
            let (sum, squares) = (sum - nears * near, squares - nears * near * near);
            let far = squares.checked_div(sum)?;
            let fars = sum.checked_div(far)?;
            let zeros = i32::from(size) - nears - fars;
            let fits = fars * far == sum && sum * far == squares && zeros > 0;
            (fits && (nears == 0 || far != near))
                .then(|| Self::at([(0, zeros), (near, nears), (far, fars)]))?
        };
        let mut best = with(0, 0);
        for near in (1..=i32::from(u8::MAX)).take_while(|near| 2 * near * near <= squares) {
            for nears in (1..i32::from(size) - 1).take_while(|nears| nears * near * near < squares)
            {
                for other in [with(near, nears), with(-near, nears)].into_iter().flatten() {
                    best = best.filter(|best| best.span() <= other.span()).or(Some(other));
                }
            }
        }
        best
    }

    /// Of (place, readings), in the one of its two mirror images that is kept.
    fn at([first, mut second, third]: [(i32, i32); 3]) -> Option<Self> {
        let order = |a: (i32, i32), b: (i32, i32)| if a.0 <= b.0 { (a, b) } else { (b, a) };
        let (mut low, mut high) = order(first, third);
        if second.1 > 0 {
            (low, second) = order(low, second);
            (second, high) = order(second, high);
        }
        let span = u8::try_from(high.0 - low.0).ok()?;
        let inner = |steps: i32| if second.1 > 0 { steps as u8 } else { 0 };
        let upright = ([low.1, second.1, high.1].map(|n| n as u8), inner(second.0 - low.0));
        let mirrored = ([high.1, second.1, low.1].map(|n| n as u8), inner(high.0 - second.0));
        let (readings, inner) =
            if (low.1, upright.1) >= (high.1, mirrored.1) { upright } else { mirrored };
        Some(Self { readings, steps: [inner, span], specimens: 1 })
    }

    /// The steps from the lowest reading to the highest.
    pub fn span(&self) -> u8 {
        self.steps[1]
    }

    /// Each value's steps from the lowest, and its readings, which may be none.
    pub fn values(&self) -> [(f32, f32); 3] {
        let ([low, between, high], [inner, span]) = (self.readings, self.steps);
        [(0.0, low.into()), (inner.into(), between.into()), (span.into(), high.into())]
    }

    /// The readings of one such specimen.
    pub fn size(&self) -> u32 {
        self.readings.into_iter().map(u32::from).sum()
    }

    /// The sum of their squares about their mean, in steps.
    pub fn squares(&self) -> f32 {
        let [_, (inner, between), (span, high)] = self.values();
        let sum = between * inner + high * span;
        between * inner * inner + high * span * span - sum * sum / self.size() as f32
    }
}

/// The whole number that `x` is but for rounding errors, if it is small enough to tell.
fn whole(x: f32) -> Option<i32> {
    let nearest = (x + 0.5f32.copysign(x)) as i32;
    (x.abs() < 1e4 && (x - nearest as f32).abs() < 0.25).then_some(nearest)
}

/// Up to `N` patterns, with the free places last. With no room it takes no memory, and no bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Patterns<const N: usize>([Pattern; N]);

impl<const N: usize> Patterns<N> {
    pub const NONE: Self = Self([Pattern::NONE; N]);

    pub fn seen(&self) -> &[Pattern] {
        let count = self.0.iter().take_while(|pattern| pattern.specimens > 0).count();
        self.0.get(..count).unwrap_or_default()
    }

    /// Counts a specimen, if it has a pattern.
    pub fn add(&mut self, moments: &Moments, step: f32) {
        // Under a fine step, most specimens are too wide for a place, and are spared the search.
        let least_span_squared = 4.0 * moments.squares.total_in(step) / moments.count as f32;
        let may_yield = |old: &Pattern| {
            let span = f32::from(old.span());
            old.specimens == 0 || span * span + 0.5 > least_span_squared
        };
        if self.0.iter().any(may_yield)
            && let Some(pattern) = Pattern::of(moments, step)
        {
            self.count(&pattern);
        }
    }

    /// Counts a pattern. A full table forgets its widest, whose specimens are then only pooled.
    pub fn count(&mut self, new: &Pattern) {
        let mut widest: Option<&mut Pattern> = None;
        for old in &mut self.0 {
            if old.specimens == 0 || (old.readings, old.steps) == (new.readings, new.steps) {
                *old = Pattern { specimens: old.specimens.saturating_add(new.specimens), ..*new };
                return;
            } else if old.span() > widest.as_deref().unwrap_or(new).span() {
                widest = Some(old);
            }
        }
        if let Some(widest) = widest {
            *widest = *new;
        }
    }
}

/// A list at the end of its record, which is left out if it is empty.
impl<const N: usize> Serialize for Patterns<N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.seen() {
            [] => serializer.serialize_unit(),
            seen => seen.serialize(serializer),
        }
    }
}

impl<'de, const N: usize> Deserialize<'de> for Patterns<N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut patterns = Self::NONE;
        if N > 0 {
            // What a bad list leaves unread makes the record invalid.
            let list = Vec::<Pattern, N>::deserialize(deserializer).unwrap_or_default();
            list.iter().filter(|seen| seen.size() > 1).for_each(|seen| patterns.count(seen));
        }
        Ok(patterns)
    }
}
