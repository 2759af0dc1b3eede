//! One cell as a number, and the evidence that decides between decimals and thousands.

use super::Reading;

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// `4.5`, and `1,234.5`.
    Point,
    /// `4,5`, and `1.234,5`.
    Comma,
}

impl DecimalMark {
    fn of(character: char) -> Option<Self> {
        match character {
            '.' => Some(Self::Point),
            ',' => Some(Self::Comma),
            _ => None,
        }
    }

    pub(crate) fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }

    fn character(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }
}

/// What a number's spelling says about the decimal mark of its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clue {
    /// Nothing, as in `12`.
    None,
    /// This is the decimal mark, as in `4,5`.
    Decimal(DecimalMark),
    /// This is the decimal mark, and the other groups thousands, as in `1.234,5`.
    Grouped(DecimalMark),
    /// This mark may be either, as in `1,234`.
    Either(DecimalMark),
}

impl Clue {
    pub fn decimal_mark(self) -> Option<DecimalMark> {
        match self {
            Self::Decimal(mark) | Self::Grouped(mark) => Some(mark),
            Self::None | Self::Either(_) => None,
        }
    }
}

/// A cell without its padding, nor the quotation marks that padding hides from the CSV parser.
pub(crate) fn trim(cell: &str) -> &str {
    let is_bare = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'-';
    if cell.as_bytes().first().is_some_and(is_bare) && cell.as_bytes().last().is_some_and(is_bare) {
        return cell;
    }
    let padded = |c: char| c.is_whitespace() || c == '\0' || c == '\u{feff}';
    let bare = cell.trim_matches(padded);
    let unquoted = || bare.strip_prefix('"')?.strip_suffix('"');
    cell.starts_with(' ').then(unquoted).flatten().map_or(bare, str::trim)
}

pub(crate) fn is_missing(cell: &str) -> bool {
    is_any(cell, &["", "NA", "N/A", "#N/A"])
}

/// Whether `text` is one of these words, in any letter case.
pub(crate) fn is_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

pub(crate) fn is_number(cell: &str) -> bool {
    parse(cell, None).is_some()
}

/// Whether a cell that is no number is more likely a spoilt one, such as `4.O`, than a name.
pub(crate) fn is_spoilt_number(cell: &str) -> bool {
    const STAND_INS: [&str; 10] =
        ["nan", "inf", "-inf", "+inf", "infinity", "null", "err", "error", "n.d.", "bdl"];
    const HEDGES: [&str; 12] = [
        "about", "approx", "approx.", "around", "ca", "ca.", "above", "below", "over", "under",
        "less", "more",
    ];
    let letters = cell.chars().filter(|c| c.is_alphabetic()).count();
    let first_word = cell.split_whitespace().next().unwrap_or_default();
    let digits = first_word.trim_end_matches(|c: char| !c.is_numeric());
    let is_typo = cell.contains(char::is_numeric)
        && letters <= 1
        && !cell.starts_with('=')
        && (!cell.starts_with(char::is_alphabetic) || cell.contains(['.', ',']));
    let last_word = cell.split_whitespace().next_back().unwrap_or_default();
    let has_unit = digits.contains(['.', ',']) && is_number(digits)
        || is_number(first_word) && cell.split_whitespace().count() == 2;
    let is_hedged = is_number(last_word) && is_any(first_word, &HEDGES);
    let is_spreadsheet_error = cell.starts_with('#') && cell.ends_with(['!', '?']);
    is_typo
        || has_unit
        || is_hedged
        || is_spreadsheet_error
        || cell.strip_prefix(['<', '>']).is_some_and(|bound| !bound.contains(['<', '>']))
        || ["ND", "nd", "-", "--", "?"].contains(&cell)
        || is_any(cell, &STAND_INS)
}

/// Reads a trimmed cell. With no `mark` given, a mark that may be either is read as decimal.
#[inline]
pub(crate) fn parse(cell: &str, mark: Option<DecimalMark>) -> Option<(Reading, Clue)> {
    if mark != Some(DecimalMark::Comma)
        && let Ok(value) = cell.parse::<f64>()
    {
        let clue = lone_mark_clue(cell, DecimalMark::Point);
        return value.is_finite().then_some((Reading::Value(value), clue));
    }
    if mark != Some(DecimalMark::Point)
        && let Some(value) = parse_with_comma(cell)
    {
        let clue = lone_mark_clue(cell, DecimalMark::Comma);
        return value.is_finite().then_some((Reading::Value(value), clue));
    }
    let after = |signs: [&str; 3]| signs.into_iter().find_map(|sign| cell.strip_prefix(sign));
    let (reading, number): (fn(f64) -> Reading, _) =
        match (after(["<=", "<", "≤"]), after([">=", ">", "≥"])) {
            (Some(bound), _) => (Reading::Below, bound),
            (_, Some(bound)) => (Reading::Above, bound),
            _ => (Reading::Value, cell),
        };
    let (value, clue) = parse_spelt(number.trim_start(), mark)?;
    value.is_finite().then_some((reading(value), clue))
}

/// The quick way for a plain number with a decimal comma, which needs no allocation.
fn parse_with_comma(cell: &str) -> Option<f64> {
    let mut buffer = [0; 32];
    let copy = buffer.get_mut(..cell.len())?;
    copy.copy_from_slice(cell.as_bytes());
    *copy.iter_mut().find(|byte| **byte == b',')? = b'.';
    str::from_utf8(copy).ok()?.parse().ok()
}

/// Reads a number with any minus sign, either decimal mark, and thousands in groups of three.
fn parse_spelt(number: &str, given: Option<DecimalMark>) -> Option<(f64, Clue)> {
    const MINUS_SIGNS: [char; 2] = ['\u{2212}', '\u{2013}'];
    // A plain space is not among these: `1 140` may be a row number and a reading.
    const GROUP_SPACES: [char; 5] = ['\u{a0}', '\u{202f}', '\u{2009}', '\'', '\u{2019}'];

    let marks = || number.chars().filter_map(DecimalMark::of);
    let (mark, clue) = match (marks().next(), marks().next_back(), marks().count()) {
        (Some(only), _, 1) => (only, lone_mark_clue(number, only)),
        (Some(first), Some(_), _) => (first.other(), Clue::Grouped(first.other())),
        _ => (DecimalMark::Point, Clue::None),
    };
    let mark = given.unwrap_or(mark);
    let is_group_mark = |c: char| c == mark.other().character() || GROUP_SPACES.contains(&c);

    let (whole, fraction) = number.split_once(mark.character()).unwrap_or((number, ""));
    let unsigned = whole.trim_start_matches(['+', '-']).trim_start_matches(MINUS_SIGNS);
    let mut groups = unsigned.split(is_group_mark);
    let well_grouped = !whole.contains(is_group_mark)
        || groups.next().is_some_and(is_leading_group) && groups.all(is_full_group);
    if !well_grouped || fraction.contains(is_group_mark) {
        return None;
    }
    let mut plain = String::with_capacity(number.len());
    plain.extend(number.chars().filter(|&c| !is_group_mark(c)).map(|c| match c {
        ',' => '.',
        c if MINUS_SIGNS.contains(&c) => '-',
        c => c,
    }));
    Some((plain.parse().ok()?, clue))
}

/// The clue of a number that has at most one mark.
#[inline]
fn lone_mark_clue(number: &str, mark: DecimalMark) -> Clue {
    let Some(at) = number.bytes().position(|byte| char::from(byte) == mark.character()) else {
        return Clue::None;
    };
    let unsigned = || number[..at].trim_start_matches(['+', '-', '\u{2212}', '\u{2013}']);
    if is_full_group(&number[at + 1..]) && is_leading_group(unsigned()) {
        Clue::Either(mark)
    } else {
        Clue::Decimal(mark)
    }
}

pub(crate) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_leading_group(text: &str) -> bool {
    text.len() <= 3 && is_digits(text) && !text.starts_with('0')
}

fn is_full_group(text: &str) -> bool {
    text.len() == 3 && is_digits(text)
}

/// The clues of many cells. `Place` says where a cell is.
#[derive(Debug)]
pub(crate) struct Clues<Place> {
    decimal: [bool; 2],
    grouped: [bool; 2],
    first_either: [Option<Place>; 2],
}

impl<Place> Default for Clues<Place> {
    fn default() -> Self {
        Self { decimal: [false; 2], grouped: [false; 2], first_either: [None, None] }
    }
}

impl<Place> Clues<Place> {
    #[inline]
    pub fn add(&mut self, clue: Clue, place: impl FnOnce() -> Place) {
        match clue {
            Clue::None => {}
            Clue::Decimal(mark) => self.decimal[mark as usize] = true,
            Clue::Grouped(mark) => {
                (self.decimal[mark as usize], self.grouped[mark as usize]) = (true, true);
            }
            Clue::Either(mark) => _ = self.first_either[mark as usize].get_or_insert_with(place),
        }
    }

    pub fn merge(&mut self, later: Self) {
        for (mark, place) in later.first_either.into_iter().enumerate() {
            self.decimal[mark] |= later.decimal[mark];
            self.grouped[mark] |= later.grouped[mark];
            self.first_either[mark] = self.first_either[mark].take().or(place);
        }
    }

    /// Decides about marks that may be either, in a table whose separator suggests `customary`.
    ///
    /// `Ok(None)` means that they are decimal marks, and `Ok(Some(mark))` that they group
    /// thousands beside that decimal mark. The error is the first cell that stays ambiguous.
    pub fn settle(self, customary: DecimalMark) -> Result<Option<DecimalMark>, Place> {
        let [points, commas] = self.first_either;
        let mut doubtful = [(DecimalMark::Point, points), (DecimalMark::Comma, commas)]
            .into_iter()
            .filter_map(|(mark, place)| Some((mark, place?)))
            .filter(|&(mark, _)| {
                self.decimal[mark.other() as usize]
                    || !(self.decimal[mark as usize] || mark == customary)
            });
        match (doubtful.next(), doubtful.next()) {
            (None, _) => Ok(None),
            (Some((mark, _)), None)
                if self.grouped[mark.other() as usize] && !self.decimal[mark as usize] =>
            {
                Ok(Some(mark.other()))
            }
            (Some((_, place)), _) => Err(place),
        }
    }
}
