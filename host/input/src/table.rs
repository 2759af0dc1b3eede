//! A table, and the kinds of data that can be read from it.

use std::io::{self, Read, Write};
use std::path::Path;

use super::extract::Request;
use super::groups::Grouper;
use super::layout::{Layout, Shape};
use super::number::{self, is_missing, trim};
use super::query::Wanted;
use super::source::Source;
use super::{Capture, DecimalMark, Error, Groups, MAX_CELLS, Reading, RowProblem, copy, names};
use super::{CellProblem, Column, Data, Domain, Gaps, Kind, Numbers, Origin, Query, Record};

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

    /// The bytes of the file or the stream as they are, for a checksum.
    pub fn bytes(&self) -> Result<impl Read, Error> {
        Ok(self.source.read(0..self.source.len())?)
    }

    /// The name and the kind of each column.
    pub fn columns(&self) -> Result<Vec<Column>, Error> {
        let layout = self.layout(Shape::Columns, &[])?;
        Ok((0..layout.width)
            .map(|at| Column { name: layout.name(at), kind: layout.kind(at) })
            .collect())
    }

    /// Reads the columns of a query.
    pub fn read(&self, query: &Query) -> Result<Data, Error> {
        let names = query.names();
        let is_list = query.labels.is_empty() && query.numbers.len() == 1 && names != ["2"];
        let layout = self.layout(if is_list { Shape::List } else { Shape::Columns }, &names)?;
        let labels = query.labels.iter().map(|name| layout.column(name));
        let mut labels = labels.collect::<Result<Vec<_>, _>>()?;
        let (mut taken, mut columns, mut numbers) = (labels.clone(), Vec::new(), Vec::new());
        let mut record = Record::default();
        for (wanted, domain) in &query.numbers {
            let column = match wanted {
                Wanted::Named(name) => layout.column(name)?,
                Wanted::IfPresent(name) => match layout.column(name) {
                    Ok(column) if !taken.contains(&column) => column,
                    _ => continue,
                },
                Wanted::Only => layout.reading_column(&taken)?,
            };
            if taken.contains(&column) {
                return Err(Error::ColumnReused(layout.name(column)));
            }
            taken.push(column);
            columns.push((column, *domain));
            let (heading, asked) =
                (layout.names.get(column).cloned(), wanted.name().map(String::from));
            let (name, position) = (heading.clone(), column + 1);
            record.columns.push(Origin { name, position, unit: None, converted_from: Vec::new() });
            numbers.push(Numbers { heading, asked, ..Numbers::default() });
        }
        let is_other = |at: &usize| {
            query.other_labels && !taken.contains(at) && layout.kind(*at) == Kind::Labels
        };
        labels.extend((0..layout.width).filter(is_other));
        let mut groupers: Vec<Grouper> = labels.iter().map(|_| Grouper::default()).collect();
        let (mut offsets, mut row_values) = (Vec::new(), Vec::new());
        layout.for_each_row(layout.whole(), |row, place| {
            let cell = |column| row.get(column).map_or("", trim);
            row_values.clear();
            for &(column, domain) in &columns {
                let text = cell(column);
                let error = |problem| layout.cell_error(place, column, text, problem);
                row_values.push(match number::parse(text, self.mark) {
                    Some((reading, _)) => domain.check(reading).map(|()| reading).map_err(error)?,
                    None if matches!(
                        domain,
                        Domain::PositiveOrInfinite | Domain::NonNegativeOrInfinite
                    ) && text.parse() == Ok(f64::INFINITY) =>
                    {
                        Reading::Value(f64::INFINITY)
                    }
                    None if !is_missing(text) => return Err(error(CellProblem::NotANumber)),
                    None if query.gaps == Gaps::Refuse => return Err(error(CellProblem::Missing)),
                    None => Reading::Value(f64::NAN),
                });
            }
            let gaps = row_values.iter().filter(|reading| reading.number().is_nan()).count();
            if gaps > 0 && (query.gaps == Gaps::Skip || gaps == columns.len()) {
                record.skipped += 1;
                return Ok(());
            }
            for (column, &reading) in numbers.iter_mut().zip(&row_values) {
                if !matches!(reading, Reading::Value(_)) {
                    column.bounds.push((column.values.len(), reading));
                }
                column.values.push(reading.number());
            }
            for (at, (grouper, &column)) in groupers.iter_mut().zip(&labels).enumerate() {
                if at < query.labels.len() && cell(column).is_empty() {
                    return Err(layout.cell_error(place, column, "", CellProblem::Missing));
                }
                grouper.push([cell(column)].into_iter());
            }
            offsets.push(place.offset);
            Ok(())
        })?;
        if offsets.is_empty() {
            return Err(Error::Empty);
        }
        self.source.lines_at(&offsets, |line| record.push(line))?;
        let named = query.labels.len();
        let groups = groupers.into_iter().enumerate().map(|(at, one)| one.finish(at < named));
        let mut groups = groups.collect::<Result<Vec<_>, _>>()?;
        let names = labels[named..].iter().map(|&column| layout.name(column));
        let other_labels = names.zip(groups.split_off(named)).collect();
        Ok(Data { numbers, labels: groups, other_labels, record })
    }

    /// Writes the table as CSV, with the columns `names` after its own.
    ///
    /// `values` has one item for each row in `record`. Rows that were skipped get empty cells, and
    /// so does NaN. The separator and the decimal mark stay as they are, and text that a
    /// spreadsheet would run as a formula gets a leading `'`.
    pub fn write_extended(
        &self,
        record: &Record,
        names: &[&str],
        values: impl IntoIterator<Item: AsRef<[f64]>>,
        output: impl Write,
    ) -> Result<(), Error> {
        let wanted: Vec<&str> = record.columns.iter().filter_map(|c| c.name.as_deref()).collect();
        let layout = self.layout(Shape::Columns, &wanted)?;
        let required: Vec<usize> = record.columns.iter().map(|c| c.position - 1).collect();
        copy::with_columns(&layout, &required, names, values.into_iter(), output)
    }

    /// Writes a new table in this one's separator and decimal mark: a column of labels under its
    /// heading, and then the columns `names`, with one item of `values` for each label.
    pub fn write_new(
        &self,
        record: &Record,
        labels: (&str, &[String]),
        names: &[&str],
        values: impl IntoIterator<Item: AsRef<[f64]>>,
        output: impl Write,
    ) -> Result<(), Error> {
        let wanted: Vec<&str> = record.columns.iter().filter_map(|c| c.name.as_deref()).collect();
        let layout = self.layout(Shape::Columns, &wanted)?;
        copy::new_table(&layout, labels, names, values.into_iter(), output)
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
        copy::with_columns(&layout, &required, &names, values.into_iter(), output)
    }

    /// As [`matrix`](Self::matrix), with the record of what was read.
    pub fn read_matrix(&self) -> Result<(Matrix, Record), Error> {
        let matrix = self.matrix()?;
        let layout = self.layout(Shape::Columns, &[])?;
        let (mut offsets, mut record) = (Vec::new(), Record::default());
        layout.for_each_row(layout.whole(), |_, place| {
            offsets.push(place.offset);
            Ok(())
        })?;
        self.source.lines_at(&offsets, |line| record.push(line))?;
        let origin = |at: usize| Origin {
            name: layout.names.get(at).cloned(),
            position: at + 1,
            unit: None,
            converted_from: Vec::new(),
        };
        record.columns.extend((layout.width - matrix.columns..layout.width).map(origin));
        Ok((matrix, record))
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
        Ok(self.read_spreads(devices)?.0)
    }

    /// As [`spreads`](Self::spreads), with the record of what was read.
    pub fn read_spreads(&self, devices: &[&str]) -> Result<(Spreads, Record), Error> {
        let query = Query::new().number("n", Domain::Count).number("sd", Domain::NonNegative);
        let Data { numbers, labels, record, .. } = self.read(&query.labels(devices))?;
        let groups = labels.into_iter().reduce(|outer, inner| outer.join(&inner));
        let id = |row: usize| match &groups {
            Some(groups) => groups.names[groups.of_row[row] as usize].clone(),
            None => (row + 1).to_string(),
        };
        let spread = |row| Spread {
            id: id(row),
            n: numbers[0].values[row] as u32,
            sd: numbers[1].values[row],
        };
        Ok((
            Spreads { rows: (0..record.rows).map(spread).collect(), skipped: record.skipped },
            record,
        ))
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
