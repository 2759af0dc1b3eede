//! From a table as people type it to its studies.

use bayeslet_core::math::normal;

use super::forgotten::REPLICATES;
use super::{Design, Factor, ReadError, Study};
use crate::input::{self, Data, Domain, Gaps, Groups, Query, Reading, Readings, Record, Table};
use crate::precision::Moments;

/// What numbered columns are called when they hold runs side by side, and when they hold readings.
const RUNS: [&str; 5] = ["run", "day", "batch", "series", "plate"];
const READINGS: [&str; 6] = ["value", "reading", "result", "measurement", "r", "x"];
/// What a column is called when its groups are not samples of one analyte.
const ANALYTES: [&str; 9] =
    ["analyte", "assay", "test", "measurand", "channel", "label", "device", "instrument", "meter"];
/// The labels that a reading has by its place in the table.
const ROW: &str = "row";
const COLUMN: &str = "column";

/// Which columns of a table hold what.
///
/// If no column is named and no one column holds the readings, two more layouts are tried: rows of
/// `n`, `mean` and `sd`, and numbered columns such as `Run 1`, `Run 2` or `rep1`, `rep2`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// The columns of readings, each a study of its own.
    pub columns: Vec<String>,
    /// In their place, columns side by side that hold the readings of one study. The design may then
    /// name the factors `row` and `column`.
    pub stacked: Vec<String>,
    /// The columns of the factors.
    pub design: Design<String>,
    /// The columns whose labels together split the rows into studies.
    pub by: Vec<String>,
    /// Whether to refuse readings at or below zero, as the log scale must.
    pub positive: bool,
}

/// Readings in one column, with their labels.
#[derive(Default)]
struct Long {
    id: Option<String>,
    heading: Option<String>,
    values: Vec<Reading>,
    /// The table's row of each, unless that is its own place.
    rows: Option<Vec<u32>>,
    /// The labels that come from a reading's place.
    placed: Vec<Factor>,
    is_summarised: bool,
}

impl Layout {
    /// Whether it asks for a batch, however many studies the table turns out to hold.
    pub fn is_batch(&self) -> bool {
        self.columns.len() > 1 || !self.by.is_empty()
    }

    /// The table's studies, at least one, in order of first appearance.
    pub fn read(&self, table: &Table) -> Result<(Vec<Study>, Record), ReadError> {
        use input::Error::{NoNumericColumn, NoSuchColumn, SeveralColumns};
        if !self.stacked.is_empty() {
            return self.read_stacked(table, &self.stacked, COLUMN);
        }
        let plain = self.read_columns(table);
        let is_unclear = match &plain {
            Err(error) => {
                matches!(error, NoNumericColumn(_) | NoSuchColumn { .. } | SeveralColumns(_))
            }
            // Under a name such as `Run 1` whole numbers pass for labels, which may leave one column.
            Ok((_, record)) => {
                record.columns[0].name.as_deref().and_then(|name| self.stem(name)).is_some()
            }
        };
        if !is_unclear || !self.columns.is_empty() {
            return Ok(plain?);
        } else if table.has_columns(&["n", "mean", "sd"]).unwrap_or(false) {
            return self.read_summaries(table);
        }
        let Some((stem, columns)) = self.numbered(table) else { return Ok(plain?) };
        if self.design == Design::Repeats && RUNS.contains(&&*stem) {
            let design = Design::runs([stem.clone()]);
            return Self { design, ..self.clone() }.read_stacked(table, &columns, &stem);
        }
        self.read_stacked(table, &columns, &stem)
    }

    fn labels(&self) -> impl Iterator<Item = &String> {
        self.design.factors().into_iter().chain(&self.by)
    }

    fn query(&self, table: &Table, placed: &[&str]) -> Query {
        let is_column = |name: &&String| {
            !placed.iter().any(|placed| placed.eq_ignore_ascii_case(name))
                || table.has_columns(&[name]).unwrap_or(false)
        };
        let factors = self.design.factors().into_iter().filter(is_column);
        Query::new().labels(factors).by(self.by.iter().filter(is_column)).other_labels()
    }

    /// In a batch, a reading that the log scale cannot take is its own study's error.
    fn domain(&self) -> Domain {
        if self.positive && !self.is_batch() { Domain::PositiveReading } else { Domain::Reading }
    }

    fn read_columns(&self, table: &Table) -> Result<(Vec<Study>, Record), input::Error> {
        let query = match &self.columns[..] {
            [] | [_] => self
                .query(table, &[])
                .readings(self.columns.first().map(|name| &**name), self.domain()),
            several => {
                let query = self.query(table, &[]).gaps(Gaps::Keep);
                several.iter().fold(query, |query, name| query.number(name, self.domain()))
            }
        };
        let mut data = table.read(&query)?;
        let long = |(at, mut column): (usize, input::Numbers)| {
            let mut long = Long {
                heading: column.heading.take(),
                values: column.into_readings(),
                ..Long::default()
            };
            if self.columns.len() > 1 {
                let filled = (0..).zip(long.values).filter(|cell| !cell.1.number().is_nan());
                let (rows, values) = filled.unzip();
                (long.id, long.rows, long.values) =
                    (Some(self.columns[at].clone()), Some(rows), values);
            }
            long
        };
        let longs = std::mem::take(&mut data.numbers).into_iter().enumerate().map(long).collect();
        Ok(self.split(longs, data, table))
    }

    /// What stands before the number in a column's name, if it says what such columns are.
    fn stem(&self, name: &str) -> Option<String> {
        let name = name.split(['(', '[']).next()?.trim();
        let unnumbered = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let stem = unnumbered.trim_end_matches([' ', '_', '-', '.', '#']).to_lowercase();
        let is_known = [&RUNS[..], &REPLICATES, &READINGS].concat().contains(&&*stem)
            || self.labels().any(|label| label.eq_ignore_ascii_case(&stem));
        (is_known && unnumbered.len() < name.len()).then_some(stem)
    }

    /// The first such stem, and its columns if there are several.
    fn numbered(&self, table: &Table) -> Option<(String, Vec<String>)> {
        let mut names: Vec<String> =
            table.columns().ok()?.into_iter().map(|column| column.name).collect();
        let first = names.iter().find_map(|name| self.stem(name))?;
        names.retain(|name| self.stem(name).as_ref() == Some(&first));
        (names.len() > 1).then_some((first, names))
    }

    fn read_stacked(
        &self,
        table: &Table,
        columns: &[String],
        stem: &str,
    ) -> Result<(Vec<Study>, Record), ReadError> {
        let query = self.query(table, &[ROW, stem]).gaps(Gaps::Keep);
        let data = table
            .read(&columns.iter().fold(query, |query, name| query.number(name, self.domain())))?;
        let mut cells: Vec<(u32, usize, Reading)> = Vec::new();
        for (at, column) in data.numbers.iter().enumerate() {
            let filled = (0..).zip(column.readings()).filter(|cell| !cell.1.number().is_nan());
            cells.extend(filled.map(|(row, reading)| (row, at, reading)));
        }
        // Replicates were taken along their row, and runs down their column.
        if !self.labels().any(|label| label.eq_ignore_ascii_case(stem)) {
            cells.sort_by_key(|cell| cell.0);
        }
        let mut units = data.record.columns.iter().filter_map(|column| column.unit.as_ref());
        let unit = units.next();
        if let Some((first, other)) = unit.zip(units.find(|&other| Some(other) != unit)) {
            return Err(ReadError::MixedUnits(first.clone(), other.clone()));
        }
        let long = Long {
            heading: unit.map(|unit| format!("readings ({unit})")),
            values: cells.iter().map(|cell| cell.2).collect(),
            rows: Some(cells.iter().map(|cell| cell.0).collect()),
            placed: vec![
                Factor::new(stem, cells.iter().map(|cell| &columns[cell.1])),
                Factor::new(ROW, cells.iter().map(|cell| cell.0 + 1)),
            ],
            ..Long::default()
        };
        let gaps = data.record.rows * columns.len() - cells.len();
        let (studies, mut record) = self.split(vec![long], data, table);
        record.skipped += gaps;
        Ok((studies, record))
    }

    fn read_summaries(&self, table: &Table) -> Result<(Vec<Study>, Record), ReadError> {
        let query = self.query(table, &[ROW]).number("n", Domain::Count);
        let data =
            table.read(&query.number("mean", Domain::Real).number("sd", Domain::NonNegative))?;
        let [counts, means, sds] = [0, 1, 2].map(|at| &data.numbers[at].values);
        if counts.iter().sum::<f64>() > input::MAX_ROWS as f64 {
            return Err(ReadError::TooManyReadings);
        }
        let (mut values, mut rows) = (Vec::new(), Vec::new());
        for (row, &count) in counts.iter().enumerate() {
            // Any readings with this count, mean and SD give the same answer, so normal scores do.
            let scores =
                (0..count as u32).map(|rank| normal::quantile((f64::from(rank) + 0.5) / count));
            let all: Moments = scores.clone().collect();
            let scale =
                if count > 1.0 { sds[row] / (all.squares / (count - 1.0)).sqrt() } else { 0.0 };
            values.extend(
                scores.map(|score| Reading::Value(means[row] + scale * (score - all.mean))),
            );
            rows.resize(values.len(), row as u32);
        }
        let placed = vec![Factor::new(ROW, rows.iter().map(|row| row + 1))];
        let heading = data.numbers[1].heading.clone();
        let long =
            Long { id: None, heading, values, rows: Some(rows), placed, is_summarised: true };
        Ok(self.split(vec![long], data, table))
    }

    /// The studies of each column of readings, split by the labels in `by`.
    fn split(&self, longs: Vec<Long>, data: Data, table: &Table) -> (Vec<Study>, Record) {
        let mut studies = Vec::new();
        for Long { id, heading, values, rows, mut placed, is_summarised } in longs {
            let row_of = |at: usize| rows.as_ref().map_or(at, |rows| rows[at] as usize);
            let lengthened = |name: &str, levels: &Groups| match rows {
                Some(_) => Factor::at(name, levels, (0..values.len()).map(row_of)),
                None => Factor::numbered(name, levels.clone()),
            };
            let mut columns = data.labels.iter();
            let mut factor = |name: &String| {
                let by_place =
                    placed.iter().position(|placed| placed.name().eq_ignore_ascii_case(name));
                match by_place.filter(|_| !table.has_columns(&[name]).unwrap_or(false)) {
                    Some(at) => placed.remove(at),
                    None => lengthened(name, columns.next().unwrap_or(&Groups::default())),
                }
            };
            let design = self.design.map(&mut factor);
            let by: Vec<Factor> = self.by.iter().map(factor).collect();
            // The last of them labels samples of one analyte, unless its name says otherwise.
            let are_samples =
                by.last().is_some_and(|last| !ANALYTES.contains(&&*last.name().to_lowercase()));
            let (analytes, by) = (joined(&by[..by.len() - usize::from(are_samples)]), joined(&by));
            // Of two labels that explain as much, the last is named: a real column, not a place.
            placed.extend(data.other_labels.iter().map(|(name, levels)| lengthened(name, levels)));

            let study = |first: usize, values, design, others, rows| {
                let readings =
                    Readings { column: heading.clone(), values, groups: None, skipped: 0 };
                let [id, analyte] = [&by, &analytes].map(|labels| {
                    let label = labels
                        .as_ref()
                        .and_then(|of| of.names.get(*of.of_row.get(first)? as usize));
                    id.iter().chain(label).cloned().collect::<Vec<_>>().join("/")
                });
                Study {
                    id,
                    analyte,
                    others,
                    is_summarised,
                    rows,
                    ..Study::labelled(readings, design)
                }
            };
            let Some(by) = by.as_ref().filter(|_| !values.is_empty()) else {
                studies.push(study(0, values, design, placed, rows));
                continue;
            };
            let mut members = vec![Vec::new(); by.names.len()];
            by.of_row.iter().enumerate().for_each(|(at, &group)| members[group as usize].push(at));
            for members in members {
                let part = |whole: &Factor| {
                    Factor::at(whole.name(), whole.levels(), members.iter().copied())
                };
                let (own, others) = (
                    members.iter().map(|&at| values[at]).collect(),
                    placed.iter().map(part).collect(),
                );
                let rows = members.iter().map(|&at| row_of(at) as u32).collect();
                studies.push(study(members[0], own, design.map(part), others, Some(rows)));
            }
        }
        (studies, data.record)
    }
}

fn joined(factors: &[Factor]) -> Option<Groups> {
    factors.iter().map(|factor| factor.levels().clone()).reduce(|outer, inner| outer.join(&inner))
}
