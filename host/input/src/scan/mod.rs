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
    CellProblem, Domain, Error, Gaps, Groups, MAX_ROWS, Numbers, Origin, Record, RowProblem,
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
    /// The lines that have turned out to be statistics.
    pub summaries: Vec<u64>,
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

impl Scan<'_> {
    pub fn run(&mut self, source: &Source) -> Result<(Rows, Vec<Groups>), Error> {
        if let Some((line, problem)) = self.layout.doubt {
            return Err(Error::Row { line, problem });
        }
        let (mut rows, labels) = self.read(source)?;
        let refuse =
            |row| Error::Row { line: rows.record.line_of(row), problem: RowProblem::Summary };
        // Two things show only in all the rows. Either is rare, and then they are read again.
        if self.summaries.is_empty() {
            let found =
                summaries::find(&rows.odd, &rows.values, self.numbers.len()).map_err(refuse)?;
            self.summaries = found.into_iter().map(|row| rows.record.line_of(row)).collect();
            if !self.summaries.is_empty() {
                drop((rows, labels));
                return self.run(source);
            }
        }
        if let Some(mark) = self.thousands(&rows)? {
            self.mark = Some(mark);
            drop((rows, labels));
            return self.run(source);
        }
        let first = &self.layout.columns[0];
        let has_pattern = first.role != Role::Numbers && first.pattern > Some(Class::Words);
        if self.numbers.len() == 1 && self.gaps != Gaps::Refuse && !has_pattern {
            summaries::unlabelled(&rows.values, &rows.record).map_err(refuse)?;
        }
        let separate = Groups::join_all(self.separate.iter().map(|&at| labels[at].clone()));
        for (at, &(column, _)) in self.numbers.iter().enumerate() {
            let Profile { name, unit, .. } = &self.layout.columns[column];
            let (unit, converted_from) =
                rows.convert(at, unit.as_deref(), self.gaps, separate.as_ref())?;
            let (name, position) = (name.clone(), self.layout.position(column));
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
            let error = |(line, text): &(u64, String)| {
                self.layout.cell_error(*line, column, text, CellProblem::AmbiguousMark)
            };
            let settled = clues[at].settle(&all, self.layout.customary_mark(), has_one_unit);
            if let Some(mark) = settled.map_err(error)? {
                return Ok(Some(mark));
            }
        }
        Ok(None)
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
        Numbers { heading: self.record.columns[at].heading(), values, bounds }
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
}
