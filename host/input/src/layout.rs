//! How a file is laid out, and what each of its lines is.

use crate::cells::{self, Dialect, Separator, filled, unescape};
use crate::columns::{self, Profile};
use crate::log::Log;
use crate::number::{self, DecimalMark, is_digits, is_number, starts_with_digit};
use crate::shape::{SAMPLE, Shape};
use crate::source::{Block, Source};
use crate::{CellProblem, Error, Kind, Reason, RowProblem, list, words};

/// What the caller will ask for, which settles some layouts that the text leaves open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Hints {
    pub names: Vec<String>,
    /// Whether one column is enough. It may then be written on one line.
    pub is_list: bool,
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
    /// The words of a time stamp, which count in the columns' positions.
    pub stamp_words: usize,
    pub header_line: Option<u64>,
    /// The line of the first row.
    start: u64,
}

impl Layout {
    pub fn find(source: &Source, hints: &Hints, mark: Option<DecimalMark>) -> Result<Self, Error> {
        let (head, is_all) = source.head()?;
        let wanted: Vec<&str> = hints.names.iter().map(|name| name.trim()).collect();
        let (dialect, stamp_words) = habits(&head)?;
        let shapes = shapes(&head, dialect, &wanted);
        let (shape, has_rival) = choose(&shapes, hints.is_list, mark);
        if let Some(log) = Self::of_log(&head, dialect, shape, &wanted) {
            return Ok(log);
        }
        let first = shape.rows.first().ok_or(Error::Empty)?;
        let stamp_words = if shape.dialect.separator.is_blank() { stamp_words } else { 0 };
        let error = |column: usize, text: &str| Error::Cell {
            line: first.line,
            column: column + 1,
            name: None,
            text: text.into(),
            problem: CellProblem::AmbiguousComma,
        };
        let (form, columns) =
            if hints.is_list && is_all && shape.rows.len() == 1 && !shape.header_fits() {
                let list =
                    list::split(first.text, mark).map_err(|(item, text)| error(item, text))?;
                let name = list.name.map_or_else(|| shape.names.join(" "), str::to_owned);
                let rows: Vec<_> =
                    list.items.iter().take(100).map(|item| vec![item.as_str()]).collect();
                let columns = columns::profiles(&[name], &[], &rows, 1);
                (Form::List(list.items), columns)
            } else if has_rival {
                return Err(error(0, first.text));
            } else if shape.is_doubtful {
                return Err(Error::Row { line: first.line, problem: RowProblem::CountingHeader });
            } else {
                let names: Vec<String> = shape.names.iter().map(|name| unescape(name)).collect();
                let rows: Vec<_> = shape.rows.iter().map(|row| row.cells.clone()).collect();
                let width = if names.is_empty() { shape.width } else { names.len() };
                let mut columns = columns::profiles(&names, &shape.units, &rows, width);
                shape
                    .numeric
                    .iter()
                    .filter(|&&at| at < width)
                    .for_each(|&at| columns[at].is_usually_numeric = true);
                (Form::Table, columns)
            };
        Ok(Self {
            dialect: shape.dialect,
            form,
            columns,
            stamp_words,
            header_line: shape.header_line,
            start: first.line,
        })
    }

    /// The layout of a log, if labels explain the lines as well as the `table` does.
    fn of_log(head: &str, dialect: Dialect, table: &Shape, wanted: &[&str]) -> Option<Self> {
        let lines: Vec<_> =
            dialect.lines(head, 1).filter(|line| !line.is_comment).take(SAMPLE).collect();
        let log =
            Log::find(&lines.iter().map(|line| line.text).collect::<Vec<_>>(), dialect, wanted);
        let is_spaced = table.dialect.separator.is_blank();
        let support =
            if is_spaced && !table.header_fits() { log.worded.max(log.marked) } else { log.marked };
        let is_by_position = wanted.iter().any(|name| is_digits(name)) && table.support >= support;
        let is_headed =
            table.header_fits() && (!is_spaced || table.is_named) && table.support >= support;
        let start = lines.get(log.first).map_or(0, |line| line.number);
        let settings = table
            .rows
            .iter()
            .filter(|row| support > 2 && row.line < start && row.text.contains([':', '=']))
            .count();
        if support < 2
            || 4 * support + 3 * settings < 3 * table.support
            || is_by_position
            || is_headed
        {
            return None;
        }
        let (mut cells, mut rows, mut start) = (Vec::new(), Vec::new(), None);
        for line in lines {
            let mut row = Vec::new();
            log.place(line.text, &mut cells, &mut row);
            if row.iter().any(|cell| is_number(cell) || !cell.is_empty() && words::is_missing(cell))
            {
                start = start.or(Some(line.number));
                rows.push(row);
            }
        }
        let names = log.names();
        let columns = columns::profiles(&names, &[], &rows, names.len());
        let is_stacked = |name: &&str| {
            name.eq_ignore_ascii_case("label")
                && !names.iter().any(|own| own.eq_ignore_ascii_case(name))
        };
        let (form, columns) = if wanted.iter().any(is_stacked) {
            // Rising numbers with a unit are readings too, unless their label names a time.
            let stacked =
                names.into_iter().enumerate().filter(|(at, name)| match columns[*at].kind {
                    Kind::Index => columns[*at].is_aside && !words::names_time(name),
                    kind => kind == Kind::Numbers,
                });
            let columns = columns::profiles(
                &["label".into(), "value".into()],
                &[],
                &[vec!["label", "0.5"]],
                2,
            );
            (Form::Stacked(log, stacked.collect()), columns)
        } else {
            (Form::Log(log), columns)
        };
        Some(Self { dialect, form, columns, stamp_words: 0, header_line: None, start: start? })
    }

    /// The decimal mark that goes with the separator.
    pub fn customary_mark(&self) -> DecimalMark {
        if self.dialect.separator == Separator::Semicolon {
            DecimalMark::Comma
        } else {
            DecimalMark::Point
        }
    }

    /// Visits each line that is not blank, with its cells or with the reason why it is no row.
    #[inline(always)]
    pub fn account<'a>(
        &'a self,
        block: &'a Block,
        mut visit: impl FnMut(u64, Result<&[&'a str], Reason>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (mut lines, width) = (self.dialect.lines(&block.text, block.line), self.columns.len());
        let (mut labelled, mut row) = (Vec::new(), Vec::new());
        while let Some(line) = lines.next() {
            let (number, cells) = (line.number, filled(&lines.cells));
            let refuse = |problem| Err(Error::Row { line: number, problem });
            let Some(first) = cells.first() else { continue };
            let is_lone_dashes = || {
                width == 1
                    && matches!(self.form, Form::Table)
                    && first.len() < 8
                    && words::is_missing(first)
            };
            if number < self.start {
                if Some(number) != self.header_line {
                    visit(number, Err(Reason::Preamble))?;
                }
            } else if line.is_comment
                || !starts_with_digit(first) && cells::is_rule(line.text) && !is_lone_dashes()
            {
                visit(number, Err(Reason::Comment))?;
            } else if let Form::Table = self.form {
                // Past the header may stand a remark, but a number there has been pushed out of its column.
                let is_remark = || {
                    !is_number(cells[width])
                        && (cells[width].is_empty()
                            || is_number(cells[width - 1])
                            || self.dialect.separator.is_blank() && self.columns[0].name.is_none())
                };
                // Between spaces, an empty cell shifts the others.
                let is_short = || {
                    self.dialect.separator.is_blank()
                        && (self.columns[width - 1].name.is_some()
                            || self.columns[cells.len()..]
                                .iter()
                                .any(|column| column.is_usually_numeric))
                };
                if line.swallows_rows {
                    return refuse(RowProblem::OpenQuote);
                } else if cells.len() > width && !is_remark() || cells.len() < width && is_short() {
                    return refuse(RowProblem::Width { found: cells.len(), expected: width });
                }
                visit(number, Ok(&lines.cells))?;
            } else if let Form::List(items) = &self.form {
                items.iter().try_for_each(|item| visit(number, Ok(&[item])))?;
            } else if let Form::Log(log) | Form::Stacked(log, _) = &self.form {
                if !log.place(line.text, &mut labelled, &mut row) {
                    return refuse(RowProblem::RepeatedLabel);
                } else if filled(&row).is_empty() {
                    visit(number, Err(Reason::Message))?;
                } else if let Form::Stacked(_, stacked) = &self.form {
                    let mut filled = stacked.iter().filter(|(at, _)| !row[*at].is_empty());
                    filled.try_for_each(|(at, label)| visit(number, Ok(&[label, row[*at]])))?;
                } else {
                    visit(number, Ok(&row))?;
                }
            }
        }
        Ok(())
    }

    pub fn cell_error(&self, line: u64, column: usize, text: &str, problem: CellProblem) -> Error {
        let name = self
            .columns
            .get(column)
            .or(self.columns.first())
            .and_then(|column| column.name.clone());
        Error::Cell { line, column: self.position(column), name, text: unescape(text), problem }
    }
}

/// What most lines with a digit have in common, and the number of words in their time stamp.
fn habits(head: &str) -> Result<(Dialect, usize), Error> {
    let mut dialect = Dialect {
        separator: Separator::Nothing,
        is_stamped: false,
        has_dashes: false,
        has_hashes: true,
    };
    let lines: Vec<_> = dialect
        .lines(head, 1)
        .filter(|line| line.text.contains(|c: char| c.is_ascii_digit()))
        .take(SAMPLE)
        .collect();
    // The last ones, since a long preamble has habits of its own.
    let lines = &lines[lines.len() / 2..];
    let are_most = |test: &dyn Fn(&str) -> bool| {
        4 * lines.iter().filter(|line| test(line.text)).count() > 3 * lines.len()
    };
    let has_dash = |text: &str| {
        text.match_indices("- ").any(|(at, _)| {
            starts_with_digit(&text[at + 2..])
                && text[..at].strip_suffix(' ').is_some_and(|before| !before.ends_with(' '))
        })
    };
    dialect.is_stamped = are_most(&|text| cells::stamp_length(text) > 0);
    dialect.has_hashes = are_most(&|text| text.starts_with('#'))
        && head
            .lines()
            .all(|line| line.starts_with('#') || !line.split([',', ';', '\t', ' ']).any(is_number));
    dialect.has_dashes = lines.iter().all(|line| has_dash(line.text));
    if let Some(first) = lines.first()
        && head
            .lines()
            .filter(|line| line.starts_with(['-', '+']) || starts_with_digit(line))
            .all(|line| line.strip_prefix("- ").is_some_and(starts_with_digit))
        && first.text.starts_with("- ")
    {
        let (line, text) = (first.number, first.text.into());
        return Err(Error::Cell {
            line,
            column: 1,
            name: None,
            text,
            problem: CellProblem::AmbiguousSign,
        });
    }
    let stamp = lines
        .iter()
        .map(|line| &line.text[..cells::stamp_length(line.text)])
        .rfind(|stamp| !stamp.is_empty());
    Ok((
        dialect,
        stamp.filter(|_| dialect.is_stamped).map_or(0, |stamp| stamp.split_whitespace().count()),
    ))
}

/// The head under each separator that it may have, the likeliest first.
fn shapes<'a>(head: &'a str, dialect: Dialect, wanted: &[&str]) -> Vec<Shape<'a>> {
    use Separator::{Bar, Comma, Gaps, Nothing, Semicolon, Spaces, Tab};
    let is_possible = |separator: &Separator| match separator {
        Gaps => head.contains("  "),
        _ => *separator == Nothing || head.as_bytes().contains(&(*separator as u8)),
    };
    let separators =
        [Tab, Semicolon, Bar, Nothing, Comma, Spaces, Gaps].into_iter().filter(is_possible);
    let mut shapes: Vec<_> = separators
        .map(|separator| Shape::find(head, Dialect { separator, ..dialect }, wanted))
        .collect();
    // A header may show that lone signs are a column, as a gene's strand is.
    let plain = (head.contains(" - ") || head.contains(" + ")).then(|| {
        Shape::find(head, Dialect { separator: Spaces, has_dashes: true, ..dialect }, wanted)
    });
    if let Some(plain) = plain.filter(|plain| plain.is_named && plain.header_fits()) {
        shapes.insert(
            shapes.iter().position(|shape| shape.dialect.separator == Spaces).unwrap_or(0),
            plain,
        );
    }
    shapes
        .iter_mut()
        .filter(|shape| shape.dialect.separator == Nothing && has_two_numbers_a_line(shape))
        .for_each(|shape| shape.support = 0);
    shapes
}

/// Whether lines such as `1 140` are more likely two numbers than one with a space for thousands.
fn has_two_numbers_a_line(shape: &Shape) -> bool {
    let is_spaced =
        |cell: &str| cell.split(' ').skip(1).any(starts_with_digit) && starts_with_digit(cell);
    let numbers = || shape.column(0).filter(|cell| is_number(cell));
    let sizes = || numbers().filter_map(number::value).map(f64::abs);
    let is_shown =
        !shape.names.is_empty() || numbers().any(|cell| !is_spaced(cell) || cell.contains(','));
    let is_one_name =
        shape.names.iter().all(|name| !crate::units::split_name(name).0.contains(' '));
    numbers().any(is_spaced)
        && !(is_shown
            && is_one_name
            && sizes().fold(0.0, f64::max) < 1.5 * sizes().fold(f64::INFINITY, f64::min))
}

/// The separator that explains the most lines, and whether another reads its commas otherwise.
fn choose<'s, 'a>(
    shapes: &'s [Shape<'a>],
    is_list: bool,
    mark: Option<DecimalMark>,
) -> (&'s Shape<'a>, bool) {
    use Separator::{Comma, Nothing, Semicolon, Spaces, Tab};
    let support = |shape: &Shape| {
        if is_list || shape.dialect.separator != Nothing {
            shape.support
        } else {
            shape.support.min(1)
        }
    };
    let most = shapes.iter().map(support).max().unwrap_or(0);
    let mut leaders: Vec<&Shape> = shapes.iter().filter(|shape| support(shape) == most).collect();
    leaders.sort_by_key(|shape| {
        (!is_list && shape.dialect.separator == Nothing, most == 0 && shape.rows.is_empty())
    });
    let leader = |wanted: &[Separator]| {
        leaders.iter().copied().find(|shape| wanted.contains(&shape.dialect.separator))
    };
    let is_plausible = |shape: &&Shape| {
        let splits_units =
            shape.dialect.separator.is_blank() && is_list && leader(&[Nothing]).is_some();
        // A title with a comma is no header for rows of tabs or semicolons.
        let is_title = shape.dialect.separator == Comma
            && !shape.is_named
            && leader(&[Tab, Semicolon]).is_some();
        !is_title
            && 2 * support(shape) >= most
            && (shape.header_fits() && !splits_units
                || shape.is_named && shape.names.len() == shape.width)
    };
    let by_header = shapes.iter().filter(is_plausible).min_by_key(|shape| !shape.is_named);
    let decimals = leader(&[Nothing, Spaces]).filter(|shape| {
        shape
            .rows
            .iter()
            .any(|row| row.cells.iter().any(|cell| cell.contains(',') && is_number(cell)))
    });
    let (Some(commas), Some(decimals), None) =
        (leader(&[Comma]), decimals, leader(&[Tab, Semicolon]))
    else {
        return (by_header.unwrap_or(leaders[0]), false);
    };
    let is_one_column = decimals.dialect.separator == Nothing;
    let name = decimals.names.first().filter(|_| is_one_column);
    // `Potassium, mmol/L` has a space after its comma, which the rows lack.
    let is_one_name = name.is_some_and(|name| name.contains(", ") || !name.contains(','));
    match (mark, by_header.filter(|shape| !is_one_name || shape.is_named)) {
        _ if is_one_column && !is_list => (commas, false),
        (Some(DecimalMark::Comma), _) => (decimals, false),
        (_, Some(shape)) => (shape, false),
        _ if name.is_some_and(|name| words::names_readings(name)) => (decimals, false),
        (Some(DecimalMark::Point), _) => (commas, false),
        _ if is_one_column && commas.width > 2 => (commas, false),
        _ => (decimals, !is_one_column || may_be_two_columns(commas)),
    }
}

/// Whether lines such as `1,98` may be an ID and a reading, or two readings, instead of 1.98.
fn may_be_two_columns(commas: &Shape) -> bool {
    let pair = |(left, right): (&str, &str)| {
        let right = right.split('.').next()?;
        let is_whole = is_digits(right) && (right.len() == 1 || !right.starts_with('0'));
        Some((left.parse::<f64>().ok()?, right.parse::<f64>().ok().filter(|_| is_whole)?))
    };
    let Some(pairs) = commas.column(0).zip(commas.column(1)).map(pair).collect::<Option<Vec<_>>>()
    else {
        return false;
    };
    let steps = || pairs.windows(2).map(|two| two[1].0 - two[0].0);
    let numbers_runs = pairs.first().is_some_and(|first| first.0 <= 1.0)
        && steps().all(|step| step == 0.0 || step == 1.0)
        && steps().any(|step| step == 1.0);
    let are_alike = pairs.iter().all(|&(a, b)| b >= 10.0 && a <= 2.0 * b && b <= 2.0 * a);
    numbers_runs || are_alike || steps().all(|step| step > 0.0)
}
