//! Splitting text into lines, and lines into cells.

use memchr::{memchr, memchr2};

use crate::number::{is_number, is_stamp, starts_with_digit};
use crate::source::count_lines;

/// What stands between the cells of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Separator {
    Tab = b'\t',
    Semicolon = b';',
    Bar = b'|',
    Comma = b',',
    /// Each line is one cell.
    Nothing = b'\n',
    /// Any run of spaces.
    Spaces = b' ',
    /// Two spaces or more, as in an aligned table with names of several words.
    Gaps = 0,
}

impl Separator {
    pub fn is_blank(self) -> bool {
        matches!(self, Self::Nothing | Self::Spaces | Self::Gaps)
    }

    /// The length of the first cell of `text`.
    #[inline]
    fn cell_length(self, text: &str) -> usize {
        let end = match self {
            Self::Nothing => None,
            Self::Gaps => text.find("  "),
            Self::Spaces => text.bytes().position(|byte| byte == b' ' || byte == b'\t'),
            _ if text.len() > 16 => memchr(self as u8, text.as_bytes()),
            _ => text.bytes().position(|byte| byte == self as u8),
        };
        end.unwrap_or(text.len())
    }
}

/// How a file's lines are split.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect {
    pub separator: Separator,
    /// Lines start with a terminal's time stamp, which is no cell.
    pub is_stamped: bool,
    /// A `+` or `-` within a line stands for itself, and is not the next number's sign.
    pub has_dashes: bool,
    /// The rows' own labels start with `#`.
    pub has_hashes: bool,
}

impl Dialect {
    /// Whether `word` belongs to the number that starts `rest`.
    pub fn is_sign(self, word: &str, rest: &str, is_first: bool) -> bool {
        let is_bound = matches!(word, "<" | ">" | "<=" | ">=" | "≤" | "≥");
        (is_bound || matches!(word, "+" | "-" | "\u{2212}") && (is_first || !self.has_dashes))
            && starts_with_digit(rest.trim_start())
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
        let (all, number, separator) = (self.rest, self.number, self.dialect.separator);
        let line_end =
            |at| memchr2(b'\n', b'\r', &all.as_bytes()[at..]).map_or(all.len(), |n| at + n);
        let (mut end, mut swallows_rows) = ((!all.is_empty()).then(|| line_end(0))?, false);
        let start = if self.dialect.is_stamped { stamp_length(&all[..end]) } else { 0 };
        let is_comment = is_comment(&all[start..end], self.dialect.has_hashes);
        let is_spaced = matches!(separator, Separator::Spaces | Separator::Gaps);
        self.cells.clear();
        let mut at = start;
        while at <= end {
            if is_spaced {
                at = end - all[at..end].trim_start_matches([' ', '\t']).len();
            }
            let cell_end = |at: usize, end: usize| at + separator.cell_length(&all[at..end]);
            let mut stop = cell_end(at, end);
            let mut cell = trim(&all[at..stop]);
            if let [b'"', inner @ .., b'"'] = cell.as_bytes()
                && !inner.contains(&b'"')
            {
                cell = trim(&cell[1..cell.len() - 1]);
            } else if cell.starts_with('"') {
                let open = at + memchr(b'"', &all.as_bytes()[at..])? + 1;
                let limit = if is_comment || separator.is_blank() { end } else { all.len() };
                if let Some(close) = closing_quote(&all[open..limit], separator).map(|n| open + n) {
                    if close > end {
                        self.number += count_lines(&all.as_bytes()[end..close]);
                        end = line_end(close);
                        swallows_rows = swallows_rows || holds_rows(&all[start..end], separator);
                    }
                    (cell, stop) = (trim(&all[open..close]), cell_end(close + 1, end));
                }
            } else if is_spaced
                && self.dialect.is_sign(cell, &all[stop..end], self.cells.is_empty())
            {
                stop = cell_end(end - all[stop..end].trim_start().len(), end);
                cell = trim(&all[at..stop]);
            }
            self.cells.push(cell);
            at = stop + 1;
        }
        let break_length = if all.as_bytes()[end..].starts_with(b"\r\n") { 2 } else { 1 };
        self.rest = all.get(end + break_length..).unwrap_or_default();
        self.number += 1;
        Some(Line { number, text: &all[start..end], is_comment, swallows_rows })
    }
}

/// Where the quoted cell that starts `text` ends. A ditto mark or a stray one opens no cell.
fn closing_quote(text: &str, separator: Separator) -> Option<usize> {
    let ends_cell = |text: &str| {
        text.bytes().next().is_none_or(|byte| [separator as u8, b'\r', b'\n'].contains(&byte))
    };
    if ends_cell(text) && !text.starts_with(", ") && !text.starts_with(' ') {
        return None;
    }
    let mut close = text.find('"')?;
    while text[close + 1..].starts_with('"') {
        close += 2 + text[close + 2..].find('"')?;
    }
    let after = &text[close + 1..];
    let is_gap =
        after.starts_with([' ', '\t']) && separator.is_blank() && separator != Separator::Nothing;
    (is_gap || ends_cell(after.trim_start_matches(' '))).then_some(close)
}

/// Whether a later line has its first number where the first line has.
fn holds_rows(lines: &str, separator: Separator) -> bool {
    let first_number =
        |line: &str| line.split(char::from(separator as u8)).map(trim).position(is_number);
    let mut places = lines.split(['\r', '\n']).take(100).map(first_number);
    places.next().flatten().is_some_and(|first| places.any(|place| place == Some(first)))
}

#[inline]
fn is_comment(line: &str, has_hashes: bool) -> bool {
    match line.trim_ascii_start().as_bytes() {
        // `#N/A` and `#DIV/0!` are a spreadsheet's cells.
        [b'#', rest @ ..] => {
            let word = rest.split(|byte| b",;\t |".contains(byte)).next().unwrap_or_default();
            let is_error = word.first().is_some_and(u8::is_ascii_uppercase)
                && (word.ends_with(b"!") || word.ends_with(b"?"));
            !has_hashes && !is_error && word != b"N/A"
        }
        [b'/', b'/', ..] | [b'`', b'`', b'`', ..] => true,
        _ => false,
    }
}

/// Whether a line only draws a rule, as `-----` and `|---|---|` do.
pub(crate) fn is_rule(line: &str) -> bool {
    line.bytes().all(|byte| b"-=_*~+|: \t".contains(&byte))
        && ["---", "===", "___", "***", "~~~"].iter().any(|stroke| line.contains(stroke))
}

/// The length of what a terminal puts before a line: `[12.5]`, `I (318)` or `09:41:10.120 ->`.
pub(crate) fn stamp_length(line: &str) -> usize {
    let bracketed = |open, close| {
        let (stamp, rest) = line.strip_prefix(open)?.split_once(close)?;
        let is_time = stamp.contains(|c: char| c.is_ascii_digit());
        rest.strip_prefix([' ', '\t']).or(is_stamp(stamp).then_some(rest)).filter(|_| is_time)
    };
    let after_arrow = || {
        let (stamp, rest) = line.split_once('>')?;
        let stamp = stamp.strip_suffix(['-', '=']).unwrap_or(stamp).strip_suffix(' ')?;
        (stamp.split(' ').all(is_stamp) && !stamp.contains([',', ';', '\t'])).then_some(rest)
    };
    let after_level =
        || ["I (", "W (", "E (", "D ("].into_iter().find_map(|level| bracketed(level, ')'));
    bracketed("[", ']')
        .or_else(after_level)
        .or_else(after_arrow)
        .map_or(0, |rest| line.len() - rest.len())
}

#[inline]
fn trim(cell: &str) -> &str {
    match cell.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => cell,
        _ => cell
            .trim_matches(|c: char| c.is_whitespace() || c < ' ' && c != '\x1b' || c == '\u{feff}'),
    }
}

/// The cells up to the last that is not empty.
#[inline]
pub(crate) fn filled<'a, 'b>(cells: &'b [&'a str]) -> &'b [&'a str] {
    &cells[..cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |at| at + 1)]
}

/// A cell's own text.
pub(crate) fn unescape(cell: &str) -> String {
    if cell.contains('"') { cell.replace("\"\"", "\"") } else { cell.to_owned() }
}
