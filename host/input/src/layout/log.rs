//! Lines that name their own numbers, such as `Temp: 21.5 C  ax=0.01`. Labels act as columns.

use std::collections::{HashMap, HashSet};

use super::SAMPLE;
use super::guess::Guess;
use super::shape::Class;
use crate::text::cells::{Cell, Cells};
use crate::text::lines::{Dialect, Line};
use crate::text::number::{is_digits, is_number, is_stamp};
use crate::text::words;

/// The labels that recur. One that has several values is listed once for each.
#[derive(Debug)]
pub(crate) struct Log {
    labels: Vec<String>,
    dialect: Dialect,
}

/// A line, and its values in their columns.
pub(super) type Row<'a> = (u64, Vec<&'a str>);

/// A value among the first lines.
struct Seen<'a> {
    line: u64,
    cell: Cell<'a>,
    /// Its column: a label, and its place among the values after that label.
    column: (String, usize),
}

impl Log {
    /// The log and its rows, if labels explain the lines as well as the `table` does.
    pub(super) fn find<'a>(
        head: &'a str,
        table: &Guess,
        wanted: &[&str],
        needs_marks: bool,
    ) -> Option<(Self, Vec<Row<'a>>)> {
        let dialect = table.dialect;
        let lines: Vec<_> =
            dialect.lines(head, 1).filter(|line| !line.is_comment).take(SAMPLE).collect();
        let mut seen = values(&lines, dialect);
        let (labels, start) = keep_columns(&mut seen, wanted)?;
        if !is_log(&seen, start, table, wanted)
            || needs_marks && !seen.iter().any(|value| value.cell.is_marked)
        {
            return None;
        }
        let log = Self { labels, dialect };
        let row = |line: &Line<'a>| {
            let mut row = Vec::new();
            log.place(line.text, &mut row);
            let is_value = |cell: &&str| is_number(cell) || !cell.is_empty() && words::is_gap(cell);
            row.iter().any(is_value).then_some((line.number, row))
        };
        let rows = lines.iter().filter_map(row).collect();
        Some((log, rows))
    }

    /// Such as `accel`, `accel 2` and `accel 3`.
    pub fn names(&self) -> Vec<String> {
        let names = self.labels.chunk_by(|a, b| a == b).flat_map(|same| {
            let words: Vec<_> = same[0].split('#').flat_map(str::split_whitespace).collect();
            let stem = if words.is_empty() { "unlabelled".into() } else { words.join(" ") };
            (1..=same.len()).map(move |n| if n == 1 { stem.clone() } else { format!("{stem} {n}") })
        });
        names.collect()
    }

    /// Puts a line's values in their columns. False if a label comes twice, as when lines run together.
    pub fn place<'a>(&self, line: &'a str, row: &mut Vec<&'a str>) -> bool {
        row.clear();
        row.resize(self.labels.len(), "");
        let find = |label: &str| self.labels.iter().position(|known| known == label);
        let (mut last, mut topic) = (None::<Option<usize>>, "");
        for cell in Cells::new(line, self.dialect).filter(has_value) {
            topic = if last.is_none() { topic_of(cell) } else { topic };
            let column = match last {
                Some(last) if cell.label.is_empty() => last
                    .filter(|&last| self.labels.get(last + 1) == Some(&self.labels[last]))
                    .map(|last| last + 1),
                _ => find(cell.label)
                    .or_else(|| find(&[topic, cell.label].concat()))
                    .or_else(|| find(&general_label(cell)?)),
            };
            match column {
                Some(at) if row[at].is_empty() => row[at] = cell.value,
                Some(_) if is_number(cell.value) => return false,
                _ => {}
            }
            last = Some(column);
        }
        true
    }
}

fn has_value(cell: &Cell) -> bool {
    !(cell.value.is_empty() || cell.label.is_empty() && is_stamp(cell.value))
}

/// The words of a line's first label that hold for the others too, as in `gyro x=0.1 y=0.2`.
fn topic_of(first: Cell<'_>) -> &str {
    &first.label[..first.label.rfind(' ').filter(|_| first.is_marked).map_or(0, |at| at + 1)]
}

/// The column of a label that never recurs: `Reading 1:` and `Reading 2:` share one.
fn general_label(cell: Cell) -> Option<String> {
    let parts = cell.label.split(|c: char| c.is_ascii_digit()).filter(|part| !part.is_empty());
    cell.is_marked.then(|| parts.flat_map(|part| [part, "#"]).collect())
}

/// The values of these lines. One that has no label of its own takes that of the value before it.
fn values<'a>(lines: &[Line<'a>], dialect: Dialect) -> Vec<Seen<'a>> {
    let of_line = |line: &Line<'a>| Cells::new(line.text, dialect).filter(has_value).collect();
    let rows: Vec<Vec<Cell>> = lines.iter().map(of_line).collect();
    let mut counts = HashMap::<&str, usize>::new();
    rows.iter().flatten().for_each(|cell| *counts.entry(cell.label).or_default() += 1);
    let mut topics = HashMap::<&str, HashSet<&str>>::new();
    for cells in rows.iter().filter(|cells| cells.len() > 1 && counts[cells[0].label] > 1) {
        cells[1..]
            .iter()
            .for_each(|cell| _ = topics.entry(cell.label).or_default().insert(topic_of(cells[0])));
    }
    let mut seen: Vec<Seen> = Vec::new();
    for (&Line { number: line, .. }, cells) in lines.iter().zip(&rows) {
        for (at, &cell) in cells.iter().enumerate() {
            let is_shared = at > 0 && topics.get(cell.label).is_some_and(|topics| topics.len() > 1);
            let column = match seen.last() {
                Some(last) if at > 0 && cell.label.is_empty() => {
                    (last.column.0.clone(), last.column.1 + 1)
                }
                _ if is_shared => ([topic_of(cells[0]), cell.label].concat(), 0),
                _ => (
                    general_label(cell)
                        .filter(|_| counts[cell.label] == 1)
                        .unwrap_or(cell.label.into()),
                    0,
                ),
            };
            seen.push(Seen { line, cell, column });
        }
    }
    seen
}

/// Keeps the values whose columns recur. Returns their labels, and the commonest one's first line.
fn keep_columns(seen: &mut Vec<Seen>, wanted: &[&str]) -> Option<(Vec<String>, u64)> {
    let mut lines = HashMap::<(String, usize), Vec<u64>>::new();
    seen.iter().for_each(|value| lines.entry(value.column.clone()).or_default().push(value.line));
    let (most, start) = lines.values().map(|lines| (lines.len(), lines[0])).max()?;
    // A few values above all the readings are settings, and a few without a label are messages.
    lines.retain(|(label, _), lines| {
        let is_among_readings = !label.is_empty() && lines[lines.len() - 1] >= start;
        let is_wanted = wanted.iter().any(|name| words::is_called(label, name));
        lines.len() > 1 && (3 * lines.len() >= most || is_among_readings || is_wanted)
    });
    seen.retain(|value| lines.contains_key(&value.column));
    let mut labels = Vec::new();
    for Seen { column: (label, _), .. } in seen.iter() {
        let places = (0..).take_while(|&place| lines.remove(&(label.clone(), place)).is_some());
        labels.extend(places.map(|_| label.clone()));
    }
    Some((labels, start))
}

/// Whether the `seen` values, whose commonest label starts at the line `start`, make a log.
fn is_log(seen: &[Seen], start: u64, table: &Guess, wanted: &[&str]) -> bool {
    let is_spaced = table.dialect.separator.is_blank();
    let is_banner = is_spaced
        || table.names().iter().any(|name| name.trim_end_matches(':').contains([':', '=']));
    let is_headed = table.header_fits() && (!is_banner || table.is_plain);
    // With no `:` or `=`, a word before a number may be a status or a specimen's name instead.
    let own =
        || seen.iter().filter(|value| !value.cell.label.is_empty() && is_number(value.cell.value));
    let is_paired = is_spaced || table.shape.width == 2 * table.shape.numeric.len();
    let all_count = !is_headed
        && is_paired
        && take_turns(&own().map(|value| value.cell.label).collect::<Vec<_>>());
    // `Sample 1 4.0` has a label with a number in it.
    let are_ids = seen
        .windows(2)
        .filter(|two| two[1].column.1 == 1)
        .map(|two| is_digits(two[0].cell.value))
        .min();
    let words_count = is_spaced && !table.header_fits() && are_ids != Some(true);
    let counts = |Cell { label, is_marked, .. }: Cell| {
        is_marked || all_count || words_count && label.split(' ').any(|word| word.len() > 2)
    };
    let lines: HashSet<u64> = own()
        .filter(|value| counts(value.cell) && !value.column.0.is_empty())
        .map(|value| value.line)
        .collect();
    let settings = table
        .rows
        .iter()
        .filter(|row| row.line < start && row.has_number() && row.label == Class::Words);
    let rows = table.support.saturating_sub(if lines.len() > 2 { settings.count() } else { 0 });
    let prefers_table = is_headed || wanted.iter().any(|name| is_digits(name));
    lines.len() > 1
        && 4 * lines.len() >= 3 * rows
        && !(prefers_table && table.support >= lines.len())
}

/// Whether several labels come round in one order, but for a line lost here and there.
fn take_turns(labels: &[&str]) -> bool {
    let period = labels.iter().collect::<HashSet<_>>().len();
    let pairs = || labels.iter().zip(&labels[period..]);
    period > 1
        && 4 * pairs().filter(|(a, b)| a == b).count() > 3 * pairs().len()
        && 4 * labels.windows(2).filter(|two| two[0] == two[1]).count() < labels.len()
}
