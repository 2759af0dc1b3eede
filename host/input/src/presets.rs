//! The commonest queries, ready made.

use std::io::Write;

use crate::layout::Hints;
use crate::scan::Scan;
use crate::text::units;
use crate::{
    Data, Domain, Error, Gaps, Groups, MAX_CELLS, PassedOver, Query, Reading, Reason, Record, Table,
};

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
    /// What was read, and from which lines.
    pub record: Record,
}

/// One row for each device, with its count of readings and their SD.
#[derive(Clone, Debug, PartialEq)]
pub struct Spreads {
    /// The rows.
    pub rows: Vec<Spread>,
    /// How many rows were skipped for an empty or `NA` cell.
    pub skipped: usize,
    /// What was read, and from which lines.
    pub record: Record,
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
    /// Reads a column of readings, which may be censored, and their labels.
    pub fn readings(&self, select: &Select) -> Result<Readings, Error> {
        Ok(self.read(&select.into())?.into_readings().0)
    }

    /// Reads a column of estimates and one of their standard errors.
    pub fn estimates(&self, estimate: &str, se: &str) -> Result<Estimates, Error> {
        let Data { mut numbers, record, .. } = self.read_estimates([estimate, se])?;
        let (standard_errors, estimates) = (numbers.remove(1).values, numbers.remove(0).values);
        Ok(Estimates { estimates, standard_errors, skipped: record.skipped })
    }

    /// Writes the table with results for the units that [`estimates`](Self::estimates) gives, as
    /// [`write_extended`](Self::write_extended) does.
    pub fn write_with_columns<const N: usize>(
        &self,
        columns: [&str; 2],
        names: [&str; N],
        values: impl IntoIterator<Item = [f64; N]>,
        output: impl Write,
    ) -> Result<(), Error> {
        self.write_extended(&self.read_estimates(columns)?.record, &names, values, output)
    }

    fn read_estimates(&self, [estimate, se]: [&str; 2]) -> Result<Data, Error> {
        self.read(&Query::new().number(estimate, Domain::Real).number(se, Domain::Positive))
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
        let layout = self.layout(&Hints::default())?;
        if self.text()?.lines.saturating_mul(layout.columns.len() as u64) > MAX_CELLS {
            return Err(Error::TooManyCells);
        }
        let numbers = layout.matrix_columns().map(|column| (column, Domain::NonNegative)).collect();
        let (rows, _) = self.run(&mut Scan { numbers, ..self.scan(&layout, Gaps::Refuse) })?;
        Ok(Matrix { values: rows.values, columns: rows.record.columns.len(), record: rows.record })
    }

    /// Reads the columns `n` and `sd`, and the labels in `devices` if any are named.
    pub fn spreads(&self, devices: &[&str]) -> Result<Spreads, Error> {
        let query = Query::new().number("n", Domain::Count).number("sd", Domain::NonNegative);
        let Data { numbers, labels, record, .. } = self.read(&query.labels(devices))?;
        let groups = Groups::join_all(labels);
        let id = |row: usize| {
            let passed = [Reason::Missing, Reason::Overload].map(|reason| record.passed(reason));
            let above = |passed: &PassedOver| {
                passed.lines.partition_point(|&line| line < record.line_of(row))
            };
            match &groups {
                Some(groups) => groups.names[groups.of_row[row] as usize].clone(),
                None => {
                    (row + 1 + passed.into_iter().flatten().map(above).sum::<usize>()).to_string()
                }
            }
        };
        let (counts, sds) = (&numbers[0].values, &numbers[1].values);
        let rows =
            (0..record.rows).map(|row| Spread { id: id(row), n: counts[row] as u32, sd: sds[row] });
        Ok(Spreads { rows: rows.collect(), skipped: record.skipped, record })
    }
}
