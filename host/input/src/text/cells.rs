//! Free text as cells: `Temp: - 1.5 C  ax=0.01` is two, each a label and a signed number with its unit.
//!
//! A log, a list and a loosely spaced table are all read through this.

use std::iter::successors;

use super::lines::Dialect;
use super::number::{DecimalMark, is_digits, is_number, is_stamp, starts_with_digit};
use super::{units, words};

/// Either part may be empty.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell<'a> {
    pub label: &'a str,
    /// Whether a `:` or an `=` follows the label.
    pub is_marked: bool,
    /// A number, a time, or a word in the place of one.
    pub value: &'a str,
}

impl<'a> Cell<'a> {
    pub fn parts(self) -> impl Iterator<Item = &'a str> {
        [self.label, self.value].into_iter().filter(|part| !part.is_empty())
    }
}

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

pub(crate) struct Cells<'a> {
    line: &'a str,
    dialect: Dialect,
    next: Option<Word>,
}

impl<'a> Iterator for Cells<'a> {
    type Item = Cell<'a>;

    fn next(&mut self) -> Option<Cell<'a>> {
        let (mut label, mut value) = (None::<Word>, "");
        while let Some(word) = self.next {
            if let Some(found) = self.value(word, label) {
                value = found;
                break;
            } else if label.is_some_and(|label| label.is_closed && label.mark.is_none()) {
                break;
            }
            self.next = self.word_from(word.end);
            let text = self.text(word);
            let is_status = label.is_none() && word.mark.is_none() && words::is_status(text);
            let longer = Word { start: label.unwrap_or(word).start, ..word };
            label = (!is_status && !words::is_log_level(text)).then_some(longer);
        }
        let is_marked = label.is_some_and(|label| label.mark.is_some());
        let text = label.map_or("", |label| &self.line[label.start..label.end]);
        let label = if value.is_empty() { text } else { text.trim_matches([' ', '-', '>', '*']) };
        (!text.is_empty() || !value.is_empty()).then_some(Cell { label, is_marked, value })
    }
}

impl<'a> Cells<'a> {
    pub fn new(line: &'a str, dialect: Dialect) -> Self {
        let cells = Self { line, dialect, next: None };
        Self { next: cells.word_from(0), ..cells }
    }

    /// Takes the value that starts with `word`, if one does.
    fn value(&mut self, mut word: Word, label: Option<Word>) -> Option<&'a str> {
        let has_label = label.is_some_and(|label| !label.is_closed);
        let mark = label.and_then(|label| label.mark);
        let is_first = mark.is_some() || word.start == 0;
        if self.dialect.is_sign(self.text(word), &self.line[word.end..], is_first) {
            word = Word { start: word.start, ..self.word_from(word.end)? };
        }
        let text = self.text(word);
        let digits = text.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '#');
        let is_value = match (word.mark, mark) {
            (Some(_), _) => is_stamp(text),
            (_, Some(b'=')) => true,
            (_, None) if has_label && is_digits(text) && self.leads_to_mark(word) => false,
            _ if starts_with_digit(digits) => {
                mark.is_some() || word.is_closed || is_number(text) || is_stamp(text)
            }
            (_, Some(_)) => word.is_closed || words::is_gap(text) || words::is_status(text),
            (_, None) => words::is_gap(text) && text.contains(char::is_alphabetic),
        };
        if !is_value {
            return None;
        }
        // A unit goes with its number, and a time of day with its date.
        let mut last = text;
        self.next = self.word_from(word.end);
        while let Some(next) = self.next.filter(|_| !word.is_closed && starts_with_digit(digits)) {
            let more = self.text(next);
            let is_unit = last == text && units::is_unit(more) || units::continues(last, more);
            let is_time = || is_stamp(last) && (is_stamp(more) || matches!(more, "AM" | "PM"));
            if !(is_unit && next.mark.is_none() && !is_stamp(text) || is_time()) {
                break;
            }
            (word, last) = (Word { start: word.start, ..next }, more);
            self.next = self.word_from(word.end);
        }
        Some(self.text(word))
    }

    /// Whether a few more words make this one part of a label, as in `Sensor 2 temp:`.
    fn leads_to_mark(&self, word: Word) -> bool {
        let next = |word: &Word| self.word_from(word.end).filter(|_| !word.is_closed);
        let is_plain =
            |word: &Word| !is_stamp(self.text(*word)) && !units::is_unit(self.text(*word));
        successors(next(&word), next).take(4).take_while(is_plain).any(|word| word.mark.is_some())
    }

    fn text(&self, word: Word) -> &'a str {
        let text = &self.line[word.start..word.end];
        text.trim_start_matches(['(', '[']).trim_end_matches([')', ']'])
    }

    fn word_from(&self, from: usize) -> Option<Word> {
        let line = self.line.as_bytes();
        let is_gap = |byte: &u8| {
            matches!(byte, 0..=b' ' | b',' | b';' | b'|' | b'{' | b'}' | b'"' | b':' | b'=')
        };
        let start = from + line[from..].iter().position(|byte| !is_gap(byte))?;
        let is_end = |&at: &usize| is_gap(&line[at]) && !self.is_inside(start, at);
        let end = (start + 1..line.len()).find(is_end).unwrap_or(line.len());
        let gap = &line[end..end + line[end..].iter().take_while(|byte| is_gap(byte)).count()];
        let mark = gap.iter().copied().find(|byte| matches!(byte, b':' | b'='));
        if mark.is_none()
            && let Some(length) = glued_label(&self.line[start..end])
        {
            return Some(Word { start, end: start + length, mark, is_closed: false });
        }
        let is_closed = end + gap.len() == line.len() || gap.iter().any(|&byte| byte != b' ');
        Some(Word { start, end, mark, is_closed })
    }

    /// Whether the punctuation `at` is part of the word from `start`, as in `08:15`, `4,5` and `<=`.
    fn is_inside(&self, start: usize, at: usize) -> bool {
        let (before, after) = self.line.as_bytes()[start..].split_at(at - start);
        let is_between_digits = before.last().is_some_and(u8::is_ascii_digit)
            && after.get(1).is_some_and(u8::is_ascii_digit);
        let may_be_decimal = || {
            self.dialect.mark == Some(DecimalMark::Comma)
                || !before.iter().rev().take(32).any(|&byte| byte == b'.')
        };
        match after[0] {
            b':' => is_between_digits && !before[0].is_ascii_alphabetic(),
            b',' => is_between_digits && !before[0].is_ascii_alphabetic() && may_be_decimal(),
            b'=' => matches!(before.last(), Some(b'<' | b'>')),
            _ => false,
        }
    }
}

/// The length of a label that is glued to a fraction, as in `NDCV+4.02E+00`. `S-12` is all label.
fn glued_label(word: &str) -> Option<usize> {
    let letters = word.bytes().position(|byte| !byte.is_ascii_alphabetic()).filter(|&n| n > 0)?;
    let length = word.bytes().position(|byte| matches!(byte, b'+' | b'-'));
    let is_fraction = |&at: &usize| {
        let digits = word[at..].trim_start_matches(['+', '-']);
        starts_with_digit(digits) && digits.contains('.') && is_number(&word[at..])
    };
    Some(letters).filter(is_fraction).or(length.filter(is_fraction))
}
