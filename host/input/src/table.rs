//! A table, and the kinds of data that can be read from it.

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::OnceLock;

use crate::copy::Writer;
use crate::layout::{Hints, Layout};
use crate::query::Wanted;
use crate::scan::Scan;
use crate::source::Source;
use crate::{
    Capture, CellProblem, Column, Data, DecimalMark, Domain, Error, Gaps, Groups, Kind, MAX_CELLS,
    Numbers, Query, Reading, Reason, Record, units, words,
};

/// A table in a file or in memory.
///
/// A column is named by its header, in any letter case and with or without its unit, or by its
/// position from 1. A file is read again on each call, and its text is never held in memory.
#[derive(Debug)]
pub struct Table {
    file: Source,
    /// A workbook's sheet, by its name and as text, once it has been read.
    sheet: OnceLock<(String, Source)>,
    #[cfg_attr(
        not(feature = "workbooks"),
        allow(dead_code, reason = "only workbooks have sheets")
    )]
    wanted_sheet: Option<String>,
    mark: Option<DecimalMark>,
    missing: Vec<String>,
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
        units::split_name(self.column.as_deref()?).1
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
    /// The device's label, or the number of its row from 1 if the table has no labels.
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
            path => Source::open(path).map(Self::new),
        }
    }

    /// Reads a stream into memory.
    pub fn from_reader(reader: impl Read) -> Result<Self, Error> {
        Source::from_reader(reader).map(Self::new)
    }

    /// Takes a table's text.
    pub fn from_text(text: &str) -> Result<Self, Error> {
        Self::from_reader(text.as_bytes())
    }

    fn new(file: Source) -> Self {
        Self { file, sheet: OnceLock::new(), wanted_sheet: None, mark: None, missing: Vec::new() }
    }

    /// States the decimal mark, for numbers such as `1,234` that do not show it.
    pub fn with_decimal_mark(self, mark: Option<DecimalMark>) -> Self {
        Self { mark, ..self }
    }

    /// Chooses a workbook's sheet, by its name or its position from 1. Other files have none.
    pub fn with_sheet(self, sheet: Option<&str>) -> Self {
        Self { sheet: OnceLock::new(), wanted_sheet: sheet.map(String::from), ..self }
    }

    /// Names more words or codes that stand for a missing value, such as `failed` or `-9999`.
    pub fn with_missing(self, words: &[String]) -> Self {
        Self { missing: words.to_vec(), ..self }
    }

    /// The bytes of the file or the stream as they are, for a checksum.
    pub fn bytes(&self) -> Result<impl Read, Error> {
        Ok(self.file.bytes.raw()?)
    }

    /// The frames, if these bytes are a capture of a serial line instead of a table.
    pub fn capture(&self) -> Result<Option<Capture>, Error> {
        let mut bytes = Vec::new();
        if !self.file.has_zero || self.is_workbook()? {
            return Ok(None);
        }
        self.file.bytes.unpacked()?.read_to_end(&mut bytes)?;
        let is_capture = Capture::is_in(&bytes) || matches!(self.file.head(), Err(Error::NotText));
        Ok(is_capture.then(|| Capture::parse(&bytes)))
    }

    /// The name and the kind of each column.
    pub fn columns(&self) -> Result<Vec<Column>, Error> {
        let layout = self.layout(&[], true).or_else(|_| self.layout(&[], false))?;
        let column = |at| Column { name: layout.name(at), kind: layout.columns[at].kind };
        Ok((0..layout.columns.len()).map(column).collect())
    }

    /// Whether the header has all of these names.
    pub fn has_columns(&self, names: &[&str]) -> Result<bool, Error> {
        let layout = self.layout(names, false)?;
        Ok(names.iter().all(|name| layout.column(name).is_ok()))
    }

    /// Reads the columns of a query.
    pub fn read(&self, query: &Query) -> Result<Data, Error> {
        let hints = query.hints();
        let layout = Layout::find(self.text()?, &hints, self.mark)?;
        let mut taken =
            query.labels.iter().map(|name| layout.column(name)).collect::<Result<Vec<_>, _>>()?;
        let (mut scan, mut asked) = (self.scan(&layout, query.gaps), Vec::new());
        (scan.labels, scan.separate) = (taken.clone(), query.separate.clone());
        let named: Vec<usize> = query
            .numbers
            .iter()
            .filter_map(|(wanted, _)| layout.column(wanted.name()?).ok())
            .collect();
        for (wanted, domain) in &query.numbers {
            let column = match wanted {
                Wanted::IfPresent(name)
                    if layout.column(name).ok().is_none_or(|at| taken.contains(&at)) =>
                {
                    continue;
                }
                Wanted::Named(name) | Wanted::IfPresent(name) => layout.column(name)?,
                Wanted::Only => layout.reading_column(&[&taken[..], &named].concat())?,
            };
            scan.is_guess |= *wanted == Wanted::Only;
            scan.numbers.push((column, *domain));
            asked.push(wanted.name().map(String::from));
            taken.push(column);
        }
        if let Some(again) = (0..taken.len()).find(|&at| taken[..at].contains(&taken[at])) {
            return Err(Error::ColumnReused(layout.name(taken[again])));
        } else if asked.is_empty() {
            return Err(Error::NoNumericColumn(layout.names(0..layout.columns.len())));
        }
        let is_other =
            |at: &usize| query.other_labels && layout.columns[*at].is_factor && !taken.contains(at);
        let others: Vec<usize> = (0..layout.columns.len()).filter(is_other).collect();
        scan.labels.extend(&others);

        let (mut rows, mut labels) = scan.run(self.text()?)?;
        let record = Record { sheet: self.sheet_name(), hints, ..std::mem::take(&mut rows.record) };
        let other_labels =
            layout.names(others).into_iter().zip(labels.split_off(query.labels.len())).collect();
        for (groups, &column) in labels.iter().zip(&taken) {
            if let Some(null) = groups.names.iter().position(|name| words::is_null(name)) {
                let row =
                    groups.of_row.iter().position(|&group| group as usize == null).unwrap_or(0);
                return Err(layout.cell_error(
                    record.line_of(row),
                    column,
                    &groups.names[null],
                    CellProblem::NoLabel,
                ));
            }
            groups.check_distinct()?;
        }
        let width = asked.len();
        let numbers =
            asked.into_iter().zip(&record.columns).enumerate().map(|(at, (asked, origin))| {
                Numbers {
                    heading: origin.heading(),
                    values: if width == 1 {
                        std::mem::take(&mut rows.values)
                    } else {
                        rows.values[at..].iter().step_by(width).copied().collect()
                    },
                    bounds: rows
                        .bounds
                        .iter()
                        .filter(|bound| bound.0 % width == at)
                        .map(|bound| (bound.0 / width, bound.1))
                        .collect(),
                    asked,
                }
            });
        Ok(Data { numbers: numbers.collect(), labels, other_labels, record })
    }

    /// Reads a column of readings, which may be censored, and their labels.
    pub fn readings(&self, select: &Select) -> Result<Readings, Error> {
        Ok(self.read(&select.into())?.into_readings().0)
    }

    /// Reads a column of estimates and one of their standard errors.
    pub fn estimates(&self, estimate: &str, se: &str) -> Result<Estimates, Error> {
        let Data { mut numbers, record, .. } = self.read(&Query::estimates(estimate, se))?;
        let (standard_errors, estimates) = (numbers.remove(1).values, numbers.remove(0).values);
        Ok(Estimates { estimates, standard_errors, skipped: record.skipped })
    }

    /// Reads the only numeric column as weights, none of them negative or missing.
    pub fn weights(&self) -> Result<Vec<f64>, Error> {
        let query = Query::new().readings(None, Domain::NonNegative).gaps(Gaps::Refuse);
        match self.read(&query) {
            Err(Error::SeveralColumns(_) | Error::NoNumericColumn(_) | Error::SeveralLabels(_)) => {
                Err(Error::NotOneColumn)
            }
            read => Ok(read?.numbers.remove(0).values),
        }
    }

    /// Reads the whole table as a matrix, but for a header and the names of the rows.
    pub fn matrix(&self) -> Result<Matrix, Error> {
        Ok(self.read_matrix()?.0)
    }

    /// As [`matrix`](Self::matrix), with the record of what was read.
    pub fn read_matrix(&self) -> Result<(Matrix, Record), Error> {
        let layout = self.layout(&[], false)?;
        let width = layout.columns.len();
        if self.text()?.lines.saturating_mul(width as u64) > MAX_CELLS {
            return Err(Error::TooManyCells);
        }
        let first = layout.columns[..width - 1]
            .iter()
            .take_while(|column| {
                column.is_key || column.kind == Kind::Empty && column.name.is_none()
            })
            .count();
        let remarks = layout.columns[first + 1..].iter().rev().take_while(|column| {
            column.kind == Kind::Labels && column.name.is_some() && !column.is_usually_numeric
        });
        let width = width - remarks.count();
        let numbers = (first..width).map(|column| (column, Domain::NonNegative)).collect();
        let (rows, _) = Scan { numbers, ..self.scan(&layout, Gaps::Refuse) }.run(self.text()?)?;
        Ok((
            Matrix { values: rows.values, columns: width - first },
            Record { sheet: self.sheet_name(), ..rows.record },
        ))
    }

    /// Reads the columns `n` and `sd`, and the labels in `devices` if any are named.
    pub fn spreads(&self, devices: &[&str]) -> Result<Spreads, Error> {
        Ok(self.read_spreads(devices)?.0)
    }

    /// As [`spreads`](Self::spreads), with the record of what was read.
    pub fn read_spreads(&self, devices: &[&str]) -> Result<(Spreads, Record), Error> {
        let query = Query::new().number("n", Domain::Count).number("sd", Domain::NonNegative);
        let Data { numbers, labels, record, .. } = self.read(&query.labels(devices))?;
        let groups = Groups::join_all(labels);
        let skipped_above = |row| {
            let skipped = [Reason::Missing, Reason::Overload]
                .into_iter()
                .filter_map(|reason| record.passed(reason));
            skipped
                .map(|skipped| skipped.lines.partition_point(|&line| line < record.line_of(row)))
                .sum::<usize>()
        };
        let id = |row: usize| match &groups {
            Some(groups) => groups.names[groups.of_row[row] as usize].clone(),
            None => (row + 1 + skipped_above(row)).to_string(),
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
        let layout = Layout::find(self.text()?, &record.hints, self.mark)?;
        let (width, mut values, mut row) = (layout.columns.len(), values.into_iter(), 0);
        let mut writer =
            Writer::new((self.text()?, &layout, record), layout.names(0..width), names, output)?;
        for block in self.text()?.blocks(1 << 19)? {
            layout.account(&block?, |line, cells| {
                let Ok(cells) = cells else { return Ok(()) };
                let is_read = row < record.rows && record.line_of(row) == line;
                row += usize::from(is_read);
                let added = is_read.then(|| values.next().ok_or(Error::Changed)).transpose()?;
                Ok(writer.row(cells, width, added.as_ref().map_or(&[], AsRef::as_ref))?)
            })?;
        }
        if row < record.rows || values.next().is_some() {
            Err(Error::Changed)
        } else {
            writer.finish()
        }
    }

    /// Writes a new table in the same way: labels under their heading, and then the columns `names`.
    pub fn write_new(
        &self,
        record: &Record,
        (heading, labels): (&str, &[String]),
        names: &[&str],
        values: impl IntoIterator<Item: AsRef<[f64]>>,
        output: impl Write,
    ) -> Result<(), Error> {
        let layout = Layout::find(self.text()?, &record.hints, self.mark)?;
        let mut writer =
            Writer::new((self.text()?, &layout, record), vec![heading.into()], names, output)?;
        labels
            .iter()
            .zip(values)
            .try_for_each(|(label, row)| writer.row(&[label], 1, row.as_ref()))?;
        writer.finish()
    }

    /// As [`write_extended`](Self::write_extended), for the units that [`estimates`](Self::estimates) gives.
    pub fn write_with_columns<const N: usize>(
        &self,
        [estimate, se]: [&str; 2],
        names: [&str; N],
        values: impl IntoIterator<Item = [f64; N]>,
        output: impl Write,
    ) -> Result<(), Error> {
        self.write_extended(
            &self.read(&Query::estimates(estimate, se))?.record,
            &names,
            values,
            output,
        )
    }

    fn layout(&self, names: &[&str], is_list: bool) -> Result<Layout, Error> {
        let names = names.iter().map(|&name| name.into()).collect();
        Layout::find(self.text()?, &Hints { names, is_list }, self.mark)
    }

    fn scan<'a>(&'a self, layout: &'a Layout, gaps: Gaps) -> Scan<'a> {
        let (mark, missing) = (self.mark, &self.missing);
        Scan {
            layout,
            numbers: vec![],
            labels: vec![],
            separate: vec![],
            gaps,
            mark,
            missing,
            is_guess: false,
        }
    }

    fn is_workbook(&self) -> io::Result<bool> {
        let mut start = Vec::new();
        self.file.bytes.unpacked()?.take(4).read_to_end(&mut start)?;
        Ok(matches!(&start[..], b"PK\x03\x04" | b"\xd0\xcf\x11\xe0"))
    }

    fn sheet_name(&self) -> Option<String> {
        self.sheet.get().map(|(name, _)| name.clone())
    }

    /// The file, or its sheet.
    fn text(&self) -> Result<&Source, Error> {
        match self.sheet.get() {
            Some((_, text)) => Ok(text),
            #[cfg(not(feature = "workbooks"))]
            None if self.is_workbook()? => {
                Err(Error::Workbook("this program was built without workbooks".into()))
            }
            #[cfg(feature = "workbooks")]
            None if self.is_workbook()? => {
                let sheet = crate::workbook::sheet(&self.file, self.wanted_sheet.as_deref())?;
                Ok(&self.sheet.get_or_init(|| sheet).1)
            }
            None => Ok(&self.file),
        }
    }
}
