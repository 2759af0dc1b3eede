//! Lines that name their own numbers, such as `Temp: 21.5 C  ax=0.01`. Labels act as columns.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::SAMPLE;
use super::guess::Guess;
use super::shape::Class;
use crate::text::cells::{Cell, Cells};
use crate::text::lines::Dialect;
use crate::text::number::{is_digits, is_number, is_stamp};
use crate::text::words;

#[derive(Debug, Default)]
pub(crate) struct Log {
    /// The labels that recur. One that has several values is listed once for each.
    labels: Vec<String>,
    first_columns: BTreeMap<String, usize>,
    dialect: Dialect,
    /// Whether the start of a line holds for all its labels, as in `gyro x=0.1 y=0.2`.
    has_topics: bool,
}

/// A line, and its values in their columns.
pub(super) type Row<'a> = (u64, Vec<&'a str>);

/// A value and its column: a label, and its place among the values after that label.
struct Value<'a> {
    cell: Cell<'a>,
    label: Cow<'a, str>,
    place: usize,
}

impl Log {
    /// The log and its rows, if labels explain the lines as well as the `table` does.
    pub(super) fn find<'a>(
        head: &'a str,
        table: &Guess,
        wanted: &[&str],
    ) -> Option<(Self, Vec<Row<'a>>)> {
        let lines = table.dialect.lines(head, 1).filter(|line| !line.is_comment).take(SAMPLE);
        let lines: Vec<(u64, &str)> = lines.map(|line| (line.number, line.text)).collect();
        // A label recurs, so it takes two lines with a letter.
        lines.iter().filter(|(_, text)| text.contains(char::is_alphabetic)).nth(1)?;
        let mut log = Self { dialect: table.dialect, ..Self::default() };
        let firsts = lines.iter().filter_map(|(_, text)| {
            let mut labelled = log.values(text).filter(|value| value.place == 0);
            labelled.next().zip(labelled.next()).map(|(first, _)| topic(first.cell))
        });
        log.has_topics = counts(firsts).into_values().filter(|&count| count > 1).count() > 1;

        let of_line = |&(line, text)| log.values(text).map(move |value| (line, value));
        let mut values: Vec<_> = lines.iter().flat_map(of_line).collect();
        let start;
        (log.labels, start) = keep_columns(&mut values, wanted)?;
        log.first_columns =
            log.labels.iter().cloned().enumerate().rev().map(|(at, label)| (label, at)).collect();
        let row = |&(line, text)| {
            let mut row = Vec::new();
            log.place(text, &mut row);
            let is_value = |cell: &&str| is_number(cell) || !cell.is_empty() && words::is_gap(cell);
            row.iter().any(is_value).then_some((line, row))
        };
        let rows = is_log(&values, start, table, wanted)
            .then(|| lines.iter().filter_map(row).collect())?;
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
        // The quick way for the commonest line, a known label and a plain number.
        let label = line.trim_end_matches(|c| matches!(c, '0'..='9' | '.' | '-'));
        if let Some(own) = label.trim_ascii_end().strip_suffix([':', '='])
            && let Some(&at) = self.first_columns.get(own)
        {
            row[at] = &line[label.len()..];
            return true;
        }
        for value in self.values(line) {
            let find = |label: &str| {
                let at = self.first_columns.get(label)? + value.place;
                (self.labels.get(at)? == label).then_some(at)
            };
            match find(&value.label).or_else(|| find(&value.general_label()?)) {
                Some(at) if row[at].is_empty() => row[at] = value.cell.value,
                Some(_) if is_number(value.cell.value) => return false,
                _ => {}
            }
        }
        true
    }

    /// A line's values. One that has no label of its own takes that of the value before it.
    #[inline]
    fn values<'a>(&self, line: &'a str) -> impl Iterator<Item = Value<'a>> + use<'a> {
        let (has_topics, mut first, mut last) = (self.has_topics, None, None::<(Cell, usize)>);
        let has_value =
            |cell: &Cell| !(cell.value.is_empty() || cell.label.is_empty() && is_stamp(cell.value));
        Cells::new(line, self.dialect).filter(has_value).map(move |own| {
            let inherited = last.filter(|_| own.label.is_empty());
            let (cell, place) = inherited
                .map_or((own, 0), |(cell, place)| (Cell { value: own.value, ..cell }, place + 1));
            let first = *first.get_or_insert(cell);
            last = Some((cell, place));
            let is_later = has_topics && cell.label != first.label;
            let label = if is_later {
                [topic(first), cell.label].concat().into()
            } else {
                cell.label.into()
            };
            Value { cell, label, place }
        })
    }
}

impl Value<'_> {
    /// The column of a label that never recurs: `Reading 1:` and `Reading 2:` share one.
    fn general_label(&self) -> Option<String> {
        let parts = self.label.split(|c: char| c.is_ascii_digit()).filter(|part| !part.is_empty());
        self.cell.is_marked.then(|| parts.flat_map(|part| [part, "#"]).collect())
    }
}

/// All but the last word of a label.
fn topic(first: Cell<'_>) -> &str {
    &first.label[..first.label.rfind(' ').filter(|_| first.is_marked).map_or(0, |at| at + 1)]
}

fn counts<'a>(labels: impl Iterator<Item = &'a str>) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    labels.for_each(|label| *counts.entry(label.into()).or_default() += 1);
    counts
}

/// Keeps the values whose columns recur. Returns their labels, and the commonest one's first line.
fn keep_columns(values: &mut Vec<(u64, Value)>, wanted: &[&str]) -> Option<(Vec<String>, u64)> {
    let own =
        counts(values.iter().filter(|(_, value)| value.place == 0).map(|(_, value)| &*value.label));
    let mut lines = HashMap::<_, Vec<u64>>::new();
    for (line, value) in values.iter_mut() {
        if let Some(general) = value.general_label().filter(|_| own[&*value.label] == 1) {
            value.label = general.into();
        }
        lines.entry((value.label.clone(), value.place)).or_default().push(*line);
    }
    let (most, start) = lines.values().map(|lines| (lines.len(), lines[0])).max()?;
    // A few values above all the readings are settings, and a few without a label are messages.
    lines.retain(|(label, _), lines| {
        let is_among_readings = !label.is_empty() && lines[lines.len() - 1] >= start;
        let is_wanted = wanted.iter().any(|name| words::is_called(label, name));
        lines.len() > 1 && (3 * lines.len() >= most || is_among_readings || is_wanted)
    });
    values.retain(|(_, value)| lines.contains_key(&(value.label.clone(), value.place)));
    let mut labels = Vec::new();
    for (_, Value { label, .. }) in values.iter() {
        let places = (0..).take_while(|&place| lines.remove(&(label.clone(), place)).is_some());
        labels.extend(places.map(|_| label.to_string()));
    }
    Some((labels, start))
}

/// Whether these values, whose commonest label starts at the line `start`, make a log.
fn is_log(values: &[(u64, Value)], start: u64, table: &Guess, wanted: &[&str]) -> bool {
    let is_spaced = table.dialect.separator.is_blank();
    let is_message = |name: &&str| name.trim_end_matches(':').contains([':', '=']);
    let may_be_banner = is_spaced || table.names().iter().any(is_message);
    let is_headed = table.header_fits() && (table.is_plain || !may_be_banner);
    let is_own = |value: &Value| value.place == 0 && !value.label.is_empty();
    let own = || values.iter().filter(|(_, value)| is_own(value) && is_number(value.cell.value));

    // With no `:` or `=`, a word before a number may be a status or a specimen's name instead.
    let labels: Vec<&str> = own().map(|(_, value)| &*value.label).collect();
    let is_paired = is_spaced || table.shape.width == 2 * table.shape.numeric.len();
    let all_count = !is_headed && is_paired && take_turns(&labels);
    // In `Sample 1 4.0` the first number is part of a name.
    let pairs = values.windows(2).filter(|two| two[1].1.place == 1);
    let are_ids = pairs.map(|two| is_digits(two[0].1.cell.value)).min() == Some(true);
    let words_count = is_spaced && !table.header_fits() && !are_ids;
    let counts = |value: &Value| {
        let is_word = value.label.split(' ').any(|word| word.len() > 2);
        value.cell.is_marked || !table.has_rival && (all_count || words_count && is_word)
    };
    let lines = own().filter(|(_, value)| counts(value)).map(|(line, _)| line);
    let support = lines.collect::<HashSet<_>>().len();

    let above = table.rows.iter().take_while(|row| row.line < start && support > 2);
    let settings = above.filter(|row| row.has_number() && row.label == Class::Words).count();
    let prefers_table =
        (is_headed || wanted.iter().any(|name| is_digits(name))) && table.support >= support;
    support > 1 && 4 * support + 3 * settings >= 3 * table.support && !prefers_table
}

/// Whether several labels come round in one order, but for a line lost here and there.
fn take_turns(labels: &[&str]) -> bool {
    let period = labels.iter().collect::<HashSet<_>>().len();
    let repeats = |lag: usize| labels.iter().zip(&labels[lag..]).filter(|(a, b)| a == b).count();
    period > 1 && 4 * repeats(period) > 3 * (labels.len() - period) && 4 * repeats(1) < labels.len()
}
