//! The first lines under one guess of the separator: which rows share a shape, and what names them?

use std::collections::{HashMap, HashSet};

use crate::cells::{self, Dialect, Separator, filled};
use crate::number::{self, is_digits, is_number, is_stamp};
use crate::{units, words};

/// A header is looked for among this many lines.
const MOST_PREAMBLE: usize = 300;
/// The layout is judged from this many lines, comments aside.
pub(crate) const SAMPLE: usize = 1200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Class {
    Empty,
    Word,
    Stamp,
    Number,
}

/// A line that is not blank.
#[derive(Clone, Debug)]
pub(crate) struct Row<'a> {
    pub line: u64,
    pub text: &'a str,
    /// Without the empty ones at the end.
    pub cells: Vec<&'a str>,
    classes: Vec<Class>,
    is_split: bool,
    follows_blank: bool,
}

impl<'a> Row<'a> {
    fn cell(&self, at: usize) -> &'a str {
        self.cells.get(at).copied().unwrap_or_default()
    }

    fn count(&self, class: Class) -> usize {
        self.classes.iter().filter(|&&other| other == class).count()
    }

    fn has_number(&self) -> bool {
        self.classes.contains(&Class::Number)
    }

    /// Whether each of its numbers is of the size of those in the same column of `rows`.
    fn is_near(&self, rows: &[Row]) -> bool {
        let numbers = self
            .cells
            .iter()
            .enumerate()
            .take(20)
            .filter_map(|(at, cell)| Some((at, number::value(cell)?)));
        numbers.into_iter().all(|(at, value)| {
            let column = rows.iter().take(20).filter_map(|row| number::value(row.cell(at)));
            let (low, high) =
                column.fold((f64::INFINITY, -f64::INFINITY), |(l, h), x| (l.min(x), h.max(x)));
            let room = (high - low).max(0.5 * low.abs().max(high.abs()));
            low <= high && (low - room..=high + room).contains(&value)
        })
    }
}

/// A label's outline: `S12` and `K7` have one, `A` and `B` another, and all plain words a third.
fn outline(label: &str) -> Vec<char> {
    let mut outline: Vec<char> = label
        .chars()
        .map(|c| {
            if c.is_numeric() {
                '9'
            } else if c.is_alphabetic() {
                'a'
            } else {
                c
            }
        })
        .collect();
    outline.dedup();
    if is_wordy(label) { Vec::from(['w']) } else { outline }
}

/// Whether a label is words, unlike a number or a code such as `S12` or `A`.
#[inline]
pub(crate) fn is_wordy(label: &str) -> bool {
    !label.bytes().any(|byte| byte.is_ascii_digit())
        && label.len() > 1
        && label.contains(char::is_alphabetic)
}

#[derive(Debug)]
pub(crate) struct Shape<'a> {
    pub dialect: Dialect,
    /// Empty if there is no header.
    pub names: Vec<&'a str>,
    pub header_line: Option<u64>,
    /// The row between the header and the data, if there is one.
    pub units: Vec<&'a str>,
    /// The data.
    pub rows: Vec<Row<'a>>,
    /// The columns that hold numbers in the usual row.
    pub numeric: Vec<usize>,
    /// The usual number of cells in a row.
    pub width: usize,
    /// How many rows this separator gives that shape.
    pub support: usize,
    /// Whether the header has a name that the caller will ask for.
    pub is_named: bool,
    /// Whether the first row counts 0, 1, 2, and may be either data or a header.
    pub is_doubtful: bool,
}

impl<'a> Shape<'a> {
    /// `wanted` are the names that the caller will ask for.
    pub fn find(head: &'a str, dialect: Dialect, wanted: &[&str]) -> Self {
        let mut rows = rows(head, dialect, wanted);
        let named = named_header(&rows, wanted);
        let from = named.map(|at| at + 1).or_else(|| below_settings(&rows)).unwrap_or(0);
        let classes = usual_classes(&rows[from..]);
        let numeric: Vec<usize> =
            (0..classes.len()).filter(|&at| classes[at] == Class::Number).collect();
        let fits = |row: &Row| {
            let count =
                |class| numeric.iter().filter(|&&at| row.classes.get(at) == Some(&class)).count();
            count(Class::Number) >= count(Class::Word).max(1)
        };
        let mut widths: Vec<usize> =
            rows[from..].iter().filter(|row| fits(row)).map(|row| row.cells.len()).collect();
        widths.sort_unstable();
        let width = widths.get(widths.len().saturating_sub(1) / 2).copied().unwrap_or(1);

        // Above rows that start with a number or a time, one that starts with a word is a setting.
        let is_setting = |at: usize| {
            let is_headed = at > 0
                && (named == Some(at - 1)
                    || !rows[at - 1].has_number()
                        && rows[at].is_near(&rows[at + 1..])
                        && !rows[at + 1].follows_blank);
            let is_key = rows[at].classes[0] == Class::Word && !words::is_spoilt(rows[at].cells[0]);
            classes.first() >= Some(&Class::Stamp) && is_key && !is_headed
        };
        let first =
            (from..rows.len()).find(|&at| fits(&rows[at]) && !is_setting(at)).unwrap_or(rows.len());
        let mut shape = Self {
            dialect,
            names: vec![],
            header_line: None,
            units: vec![],
            rows: vec![],
            numeric: numeric.clone(),
            width,
            support: 0,
            is_named: named.is_some(),
            is_doubtful: false,
        };
        let above = named.or_else(|| shape.header_above(&rows, first));
        let below = above.map_or(0, |at| at + 1);
        let is_data =
            |at: usize| shape.is_spoilt_row(&rows, at, first) || above.is_some() && at > below + 3;
        let mut start = match above {
            Some(_) => {
                (below..first).find(|&at| is_data(at) || rows[at].has_number() && first > below + 3)
            }
            None => (0..first).rev().take_while(|&at| is_data(at)).last(),
        }
        .unwrap_or(first);
        if let Some(at) = above {
            (shape.names, shape.header_line) = (rows[at].cells.clone(), Some(rows[at].line));
            shape.units =
                rows[below..start].first().map(|row| row.cells.clone()).unwrap_or_default();
        } else if let [top, data @ ..] = &rows[start..]
            && shape.has_numbers_as_names(top, data)
        {
            (shape.names, shape.header_line, start) =
                (top.cells.clone(), Some(top.line), start + 1);
        }
        let is_whole = |row: &&Row| match dialect.separator {
            Separator::Nothing => true,
            Separator::Spaces | Separator::Gaps => {
                row.is_split
                    && !row.cells.iter().any(|cell| cell.ends_with([',', ';']))
                    && !row.text.trim().contains('\t')
            }
            _ => row.is_split,
        };
        shape.rows = rows.split_off(start);
        shape.support = shape.rows.iter().filter(is_whole).filter(|row| row.has_number()).count();
        shape.name_row_labels();
        shape
    }

    /// Whether a header of several names has one for each cell of the rows.
    pub fn header_fits(&self) -> bool {
        let names = self.names.len();
        names > 1
            && (names == self.width || names > self.width && !self.dialect.separator.is_blank())
    }

    pub fn column(&self, at: usize) -> impl Iterator<Item = &'a str> + Clone {
        self.rows.iter().map(move |row| row.cell(at))
    }

    /// The row of names: the last wide one above the data, but for rows of units below it.
    fn header_above(&self, rows: &[Row], first: usize) -> Option<usize> {
        let is_wide = |row: &Row| match self.dialect.separator {
            Separator::Spaces | Separator::Gaps => row.cells.len() <= self.width,
            _ => row.cells.len() >= self.width.min(2),
        };
        let mut candidates = (0..first).rev().filter(|&at| !self.is_spoilt_row(rows, at, first));
        let last = candidates.clone().next()?;
        let mut at =
            candidates.find(|&at| is_wide(&rows[at]) || rows[at].follows_blank || at + 2 < last)?;
        let is_units = |row: &Row, above: &Row| {
            let units = self.numeric.iter().map(|&at| row.cell(at)).filter(|cell| {
                *cell == "-"
                    || cell.starts_with(['(', '['])
                    || cell.split(' ').any(units::is_unit) && cell.len() < 16
            });
            let is_element = self.width == 1 && row.cells[0].len() == 1 && row.cells[0] < "a";
            let is_unnamed = !row.cells.iter().any(|cell| words::names_readings(cell));
            (2 * units.count() >= self.numeric.len() && !is_element
                || row.cells[0].is_empty() && !above.cells[0].is_empty())
                && is_unnamed
        };
        // An oscilloscope numbers its channels, but `Rate,1000` is a setting.
        let has_names = |row: &Row| {
            !row.classes[1..].contains(&Class::Number)
                || row.cell(1) == "1"
                || row.cells.len() >= self.width.max(3)
        };
        while at > 0
            && !rows[at].follows_blank
            && rows[at - 1].cells.len() >= self.width
            && has_names(&rows[at - 1])
            && is_units(&rows[at], &rows[at - 1])
        {
            at -= 1;
        }
        (is_wide(&rows[at]) && has_names(&rows[at])).then_some(at)
    }

    /// Whether a row above the `first` whole one is data too, with a gap or a word for its number.
    fn is_spoilt_row(&self, rows: &[Row], at: usize, first: usize) -> bool {
        let (row, cells) = (&rows[at], || self.numeric.iter().map(|&column| rows[at].cell(column)));
        let is_dashes = self.width > 1
            && row.cells.iter().all(|cell| cell.is_empty() || *cell == "-" || units::is_unit(cell));
        if row.classes[0] == Class::Number
            || cells().all(stands_for_number) && cells().any(|cell| !cell.is_empty())
        {
            return !is_dashes && !row.cells.iter().any(|cell| words::names_readings(cell));
        }
        // Otherwise only a header above it tells that it is not the header itself.
        let is_header = |above: &Row| {
            let is_sentence = self.width == 1
                && (is_stamp(above.text)
                    || units::split_name(above.text).0.split(' ').count() > 2
                    || above.text.split(' ').skip(1).any(words::names_readings)
                    || above.text.ends_with(['.', '!']));
            above.cells.len() >= self.width && !is_sentence
        };
        let label = rows
            .get(first)
            .filter(|data| data.classes[0] != Class::Number)
            .map(|data| outline(data.cells[0]));
        let is_result = || cells().all(words::may_be_result);
        let is_alike = match label {
            Some(label) => {
                label == outline(row.cells[0])
                    && !label.is_empty()
                    && (label != ['w'] || is_result())
            }
            None => self.width == 1 && is_result(),
        };
        is_alike && !row.follows_blank && rows[..at].iter().rev().take(3).any(is_header)
    }

    /// Whether the `top` row names the columns by rising numbers, as a plate reader and pandas do.
    fn has_numbers_as_names(&mut self, top: &Row, data: &[Row]) -> bool {
        let numbers: Vec<f64> = top.cells.iter().filter_map(|cell| number::value(cell)).collect();
        let cells = || data.iter().flat_map(|row| &row.cells);
        if data.is_empty() || numbers.is_empty() || !numbers.is_sorted_by(|a, b| a < b) {
            return false;
        }
        let counts = |from: usize| {
            top.cells
                .iter()
                .filter(|cell| is_number(cell))
                .zip(from..)
                .all(|(cell, at)| *cell == at.to_string())
        };
        let (has_fractions, is_far) =
            (cells().any(|cell| cell.contains(['.', ','])), !top.is_near(data));
        if top.classes[0] != Class::Number {
            let is_corner = data.iter().all(|row| {
                !row.cells[0].is_empty() && outline(row.cells[0]) != outline(top.cells[0])
            });
            let is_counted = (counts(0) || counts(1)) && (has_fractions || top.cells[0].is_empty());
            return is_corner
                && (is_counted || is_far)
                && (top.cells[0].is_empty() || numbers.len() > 1);
        }
        let is_unlike =
            cells().all(|cell| cell.contains(['.', ',', 'e'])) && (self.width > 1 || is_far);
        let is_header = self.width > 2
            && numbers.len() == self.width
            && (counts(0) && has_fractions || counts(1) && is_unlike);
        self.is_doubtful =
            !is_header && numbers.len() == self.width && counts(0) && (is_unlike || self.width > 3);
        is_header
    }

    /// Gives an empty name to columns that the header leaves out: units, times of day and R's row names.
    fn name_row_labels(&mut self) {
        let (Some(first), separator) = (self.rows.first(), self.dialect.separator) else { return };
        if !(1..self.width).contains(&self.names.len()) {
            return;
        }
        let continues = |&at: &usize| {
            let is_time = is_stamp(first.cell(at)) && is_stamp(first.cell(at - 1));
            is_time || units::is_unit(first.cell(at)) && is_number(first.cell(at - 1))
        };
        let mut unnamed: Vec<usize> = (1..self.width).filter(continues).collect();
        if !separator.is_blank() || self.names.len() + unnamed.len() != self.width {
            let mut seen = HashSet::new();
            let are_names = self
                .column(0)
                .all(|cell| seen.insert(cell) && (is_digits(cell) || !is_number(cell)));
            // `A,4,0` under `id,value` has a decimal comma.
            let is_safe = separator != Separator::Comma || first.text.contains('.');
            let is_like_r = first.text.starts_with('"')
                || is_safe
                    && !words::names_labels(self.names[0])
                    && is_number(first.cell(self.width - 1));
            let is_whole = self.rows.iter().all(|row| row.cells.len() <= self.width)
                && !first.cell(self.names.len()).is_empty();
            unnamed = Vec::from_iter(
                (are_names && is_like_r && is_whole && self.names.len() + 1 == self.width)
                    .then_some(0),
            );
        }
        unnamed.into_iter().for_each(|at| self.names.insert(at, ""));
        if separator.is_blank() && self.names.len() < self.width && !self.is_named {
            (self.names, self.header_line) = (Vec::new(), None);
        }
    }
}

/// Whether a cell is a missing or a spoilt number, rather than a name. `Na` heads a column of sodium.
fn stands_for_number(cell: &str) -> bool {
    cell != "Na" && words::is_missing(cell) || words::is_spoilt(cell) && !is_number(cell)
}

/// The lines that are neither blank nor comments, but for a header that is written as a comment.
fn rows<'a>(head: &'a str, dialect: Dialect, wanted: &[&str]) -> Vec<Row<'a>> {
    let class = |cell: &&str| match cell {
        _ if is_number(cell) => Class::Number,
        _ if is_stamp(cell) => Class::Stamp,
        _ if words::is_null(cell) => Class::Empty,
        _ => Class::Word,
    };
    let (mut lines, mut follows_blank) = (dialect.lines(head, 1), false);
    let (mut rows, mut comments) = (Vec::new(), Vec::new());
    while let Some(line) = lines.next().filter(|_| rows.len() < SAMPLE) {
        let mut cells = filled(&lines.cells).to_vec();
        let is_blank = cells.is_empty();
        if line.is_comment
            && let Some(name) = cells[0].strip_prefix('#')
        {
            match name.trim_start() {
                "" if dialect.separator.is_blank() => _ = cells.remove(0),
                "" => {}
                name => cells[0] = name,
            }
        }
        if !cells.is_empty() && !cells::is_rule(line.text) && (!line.is_comment || rows.is_empty())
        {
            let (classes, is_split) = (cells.iter().map(class).collect(), lines.cells.len() > 1);
            let row =
                Row { line: line.number, text: line.text, cells, classes, is_split, follows_blank };
            if line.is_comment { &mut comments } else { &mut rows }.push(row);
        }
        follows_blank = is_blank;
    }
    let is_header = |comment: &Row| {
        let is_known = |cell: &&str| {
            words::names_readings(cell) || wanted.iter().any(|name| words::is_called(cell, name))
        };
        let is_wide = rows
            .first()
            .is_some_and(|row: &Row| row.has_number() && row.cells.len() == comment.cells.len());
        is_wide
            && !comment.has_number()
            && (comment.cells.iter().any(is_known)
                || !dialect.separator.is_blank() && comment.is_split)
    };
    comments.into_iter().rfind(is_header).into_iter().chain(rows).collect()
}

/// The last row above the data of those that hold the most `wanted` names.
fn named_header(rows: &[Row], wanted: &[&str]) -> Option<usize> {
    let score = |row: &Row| {
        // A small number is a position. A large one, such as a year, is a name.
        let holds = |name: &&&str| match name.parse::<usize>() {
            Ok(position) => position > row.cells.len().max(99) && row.cells.contains(name),
            Err(_) => {
                row.count(Class::Number) < row.count(Class::Word)
                    && row.cells.iter().any(|cell| words::is_called(cell, name))
            }
        };
        // In a log, such as `Net 4.0 g`, the name comes again with each number.
        let recurs = || {
            rows.iter()
                .filter(|other| other.cells[0] == row.cells[0] && other.has_number())
                .nth(1)
                .is_some()
        };
        Some(wanted.iter().filter(holds).count())
            .filter(|&count| count > 0 && !(row.has_number() && recurs()))
            .unwrap_or(0)
    };
    let above = rows.iter().take(MOST_PREAMBLE).enumerate().take_while(|(at, row)| {
        row.classes[0] < Class::Stamp
            || *at == 0
            || rows[*at..].iter().take(5).any(|row| row.follows_blank)
    });
    let scores: Vec<usize> = above.map(|(_, row)| score(row)).collect();
    let best = scores.iter().max().filter(|&&best| best > 0)?;
    let first = scores.iter().position(|score| score == best)?;
    // A setting such as `Source,CH1` may name a column ahead of the header.
    let last = scores.iter().rposition(|score| score == best)?;
    Some(
        if rows[last].cells != rows[first].cells
            && are_settings(&rows[first..last], &rows[last + 1..])
        {
            last
        } else {
            first
        },
    )
}

/// The first row below the last header, or else blank line, that has only settings above it.
fn below_settings(rows: &[Row]) -> Option<usize> {
    let is_below_header = |&at: &usize| {
        let (header, row) = (&rows[at - 1], &rows[at]);
        // A row that lacks its number is no header.
        let last = row.classes.iter().rposition(|&class| class == Class::Number);
        let is_named =
            |last| !header.cell(last).is_empty() && !stands_for_number(header.cell(last));
        !header.has_number() && last.is_some_and(is_named)
    };
    let is_below_blank = |&at: &usize| {
        let is_header =
            |row: &Row| row.cells.len() > 1 && !row.text.contains(|c: char| c.is_ascii_digit());
        rows[at].follows_blank
            && at + 1 < rows.len()
            && rows[at].has_number()
            && rows[at - 1].has_number()
            && !rows[at - 1].is_near(&rows[at..])
            && !rows[..at].iter().any(is_header)
    };
    let mut starts = (1..rows.len().min(MOST_PREAMBLE))
        .rev()
        .filter(|at| is_below_header(at) || is_below_blank(at));
    starts.find(|&at| are_settings(&rows[..at], &rows[at..]))
}

/// Whether the numbers in `rows` are each a setting with a name of its own, unlike those of `data`.
fn are_settings(rows: &[Row], data: &[Row]) -> bool {
    let Some(first) = data.iter().find(|row| row.has_number()) else { return false };
    let mut names = HashSet::new();
    rows.iter().filter(|row| row.has_number()).all(|row| {
        let is_unlike = data.iter().take(3).all(|row| row.classes[0] == Class::Empty)
            || first.classes[0] > Class::Word
            || row.cells.len() < first.cells.len();
        let is_named = is_wordy(row.cells[0]) && names.insert(row.cells[0]);
        row.classes[0] <= Class::Word && is_unlike
            || is_named && !(is_wordy(first.cells[0]) && row.is_near(data))
            || row.classes[0] == Class::Stamp && row.cells.len() != first.cells.len()
    })
}

/// The commonest row, up to its last number. One that starts with a word may be a setting, and counts less.
fn usual_classes(rows: &[Row]) -> Vec<Class> {
    let mut weights = HashMap::<Vec<Class>, usize>::new();
    for row in rows {
        if let Some(last) = row.classes.iter().rposition(|&class| class == Class::Number) {
            let classes =
                row.classes[..=last].iter().map(|&class| class.max(Class::Word)).collect();
            let weight = if row.classes[0] == Class::Word { 1 } else { 3 };
            weights.entry(classes).and_modify(|sum| *sum += weight).or_insert(1);
        }
    }
    weights.into_iter().map(|(classes, weight)| (weight, classes)).max().unwrap_or_default().1
}
