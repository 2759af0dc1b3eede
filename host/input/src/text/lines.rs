//! Splitting text into lines, and lines at a separator.

use memchr::{memchr, memchr2};

use super::cells::Cells;
use super::number::{DecimalMark, has_digit, is_number, is_stamp, starts_with_digit};
use super::source::count_lines;
use super::words;

/// What stands between the cells of a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Separator {
    /// Nothing: each line is one cell.
    #[default]
    Line,
    Byte(u8),
    /// Any run of spaces.
    Spaces,
    /// Two spaces or more, as in an aligned table with names of several words.
    Gaps,
    /// Whatever parts labels from values in free text, as [`Cells`] finds them.
    Free,
}

pub(crate) const COMMA: Separator = Separator::Byte(b',');

impl Separator {
    pub fn byte(self) -> Option<u8> {
        if let Self::Byte(byte) = self { Some(byte) } else { None }
    }

    /// Whether an empty cell leaves no trace.
    pub fn is_blank(self) -> bool {
        self.byte().is_none()
    }

    /// Where the cell from `start` ends, in a line up to `end`.
    #[inline(always)]
    fn cell_end(self, text: &str, start: usize, end: usize) -> usize {
        let text = &text[start..end];
        let length = match self {
            Self::Line | Self::Free => None,
            Self::Gaps => text.find("  "),
            Self::Spaces => text.bytes().position(|byte| byte == b' ' || byte == b'\t'),
            Self::Byte(own) if text.len() > 16 => memchr(own, text.as_bytes()),
            Self::Byte(own) => text.bytes().position(|byte| byte == own),
        };
        length.map_or(end, |length| start + length)
    }
}

/// How a file's lines are split.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Dialect {
    pub separator: Separator,
    /// The decimal mark, if the caller gave one.
    pub mark: Option<DecimalMark>,
    /// How many words a terminal's time stamp puts before each line. They are no cells.
    pub stamp_words: usize,
    /// A `+` or `-` within a line stands for itself, and is not the next number's sign.
    pub has_dashes: bool,
    /// The rows' own labels start with `#`.
    pub has_hashes: bool,
}

impl Dialect {
    /// Whether `word` belongs to the number that starts `rest`.
    #[inline]
    pub fn is_sign(self, word: &str, rest: &str, is_first: bool) -> bool {
        let is_bound = matches!(word, "<" | ">" | "<=" | ">=" | "≤" | "≥");
        (is_bound || matches!(word, "+" | "-" | "\u{2212}") && (is_first || !self.has_dashes))
            && starts_with_digit(rest.trim_start().trim_start_matches('.'))
    }

    pub fn lines(self, text: &str, first: u64) -> Lines<'_> {
        Lines { dialect: self, rest: text, number: first, cells: Vec::new() }
    }
}

/// A line, or several that a quoted cell joins.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line<'a> {
    pub number: u64,
    pub text: &'a str,
    pub is_comment: bool,
    /// Whether a quoted cell has lines that read like rows of their own.
    pub swallows_rows: bool,
}

pub(crate) struct Lines<'a> {
    dialect: Dialect,
    rest: &'a str,
    number: u64,
    /// The cells of the latest line, trimmed. Quotation marks within them are still doubled.
    pub cells: Vec<&'a str>,
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Line<'a>> {
        let (Dialect { separator, .. }, number) = (self.dialect, self.number);
        let mut first = &self.rest[..line_end(Some(self.rest).filter(|rest| !rest.is_empty())?, 0)];
        if self.dialect.stamp_words > 0 {
            let mut stamp = stamp_length(first);
            stamp += 2 * usize::from(self.dialect.has_dashes && first[stamp..].starts_with("- "));
            (first, self.rest) = (&first[stamp..], &self.rest[stamp..]);
        }
        let is_comment = is_comment(first, self.dialect.has_hashes);
        let reach = if is_comment || separator.is_blank() { first } else { self.rest };
        self.cells.clear();
        let text = if separator == Separator::Free {
            self.cells.extend(Cells::new(first, self.dialect).flat_map(|cell| cell.parts()));
            first
        } else {
            self.split(reach, first.len())
        };
        let is_joined = text.len() > first.len();
        self.number += 1 + if is_joined { count_lines(text.as_bytes()) } else { 0 };
        let rest = &self.rest[text.len()..];
        self.rest = rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or_default();
        let swallows_rows = is_joined && holds_rows(text, separator);
        Some(Line { number, text, is_comment, swallows_rows })
    }
}

impl<'a> Lines<'a> {
    /// Splits the row that starts `text`, and returns it. Only a quoted cell takes it past `end`.
    #[inline(always)]
    fn split(&mut self, text: &'a str, mut end: usize) -> &'a str {
        let (separator, mut at) = (self.dialect.separator, 0);
        if separator == Separator::Line && starts_with_digit(text) {
            self.cells.push(trim(text));
            return text;
        }
        let is_spaced = matches!(separator, Separator::Spaces | Separator::Gaps);

        let past_spaces = |at: usize, end: usize| end - text[at..end].trim_ascii_start().len();
        while at <= end {
            at = if is_spaced { past_spaces(at, end) } else { at };
            let mut stop = separator.cell_end(text, at, end);
            let mut cell = trim(&text[at..stop]);
            if let [b'"', inner @ .., b'"'] = cell.as_bytes()
                && !inner.contains(&b'"')
            {
                cell = trim(&cell[1..cell.len() - 1]);
            } else if cell.starts_with('"') {
                let open = at + text[at..].find('"').unwrap_or(0) + 1;
                if let Some(close) = closing_quote(&text[open..], separator).map(|n| open + n) {
                    end = if close > end { line_end(text, close) } else { end };
                    (cell, stop) =
                        (trim(&text[open..close]), separator.cell_end(text, close + 1, end));
                }
            } else if is_spaced
                && self.dialect.is_sign(cell, &text[stop..end], self.cells.is_empty())
            {
                stop = separator.cell_end(text, past_spaces(stop, end), end);
                cell = trim(&text[at..stop]);
            }
            self.cells.push(cell);
            at = stop + 1;
        }
        &text[..end]
    }
}

#[inline]
fn line_end(text: &str, from: usize) -> usize {
    memchr2(b'\n', b'\r', &text.as_bytes()[from..]).map_or(text.len(), |length| from + length)
}

/// Where the quoted cell that starts `text` ends. A ditto mark or a stray one opens no cell.
fn closing_quote(text: &str, separator: Separator) -> Option<usize> {
    let ends_cell = |text: &str| {
        let is_end = |byte| matches!(byte, b'\r' | b'\n') || separator.byte() == Some(byte);
        text.bytes().next().is_none_or(is_end)
    };
    if ends_cell(text) && !text.starts_with(", ") {
        return None;
    }
    let mut close = text.find('"')?;
    while text[close + 1..].starts_with('"') {
        close += 2 + text[close + 2..].find('"')?;
    }
    let after = &text[close + 1..];
    let is_spaced = matches!(separator, Separator::Spaces | Separator::Gaps);
    (is_spaced && after.starts_with([' ', '\t']) || ends_cell(after.trim_start_matches(' ')))
        .then_some(close)
}

/// Whether a later line has its first number where the first line has.
fn holds_rows(lines: &str, separator: Separator) -> bool {
    let separator = separator.byte().map_or('\n', char::from);
    let first_number = |line: &str| line.split(separator).map(trim).position(is_number);
    let mut places = lines.split(['\r', '\n']).take(100).map(first_number);
    places.next().flatten().is_some_and(|first| places.any(|place| place == Some(first)))
}

#[inline]
fn is_comment(line: &str, has_hashes: bool) -> bool {
    match line.trim_ascii_start().as_bytes() {
        // `#N/A` and `#DIV/0!` are a spreadsheet's cells.
        [b'#', rest @ ..] => {
            let word = rest.split(|byte| b",;\t |".contains(byte)).next().unwrap_or_default();
            !has_hashes && !matches!(word, b"N/A" | [b'A'..=b'Z', .., b'!' | b'?'])
        }
        [b'/', b'/', ..] | [b'`', b'`', b'`', ..] => true,
        _ => false,
    }
}

/// Whether a line only draws a rule, as `-----` and `|---|---|` do.
#[inline]
pub(crate) fn is_rule(line: &str) -> bool {
    line.bytes().all(|byte| b"-=_*~+|: \t".contains(&byte))
        && ["---", "===", "___", "***", "~~~"].iter().any(|stroke| line.contains(stroke))
}

/// The length of what a terminal puts before a line: `[12.5]`, `I (318)` or `09:41:10 ->`.
pub(crate) fn stamp_length(line: &str) -> usize {
    let bracketed = |open: usize, close| {
        let (stamp, rest) = line[open..].split_once(close)?;
        let rest = rest.strip_prefix([' ', '\t']).or(is_stamp(stamp).then_some(rest));
        rest.filter(|_| has_digit(stamp))
    };
    let after_time = || {
        let (date, after) = split_word(line)?;
        let has_date = !date.bytes().any(|byte| byte == b':');
        let (time, rest) = if has_date { split_word(after)? } else { (date, after) };
        // Python's logs have a comma before the milliseconds.
        let is_split = time.bytes().any(|byte| matches!(byte, b',' | b';' | b'\t'));
        let is_time = is_stamp(time) && (!has_date || is_stamp(date) && time.contains(':'));
        (is_time && (!is_split || rest.split(' ').take(4).any(words::is_log_level))).then_some(rest)
    };
    let rest = match line.as_bytes() {
        [b'[', ..] => bracketed(1, ']'),
        [b'I' | b'W' | b'E' | b'D', b' ', b'(', ..] => bracketed(3, ')'),
        _ => after_time().map(|rest| {
            ["->", "=>", "> "].iter().find_map(|arrow| rest.strip_prefix(arrow)).unwrap_or(rest)
        }),
    };
    rest.map_or(0, |rest| line.len() - rest.len())
}

#[inline]
fn split_word(text: &str) -> Option<(&str, &str)> {
    text.bytes().position(|byte| byte == b' ').map(|at| (&text[..at], &text[at + 1..]))
}

#[inline]
fn trim(cell: &str) -> &str {
    let is_padding = |c: char| c.is_whitespace() || c < ' ' && c != '\x1b' || c == '\u{feff}';
    match cell.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => cell,
        _ => cell.trim_matches(is_padding),
    }
}

/// The cells up to the last that is not empty.
#[inline]
pub(crate) fn filled<'a, 'b>(cells: &'b [&'a str]) -> &'b [&'a str] {
    &cells[..cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |at| at + 1)]
}

/// The cell at this place, which is empty beyond the row's end.
#[inline]
pub(crate) fn cell<'a>(cells: &[&'a str], at: usize) -> &'a str {
    cells.get(at).copied().unwrap_or_default()
}

/// A cell's own text.
pub(crate) fn unescape(cell: &str) -> String {
    if cell.contains('"') { cell.replace("\"\"", "\"") } else { cell.to_owned() }
}
