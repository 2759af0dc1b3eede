//! Taking the numbers out of one row, and looking at the cells beside them.

use super::summaries::Odd;
use super::{Rows, Scan};
use crate::layout::{Class, Form, Role};
use crate::text::lines::{COMMA, cell, filled};
use crate::text::number::{self, is_digits, is_number, starts_with_digit};
use crate::text::source::Block;
use crate::text::{units, words};
use crate::{CellProblem, Domain, Error, Gaps, Reading, Reason, RowProblem};

/// What SCPI instruments send for an overload (9.9E37), or for no number (9.91E37).
const OVERLOADS: std::ops::RangeInclusive<f64> = 9.9e37..=1e38;

/// A column of numbers, with those of their sign and their unit.
struct Field {
    column: usize,
    domain: Domain,
    sign: Option<usize>,
    unit: Option<usize>,
}

pub(super) struct Reader<'a> {
    scan: &'a Scan<'a>,
    fields: Vec<Field>,
    /// The columns whose labels may betray a row of statistics, with their patterns.
    patterns: Vec<(usize, Class)>,
    /// The columns that should hold no number.
    bare: Vec<usize>,
}

impl<'a> Reader<'a> {
    pub fn new(scan: &'a Scan) -> Self {
        let (layout, columns) = (scan.layout, &scan.layout.columns);
        let read: Vec<usize> = scan.numbers.iter().map(|number| number.0).collect();
        let field = |&(column, domain): &(usize, Domain)| {
            let has_unit = domain.has_unit() && scan.gaps != Gaps::Refuse;
            let unit = has_unit.then(|| layout.unit_column(column, &read)).flatten();
            let unit = unit.filter(|at| !scan.labels.contains(at) || !scan.separate.is_empty());
            Field { column, domain, sign: layout.sign_column(column), unit }
        };
        let unread = layout.those(&read, |_| matches!(layout.form, Form::Table));
        let holds_labels = |&&at: &&usize| at == 0 || columns[at].role != Role::Numbers;
        let follows_fractions =
            |at: usize| at > 0 && columns[at - 1].is_numeric && columns[at - 1].mark.is_some();
        let is_bare = |&at: &usize| {
            layout.dialect.separator == COMMA && !columns[at].is_numeric && follows_fractions(at)
                || scan.is_guess && columns[at].role == Role::Empty
        };
        Self {
            scan,
            fields: scan.numbers.iter().map(field).collect(),
            patterns: unread
                .iter()
                .filter(holds_labels)
                .filter_map(|&at| Some((at, columns[at].pattern?)))
                .collect(),
            bare: unread.into_iter().filter(is_bare).collect(),
        }
    }

    /// A block's numbers, and its labels row by row.
    pub fn block<'b>(&'b self, block: &'b Block) -> Result<(Rows, Vec<&'b str>), Error> {
        let (mut rows, mut labels) = (Rows::new(self.fields.len()), Vec::new());
        self.scan.layout.account(block, |line, cells| {
            let cells = match cells {
                Ok(_) if self.scan.summaries.binary_search(&line).is_ok() => Err(Reason::Summary),
                Ok(cells) => self.numbers(line, cells, &mut rows)?.map_or(Ok(cells), Err),
                passed => passed,
            };
            match cells {
                Ok(cells) => {
                    self.bare.iter().try_for_each(|&at| self.check_bare(line, cells, at))?;
                    if let Some(odd) = self.odd_label(rows.record.rows, cells) {
                        rows.odd.push(odd);
                    }
                    self.scan.labels.iter().for_each(|&at| labels.push(cell(cells, at)));
                    rows.record.push(line);
                }
                Err(reason) => rows.record.pass(line, reason),
            }
            Ok(())
        })?;
        Ok((rows, labels))
    }

    /// Takes a row's numbers, or else gives the reason to pass over it.
    #[inline(always)]
    fn numbers(&self, line: u64, cells: &[&str], rows: &mut Rows) -> Result<Option<Reason>, Error> {
        let (Scan { layout, gaps, mark, missing, .. }, start) = (self.scan, rows.values.len());
        let (mut lacking, mut reason) = (0, Reason::OtherLabel);
        for (at, field) in self.fields.iter().enumerate() {
            let text = cell(cells, field.column);
            let sign = field.sign.filter(|_| is_number(text)).map(|sign| cell(cells, sign));
            let signed = sign.map(|sign| [sign.trim_start_matches('='), text].concat());
            let text = signed.as_deref().unwrap_or(text);
            let is_list = matches!(layout.form, Form::List(_));
            let place = if is_list { rows.record.rows + rows.record.skipped } else { field.column };
            let error = |problem| layout.cell_error(line, place, text, problem);
            let parsed =
                number::parse(text, *mark).filter(|_| missing.is_empty() || !self.is_listed(text));
            match parsed {
                Some(parsed)
                    if !OVERLOADS.contains(&parsed.reading.number().abs())
                        || *gaps == Gaps::Refuse =>
                {
                    field.domain.check(parsed.reading).map_err(error)?;
                    rows.clues[at].add(parsed.clue, line, text);
                    let beside = field.unit.filter(|_| parsed.unit.is_empty());
                    rows.push(at, parsed.reading, beside.map_or(parsed.unit, |at| cell(cells, at)));
                }
                None if field.domain.has_infinity() && text.parse() == Ok(f64::INFINITY) => {
                    rows.values.push(f64::INFINITY);
                }
                None if field.column >= cells.len()
                    && (*gaps != Gaps::Keep || !cells.iter().any(|cell| is_number(cell))) =>
                {
                    let (found, expected) = (cells.len(), layout.columns.len());
                    return Err(Error::Row {
                        line,
                        problem: RowProblem::Width { found, expected },
                    });
                }
                _ => {
                    reason = reason.min(self.gap(text, parsed.is_some()).map_err(error)?);
                    lacking += 1;
                    rows.values.push(f64::NAN);
                }
            }
        }
        if lacking == 0 || *gaps == Gaps::Keep && lacking < self.fields.len() {
            return Ok(None);
        }
        rows.values.truncate(start);
        while rows.bounds.pop_if(|bound| bound.0 >= start).is_some() {}
        Ok(Some(reason))
    }

    fn is_listed(&self, text: &str) -> bool {
        let is_equal =
            |word: &str| number::value(word).is_some_and(|code| number::value(text) == Some(code));
        self.scan.missing.iter().any(|word| word.eq_ignore_ascii_case(text) || is_equal(word))
    }

    /// Why a cell gives no number, if that is allowed.
    #[cold]
    fn gap(&self, text: &str, is_overload: bool) -> Result<Reason, CellProblem> {
        let with_unit = text.split_once(' ').or(text.split_at_checked("nan".len()));
        let with_unit = with_unit
            .filter(|(_, unit)| units::leading(unit.trim()).is_some() && !words::is_gap(text));
        let word = with_unit.map_or(text, |(word, _)| word);
        let reason = match () {
            _ if text.is_empty() && matches!(self.scan.layout.form, Form::Log(_)) => {
                return Ok(Reason::OtherLabel);
            }
            _ if is_overload || words::is_overload(word) => Some(Reason::Overload),
            _ => (words::is_missing(word) || self.is_listed(text)).then_some(Reason::Missing),
        };
        match self.scan.gaps {
            Gaps::Refuse => Err(reason.map_or(CellProblem::Unusable, |_| CellProblem::Missing)),
            Gaps::Skip | Gaps::Keep => reason.ok_or(CellProblem::NotANumber),
        }
    }

    /// Refuses a number where none belongs: a decimal comma has pushed it there, or it is a reading.
    fn check_bare(&self, line: u64, cells: &[&str], at: usize) -> Result<(), Error> {
        let layout = self.scan.layout;
        let is_split = |&left: &usize| {
            layout.dialect.separator == COMMA
                && layout.columns[left].mark.is_some()
                && is_digits(cells[left].trim_start_matches('-'))
                && starts_with_digit(cells[left + 1])
        };
        if cell(cells, at).is_empty() || !is_number(cells[at]) {
            Ok(())
        } else if let Some(left) = (0..at).find(is_split) {
            Err(layout.cell_error(
                line,
                left,
                &cells[left..=left + 1].join(","),
                CellProblem::Split,
            ))
        } else if self.scan.is_guess && layout.columns[at].role == Role::Empty {
            Err(Error::SeveralColumns(layout.names([self.fields[0].column, at])))
        } else {
            Ok(())
        }
    }

    /// The label that speaks most for a row of statistics.
    #[inline(always)]
    fn odd_label(&self, row: usize, cells: &[&str]) -> Option<Odd> {
        // A word to the right that has a cell after it labels that cell.
        let is_own = |at: usize| {
            at < self.fields[0].column || at + 1 == filled(cells).len() && !cells[at - 1].is_empty()
        };
        let mut strongest = None;
        for &(at, pattern) in self.patterns.iter().filter(|(at, _)| is_own(*at)) {
            if let odd @ Some(_) = Odd::of(row, cell(cells, at), pattern) {
                strongest = strongest.max(odd);
            }
        }
        strongest
    }
}

impl Rows {
    /// Adds a number to the row that is being read.
    #[inline(always)]
    fn push(&mut self, column: usize, reading: Reading, unit: &str) {
        let is_same = |(_, last): &(usize, String)| {
            last.len() == unit.len() && (unit.is_empty() || last == unit)
        };
        if !self.units[column].last().is_some_and(is_same) {
            self.units[column].push((self.record.rows, unit.into()));
        }
        if !matches!(reading, Reading::Value(_)) {
            self.bounds.push((self.values.len(), matches!(reading, Reading::Below(_))));
        }
        self.values.push(reading.number());
    }
}
