//! What a query gives.

use crate::{Groups, Reading, Readings, Record};

/// The columns of a [`Query`](crate::Query), all of one length.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Data {
    /// The columns of numbers that were found, in the order of the query.
    pub numbers: Vec<Numbers>,
    /// The columns of labels, in the order of the query.
    pub labels: Vec<Groups>,
    /// The label columns that were not named, each with its name, if the query asked for them.
    /// Their cells are taken as they stand, so an empty one is a label too.
    pub other_labels: Vec<(String, Groups)>,
    /// What was read, and from which lines.
    pub record: Record,
}

impl Data {
    /// The first column of numbers as readings, grouped by all the labels together.
    pub fn into_readings(self) -> (Readings, Record) {
        let mut numbers = self.numbers.into_iter().next().unwrap_or_default();
        let readings = Readings {
            column: numbers.heading.take(),
            values: numbers.into_readings(),
            groups: Groups::join_all(self.labels),
            skipped: self.record.skipped,
        };
        (readings, self.record)
    }
}

/// One column of numbers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Numbers {
    /// Its name with its unit, as in `K (mmol/L)`, if it has either.
    pub heading: Option<String>,
    /// A number for each row. Of a censored reading, it is the bound.
    pub values: Vec<f64>,
    /// The rows that hold bounds, in order, and whether the reading is below.
    pub(crate) bounds: Vec<(usize, bool)>,
}

impl Numbers {
    /// Each row's number or bound.
    pub fn readings(&self) -> impl ExactSizeIterator<Item = Reading> {
        let mut bounds = self.bounds.iter().peekable();
        self.values.iter().enumerate().map(move |(row, &value)| {
            let found = bounds.next_if(|bound| bound.0 == row);
            found.map_or(Reading::Value(value), |&(_, is_below)| bound(value, is_below))
        })
    }

    /// The same, without ever holding the numbers twice.
    pub fn into_readings(mut self) -> Vec<Reading> {
        let mut readings = Vec::with_capacity(self.values.len());
        // From the end, since that is where a vector can give its memory back.
        while !self.values.is_empty() {
            let start = self.values.len().saturating_sub(1 << 18);
            readings.extend(self.values.drain(start..).rev().map(Reading::Value));
            self.values.shrink_to_fit();
        }
        readings.reverse();
        for (row, is_below) in self.bounds {
            readings[row] = bound(readings[row].number(), is_below);
        }
        readings
    }
}

fn bound(value: f64, is_below: bool) -> Reading {
    if is_below { Reading::Below(value) } else { Reading::Above(value) }
}

/// A column of a table, as its first rows show it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Column {
    /// Its name, or its position from 1 if it has none. A [`Query`](crate::Query) takes either.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
}

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Numbers that may be readings.
    Numbers,
    /// Text, dates, or whole numbers under a name such as `run` or `day`.
    Labels,
    /// Row numbers or times, which only tell the rows apart.
    Index,
    /// Nothing.
    Empty,
}
