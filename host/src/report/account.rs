//! A result in words, and how it reads in a terminal.

use std::fmt;

use super::digits::{self, Rounded};
use crate::Flag;

/// The width that paragraphs are wrapped to.
const WIDTH: usize = 80;

/// A result in plain words: the answer, then its tables, then any reasons for doubt.
///
/// `Display` writes it for a terminal.
#[derive(Clone, Debug, PartialEq)]
pub struct Account {
    /// Paragraphs, the main one first.
    pub(super) answer: Vec<String>,
    pub(super) tables: Vec<Grid>,
    /// Remarks on the tables.
    pub(super) notes: Vec<String>,
    pub(super) flags: Vec<Flag>,
}

impl Account {
    /// An account that so far says only whether it can be relied on.
    pub(super) fn new(flags: &[Flag], converged: bool) -> Self {
        let warning = "The fit did not converge, so what follows is only rough.";
        let answer = (!converged).then(|| warning.to_owned()).into_iter().collect();
        Self { answer, tables: Vec::new(), notes: Vec::new(), flags: flags.to_vec() }
    }
}

/// A small table, whose first column names its rows.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Grid {
    pub head: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Grid {
    pub fn new<const N: usize>(
        head: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Self {
        Self {
            head: head.map(String::from).into(),
            rows: rows.into_iter().map(Vec::from).collect(),
        }
    }

    pub fn without_empty_columns(mut self) -> Self {
        for column in (1..self.head.len()).rev() {
            if self.rows.iter().all(|row| row[column].is_empty()) {
                self.rows.iter_mut().chain([&mut self.head]).for_each(|row| _ = row.remove(column));
            }
        }
        self
    }

    /// Rows of a name, a median and an interval at `level`.
    pub fn of_estimates(
        what: &str,
        level: f64,
        rows: impl IntoIterator<Item = (String, Rounded)>,
    ) -> Self {
        let head = [what, "estimate", &format!("{} interval", digits::level(level))];
        Self::new(
            head,
            rows.into_iter().map(|(name, value)| [name, value.median.clone(), value.interval()]),
        )
    }
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let answer = self.answer.iter().map(|paragraph| wrap(paragraph, ""));
        let tables = self.tables.iter().map(Grid::to_string);
        let notes = self.notes.iter().map(|note| wrap(note, ""));
        let flags = self
            .flags
            .iter()
            .map(|flag| wrap(&format!("Check ({}): {}", kind_name(flag), flag.message), "  "));
        let blocks: Vec<String> = answer.chain(tables).chain(notes).chain(flags).collect();
        f.write_str(&blocks.join("\n"))
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = || [&self.head].into_iter().chain(&self.rows);
        let width = |column: usize| all().map(|row| printable(&row[column]).chars().count()).max();
        let widths: Vec<usize> = (0..self.head.len()).filter_map(width).collect();
        for row in all() {
            let mut line = format!("  {:<1$}", printable(&row[0]), widths[0]);
            for (cell, width) in row.iter().zip(&widths).skip(1) {
                line += &format!("   {:>width$}", printable(cell));
            }
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

/// A flag's kind, as JSON spells it.
pub(super) fn kind_name(flag: &Flag) -> String {
    let name = serde_json::to_value(flag.kind).unwrap_or_default();
    name.as_str().unwrap_or_default().to_owned()
}

/// Text without the control characters by which a name could steer a terminal.
pub(super) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn wrap(paragraph: &str, indent: &str) -> String {
    let (mut text, mut column) = (String::new(), 0);
    for word in printable(paragraph).split(' ').filter(|word| !word.is_empty()) {
        let length = word.chars().count();
        if column + 1 + length > WIDTH && column > 0 {
            text.extend(["\n", indent]);
            column = indent.len();
        } else if column > 0 {
            text.push(' ');
            column += 1;
        }
        text += word;
        column += length;
    }
    text + "\n"
}
