//! Repeats of one material over several runs.

use heapless::{Vec, VecView};
use serde::{Deserialize, Serialize};

use super::{Frame, Moments, Plain, Scale, Specimens};
use crate::precision::Error;

/// The means of all the runs that have one size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct RunsOfSize {
    pub size: u32,
    pub means: Moments,
}

/// The running summary of one material measured in runs, each with a random effect of its own.
///
/// It takes any number of runs, of up to `SIZES` different sizes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Runs<const SIZES: usize = 8> {
    pub(in crate::precision) frame: Frame,
    within: Specimens<0>,
    pub(in crate::precision) sizes: Vec<RunsOfSize, SIZES>,
}

impl<const SIZES: usize> Runs<SIZES> {
    /// No runs yet.
    pub const fn on(scale: Scale) -> Self {
        Self { frame: Frame::new(scale), within: Specimens::with_room(scale), sizes: Vec::new() }
    }

    /// Sets the display step, before any run.
    pub const fn with_step(mut self, step: f32) -> Self {
        self.within = self.within.with_step(step);
        self
    }

    /// Adds the readings of one run.
    pub fn add(&mut self, run: &impl AsRef<Plain>) -> Result<(), Error> {
        let run = run.as_ref();
        let mut within = self.within;
        within.add(run)?;
        let frame = if self.sizes.is_empty() { run.frame } else { self.frame };
        let means = Moments::repeated(run.moments_in(&frame)?.mean(), 1);
        insert(&mut self.sizes, RunsOfSize { size: run.count(), means })?;
        (self.frame, self.within) = (frame, within);
        Ok(())
    }

    /// Adds all the runs of another summary.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        let mut both = self.clone();
        both.within.merge(&other.within)?;
        if self.sizes.is_empty() {
            both.frame = other.frame;
        }
        for runs in &other.sizes {
            let means = runs.means.shifted(both.frame.offset(other.frame.origin)?)?;
            insert(&mut both.sizes, RunsOfSize { means, ..*runs })?;
        }
        *self = both;
        Ok(())
    }

    /// The scatter within the runs.
    pub const fn within(&self) -> &Specimens<0> {
        &self.within
    }

    /// How many readings there are.
    pub const fn count(&self) -> u32 {
        self.within.count()
    }
}

/// Counts runs with the others of their size. On an error `sizes` is unchanged.
fn insert(sizes: &mut VecView<RunsOfSize>, new: RunsOfSize) -> Result<(), Error> {
    match sizes.iter_mut().find(|old| old.size == new.size) {
        Some(old) => old.means = old.means.merged(&new.means)?,
        None => sizes.push(new).map_err(|_| Error::NoRoom)?,
    }
    Ok(())
}
