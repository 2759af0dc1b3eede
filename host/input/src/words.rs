//! The few words that the reader knows, for what a table's structure cannot show.

use unicode_normalization::UnicodeNormalization;

use crate::number::{is_number, is_stamp};
use crate::units;

/// A name's words, in lower case.
pub(crate) fn of(name: &str) -> impl DoubleEndedIterator<Item = String> {
    let breaks = |c: char| c.is_whitespace() || matches!(c, '_' | '-' | '.' | ':');
    let fold = |word: &str| {
        if word.is_ascii() {
            word.to_ascii_lowercase()
        } else {
            word.to_lowercase().nfkc().collect()
        }
    };
    name.split(breaks).filter(|word| !word.is_empty()).map(fold)
}

/// Whether a header's cell is `name`, in any letter case and with or without a unit.
pub(crate) fn is_called(cell: &str, name: &str) -> bool {
    of(name).next().is_some()
        && [cell, units::split_name(cell).0].iter().any(|cell| of(cell).eq(of(name)))
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

pub(crate) fn names_readings(name: &str) -> bool {
    is_among(
        units::split_name(name).0.trim_end_matches(':'),
        "value values reading readings result results measurement measurements",
    )
}

/// Whether whole numbers under this name only label rows.
pub(crate) fn names_labels(name: &str) -> bool {
    const LABELS: &str = "# id index idx no nr number row record seq rep replicate repeat run day month year sample specimen \
        device instrument serial lot batch trial site lab operator part subject well channel ch sensor \
        experiment analyst plate material laboratory appraiser";
    of(name).next_back().is_none_or(|word| is_among(&word, LABELS))
}

pub(crate) fn names_time(name: &str) -> bool {
    const TIMES: &str = "ts time timestamp date datetime epoch elapsed uptime millis micros seconds zeit temps tiempo";
    let stem = units::split_name(name).0;
    matches!(stem, "t" | "s" | "ms" | "t_s" | "t_ms" | "t_us" | "X_Value")
        || of(stem).any(|word| is_among(&word, TIMES))
}

/// Whether a cell is a program's way to write that it has no value. `Na` is sodium.
pub(crate) fn is_null(cell: &str) -> bool {
    cell.is_empty() || cell != "Na" && is_among(cell, "NA N/A #N/A <NA> nan -nan null")
}

pub(crate) fn is_missing(cell: &str) -> bool {
    is_null(cell)
        || is_among(cell, "na none undetermined . — –")
        || cell.bytes().all(|byte| byte == b'-')
}

pub(crate) fn is_overload(cell: &str) -> bool {
    is_among(cell.trim_start_matches(['+', '-']), "OL O.L 0L OVLD ovf overload overflow overrange")
}

/// Whether a cell that is no number more likely stands for one, as `4.O` does, than is a name.
pub(crate) fn is_spoilt(cell: &str) -> bool {
    const STAND_INS: &str =
        "inf -inf +inf infinity err error n.d. nd bdl hi lo high low over under invalid missing ?";
    const HEDGES: &str = "about approx approx. around ca ca. above below over under less more";
    let (first, last) =
        (cell.split(' ').next().unwrap_or(cell), cell.rsplit(' ').next().unwrap_or(cell));
    let digits = first.trim_end_matches(|c: char| !c.is_numeric());
    let is_typo = cell.contains(char::is_numeric)
        && cell.chars().filter(|c| c.is_alphabetic()).count() <= 1
        && !cell.starts_with('=')
        && !is_stamp(cell)
        && (!cell.starts_with(char::is_alphabetic) || cell.contains(['.', ',']));
    is_typo
        || digits.contains(['.', ',']) && is_number(digits)
        || is_number(first) && cell.split_whitespace().count() == 2
        || is_number(last) && is_among(first, HEDGES)
        || cell.starts_with('#') && cell.ends_with(['!', '?'])
        || cell.strip_prefix(['<', '>']).is_some_and(|bound| !bound.contains(['<', '>']))
        || is_among(cell, STAND_INS)
        || is_overload(cell)
}

/// Whether a cell under a name may be a result in words, unlike a second name or a device's prompt.
pub(crate) fn may_be_result(cell: &str) -> bool {
    let is_capitalised =
        cell.starts_with(char::is_uppercase) && !cell.chars().skip(1).any(char::is_uppercase);
    let is_word = cell.len() != 1
        && cell.chars().all(char::is_alphabetic)
        && (!is_capitalised || cell.ends_with("ed"));
    (is_word || of(cell).next().is_some_and(|first| is_among(&first, "no not too")))
        && !is_among(cell, "ready ok done start started begin connected initialized")
        && !names_readings(cell)
        && !units::is_unit(cell)
}

/// Whether a word after a number says how the instrument rates it, and leaves it as it is.
pub(crate) fn is_status(word: &str) -> bool {
    is_among(word.trim().trim_matches(['(', ')']), "ok good valid pass fail stable unstable st us")
}

/// Whether a word only says how grave a log's line is.
pub(crate) fn is_log_level(word: &str) -> bool {
    matches!(
        word.trim_matches(['[', ']', '<', '>']),
        "INFO" | "WARN" | "WARNING" | "DEBUG" | "ERROR"
    )
}

/// Whether a label names a statistic: `Some(true)` if it can hardly name anything else.
pub(crate) fn names_statistic(label: &str) -> Option<bool> {
    let (word, mut buffer) = (label.trim_matches(|c: char| !c.is_alphabetic()), [0; 20]);
    let lower = buffer.get_mut(..word.len())?;
    lower.iter_mut().zip(word.bytes()).for_each(|(lower, byte)| *lower = byte.to_ascii_lowercase());
    match str::from_utf8(lower).ok()? {
        "total" | "totals" | "grand total" | "sum" | "mean" | "average" | "avg" | "median"
        | "stdev" | "std dev" | "std" | "standard deviation" | "overall" | "summe"
        | "mittelwert" | "gesamt" | "moyenne" | "promedio" => Some(true),
        "sd" | "cv" | "rsd" | "sem" | "variance" | "min" | "max" | "minimum" | "maximum"
        | "range" | "count" | "n" | "media" | "all" | "pooled" | "combined" | "summary"
        | "re model" | "fe model" => Some(false),
        _ => None,
    }
}
