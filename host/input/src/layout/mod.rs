//! How a file is laid out, as its first lines show it, and what each of its lines is.
//!
//! Each separator gives a guess of a table: the rows of one shape, below a header and
//! any settings. The dialect that explains most is taken, unless labels explain the lines as
//! well, which makes a log, or there is only one row, which makes a list.

mod columns;
mod dialect;
mod guess;
mod header;
mod list;
mod log;
mod profile;
mod settings;
mod shape;

use log::{Log, Row};
pub(crate) use profile::{Profile, Role};
pub(crate) use shape::Class;

use crate::text::lines::{self, Dialect, Line, Separator, filled, unescape};
use crate::text::number::{DecimalMark, is_number};
use crate::text::source::{Block, Source};
use crate::text::{units, words};
use crate::{CellProblem, Error, Reason, RowProblem};

/// The layout is judged from this many lines, comments aside.
const SAMPLE: usize = 1200;

/// What the caller will ask for, which settles some layouts that the text leaves open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Hints {
    pub names: Vec<String>,
    /// Whether one column is enough. It may then be written on one line.
    pub is_list: bool,
}

impl Hints {
    fn names(&self) -> Vec<&str> {
        self.names.iter().map(|name| name.trim()).collect()
    }
}

#[derive(Debug)]
pub(crate) enum Form {
    Table,
    /// The items of a list on one line.
    List(Vec<String>),
    /// A column for each label.
    Log(Log),
    /// The columns `label` and `value`, which hold these columns of a log one below the other.
    Stacked(Log, Vec<(usize, String)>),
}

#[derive(Debug)]
pub(crate) struct Layout {
    pub dialect: Dialect,
    pub form: Form,
    pub columns: Vec<Profile>,
    pub header_line: Option<u64>,
    /// A first row that may or may not be data. It leaves the names of the columns as they are.
    pub doubt: Option<(u64, RowProblem)>,
    /// The line of the first row.
    start: u64,
}

impl Layout {
    pub fn find(source: &Source, hints: &Hints, mark: Option<DecimalMark>) -> Result<Self, Error> {
        let (head, is_all) = source.head()?;
        let table = dialect::likeliest(&head, hints, mark)?;
        let is_list = hints.is_list && is_all && table.rows.len() == 1 && !table.header_fits();
        if let Some((log, rows)) = Log::find(&head, &table, &hints.names()) {
            return Self::of_log(log, &rows, table.dialect, hints);
        }
        let first = table.rows.first().ok_or(Error::Empty)?;
        let ambiguous = |(at, text)| Error::cell(first.line, at, text, CellProblem::AmbiguousComma);
        let (form, columns) = if is_list {
            let (name, items) = list::split(first.text, table.dialect).map_err(ambiguous)?;
            let name = name.map_or_else(|| table.names().join(" "), String::from);
            let rows: Vec<_> = items.chunks(1).take(SAMPLE).collect();
            let columns = profile::all(&[name], &[], &rows);
            (Form::List(items.into_iter().map(String::from).collect()), columns)
        } else if table.has_rival {
            return Err(ambiguous((0, first.text)));
        } else {
            let mut names: Vec<_> = table.names().iter().map(|name| unescape(name)).collect();
            let rows: Vec<_> = table.rows.iter().map(|row| &row.cells[..]).collect();
            names.resize(
                if names.is_empty() { table.shape.width } else { names.len() },
                String::new(),
            );
            (Form::Table, profile::all(&names, &table.units, &rows))
        };
        let header_line = table.header.as_ref().map(|header| header.line);
        Ok(Self {
            dialect: table.dialect,
            form,
            columns,
            header_line,
            doubt: table.doubt,
            start: first.line,
        })
    }

    fn of_log(log: Log, rows: &[Row], dialect: Dialect, hints: &Hints) -> Result<Self, Error> {
        let (start, names) = (rows.first().ok_or(Error::Empty)?.0, log.names());
        let rows: Vec<_> = rows.iter().map(|(_, cells)| &cells[..]).collect();
        let columns = profile::all(&names, &[], &rows);
        let has_label = |names: &[String]| names.iter().any(|name| words::is_called(name, "label"));
        let (form, columns) = if has_label(&hints.names) && !has_label(&names) {
            let holds_readings = |(at, name): &(usize, String)| match columns[*at].role {
                Role::Rising => !words::names_time(name),
                role => role == Role::Numbers,
            };
            let stacked = names.into_iter().enumerate().filter(holds_readings).collect();
            let names = ["label", "value"].map(String::from);
            (Form::Stacked(log, stacked), profile::all(&names, &[], &[&["label", "0.5"]]))
        } else {
            (Form::Log(log), columns)
        };
        let dialect = Dialect { separator: Separator::Line, ..dialect };
        Ok(Self { dialect, form, columns, header_line: None, doubt: None, start })
    }

    /// The decimal mark that goes with the separator.
    pub fn customary_mark(&self) -> DecimalMark {
        let has_semicolons = self.dialect.separator.byte() == Some(b';');
        if has_semicolons { DecimalMark::Comma } else { DecimalMark::Point }
    }

    /// Visits each line that is not blank, with its cells or with the reason why it is no row.
    #[inline(always)]
    pub fn account<'a>(
        &'a self,
        block: &'a Block,
        mut visit: impl FnMut(u64, Result<&[&'a str], Reason>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (mut lines, mut row) = (self.dialect.lines(&block.text, block.line), Vec::new());
        while let Some(line) = lines.next() {
            let (number, cells) = (line.number, filled(&lines.cells));
            let refuse = |problem| Error::Row { line: number, problem };
            match &self.form {
                _ if cells.is_empty() || Some(number) == self.header_line => {}
                _ if number < self.start => visit(number, Err(Reason::Preamble))?,
                _ if line.is_comment || self.is_rule(line) => visit(number, Err(Reason::Comment))?,
                _ if line.swallows_rows => return Err(refuse(RowProblem::OpenQuote)),
                Form::Table => {
                    self.check_width(cells).map_err(refuse)?;
                    visit(number, Ok(&lines.cells))?;
                }
                Form::List(items) => {
                    items.iter().try_for_each(|item| visit(number, Ok(&[item])))?
                }
                Form::Log(log) | Form::Stacked(log, _) if !log.place(line.text, &mut row) => {
                    return Err(refuse(RowProblem::RepeatedLabel));
                }
                _ if filled(&row).is_empty() => visit(number, Err(Reason::Message))?,
                Form::Log(_) => visit(number, Ok(&row))?,
                Form::Stacked(_, stacked) => {
                    let mut filled = stacked.iter().filter(|(at, _)| !row[*at].is_empty());
                    filled.try_for_each(|(at, label)| visit(number, Ok(&[label, row[*at]])))?;
                }
            }
        }
        Ok(())
    }

    /// In a single column, a few dashes are a missing value instead.
    #[inline(always)]
    fn is_rule(&self, line: Line) -> bool {
        let is_gap = || {
            self.columns.len() == 1 && line.text.len() < 8 && words::is_missing(line.text.trim())
        };
        !line.text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '"')
            && lines::is_rule(line.text)
            && !(is_gap() && matches!(self.form, Form::Table))
    }

    /// Refuses a row whose cells may have slid into other columns.
    #[inline(always)]
    fn check_width(&self, cells: &[&str]) -> Result<(), RowProblem> {
        let (found, expected) = (cells.len(), self.columns.len());
        if found == expected {
            return Ok(());
        }
        let is_spaced = self.dialect.separator.is_blank();
        let is_safe = match cells.get(expected) {
            // Past the header may stand a remark, but no number and no unit.
            Some(extra) if is_number(extra) || units::is_unit(extra) && !units::is_flag(extra) => {
                false
            }
            Some(extra) => {
                extra.is_empty()
                    || is_number(cells[expected - 1])
                    || words::is_gap(cells[expected - 1]) && !cells[expected - 1].is_empty()
                    || is_spaced && self.header_line.is_none()
            }
            // Between spaces, an empty cell shifts the others.
            None => {
                !is_spaced
                    || self.columns[found..]
                        .iter()
                        .all(|column| column.name.is_none() && !column.is_numeric)
            }
        };
        if is_safe { Ok(()) } else { Err(RowProblem::Width { found, expected }) }
    }

    pub fn cell_error(&self, line: u64, column: usize, text: &str, problem: CellProblem) -> Error {
        let name =
            self.columns.get(column).or(self.columns.first()).and_then(|own| own.name.clone());
        Error::Cell { line, column: self.position(column), name, text: unescape(text), problem }
    }
}
