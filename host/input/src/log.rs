//! Lines that name their own numbers, such as `Temp: 21.5 C  ax=0.01`. Labels act as columns.

use std::collections::HashMap;

use crate::cells::Dialect;
use crate::number::{is_number, is_stamp, starts_with_digit};
use crate::{units, words};

/// A word of a line, and what follows it.
#[derive(Clone, Copy)]
struct Word {
    start: usize,
    end: usize,
    /// The `:` or `=` that makes it a label.
    mark: Option<u8>,
    /// Whether a comma or the like, or the line's end, parts it from what follows.
    is_closed: bool,
}

fn word_from(line: &[u8], from: usize) -> Option<Word> {
    let is_gap = |byte: &u8| {
        matches!(byte, 0..=b' ' | b',' | b';' | b'|' | b'{' | b'}' | b'"' | b':' | b'=')
    };
    let start = from + line[from..].iter().position(|byte| !is_gap(byte))?;
    let is_inside = |at: usize| {
        let is_between_digits =
            line[at - 1].is_ascii_digit() && line.get(at + 1).is_some_and(u8::is_ascii_digit);
        match line[at] {
            b':' => is_between_digits && !line[start].is_ascii_alphabetic(),
            b',' => {
                is_between_digits
                    && !line[start..at].iter().rev().take(32).any(|&byte| byte == b'.')
            }
            b'=' => matches!(line[at - 1], b'<' | b'>'),
            _ => false,
        }
    };
    let end = (start + 1..line.len())
        .find(|&at| is_gap(&line[at]) && !is_inside(at))
        .unwrap_or(line.len());
    let gap = &line[end..end + line[end..].iter().take_while(|byte| is_gap(byte)).count()];
    let mark = gap.iter().copied().find(|byte| matches!(byte, b':' | b'='));
    let is_closed = end + gap.len() == line.len() || gap.iter().any(|&byte| byte != b' ');
    Some(Word { start, end, mark, is_closed })
}

/// A value with its label. One that has no label of its own takes that of the value before it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cell<'a> {
    label: &'a str,
    text: &'a str,
    is_marked: bool,
    is_own: bool,
}

impl Cell<'_> {
    /// The column of a label that never recurs: `Reading 1:` and `Reading 2:` share one.
    fn general_label(&self) -> String {
        let parts = self.label.split(|c: char| c.is_ascii_digit()).filter(|_| self.is_marked);
        parts.filter(|part| !part.is_empty()).flat_map(|part| [part, "#"]).collect()
    }
}

fn split<'a>(line: &'a str, dialect: Dialect, cells: &mut Vec<Cell<'a>>) {
    cells.clear();
    let text_of = |word: Word| {
        line[word.start..word.end].trim_start_matches(['(', '[']).trim_end_matches([')', ']'])
    };
    let after = |word: Word| word_from(line.as_bytes(), word.end);
    let (mut label, mut next) = (None::<Word>, word_from(line.as_bytes(), 0));
    while let Some(mut word) = next {
        let mark = label.and_then(|label| label.mark);
        next = after(word);
        if dialect.is_sign(text_of(word), &line[word.end..], mark.is_some() || word.start == 0)
            && let Some(digits) = next
        {
            (word, next) = (Word { start: word.start, ..digits }, after(digits));
        }
        let text = text_of(word);
        let is_numeric =
            starts_with_digit(text.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '#'));
        let is_value = match (word.mark, mark) {
            (Some(_), _) => false,
            (_, Some(b'=')) => true,
            (_, Some(_)) => {
                is_numeric || word.is_closed || words::is_missing(text) || words::is_overload(text)
            }
            (None, None) => is_numeric && is_number(text),
        };
        if is_value {
            let mut last = text;
            while let Some(unit) =
                next.filter(|unit| is_numeric && !word.is_closed && unit.mark.is_none())
                && (last.len() == text.len() && units::is_unit(text_of(unit))
                    || units::continues(last, text_of(unit)))
            {
                (word, next, last) =
                    (Word { start: word.start, ..unit }, after(unit), text_of(unit));
            }
            let own = label
                .take()
                .map(|label| line[label.start..label.end].trim_matches([' ', '-', '>', '*']));
            let inherited = Cell { is_own: false, ..cells.last().copied().unwrap_or_default() };
            let own =
                own.map(|label| Cell { label, text, is_marked: mark.is_some(), is_own: true });
            cells.push(Cell { text: text_of(word), ..own.unwrap_or(inherited) });
        } else if is_stamp(text)
            || words::is_log_level(text)
            || word.is_closed && word.mark.is_none()
        {
            label = None;
        } else {
            label = Some(Word { start: label.unwrap_or(word).start, ..word });
        }
    }
}

/// The labels that recur. One that has several values in a line is listed once for each.
#[derive(Debug)]
pub(crate) struct Log {
    labels: Vec<String>,
    dialect: Dialect,
    /// How many lines have a number whose label recurs and ends in `:` or `=`.
    pub marked: usize,
    /// How many have one whose label recurs and is more than a code for a status.
    pub worded: usize,
    /// The index of the first line with the commonest label.
    pub first: usize,
}

impl Log {
    pub fn find(lines: &[&str], dialect: Dialect, wanted: &[&str]) -> Self {
        let mut rows = vec![Vec::new(); lines.len()];
        lines.iter().zip(&mut rows).for_each(|(line, cells)| split(line, dialect, cells));
        let mut counts = HashMap::<&str, usize>::new();
        rows.iter()
            .flatten()
            .filter(|cell| cell.is_own)
            .for_each(|cell| *counts.entry(cell.label).or_default() += 1);

        // For each label and its place among its like in a line, the rows that have it.
        let mut found = HashMap::<(String, usize), Vec<(usize, usize, Cell)>>::new();
        for (row, cells) in rows.iter().enumerate() {
            let mut places = HashMap::<String, usize>::new();
            for (at, &cell) in cells.iter().enumerate() {
                let recurs = counts.get(cell.label).is_some_and(|&count| count > 1);
                let label = if recurs { cell.label.to_owned() } else { cell.general_label() };
                let place = if cell.is_own && recurs {
                    0
                } else {
                    places.get(&label).map_or(0, |last| last + 1)
                };
                places.insert(label.clone(), place);
                found.entry((label, place)).or_default().push((row, at, cell));
            }
        }
        let mut columns: Vec<_> = found.into_iter().filter(|(_, cells)| cells.len() > 1).collect();
        columns.sort_by_key(|(_, cells)| (cells[0].0, cells[0].1));
        let main =
            columns.iter().map(|(_, cells)| (cells.len(), cells[0].0)).max().unwrap_or_default();
        // A few values above all the readings are settings, and a few without a label are messages.
        columns.retain(|((label, _), cells)| {
            let is_among_readings = !label.is_empty() && cells[cells.len() - 1].0 >= main.1;
            3 * cells.len() >= main.0
                || is_among_readings
                || wanted.iter().any(|name| words::is_called(label, name))
        });
        let support = |counts: fn(&Cell) -> bool| {
            let cells = columns
                .iter()
                .filter(|((label, _), _)| !label.is_empty())
                .flat_map(|(_, cells)| cells);
            let rows =
                cells.filter(|(.., cell)| counts(cell) && is_number(cell.text)).map(|cell| cell.0);
            rows.collect::<std::collections::HashSet<_>>().len()
        };
        let (marked, worded) = (
            support(|cell| cell.is_marked),
            support(|cell| cell.label.split(' ').any(|word| word.len() > 2)),
        );
        Self {
            labels: columns.into_iter().map(|((label, _), _)| label).collect(),
            dialect,
            marked,
            worded,
            first: main.1,
        }
    }

    pub fn names(&self) -> Vec<String> {
        let mut counts = HashMap::<&str, usize>::new();
        let names = self.labels.iter().map(|label| {
            let stem =
                label.split('#').flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
            let stem = if stem.is_empty() { "unlabelled".into() } else { stem };
            match *counts.entry(label).and_modify(|count| *count += 1).or_insert(1) {
                1 => stem,
                place => format!("{stem} {place}"),
            }
        });
        names.collect()
    }

    /// Puts a line's values in their columns. False if a label comes twice, as when lines run together.
    pub fn place<'a>(
        &self,
        line: &'a str,
        cells: &mut Vec<Cell<'a>>,
        row: &mut Vec<&'a str>,
    ) -> bool {
        row.clear();
        row.resize(self.labels.len(), "");
        // The quick way for the commonest line, a known label and a plain number.
        let start = line.bytes().rposition(|byte| !matches!(byte, b'0'..=b'9' | b'.' | b'-'));
        let (label, text) = line.split_at_checked(start.map_or(0, |at| at + 1)).unwrap_or_default();
        if let Some(label) = label.trim_ascii_end().strip_suffix([':', '='])
            && let Some(at) = self.labels.iter().position(|known| known == label)
        {
            row[at] = text;
            return true;
        }
        split(line, self.dialect, cells);
        let mut next = 0;
        for cell in cells {
            let free = |label: &str| {
                (next..row.len())
                    .chain(0..next)
                    .find(|&at| row[at].is_empty() && self.labels[at] == label)
            };
            match free(cell.label) {
                Some(at) => (row[at], next) = (cell.text, at + 1),
                None if self.labels.iter().any(|label| label == cell.label) => {
                    if cell.is_own && is_number(cell.text) {
                        return false;
                    }
                }
                None => free(&cell.general_label()).into_iter().for_each(|at| row[at] = cell.text),
            }
        }
        true
    }
}
