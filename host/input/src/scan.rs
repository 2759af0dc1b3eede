//! Reading the chosen columns of every row.

use std::collections::HashMap;

use rayon::prelude::*;

use crate::cells::{Separator, filled};
use crate::groups::Grouper;
use crate::layout::{Form, Layout};
use crate::number::{self, Clues, DecimalMark, is_digits, is_number, starts_with_digit};
use crate::source::{Block, Source};
use crate::summaries::{self, Odd};
use crate::{
    CellProblem, Domain, Error, Gaps, Groups, Kind, MAX_ROWS, Origin, Reading, Reason, Record,
    RowProblem, units, words,
};

/// What SCPI instruments send for an overload (9.9E37), or for no number (9.91E37).
const OVERLOADS: std::ops::RangeInclusive<f64> = 9.9e37..=1e38;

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

/// The columns beside the chosen ones that bear on them.
struct Beside {
    /// For each chosen column, those of its sign and of its unit.
    parts: Vec<(Option<usize>, Option<usize>)>,
    /// Those whose labels may betray a row of statistics.
    labels: Vec<usize>,
    /// Those that should hold no number.
    bare: Vec<usize>,
}

impl<'a> Scan<'a> {
    pub fn run(self, source: &Source) -> Result<(Rows, Vec<Groups>), Error> {
        let (beside, width) = (self.beside(), self.numbers.len());
        let (mut all, mut groupers) = (self.no_rows(), vec![Grouper::default(); self.labels.len()]);
        let mut blocks = source.blocks(1 << 19)?.peekable();
        while blocks.peek().is_some() {
            // In batches, so that an early error ends the work, and it is the first that is reported.
            let batch = blocks
                .by_ref()
                .take(4 * rayon::current_num_threads())
                .collect::<Result<Vec<_>, _>>()?;
            for read in
                batch.par_iter().map(|block| self.read_block(block, &beside)).collect::<Vec<_>>()
            {
                let (rows, labels) = read?;
                all.append(rows);
                labels
                    .into_iter()
                    .zip((0..groupers.len()).cycle())
                    .for_each(|(label, at)| groupers[at].push(label));
            }
        }
        if let Some(mark) = self.thousands(&all.clues)? {
            return Self { mark: Some(mark), ..self }.run(source);
        }
        let mut labels: Vec<Groups> = groupers.into_iter().map(Grouper::finish).collect();
        let refuse =
            |row| Error::Row { line: all.record.line_of(row), problem: RowProblem::Summary };
        let summaries = summaries::find(&all.odd, &all.values, width).map_err(refuse)?;
        let is_bare = self.layout.columns.iter().all(|column| column.kind == Kind::Numbers);
        if is_bare && width == 1 && self.gaps != Gaps::Refuse {
            let line = |row| all.record.line_of(row);
            let is_after_gap =
                |row| line(row) > line(row - 1) + 1 && line(row - 1) - line(0) < row as u64;
            summaries::unlabelled(&all.values, is_after_gap)
                .map_or(Ok(()), |row| Err(refuse(row)))?;
        }
        let separate = Groups::join_all(self.separate.iter().map(|&at| labels[at].clone()));
        (0..width).try_for_each(|at| self.convert(at, &mut all, &summaries, separate.as_ref()))?;
        if !summaries.is_empty() {
            let is_kept = |row: usize| summaries.binary_search(&row).is_err();
            labels.iter_mut().for_each(|groups| groups.retain(is_kept));
            all.remove(&summaries, width);
        }
        all.record.header_line = self.layout.header_line;
        match all.record.rows as u64 {
            0 => Err(Error::Empty),
            1..=MAX_ROWS => Ok((all, labels)),
            _ => Err(Error::TooManyRows),
        }
    }

    fn no_rows(&self) -> Rows {
        let width = self.numbers.len();
        Rows {
            units: vec![Vec::new(); width],
            clues: vec![Clues::default(); width],
            ..Rows::default()
        }
    }

    fn beside(&self) -> Beside {
        let (layout, columns) = (self.layout, &self.layout.columns);
        let read: Vec<usize> = self.numbers.iter().map(|number| number.0).collect();
        let parts = self.numbers.iter().map(|&(at, domain)| {
            let has_unit = domain.has_unit() && self.gaps != Gaps::Refuse;
            (
                layout.sign_column(at),
                has_unit
                    .then(|| layout.unit_column(at, &read))
                    .flatten()
                    .filter(|at| !self.labels.contains(at) || !self.separate.is_empty()),
            )
        });
        let unread = || {
            (0..columns.len()).filter(|at| matches!(layout.form, Form::Table) && !read.contains(at))
        };
        let may_spill = |at: usize| {
            layout.dialect.separator == Separator::Comma
                && at > 0
                && columns[at - 1].is_usually_numeric
                && columns[at - 1].mark.is_some()
        };
        let bare = unread().filter(|&at| {
            !columns[at].is_usually_numeric && may_spill(at)
                || self.is_guess && columns[at].kind == Kind::Empty
        });
        Beside {
            parts: parts.collect(),
            labels: unread().filter(|&at| columns[at].kind != Kind::Numbers || at == 0).collect(),
            bare: bare.collect(),
        }
    }

    /// A block's numbers, and its labels row by row.
    fn read_block<'b>(
        &self,
        block: &'b Block,
        beside: &Beside,
    ) -> Result<(Rows, Vec<&'b str>), Error>
    where
        'a: 'b,
    {
        let (mut rows, mut labels) = (self.no_rows(), Vec::new());
        self.layout.account(block, |line, cells| {
            match cells.map(|cells| (cells, self.read_numbers(line, cells, beside, &mut rows))) {
                Ok((_, Err(error))) => return Err(error),
                Ok((_, Ok(Some(reason)))) | Err(reason) => rows.record.pass(line, reason),
                Ok((cells, Ok(None))) => {
                    if !(beside.labels.is_empty() && beside.bare.is_empty()) {
                        self.look_beside(line, cells, beside, &mut rows)?;
                    }
                    self.labels
                        .iter()
                        .for_each(|&at| labels.push(cells.get(at).copied().unwrap_or_default()));
                    rows.record.push(line);
                }
            }
            Ok(())
        })?;
        Ok((rows, labels))
    }

    /// Takes a row's numbers, or else gives the reason to pass over it.
    #[inline(always)]
    fn read_numbers(
        &self,
        line: u64,
        cells: &[&str],
        beside: &Beside,
        rows: &mut Rows,
    ) -> Result<Option<Reason>, Error> {
        let (start, row, cell) = (rows.values.len(), rows.record.rows, |at: usize| {
            cells.get(at).copied().unwrap_or_default()
        });
        let (mut gaps, mut reason) = (0, Reason::OtherLabel);
        for (at, (&(column, domain), &(sign, unit))) in
            self.numbers.iter().zip(&beside.parts).enumerate()
        {
            let signed = sign
                .filter(|_| is_number(cell(column)))
                .map(|sign| [cell(sign).trim_start_matches('='), cell(column)].concat());
            let text = signed.as_deref().unwrap_or(cell(column));
            let item = if let Form::List(_) = self.layout.form {
                row + rows.record.skipped
            } else {
                column
            };
            let error = |problem| self.layout.cell_error(line, item, text, problem);
            let parsed = number::parse(text, self.mark)
                .filter(|_| self.missing.is_empty() || !self.is_listed(text));
            let value = match parsed {
                Some(parsed)
                    if !OVERLOADS.contains(&parsed.reading.number().abs())
                        || self.gaps == Gaps::Refuse =>
                {
                    domain.check(parsed.reading).map_err(error)?;
                    rows.clues[at].add(parsed.clue, line, text);
                    let unit = if let (Some(at), "") = (unit, parsed.unit) {
                        cell(at)
                    } else {
                        parsed.unit
                    };
                    if !rows.units[at].last().is_some_and(|(_, last)| {
                        last.len() == unit.len() && (unit.is_empty() || last == unit)
                    }) {
                        rows.units[at].push((row, unit.into()));
                    }
                    if !matches!(parsed.reading, Reading::Value(_)) {
                        rows.bounds.push((start + at, matches!(parsed.reading, Reading::Below(_))));
                    }
                    parsed.reading.number()
                }
                None if matches!(
                    domain,
                    Domain::PositiveOrInfinite | Domain::NonNegativeOrInfinite
                ) && text.parse() == Ok(f64::INFINITY) =>
                {
                    f64::INFINITY
                }
                None if column >= cells.len()
                    && (self.gaps != Gaps::Keep || !cells.iter().any(|cell| is_number(cell))) =>
                {
                    let problem = RowProblem::Width {
                        found: cells.len(),
                        expected: self.layout.columns.len(),
                    };
                    return Err(Error::Row { line, problem });
                }
                _ => {
                    reason = reason.min(self.gap(text, parsed.is_some()).map_err(error)?);
                    gaps += 1;
                    f64::NAN
                }
            };
            rows.values.push(value);
        }
        if gaps == 0 || self.gaps == Gaps::Keep && gaps < self.numbers.len() {
            return Ok(None);
        }
        rows.values.truncate(start);
        while rows.bounds.pop_if(|bound| bound.0 >= start).is_some() {}
        Ok(Some(reason))
    }

    fn is_listed(&self, text: &str) -> bool {
        let is_equal =
            |word: &str| number::value(word).is_some_and(|code| number::value(text) == Some(code));
        self.missing.iter().any(|word| word.eq_ignore_ascii_case(text) || is_equal(word))
    }

    /// Why a cell gives no number, if that is allowed.
    #[cold]
    fn gap(&self, text: &str, is_overload: bool) -> Result<Reason, CellProblem> {
        let word = text
            .split_once(' ')
            .filter(|(_, unit)| units::leading(unit.trim()).is_some())
            .map_or(text, |(word, _)| word);
        let reason = match () {
            _ if text.is_empty() && matches!(self.layout.form, Form::Log(_)) => Reason::OtherLabel,
            _ if is_overload || words::is_overload(word) => Reason::Overload,
            _ if words::is_missing(word) || self.is_listed(text) => Reason::Missing,
            _ if self.gaps == Gaps::Refuse => return Err(CellProblem::Unusable),
            _ => return Err(CellProblem::NotANumber),
        };
        if self.gaps == Gaps::Refuse && reason != Reason::OtherLabel {
            Err(CellProblem::Missing)
        } else {
            Ok(reason)
        }
    }

    /// Notes a label that may betray a row of statistics, and refuses a number where none belongs.
    fn look_beside(
        &self,
        line: u64,
        cells: &[&str],
        beside: &Beside,
        rows: &mut Rows,
    ) -> Result<(), Error> {
        let (layout, first, cell) = (self.layout, self.numbers[0].0, |at: usize| {
            cells.get(at).copied().unwrap_or_default()
        });
        for &at in beside.bare.iter().filter(|&&at| !cell(at).is_empty() && is_number(cell(at))) {
            let is_split = |pair: usize| {
                layout.columns[pair].mark.is_some()
                    && is_digits(cell(pair).trim_start_matches('-'))
                    && starts_with_digit(cell(pair + 1))
            };
            if let Some(left) =
                (0..at).find(|&pair| layout.dialect.separator == Separator::Comma && is_split(pair))
            {
                return Err(layout.cell_error(
                    line,
                    left,
                    &cells[left..=left + 1].join(","),
                    CellProblem::Split,
                ));
            } else if self.is_guess && layout.columns[at].kind == Kind::Empty {
                return Err(Error::SeveralColumns(layout.names([first, at])));
            }
        }
        // A word to the right that has a cell after it labels that cell.
        let labels = beside.labels.iter().filter(|&&at| {
            at < first
                || at + 1 >= filled(cells).len() && !cell(at - 1).is_empty() && !cell(at).is_empty()
        });
        let odd = labels
            .filter_map(|&at| Odd::of(rows.record.rows, cell(at), layout.columns[at].pattern));
        rows.odd.extend(odd.max_by_key(Odd::weight));
        Ok(())
    }

    /// The decimal mark, if the numbers must be read again because the other one groups thousands.
    fn thousands(&self, clues: &[Clues]) -> Result<Option<DecimalMark>, Error> {
        let mut all = Clues::default();
        clues.iter().for_each(|column| all.merge(column));
        let settled = clues.iter().zip(&self.numbers).filter(|_| self.mark.is_none()).map(
            |(clues, &(column, _))| {
                let error = |(line, text): &(u64, String)| {
                    self.layout.cell_error(*line, column, text, CellProblem::AmbiguousMark)
                };
                clues.settle(&all, self.layout.customary_mark()).map_err(error)
            },
        );
        settled.filter_map(Result::transpose).next().transpose()
    }

    /// Brings a column to one unit, or to one for each of the `separate` groups, and records it.
    fn convert(
        &self,
        at: usize,
        rows: &mut Rows,
        summaries: &[usize],
        separate: Option<&Groups>,
    ) -> Result<(), Error> {
        let (Rows { values, record, units: changes, .. }, column) = (rows, self.numbers[at].0);
        let (profile, changes) = (&self.layout.columns[column], &changes[at]);
        let headed = profile.unit.as_deref().unwrap_or_default();
        // An estimate and its standard error must share a unit.
        let leading = record
            .columns
            .first()
            .and_then(|first| first.unit.clone())
            .filter(|_| self.gaps == Gaps::Skip);
        let (mut targets, mut converted_from) = (HashMap::new(), Vec::new());
        let ends = changes.iter().skip(1).map(|change| change.0).chain([record.rows]);
        for ((start, unit), end) in changes.iter().zip(ends) {
            let unit = if unit.is_empty() { headed } else { unit };
            let mut last = None;
            for row in (*start..end).filter(|row| summaries.binary_search(row).is_err()) {
                let group = separate.map(|groups| groups.of_row[row]);
                if last.is_none_or(|(last, _)| last != group) {
                    let preferred = || {
                        leading
                            .as_deref()
                            .into_iter()
                            .chain((changes.len() > 1).then_some(headed))
                            .find(|to| units::shift(unit, to).is_some())
                    };
                    let (target, first) =
                        *targets.entry(group).or_insert_with(|| (preferred().unwrap_or(unit), row));
                    let mixed = || Error::MixedUnits {
                        lines: [first, row].map(|row| record.line_of(row)),
                        units: [target.into(), unit.into()],
                    };
                    let power = units::shift(unit, target).ok_or_else(mixed)?;
                    converted_from.extend(
                        (power != 0 && !converted_from.iter().any(|from| from == unit))
                            .then(|| unit.to_owned()),
                    );
                    last = Some((group, power));
                }
                let value = &mut values[row * self.numbers.len() + at];
                match last.map_or(0, |(_, power)| power) {
                    0 if separate.is_none() => break,
                    power @ 0.. => *value *= 10f64.powi(power),
                    power => *value /= 10f64.powi(-power),
                }
            }
        }
        let unit = targets
            .values()
            .next()
            .map(|target| target.0)
            .filter(|unit| !unit.is_empty() && targets.values().all(|other| other.0 == *unit));
        record.columns.push(Origin {
            name: profile.name.clone(),
            position: self.layout.position(column),
            unit: unit.map(String::from),
            converted_from,
        });
        Ok(())
    }
}

impl Rows {
    fn append(&mut self, later: Self) {
        let (rows, values) = (self.record.rows, self.values.len());
        self.values.extend(later.values);
        self.bounds.extend(later.bounds.into_iter().map(|(at, is_below)| (values + at, is_below)));
        self.odd.extend(later.odd.into_iter().map(|odd| odd.below(rows)));
        self.clues.iter_mut().zip(&later.clues).for_each(|(clues, later)| clues.merge(later));
        for (units, later) in self.units.iter_mut().zip(later.units) {
            let repeats =
                units.last().zip(later.first()).is_some_and(|(last, next)| last.1 == next.1);
            units.extend(
                later.into_iter().skip(usize::from(repeats)).map(|(row, unit)| (rows + row, unit)),
            );
        }
        self.record.append(later.record);
    }

    fn remove(&mut self, summaries: &[usize], width: usize) {
        let mut places = (0..).map(|at| summaries.binary_search(&(at / width)).is_err());
        self.values.retain(|_| places.next() == Some(true));
        self.bounds.retain_mut(|(at, _)| {
            summaries.binary_search(&(*at / width)).map_err(|above| *at -= above * width).is_err()
        });
        self.record.remove(summaries);
    }
}
