//! A [`Series`] as a page of records: its watch, its summary and, for runs, the course of their means.

use super::record::length;
use super::{Error, Record, restore, save};
use crate::precision::{Intervals, Kept, Plain, RunMeans, Runs, Series, Watch};

impl<const SIZES: usize> Series<SIZES> {
    /// A buffer of this size holds the page of any series.
    pub const MAX_BYTES: usize = {
        let (intervals, runs) =
            (<Intervals>::MAX_BYTES, Runs::<SIZES>::MAX_BYTES + RunMeans::MAX_BYTES);
        Watch::MAX_BYTES + if intervals > runs { intervals } else { runs }
    };

    /// Writes the page at the start of `buffer`, and gives its length.
    pub fn save(&self, buffer: &mut [u8]) -> Result<usize, Error> {
        let mut end = append(&self.watch, buffer, 0)?;
        match &self.kept {
            Kept::Exact => append(self.watch.readings().plain(), buffer, end),
            Kept::Inexact(intervals) => append(intervals, buffer, end),
            Kept::Specimens(specimens) => append(specimens, buffer, end),
            Kept::Runs { runs, means } => {
                end = append(runs, buffer, end)?;
                append(means, buffer, end)
            }
        }
    }

    /// Reads a page. Erased bytes (0xff) may stand before each record.
    pub fn restore(page: &[u8]) -> Result<Self, Error> {
        let first = unerased(page);
        let watch = restore(first)?;
        let second = after(first)?;
        // A damaged record gives the same error, whichever kind is asked for.
        let kept = restore::<Plain>(second)
            .map(|_| Kept::Exact)
            .or_else(|_| restore(second).map(Kept::Inexact))
            .or_else(|_| restore(second).map(Kept::Specimens))
            .or_else(|_| {
                let runs = restore(second)?;
                let means = match after(second)? {
                    [] => RunMeans::EMPTY,
                    third => restore(third)?,
                };
                Ok(Kept::Runs { runs, means })
            })?;
        Ok(Self { watch, kept })
    }
}

/// Writes a record at `start`, and gives its end.
fn append(value: &impl Record, buffer: &mut [u8], start: usize) -> Result<usize, Error> {
    Ok(start + save(value, buffer.get_mut(start..).ok_or(Error::NoRoom)?)?.len())
}

/// The bytes from the next record on.
fn after(record: &[u8]) -> Result<&[u8], Error> {
    Ok(unerased(record.get(length(record)?..).ok_or(Error::Truncated)?))
}

fn unerased(mut bytes: &[u8]) -> &[u8] {
    while let [0xff, rest @ ..] = bytes {
        bytes = rest;
    }
    bytes
}
