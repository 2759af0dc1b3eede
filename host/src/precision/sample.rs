//! Readings, and how they were taken.

use crate::input::Reading;

/// Readings in the order that they were taken.
#[derive(Clone, Copy, Debug)]
pub struct Sample<'a> {
    /// The readings.
    pub readings: &'a [Reading],
    /// What they are readings of.
    pub design: Design<'a>,
}

/// What the readings are of. A slice gives each reading's group, by any number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Design<'a> {
    /// One quantity.
    Repeats,
    /// Specimens that each have their own mean.
    Specimens(&'a [u32]),
    /// One material, in runs that each have a random effect.
    Runs(&'a [u32]),
}

impl<'a> Sample<'a> {
    /// Repeat readings of one quantity.
    pub fn repeats(readings: &'a [Reading]) -> Self {
        Self { readings, design: Design::Repeats }
    }

    /// The readings' numbers, or their logarithms.
    pub(super) fn on_scale(&self, log: bool) -> impl ExactSizeIterator<Item = f64> + Clone {
        let numbers = self.readings.iter().map(|reading| reading.number());
        numbers.map(move |number| if log { number.ln() } else { number })
    }

    /// Calls `visit` with the places of each group's readings, in order. Repeats are one group.
    pub(super) fn try_each_group<E>(
        &self,
        mut visit: impl FnMut(&mut dyn Iterator<Item = usize>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (Design::Specimens(labels) | Design::Runs(labels)) = self.design else {
            return visit(&mut (0..self.readings.len()));
        };
        let mut places: Vec<usize> = (0..labels.len()).collect();
        places.sort_by_key(|&place| labels[place]);
        places
            .chunk_by(|&a, &b| labels[a] == labels[b])
            .try_for_each(|group| visit(&mut group.iter().copied()))
    }
}
