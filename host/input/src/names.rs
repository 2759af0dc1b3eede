//! Finding a column by its name, or by what it holds.

use unicode_normalization::UnicodeNormalization;

use super::layout::Layout;
use super::number::{is_digits, is_missing, is_number};
use super::{Error, Kind};

/// What a column of readings is customarily called.
pub(crate) const READING_NAMES: [&str; 8] =
    ["value", "values", "reading", "readings", "result", "results", "measurement", "measurements"];

/// Words in the name of a column whose whole numbers only tell rows apart.
const INDEX_WORDS: [&str; 21] = [
    "id",
    "index",
    "no",
    "nr",
    "number",
    "row",
    "rep",
    "replicate",
    "repeat",
    "run",
    "day",
    "month",
    "year",
    "sample",
    "specimen",
    "device",
    "instrument",
    "serial",
    "lot",
    "batch",
    "trial",
];

/// A name's words, in lower case.
fn words(name: &str) -> impl Iterator<Item = String> {
    let breaks = |c: char| c.is_whitespace() || matches!(c, '_' | '-' | '.' | ':');
    name.split(breaks)
        .filter(|word| !word.is_empty())
        .map(|word| word.to_lowercase().nfkc().collect())
}

/// A name such as `K (mmol/L)` as its stem and its unit.
pub(crate) fn split_unit(name: &str) -> (&str, Option<&str>) {
    let split = name.strip_suffix([')', ']', '）']).and_then(|n| n.split_once(['(', '[', '（']));
    split.map_or((name, None), |(stem, unit)| (stem.trim(), Some(unit.trim())))
}

/// Whether a header's cell is `name`, in any letter case and with or without a unit.
pub(crate) fn matches(cell: &str, name: &str) -> bool {
    words(name).next().is_some()
        && (words(cell).eq(words(name)) || words(split_unit(cell).0).eq(words(name)))
}

impl Layout<'_> {
    /// A column's name, or its position from 1 if it has none.
    pub fn name(&self, column: usize) -> String {
        let name = self.names.get(column).filter(|name| !name.is_empty());
        name.cloned().unwrap_or_else(|| (column + 1).to_string())
    }

    pub fn all_names(&self) -> Vec<String> {
        (0..self.width).map(|column| self.name(column)).collect()
    }

    /// The column with this name, or else at this position from 1.
    pub fn column(&self, name: &str) -> Result<usize, Error> {
        let name = name.trim();
        let tests: [&dyn Fn(&str) -> bool; 3] =
            [&|cell| cell == name, &|cell| cell.eq_ignore_ascii_case(name), &|cell| {
                matches(cell, name)
            }];
        for is_it in tests {
            let mut found = (0..self.names.len()).filter(|&column| is_it(&self.names[column]));
            match (found.next(), found.next()) {
                (Some(column), None) => return Ok(column),
                (Some(_), Some(_)) => return Err(Error::RepeatedColumn(name.to_owned())),
                _ => {}
            }
        }
        match name.parse::<usize>() {
            Ok(position @ 1..) if position <= self.width => Ok(position - 1),
            _ => Err(Error::NoSuchColumn { name: name.to_owned(), columns: self.all_names() }),
        }
    }

    /// The one column, apart from those `taken`, that can hold the readings.
    pub fn reading_column(&self, taken: &[usize]) -> Result<usize, Error> {
        let free: Vec<usize> = (0..self.width).filter(|column| !taken.contains(column)).collect();
        let is_named =
            |column: usize| READING_NAMES.iter().any(|name| matches(&self.name(column), name));
        let numeric: Vec<usize> =
            free.iter().copied().filter(|&column| self.cells(column).any(is_number)).collect();
        let measured: Vec<usize> =
            numeric.iter().copied().filter(|&c| is_named(c) || !self.is_index(c)).collect();
        let named: Vec<usize> = free.iter().copied().filter(|&column| is_named(column)).collect();
        match (&free[..], &numeric[..], &measured[..], &named[..]) {
            (&[only], ..) | (_, &[_], &[only], _) | (_, _, [], &[only]) => Ok(only),
            (_, _, &[only], _) if is_named(only) => Ok(only),
            (_, [_, _, ..], ..) => {
                Err(Error::SeveralColumns(numeric.iter().map(|&c| self.name(c)).collect()))
            }
            _ => Err(Error::NoNumericColumn(self.all_names())),
        }
    }

    /// A column's cells in the first rows, without the missing ones.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        let cells = self.sample.iter().filter_map(move |row| row.get(column));
        cells.map(String::as_str).filter(|cell| !is_missing(cell))
    }

    pub fn kind(&self, column: usize) -> Kind {
        let mut seen = std::collections::HashSet::new();
        match (self.cells(column).any(is_number), self.is_index(column)) {
            _ if self.cells(column).next().is_none() => Kind::Empty,
            (true, false) => Kind::Numbers,
            (true, true) if self.cells(column).all(|cell| seen.insert(cell)) => Kind::Index,
            _ => Kind::Labels,
        }
    }

    /// Whether a column counts the rows, or holds whole numbers under a name such as `run`.
    fn is_index(&self, column: usize) -> bool {
        let counts_from =
            |first: u64| self.cells(column).zip(first..).all(|(cell, row)| cell.parse() == Ok(row));
        let is_whole = |cell: &str| is_digits(cell.strip_suffix(".0").unwrap_or(cell));
        let is_index_name = self.names.get(column).is_some_and(|name| {
            words(name).last().is_none_or(|word| word == "#" || INDEX_WORDS.contains(&&*word))
        });
        is_index_name && self.cells(column).filter(|cell| is_number(cell)).all(is_whole)
            || self.sample.len() > 2 && (counts_from(0) || counts_from(1))
    }
}
