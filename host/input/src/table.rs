//! A table, and the kinds of data that can be read from it.

use std::io::{self, Read, Write};
use std::path::Path;

use super::extract::{Domain, Request};
use super::layout::{Layout, Shape};
use super::source::Source;
use super::{Capture, DecimalMark, Error, Groups, MAX_CELLS, Reading, RowProblem, copy, names};

/// A table in a file or in memory.
///
/// A column is named by its header, in any letter case and with or without its unit, or by its
/// position from 1. A file is read again on each call, and its text is never held in memory.
#[derive(Debug)]
pub struct Table {
    source: Source,
    mark: Option<DecimalMark>,
}

/// Which columns [`Table::readings`] reads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Select {
    /// The column of readings. By default, the only one that can be.
    pub column: Option<String>,
    /// The columns that together label a specimen, a run or a device.
    pub groups: Vec<String>,
    /// Whether to refuse readings at or below zero, as the log scale must.
    pub positive: bool,
}

/// Repeat readings, in the order of the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Readings {
    /// The header of their column, if it has one.
    pub column: Option<String>,
    /// The readings.
    pub values: Vec<Reading>,
    /// Each reading's group, if any were asked for.
    pub groups: Option<Groups>,
    /// How many empty or `NA` cells were skipped.
    pub skipped: usize,
}

impl Readings {
    /// The unit in a header such as `K (mmol/L)`.
    pub fn unit(&self) -> Option<&str> {
        let unit = names::split_unit(self.column.as_deref()?).1;
        unit.filter(|unit| (1..=16).contains(&unit.len()) && !unit.contains(' '))
    }
}

/// Estimates with their standard errors.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimates {
    /// Each unit's estimate.
    pub estimates: Vec<f64>,
    /// Each unit's standard error.
    pub standard_errors: Vec<f64>,
    /// How many rows were skipped for an empty or `NA` cell.
    pub skipped: usize,
}

/// A matrix of numbers that are not negative.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    /// The entries, row by row.
    pub values: Vec<f64>,
    /// The number of columns.
    pub columns: usize,
}

/// One row for each device, with its count of readings and their SD.
#[derive(Clone, Debug, PartialEq)]
pub struct Spreads {
    /// The rows.
    pub rows: Vec<Spread>,
    /// How many rows were skipped for an empty or `NA` cell.
    pub skipped: usize,
}

/// The scatter of one device's readings.
#[derive(Clone, Debug, PartialEq)]
pub struct Spread {
    /// The device's label, or its number from 1 if the table has no labels.
    pub id: String,
    /// The number of readings.
    pub n: u32,
    /// Their sample standard deviation.
    pub sd: f64,
}

impl Table {
    /// Opens a file, or reads standard input if `path` is `-`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        match path.as_ref() {
            path if path == "-" => Self::from_reader(io::stdin().lock()),
            path => Ok(Self { source: Source::open(path)?, mark: None }),
        }
    }

    /// Reads a stream into memory.
    pub fn from_reader(reader: impl Read) -> Result<Self, Error> {
        Ok(Self { source: Source::from_reader(reader)?, mark: None })
    }

    /// Takes a table's text.
    pub fn from_text(text: &str) -> Result<Self, Error> {
        Self::from_reader(text.as_bytes())
    }

    /// States the decimal mark, for numbers such as `1,234` that do not show it.
    pub fn with_decimal_mark(self, mark: Option<DecimalMark>) -> Self {
        Self { mark, ..self }
    }

    /// The frames, if these bytes are a capture of a serial line instead of a table.
    pub fn capture(&self) -> Result<Option<Capture>, Error> {
        Ok(self
            .source
            .binary()?
            .filter(|bytes| Capture::is_in(bytes))
            .map(|bytes| Capture::parse(&bytes)))
    }

    /// Whether the header has all of these names.
    pub fn has_columns(&self, names: &[&str]) -> Result<bool, Error> {
        let layout = self.layout(Shape::Columns, names)?;
        Ok(names.iter().all(|name| layout.column(name).is_ok()))
    }

    /// Reads a column of readings, which may be censored, and their labels.
    pub fn readings(&self, select: &Select) -> Result<Readings, Error> {
        let wanted: Vec<&str> = select.column.iter().chain(&select.groups).map(|s| &**s).collect();
        let is_list = select.groups.is_empty() && select.column.as_deref() != Some("2");
        let layout = self.layout(if is_list { Shape::List } else { Shape::Columns }, &wanted)?;
        let labels = select.groups.iter().map(|name| layout.column(name));
        let labels = labels.collect::<Result<Vec<_>, _>>()?;
        let column = match &select.column {
            Some(name) => layout.column(name)?,
            None => layout.reading_column(&labels)?,
        };
        let domain = if select.positive { Domain::PositiveReading } else { Domain::Reading };
        let request = Request { labels, ..self.request(&layout, vec![(column, domain)]) };
        let extract = request.read(|reading| reading)?;
        Ok(Readings {
            column: layout.names.get(column).cloned(),
            values: concatenate(extract.pieces),
            groups: (!select.groups.is_empty()).then_some(extract.groups),
            skipped: extract.skipped,
        })
    }

    /// Reads a column of estimates and one of their standard errors.
    pub fn estimates(&self, estimate: &str, se: &str) -> Result<Estimates, Error> {
        let layout = self.layout(Shape::Columns, &[estimate, se])?;
        let numbers =
            vec![(layout.column(estimate)?, Domain::Real), (layout.column(se)?, Domain::Positive)];
        let extract = self.request(&layout, numbers).read(Reading::number)?;
        let mut estimates = Vec::with_capacity(extract.rows);
        let mut standard_errors = Vec::with_capacity(extract.rows);
        for piece in extract.pieces {
            estimates.extend(piece.chunks_exact(2).map(|row| row[0]));
            standard_errors.extend(piece.chunks_exact(2).map(|row| row[1]));
        }
        Ok(Estimates { estimates, standard_errors, skipped: extract.skipped })
    }

    /// Writes the table as CSV, with more columns after its own.
    ///
    /// `values` has one item for each unit that [`estimates`](Self::estimates) gave for the same
    /// two columns; the rows that it skipped get empty cells. The separator and the decimal mark
    /// stay as they are, and text that a spreadsheet would run as a formula gets a leading `'`.
    pub fn write_with_columns<const N: usize>(
        &self,
        [estimate, se]: [&str; 2],
        names: [&str; N],
        values: impl IntoIterator<Item = [f64; N]>,
        output: impl Write,
    ) -> Result<(), Error> {
        let layout = self.layout(Shape::Columns, &[estimate, se])?;
        let required = [layout.column(estimate)?, layout.column(se)?];
        copy::with_columns(&layout, &required, names, values.into_iter(), output)
    }

    /// Reads the whole table as a matrix. A header, and row names under an empty name, are left out.
    pub fn matrix(&self) -> Result<Matrix, Error> {
        let layout = self.layout(Shape::Columns, &[])?;
        if self.source.lines().saturating_mul(layout.width as u64) > MAX_CELLS {
            return Err(Error::TooManyCells);
        }
        let counts = layout.sample[0].iter().zip(0..).all(|(cell, at)| *cell == at.to_string());
        if layout.names.is_empty() && layout.width > 3 && counts {
            return Err(layout.row_error(layout.first_row(), RowProblem::CountingHeader));
        }
        let first = usize::from(layout.names.first().is_some_and(String::is_empty));
        let numbers = (first..layout.width).map(|column| (column, Domain::NonNegative)).collect();
        let request = Request { skips: false, ..self.request(&layout, numbers) };
        let values = concatenate(request.read(Reading::number)?.pieces);
        Ok(Matrix { values, columns: layout.width - first })
    }

    /// Reads the only numeric column as weights, none of them negative or missing.
    pub fn weights(&self) -> Result<Vec<f64>, Error> {
        let layout = self.layout(Shape::List, &[])?;
        let numbers = vec![(layout.reading_column(&[])?, Domain::NonNegative)];
        let request = Request { skips: false, ..self.request(&layout, numbers) };
        Ok(concatenate(request.read(Reading::number)?.pieces))
    }

    /// Reads the columns `n` and `sd`, and the labels in `devices` if any are named.
    pub fn spreads(&self, devices: &[&str]) -> Result<Spreads, Error> {
        let layout = self.layout(Shape::Columns, &[devices, &["n", "sd"]].concat())?;
        let labels = devices.iter().map(|name| layout.column(name)).collect::<Result<_, _>>()?;
        let numbers =
            vec![(layout.column("n")?, Domain::Count), (layout.column("sd")?, Domain::NonNegative)];
        let extract = Request { labels, ..self.request(&layout, numbers) }.read(Reading::number)?;
        let Groups { names, of_row } = extract.groups;
        let id = |row: usize| match of_row.get(row) {
            Some(&group) => names[group as usize].clone(),
            None => (row + 1).to_string(),
        };
        let rows = extract.pieces.iter().flat_map(|piece| piece.chunks_exact(2)).enumerate();
        Ok(Spreads {
            rows: rows
                .map(|(at, row)| Spread { id: id(at), n: row[0] as u32, sd: row[1] })
                .collect(),
            skipped: extract.skipped,
        })
    }

    fn layout(&self, shape: Shape, wanted: &[&str]) -> Result<Layout<'_>, Error> {
        Layout::find(&self.source, shape, wanted, self.mark)
    }

    fn request<'a>(&self, layout: &'a Layout<'a>, numbers: Vec<(usize, Domain)>) -> Request<'a> {
        Request { layout, numbers, labels: Vec::new(), skips: true, mark: self.mark }
    }
}

/// Joins the pieces, freeing each as it goes.
fn concatenate<T>(pieces: Vec<Vec<T>>) -> Vec<T> {
    let length: usize = pieces.iter().map(Vec::len).sum();
    let mut pieces = pieces.into_iter();
    let mut whole = pieces.next().unwrap_or_default();
    whole.reserve_exact(length - whole.len());
    pieces.for_each(|piece| whole.extend(piece));
    whole
}
