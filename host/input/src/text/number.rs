//! One cell as a number with a unit.

use super::{units, words};
use crate::Reading;

pub(crate) const MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];
const MINUS_SIGNS: [char; 3] = ['-', '\u{2212}', '\u{2013}'];
const GROUP_SPACES: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '\u{2019}'];

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// `4.5`, and `1,234.5`.
    Point,
    /// `4,5`, and `1.234,5`.
    Comma,
}

impl DecimalMark {
    pub(crate) fn other(self) -> Self {
        [Self::Comma, Self::Point][self as usize]
    }

    fn byte(self) -> u8 {
        b".,"[self as usize]
    }
}

/// What a number's spelling says about the decimal mark of its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clue {
    /// Nothing, as in `12`.
    None,
    /// Three digits, as in `998`, beside which `1.002` may be a thousand and two.
    Hundreds,
    /// This is the decimal mark, as in `4,5`.
    Decimal(DecimalMark),
    /// This is the decimal mark, and the other groups thousands, as in `1.234,5`.
    Grouped(DecimalMark),
    /// This mark may be either, as in `1,234`.
    Either(DecimalMark),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parsed<'a> {
    pub reading: Reading,
    pub clue: Clue,
    /// Empty if there is none.
    pub unit: &'a str,
}

/// Reads a trimmed cell. With no `mark` given, a mark that may be either is read as decimal.
#[inline(always)]
pub(crate) fn parse(cell: &str, mark: Option<DecimalMark>) -> Option<Parsed<'_>> {
    let parsed = parse_plain(cell, mark).or_else(|| parse_spelt(cell, mark));
    parsed.filter(|parsed| parsed.reading.number().is_finite())
}

/// The quick way, for a number with one mark and perhaps a unit.
#[inline(always)]
fn parse_plain(cell: &str, given: Option<DecimalMark>) -> Option<Parsed<'_>> {
    let (number, rest) = cell.split_at(cell.bytes().rposition(|byte| byte.is_ascii_digit())? + 1);
    let with_comma = || {
        let mut buffer = [0; 32];
        let copy = buffer.get_mut(..number.len())?;
        copy.copy_from_slice(number.as_bytes());
        *copy.iter_mut().find(|byte| **byte == b',')? = b'.';
        Some((str::from_utf8(copy).ok()?.parse().ok()?, DecimalMark::Comma))
    };
    let with_point = number.parse().ok().map(|value| (value, DecimalMark::Point));
    let (value, mark) = with_point.or_else(with_comma)?;
    let unit = if rest.is_empty() { rest } else { units::leading(rest.trim_ascii_start())? };
    let clue = lone_mark_clue(number.as_bytes(), mark);
    given.is_none_or(|given| given == mark).then_some(Parsed {
        reading: Reading::Value(value),
        clue,
        unit,
    })
}

/// Reads a bound, a sign, digits, an exponent, and a unit or a status.
fn parse_spelt(cell: &str, given: Option<DecimalMark>) -> Option<Parsed<'_>> {
    // A balance marks an unsteady reading so.
    let cell = cell.strip_prefix("? ").map_or(cell, str::trim_start);
    let reading = match cell.chars().next()? {
        '<' | '≤' => Reading::Below,
        '>' | '≥' => Reading::Above,
        _ => Reading::Value,
    };
    let bound = cell.strip_prefix(['<', '≤', '>', '≥']).map(|b| b.strip_prefix('=').unwrap_or(b));
    let (sign, text) = split_sign(bound.unwrap_or(cell).trim_start());
    let text = text.trim_start();
    let is_part = |c: char| c.is_ascii_digit() || c == '.' || c == ',' || GROUP_SPACES.contains(&c);
    let digits = text.split(|c| !is_part(c)).next()?.trim_end_matches(GROUP_SPACES);
    let ((mut plain, clue), mut rest) = (ungrouped(digits, given)?, &text[digits.len()..]);
    if let Some((sign, exponent)) = rest.strip_prefix(['e', 'E']).map(split_sign)
        && starts_with_digit(exponent)
    {
        rest = exponent.trim_start_matches(|c: char| c.is_ascii_digit());
        plain.extend(["e", sign, &exponent[..exponent.len() - rest.len()]]);
    }
    plain.insert_str(0, sign);
    let unit = if rest.is_empty() || rest.strip_prefix(' ').is_some_and(words::is_status) {
        ""
    } else {
        units::leading(rest.trim_start()).filter(|_| !digits.ends_with(','))?
    };
    Some(Parsed { reading: reading(plain.parse().ok()?), clue, unit })
}

/// Digits with either mark, and perhaps in groups of three, as Rust spells them.
fn ungrouped(digits: &str, given: Option<DecimalMark>) -> Option<(String, Clue)> {
    let mut marks = digits.bytes().filter_map(|byte| MARKS.into_iter().find(|m| m.byte() == byte));
    let first = marks.next().unwrap_or(DecimalMark::Point);
    let (mark, clue) = match marks.next() {
        Some(_) => (first.other(), Clue::Grouped(first.other())),
        None => (first, lone_mark_clue(digits.as_bytes(), first)),
    };
    let mark = char::from(given.unwrap_or(mark).byte());
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
    let groups = whole.split(|c: char| !c.is_ascii_digit());
    let leading = groups.clone().next().filter(|_| !digits.is_empty())?.as_bytes();
    let is_grouped =
        groups.clone().skip(1).all(|group| group.len() == 3 && is_leading_group(leading));
    is_grouped.then(|| (groups.chain([".", fraction]).collect(), clue))
}

fn split_sign(text: &str) -> (&str, &str) {
    let unsigned = text.strip_prefix(MINUS_SIGNS).map(|rest| ("-", rest));
    unsigned.unwrap_or(("", text.strip_prefix('+').unwrap_or(text)))
}

/// The clue of a number that has at most one mark.
#[inline(always)]
fn lone_mark_clue(number: &[u8], mark: DecimalMark) -> Clue {
    let digits = if let [b'+' | b'-', digits @ ..] = number { digits } else { number };
    match digits.iter().position(|&byte| byte == mark.byte()) {
        None if digits.len() == 3 && is_leading_group(digits) => Clue::Hundreds,
        None => Clue::None,
        Some(at)
            if digits.len() == at + 4
                && is_leading_group(&digits[..at])
                && digits[at + 1..].iter().all(u8::is_ascii_digit) =>
        {
            Clue::Either(mark)
        }
        Some(_) => Clue::Decimal(mark),
    }
}

fn is_leading_group(digits: &[u8]) -> bool {
    (1..=3).contains(&digits.len()) && digits[0] != b'0' && digits.iter().all(u8::is_ascii_digit)
}

pub(crate) fn value(cell: &str) -> Option<f64> {
    parse(cell, None).map(|parsed| parsed.reading.number())
}

pub(crate) fn is_number(cell: &str) -> bool {
    parse(cell, None).is_some()
}

pub(crate) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[inline]
pub(crate) fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

#[inline]
pub(crate) fn starts_with_digit(text: &str) -> bool {
    text.as_bytes().first().is_some_and(u8::is_ascii_digit)
}

/// Whether a cell is like a date or a time of day.
pub(crate) fn is_stamp(cell: &str) -> bool {
    let count = |test: fn(&u8) -> bool| cell.bytes().filter(test).count();
    let is_date = || b"-/.".iter().any(|&own| cell.matches(char::from(own)).count() == 2);
    let is_time = cell.trim_end_matches(':').bytes().any(|byte| byte == b':');
    starts_with_digit(cell) && (is_time || is_date()) && count(u8::is_ascii_alphabetic) <= 5
}
