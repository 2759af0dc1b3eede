//! The words that the reader knows, for what a table's structure cannot show.

use unicode_normalization::UnicodeNormalization;

use super::number::{is_number, is_stamp};
use super::units;

const NULLS: &[&str] = &["", "NA", "N/A", "#N/A", "<NA>", "nan", "-nan", "null"];
const MISSING: &[&str] = &["na", "none", "undetermined", ".", "—", "–"];
const OVERLOADS: &[&str] = &["OL", "O.L", "0L", "OVLD", "ovf", "overload", "overflow", "overrange"];
const STATUSES: &[&str] =
    &["ok", "good", "valid", "pass", "fail", "stable", "unstable", "st", "us"];
/// Results that are no numbers, and that the reader will not pass over unasked.
#[rustfmt::skip]
const STAND_INS: &[&str] = &[
    "inf", "-inf", "+inf", "infinity", "err", "error", "n.d.", "nd", "bdl", "qns", "hi", "lo",
    "high", "low", "over", "under", "invalid", "missing", "lost", "broken", "?",
];
const HEDGES: &[&str] =
    &["about", "approx", "approx.", "around", "ca", "ca.", "above", "below", "over", "under"];
const PROMPTS: &[&str] =
    &["ready", "ok", "done", "start", "started", "begin", "connected", "initialized"];
const READINGS: &[&str] =
    &["value", "values", "reading", "readings", "result", "results", "measurement", "measurements"];
/// Names of a column that tells the rows apart.
#[rustfmt::skip]
const KEYS: &[&str] = &[
    "#", "id", "index", "idx", "no", "nr", "number", "row", "record", "seq", "rep", "replicate",
    "repeat", "run", "trial", "sample", "specimen", "subject", "well", "name",
];
/// Names of a column that groups the rows. Each is as often the name of a setting.
#[rustfmt::skip]
const FACTORS: &[&str] = &[
    "day", "month", "year", "device", "instrument", "serial", "lot", "batch", "site", "lab",
    "operator", "part", "experiment", "analyst", "plate", "material", "laboratory", "appraiser",
];
/// Names of a column that holds either the number of a source, or its readings.
const SOURCES: &[&str] = &["channel", "ch", "sensor"];
#[rustfmt::skip]
const TIMES: &[&str] = &[
    "ts", "time", "timestamp", "date", "datetime", "epoch", "elapsed", "uptime", "millis",
    "micros", "seconds", "zeit", "temps", "tiempo",
];
const SPECIMENS: &[&str] = &["control", "ctrl", "qc", "blank", "calibrator", "spike", "kontrolle"];

#[inline(always)]
fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// A name's words, in lower case.
pub(crate) fn of(name: &str) -> impl DoubleEndedIterator<Item = String> {
    let breaks = |c: char| c.is_whitespace() || matches!(c, '_' | '-' | '.' | ':');
    let words = name.split(breaks).filter(|word| !word.is_empty());
    words.map(|word| word.to_lowercase().nfkc().collect())
}

/// Whether a header's cell is `name`, in any letter case and with or without a unit.
pub(crate) fn is_called(cell: &str, name: &str) -> bool {
    of(name).next().is_some()
        && [cell, units::split_name(cell).0].iter().any(|cell| of(cell).eq(of(name)))
}

pub(crate) fn names_readings(name: &str) -> bool {
    is_among(units::split_name(name).0.trim_end_matches(':'), READINGS)
}

pub(crate) fn names_key(name: &str) -> bool {
    name.starts_with("Unnamed: ") || of(name).next_back().is_none_or(|word| is_among(&word, KEYS))
}

/// Whether whole numbers under this name only label rows.
pub(crate) fn names_labels(name: &str) -> bool {
    names_key(name) || of(name).next_back().is_some_and(|word| is_among(&word, FACTORS))
}

pub(crate) fn names_source(name: &str) -> bool {
    of(name).next_back().is_some_and(|word| is_among(&word, SOURCES))
}

pub(crate) fn names_time(name: &str) -> bool {
    let stem = units::split_name(name).0;
    matches!(stem, "t" | "s" | "ms" | "t_s" | "t_ms" | "t_us" | "X_Value")
        || of(stem).any(|word| is_among(&word, TIMES))
}

/// Whether a label is that of a specimen, however unlike the other labels it is.
pub(crate) fn names_specimen(label: &str) -> bool {
    label.split(' ').count() < 3
        && label.split(|c: char| !c.is_alphabetic()).any(|word| is_among(word, SPECIMENS))
}

/// Whether a label names a statistic: `Some(true)` if it can hardly name anything else.
pub(crate) fn names_statistic(label: &str) -> Option<bool> {
    let (word, mut buffer) =
        (label.trim_matches(|c: char| c.is_ascii() && !c.is_alphabetic()), [0; 20]);
    let lower = buffer.get_mut(..word.len())?;
    lower.iter_mut().zip(word.bytes()).for_each(|(lower, byte)| *lower = byte.to_ascii_lowercase());
    match &*lower {
        b"total" | b"totals" | b"grand total" | b"sum" | b"mean" | b"average" | b"avg"
        | b"median" | b"stdev" | b"std" | b"std dev" | b"std. dev" | b"overall" | b"summe"
        | b"gesamt" | b"mittelwert" | b"moyenne" | b"promedio" => Some(true),
        b"standard deviation" | b"standardabweichung" => Some(true),
        b"sd" | b"cv" | b"rsd" | b"sem" | b"variance" | b"min" | b"max" | b"minimum"
        | b"maximum" | b"range" | b"count" | b"n" | b"media" | b"all" | b"pooled" | b"combined"
        | b"summary" | b"re model" | b"fe model" => Some(false),
        _ => None,
    }
}

/// Whether a cell is a program's way to write that it has no value. `Na` is sodium.
pub(crate) fn is_null(cell: &str) -> bool {
    cell != "Na" && is_among(cell, NULLS)
}

pub(crate) fn is_missing(cell: &str) -> bool {
    is_null(cell) || is_among(cell, MISSING) || cell.bytes().all(|byte| byte == b'-')
}

pub(crate) fn is_overload(cell: &str) -> bool {
    is_among(cell.trim_start_matches(['+', '-']), OVERLOADS)
}

/// Whether a cell holds the place of a number that is missing, rather than a name.
pub(crate) fn is_gap(cell: &str) -> bool {
    cell != "Na" && is_missing(cell) || is_overload(cell)
}

/// Whether a cell that is no number more likely stands for one, as `4.O` does, than is a name.
pub(crate) fn is_spoilt(cell: &str) -> bool {
    let (first, rest) = cell.split_once(' ').unwrap_or((cell, ""));
    let digits = first.trim_end_matches(|c: char| !c.is_numeric());
    let is_typo = cell.contains(char::is_numeric)
        && cell.matches(char::is_alphabetic).count() <= 1
        && !cell.starts_with('=')
        && !is_stamp(cell)
        && (!cell.starts_with(char::is_alphabetic) || cell.contains(['.', ',']));
    let has_words = digits.contains(['.', ',']) && is_number(digits)
        || is_number(first) && !rest.trim().contains(' ')
        || is_number(rest) && is_among(first, HEDGES);
    let is_error = cell.starts_with('#') && cell.ends_with(['!', '?']);
    let is_bound = cell.strip_prefix(['<', '>']).is_some_and(|rest| !rest.contains(['<', '>']));
    is_gap(cell)
        || is_among(cell, STAND_INS)
        || (is_typo || has_words || is_error || is_bound) && !is_number(cell)
}

/// Whether a cell tells what became of a specimen, as `clotted` and `no sample` do.
pub(crate) fn is_outcome(cell: &str) -> bool {
    let is_participle = cell.ends_with("ed") && !cell.ends_with("eed") && !cell.contains(' ');
    let is_denial =
        cell.split_once(' ').is_some_and(|(word, _)| is_among(word, &["no", "not", "too"]));
    (is_participle && !is_among(cell, &["measured", "observed"]) || is_denial)
        && !is_among(cell, PROMPTS)
}

/// Whether a cell may be a result in words, unlike a name with a capital or a device's prompt.
pub(crate) fn may_be_result(cell: &str) -> bool {
    let is_word = cell.len() > 1
        && (cell.chars().all(char::is_lowercase) || cell.chars().all(char::is_uppercase));
    is_outcome(cell)
        || is_word && !is_among(cell, PROMPTS) && !names_readings(cell) && !units::is_unit(cell)
}

/// Whether a word after a number says how the instrument rates it, and leaves it as it is.
pub(crate) fn is_status(word: &str) -> bool {
    is_among(word.trim().trim_matches(['(', ')']), STATUSES)
}

/// Whether a word only says how grave a log's line is.
pub(crate) fn is_log_level(word: &str) -> bool {
    matches!(word, "INFO" | "WARN" | "WARNING" | "DEBUG" | "ERROR" | "<inf>" | "<wrn>" | "<dbg>")
}
