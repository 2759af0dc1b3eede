//! The first rows of a file, and the shape that most of them share.

use std::collections::HashMap;

use super::SAMPLE;
use crate::text::lines::{self, Dialect, Line, Separator, filled};
use crate::text::number::{self, has_digit, is_number, is_stamp};
use crate::text::words;

/// What a cell is like.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Class {
    #[default]
    Empty,
    Words,
    Letter,
    /// Such as `S12`.
    Code,
    /// A date or a time of day.
    Stamp,
    Number,
}

impl Class {
    pub fn of(cell: &str) -> Self {
        match cell {
            _ if words::is_null(cell) => Self::Empty,
            _ if !has_digit(cell) && cell.chars().nth(1).is_none() => Self::Letter,
            _ if !has_digit(cell) => Self::Words,
            _ if is_number(cell) => Self::Number,
            _ if is_stamp(cell) => Self::Stamp,
            _ => Self::Code,
        }
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Words | Self::Letter | Self::Code)
    }
}

/// A line that is not blank.
#[derive(Clone, Debug)]
pub(super) struct Row<'a> {
    pub line: u64,
    pub text: &'a str,
    /// Without the empty ones at the end.
    pub cells: Vec<&'a str>,
    /// The places of its numbers.
    pub numeric: Vec<usize>,
    /// The place of its label: the first cell, but for an empty margin.
    pub margin: usize,
    /// The class of that cell.
    pub label: Class,
    /// Whether it has a separator.
    pub is_split: bool,
    /// The blank lines above it, less those that stand above every row.
    blanks: usize,
}

impl<'a> Row<'a> {
    fn new(line: Line<'a>, all: &[&'a str], dialect: Dialect) -> Self {
        let mut cells = filled(all).to_vec();
        let numeric: Vec<usize> = (0..cells.len()).filter(|&at| is_number(cells[at])).collect();
        if dialect.separator == Separator::Free && numeric.is_empty() && cells.len() == 1 {
            cells = names(line.text);
        }
        let (label, is_split) = (Class::of(lines::cell(&cells, 0)), all.len() > 1);
        let Line { number: line, text, .. } = line;
        Self { line, text, cells, numeric, margin: 0, label, is_split, blanks: 0 }
    }

    pub fn cell(&self, at: usize) -> &'a str {
        lines::cell(&self.cells, at)
    }

    pub fn name(&self) -> &'a str {
        self.cell(self.margin)
    }

    pub fn follows_blank(&self) -> bool {
        self.blanks > 0
    }

    pub fn has_number(&self) -> bool {
        !self.numeric.is_empty()
    }

    /// Whether its last number is of another size than those in the same column of `rows`.
    pub fn is_far_from(&self, rows: &[Row]) -> bool {
        let Some(&at) = self.numeric.last() else { return false };
        let column = || rows.iter().take(30).filter_map(|row| number::value(row.cell(at)));
        let (Some(value), Some(middle)) = (number::value(self.cell(at)), median(column())) else {
            return true;
        };
        let spread = median(column().map(|other| (other - middle).abs())).unwrap_or(0.0);
        (value - middle).abs() > (10.0 * spread).max(0.05 * middle.abs())
    }

    /// Whether its last number has other decimals than any in the same column of `rows`.
    pub fn is_spelt_unlike(&self, rows: &[Row]) -> bool {
        let decimals = |row: &Row, at| {
            let fraction = row.cell(at).rsplit_once(['.', ',']).unwrap_or_default().1;
            fraction.bytes().take_while(u8::is_ascii_digit).count()
        };
        let column = |at| rows.iter().take(30).filter(move |row| row.numeric.contains(&at));
        let is_unlike = |&at: &usize| column(at).all(|row| decimals(row, at) != decimals(self, at));
        self.numeric.last().is_some_and(is_unlike)
    }
}

fn median<T: PartialOrd + Copy>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut values: Vec<T> = values.collect();
    values.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    values.get(values.len().saturating_sub(1) / 2).copied()
}

/// Names between spaces, each with its unit in brackets.
fn names(mut text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    while !text.trim().is_empty() {
        text = text.trim();
        let mut spaces = text.match_indices([' ', '\t']).map(|(at, _)| at);
        let end = spaces.find(|&at| !text[at + 1..].starts_with(['(', '['])).unwrap_or(text.len());
        names.push(&text[..end]);
        text = &text[end..];
    }
    names
}

/// The lines that are neither blank nor comments, but for a header that is written as a comment.
pub(super) fn rows<'a>(head: &'a str, dialect: Dialect, wanted: &[&str]) -> Vec<Row<'a>> {
    let (mut lines, mut blanks) = (dialect.lines(head, 1), 0);
    let (mut rows, mut comments) = (Vec::new(), Vec::new());
    while let Some(line) = lines.next().filter(|_| rows.len() < SAMPLE) {
        let is_blank = filled(&lines.cells).is_empty();
        if line.is_comment {
            comments.push(line);
        } else if !is_blank && !lines::is_rule(line.text) {
            let row = Row { blanks, ..Row::new(line, &lines.cells, dialect) };
            let header =
                |comment| commented_header(comment, &row, rows.is_empty(), dialect, wanted);
            let header = comments.drain(..).rev().find_map(header);
            rows.extend(header.into_iter().chain([row]));
        }
        blanks = if is_blank { blanks + 1 } else { 0 };
    }
    let indent = |row: &Row| row.cells.iter().take_while(|cell| cell.is_empty()).count();
    let margin = rows.iter().filter(|row| row.has_number()).map(indent).min().unwrap_or(0);
    let spacing = rows.iter().skip(1).map(|row| row.blanks).min().unwrap_or(0);
    for row in &mut rows {
        row.blanks = row.blanks.saturating_sub(spacing);
        row.margin = margin.min(indent(row));
        row.label = Class::of(row.name());
    }
    rows
}

/// A comment as the header of the row `below`: NumPy's at the top, or one whose first name is `#`.
fn commented_header<'a>(
    comment: Line<'a>,
    below: &Row,
    is_top: bool,
    dialect: Dialect,
    wanted: &[&str],
) -> Option<Row<'a>> {
    let is_known = |cell: &&str| {
        words::names_readings(cell) || wanted.iter().any(|name| words::is_called(cell, name))
    };
    let row = |text| {
        let mut lines = dialect.lines(text, comment.number);
        Some(Row::new(lines.next()?, &lines.cells, dialect)).filter(|row| {
            let is_delimited = row.is_split && !dialect.separator.is_blank();
            let is_wide =
                row.cells.len() == below.cells.len() || is_delimited && row.cells.contains(&"#");
            is_wide && !row.has_number() && (is_delimited || row.cells.iter().any(is_known))
        })
    };
    let bare = comment.text.trim_start().strip_prefix('#').filter(|_| is_top && below.has_number());
    row(comment.text).filter(|row| row.cells.contains(&"#")).or_else(|| row(bare?))
}

/// The usual row.
#[derive(Clone, Debug, Default)]
pub(super) struct Shape {
    /// The class of its first cell.
    pub label: Class,
    /// The places of its numbers.
    pub numeric: Vec<usize>,
    /// The number of its cells, and of the empty ones before its label.
    pub width: usize,
    pub margin: usize,
}

impl Shape {
    /// Settings and statistics start with words and may outnumber the data, so other rows count more.
    pub fn of(rows: &[Row]) -> Self {
        let mut weights = HashMap::<_, usize>::new();
        for row in rows.iter().filter(|row| row.has_number()) {
            let weight = match row.label {
                Class::Words => 1,
                Class::Letter | Class::Code => 3,
                Class::Empty | Class::Stamp | Class::Number => 10,
            };
            weights.entry((row.label, &row.numeric)).and_modify(|sum| *sum += weight).or_insert(1);
        }
        let usual =
            rows.iter().max_by_key(|row| (weights.get(&(row.label, &row.numeric)), row.label));
        let (label, numeric) =
            usual.map(|row| (row.label, row.numeric.clone())).unwrap_or_default();
        let alike = rows.iter().filter(|row| row.label == label && row.numeric == numeric);
        let width = median(alike.map(|row| row.cells.len())).unwrap_or(1);
        Self { label, numeric, width, margin: usual.map_or(0, |row| row.margin) }
    }

    /// The row's cells in the places of the numbers.
    pub fn numbers<'a>(&self, row: &Row<'a>) -> impl Iterator<Item = &'a str> + Clone {
        self.numeric.iter().map(|&at| row.cell(at))
    }

    /// Whether the row has a number in those places, and no more text than numbers.
    pub fn fits(&self, row: &Row) -> bool {
        let is_usual = |at: &&usize| self.numeric.binary_search(at).is_ok();
        let numbers = row.numeric.iter().filter(is_usual).count();
        let filled = self.numbers(row).filter(|cell| !words::is_null(cell)).count();
        numbers > 0 && 2 * numbers >= filled
    }
}
