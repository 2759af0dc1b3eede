//! One cell as a number with a unit, and the evidence that decides between decimals and thousands.

use crate::{Reading, units, words};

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
    fn other(self) -> Self {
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
    if mark != Some(DecimalMark::Comma)
        && let Ok(value) = cell.parse::<f64>()
    {
        let clue = lone_mark_clue(cell.as_bytes(), DecimalMark::Point);
        return value.is_finite().then_some(Parsed {
            reading: Reading::Value(value),
            clue,
            unit: "",
        });
    }
    parse_with_unit(cell)
        .filter(|_| mark != Some(DecimalMark::Comma))
        .or_else(|| parse_with_comma(cell).filter(|_| mark != Some(DecimalMark::Point)))
        .or_else(|| parse_spelt(cell, mark))
}

/// The quick way for a plain number with a unit.
fn parse_with_unit(cell: &str) -> Option<Parsed<'_>> {
    let (number, rest) = cell.split_at(cell.bytes().rposition(|byte| byte.is_ascii_digit())? + 1);
    let unit = units::leading(Some(rest.trim_ascii_start()).filter(|rest| !rest.is_empty())?)?;
    let reading = Reading::Value(number.parse().ok().filter(|value: &f64| value.is_finite())?);
    Some(Parsed { reading, clue: lone_mark_clue(number.as_bytes(), DecimalMark::Point), unit })
}

/// The quick way for a plain number with a decimal comma.
fn parse_with_comma(cell: &str) -> Option<Parsed<'_>> {
    let mut buffer = [0; 32];
    let copy = buffer.get_mut(..cell.len())?;
    copy.copy_from_slice(cell.as_bytes());
    *copy.iter_mut().find(|byte| **byte == b',')? = b'.';
    let value = str::from_utf8(copy).ok()?.parse().ok().filter(|value: &f64| value.is_finite())?;
    let clue = lone_mark_clue(cell.as_bytes(), DecimalMark::Comma);
    Some(Parsed { reading: Reading::Value(value), clue, unit: "" })
}

/// Reads a bound, a sign, digits with either mark and in groups of three, an exponent and a unit.
fn parse_spelt(cell: &str, given: Option<DecimalMark>) -> Option<Parsed<'_>> {
    let reading = match cell.chars().next()? {
        '<' | '≤' => Reading::Below,
        '>' | '≥' => Reading::Above,
        _ => Reading::Value,
    };
    let bound = cell.strip_prefix(['<', '≤', '>', '≥']).map(|b| b.strip_prefix('=').unwrap_or(b));
    let (is_negative, text) = split_sign(bound.unwrap_or(cell).trim_start());
    let text = text.trim_start();
    let is_part = |c: char| c.is_ascii_digit() || c == '.' || c == ',' || GROUP_SPACES.contains(&c);
    let digits =
        text[..text.find(|c| !is_part(c)).unwrap_or(text.len())].trim_end_matches(GROUP_SPACES);
    let (mut rest, mut plain) = (&text[digits.len()..], String::with_capacity(cell.len()));

    let marks = || {
        digits.bytes().filter_map(|b| {
            [DecimalMark::Point, DecimalMark::Comma].into_iter().find(|m| m.byte() == b)
        })
    };
    let (mark, clue) = match (marks().next(), marks().nth(1)) {
        (Some(first), Some(_)) => (first.other(), Clue::Grouped(first.other())),
        (only, _) => {
            let mark = only.unwrap_or(DecimalMark::Point);
            (mark, lone_mark_clue(digits.as_bytes(), mark))
        }
    };
    let mark = given.unwrap_or(mark);
    let (whole, fraction) = digits.split_once(char::from(mark.byte())).unwrap_or((digits, ""));
    let mut groups = whole.split(|c: char| !c.is_ascii_digit());
    let leading = groups.next()?;
    plain += leading;
    for group in groups {
        (group.len() == 3 && is_leading_group(leading.as_bytes())).then(|| plain += group)?;
    }
    plain.extend([".", fraction]);
    if let Some((is_small, exponent)) = rest.strip_prefix(['e', 'E']).map(split_sign)
        && starts_with_digit(exponent)
    {
        rest = exponent.trim_start_matches(|c: char| c.is_ascii_digit());
        plain.extend([if is_small { "e-" } else { "e" }, &exponent[..exponent.len() - rest.len()]]);
    }
    let value = plain.parse().ok().filter(|value: &f64| value.is_finite())?;
    let unit = if rest.is_empty() || rest.strip_prefix(' ').is_some_and(words::is_status) {
        ""
    } else {
        units::leading(rest.trim_start()).filter(|_| !digits.ends_with(','))?
    };
    Some(Parsed { reading: reading(if is_negative { -value } else { value }), clue, unit })
}

fn split_sign(text: &str) -> (bool, &str) {
    let unsigned = text.strip_prefix(MINUS_SIGNS);
    (unsigned.is_some(), unsigned.or(text.strip_prefix('+')).unwrap_or(text))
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

pub(crate) fn starts_with_digit(text: &str) -> bool {
    text.as_bytes().first().is_some_and(u8::is_ascii_digit)
}

/// Whether a cell is like a date or a time of day.
pub(crate) fn is_stamp(cell: &str) -> bool {
    starts_with_digit(cell)
        && (cell.trim_end_matches(':').contains(':')
            || ['-', '/', '.'].iter().any(|&c| cell.matches(c).count() == 2))
        && cell.bytes().filter(u8::is_ascii_alphabetic).count() <= 5
}

/// The clues of one column: which were seen, and the first cell whose mark may be either.
#[derive(Clone, Debug, Default)]
pub(crate) struct Clues {
    hundreds: bool,
    decimal: [bool; 2],
    grouped: [bool; 2],
    either: [Option<(u64, String)>; 2],
}

impl Clues {
    #[inline(always)]
    pub fn add(&mut self, clue: Clue, line: u64, cell: &str) {
        match clue {
            Clue::None => {}
            Clue::Hundreds => self.hundreds = true,
            Clue::Decimal(mark) => self.decimal[mark as usize] = true,
            Clue::Grouped(mark) => {
                (self.decimal[mark as usize], self.grouped[mark as usize]) = (true, true)
            }
            Clue::Either(mark) => {
                _ = self.either[mark as usize].get_or_insert_with(|| (line, cell.into()))
            }
        }
    }

    pub fn merge(&mut self, later: &Self) {
        self.hundreds |= later.hundreds;
        for mark in 0..2 {
            self.decimal[mark] |= later.decimal[mark];
            self.grouped[mark] |= later.grouped[mark];
            self.either[mark] = self.either[mark].take().or_else(|| later.either[mark].clone());
        }
    }

    /// Decides about marks that may be either, given `all` the clues of the table.
    ///
    /// `Ok(None)` means that they are decimal marks, and `Ok(Some(mark))` that they group
    /// thousands beside that decimal mark. The error is the first cell that stays ambiguous.
    pub fn settle(
        &self,
        all: &Self,
        customary: DecimalMark,
    ) -> Result<Option<DecimalMark>, &(u64, String)> {
        for mark in [DecimalMark::Point, DecimalMark::Comma] {
            let (this, other) = (mark as usize, mark.other() as usize);
            let is_decimal = all.decimal[this] || mark == customary && !self.hundreds;
            match &self.either[this] {
                Some(_) if all.grouped[other] && !all.decimal[this] => {
                    return Ok(Some(mark.other()));
                }
                Some(cell) if all.decimal[other] || !is_decimal => return Err(cell),
                _ => {}
            }
        }
        Ok(None)
    }
}
