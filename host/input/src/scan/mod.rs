//! Reading the chosen columns of every row, in blocks and in parallel.

mod convert;
mod marks;
mod row;
mod summaries;

use rayon::prelude::*;

use crate::groups::Grouper;
use crate::layout::{Class, Layout, Profile, Role};
use crate::text::number::DecimalMark;
use crate::text::source::{BLOCK, Source};
use crate::{
    CellProblem, Domain, Error, Gaps, Groups, MAX_ROWS, Numbers, Origin, PassedOver, Reason,
    Record, RowProblem,
};
use marks::Clues;
use row::Reader;
use summaries::Odd;

/// Which columns to read, and how.
#[derive(Debug)]
pub(crate) struct Scan<'a> {
    pub layout: &'a Layout,
    pub numbers: Vec<(usize, Domain)>,
    pub labels: Vec<usize>,
    /// The places in `labels` of those whose groups may each have their own unit.
    pub separate: Vec<usize>,
    pub gaps: Gaps,
    pub mark: Option<DecimalMark>,
    /// The caller's own words for a missing value.
    pub missing: &'a [String],
    /// Whether the first column was chosen as the only one with readings, which later rows may belie.
    pub is_guess: bool,
}

/// The rows of one block, or of all.
#[derive(Default)]
pub(crate) struct Rows {
    /// Row by row.
    pub values: Vec<f64>,
    /// The places in `values` that hold bounds, and whether the reading is below.
    pub bounds: Vec<(usize, bool)>,
    pub record: Record,
    /// For each column, the rows where its unit changes.
    units: Vec<Vec<(usize, String)>>,
    clues: Vec<Clues>,
    odd: Vec<Odd>,
}

impl<'a> Scan<'a> {
    /// Reads no column yet.
    pub fn new(layout: &'a Layout, gaps: Gaps, missing: &'a [String]) -> Self {
        let (numbers, labels, separate) = Default::default();
        Self {
            layout,
            numbers,
            labels,
            separate,
            gaps,
            mark: layout.dialect.mark,
            missing,
            is_guess: false,
        }
    }

    pub fn run(self, source: &Source) -> Result<(Rows, Vec<Groups>), Error> {
        let (mut rows, mut labels) = self.read(source)?;
        if let Some(mark) = self.thousands(&rows)? {
            return Self { mark: Some(mark), ..self }.run(source);
        }
        self.pass_summaries(&mut rows, &mut labels).map_err(|row| Error::Row {
            line: rows.record.line_of(row),
            problem: RowProblem::Summary,
        })?;
        let separate = Groups::join_all(self.separate.iter().map(|&at| labels[at].clone()));
        for (at, &(column, _)) in self.numbers.iter().enumerate() {
            let profile = &self.layout.columns[column];
            // An estimate and its standard error must share a unit.
            let leading = rows
                .record
                .columns
                .first()
                .filter(|_| self.gaps == Gaps::Skip)
                .and_then(|first| first.unit.clone());
            let (unit, converted_from) =
                rows.convert(at, profile.unit.as_deref(), leading.as_deref(), separate.as_ref())?;
            let (name, position) = (profile.name.clone(), self.layout.position(column));
            rows.record.columns.push(Origin { name, position, unit, converted_from });
        }
        rows.record.header_line = self.layout.header_line;
        match rows.record.rows as u64 {
            0 => Err(Error::Empty),
            1..=MAX_ROWS => Ok((rows, labels)),
            _ => Err(Error::TooManyRows),
        }
    }

    fn read(&self, source: &Source) -> Result<(Rows, Vec<Groups>), Error> {
        let (reader, mut all) = (Reader::new(self), Rows::new(self.numbers.len()));
        let mut groupers = vec![Grouper::default(); self.labels.len()];
        let mut blocks = source.blocks(BLOCK)?.peekable();
        while blocks.peek().is_some() {
            // In batches, so that an early error ends the work, and it is the first that is reported.
            let batch = blocks.by_ref().take(4 * rayon::current_num_threads());
            let batch = batch.collect::<Result<Vec<_>, _>>()?;
            for read in batch.par_iter().map(|block| reader.block(block)).collect::<Vec<_>>() {
                let (rows, labels) = read?;
                all.append(rows);
                let columns = (0..groupers.len()).cycle();
                labels.into_iter().zip(columns).for_each(|(label, at)| groupers[at].push(label));
            }
        }
        Ok((all, groupers.into_iter().map(Grouper::finish).collect()))
    }

    /// The decimal mark, if the numbers must be read again because the other one groups thousands.
    fn thousands(&self, Rows { clues, units, .. }: &Rows) -> Result<Option<DecimalMark>, Error> {
        let mut all = Clues::default();
        clues.iter().for_each(|column| all.merge(column));
        for (at, &(column, _)) in self.numbers.iter().enumerate().filter(|_| self.mark.is_none()) {
            // Beside `998 mV`, `1.002 V` is no thousand.
            let has_one_unit = units[at].iter().all(|(_, unit)| *unit == units[at][0].1);
            match clues[at].settle(&all, self.layout.customary_mark(), has_one_unit) {
                Ok(None) => {}
                Ok(mark) => return Ok(mark),
                Err((line, text)) => {
                    return Err(self.layout.cell_error(
                        *line,
                        column,
                        text,
                        CellProblem::AmbiguousMark,
                    ));
                }
            }
        }
        Ok(None)
    }

    /// Takes out the rows that are statistics. The error is a row that may be one.
    fn pass_summaries(&self, rows: &mut Rows, labels: &mut [Groups]) -> Result<(), usize> {
        let found = summaries::find(&rows.odd, &rows.values, self.numbers.len())?;
        if !found.is_empty() {
            labels
                .iter_mut()
                .for_each(|groups| groups.retain(|row| found.binary_search(&row).is_err()));
            rows.remove(&found);
        }
        let has_no_pattern =
            |column: &Profile| column.role == Role::Numbers || column.pattern <= Some(Class::Words);
        if self.numbers.len() > 1
            || self.gaps == Gaps::Refuse
            || !has_no_pattern(&self.layout.columns[0])
        {
            return Ok(());
        }
        let line = |row| rows.record.line_of(row);
        let is_after_gap = |row| {
            let is_passed = |passed: &PassedOver| {
                passed.reason != Reason::Comment && passed.lines.contains(&(line(row) - 1))
            };
            line(row) - line(row - 1) > line(row - 1) - line(row - 2)
                && !rows.record.passed_over.iter().any(is_passed)
        };
        summaries::unlabelled(&rows.values, is_after_gap).map_or(Ok(()), Err)
    }
}

impl Rows {
    fn new(width: usize) -> Self {
        Self {
            units: vec![Vec::new(); width],
            clues: vec![Clues::default(); width],
            ..Self::default()
        }
    }

    /// One column of numbers. A lone one is moved out.
    pub fn take_column(&mut self, at: usize) -> Numbers {
        let width = self.units.len();
        let values = match width {
            1 => std::mem::take(&mut self.values),
            _ => self.values[at..].iter().step_by(width).copied().collect(),
        };
        let bounds = self.bounds.iter().filter(|bound| bound.0 % width == at);
        let bounds = bounds.map(|&(place, is_below)| (place / width, is_below)).collect();
        Numbers { heading: self.record.columns[at].heading(), values, bounds, asked: None }
    }

    fn append(&mut self, mut later: Self) {
        let (rows, values) = (self.record.rows, self.values.len());
        self.values.extend(later.values);
        self.bounds.extend(later.bounds.into_iter().map(|(at, is_below)| (values + at, is_below)));
        later.odd.iter_mut().for_each(|odd| odd.row += rows);
        self.odd.extend(later.odd);
        self.clues.iter_mut().zip(&later.clues).for_each(|(clues, later)| clues.merge(later));
        for (units, later) in self.units.iter_mut().zip(later.units) {
            units.extend(later.into_iter().map(|(row, unit)| (rows + row, unit)));
        }
        self.record.append(later.record);
    }

    fn remove(&mut self, summaries: &[usize]) {
        let width = self.units.len();
        let mut places = (0..).map(|at| summaries.binary_search(&(at / width)).is_err());
        self.values.retain(|_| places.next() == Some(true));
        self.bounds.retain_mut(|(at, _)| {
            summaries.binary_search(&(*at / width)).map_err(|above| *at -= above * width).is_err()
        });
        for (row, _) in self.units.iter_mut().flatten() {
            *row -= summaries.partition_point(|summary| summary < row);
        }
        self.record.remove(summaries);
    }
}
