//! Numbers typed on one line, such as `4.0, 3.9, 4.0` or `K: 4,0 3,9`.

use crate::number::{DecimalMark, is_number};
use crate::units::is_unit;
use crate::words::{is_missing, is_spoilt};

pub(crate) struct List<'a> {
    pub name: Option<&'a str>,
    pub items: Vec<String>,
}

/// Splits a line into its items. The error is the place and the text of an ambiguous one.
pub(crate) fn split(line: &str, mark: Option<DecimalMark>) -> Result<List<'_>, (usize, &str)> {
    let line = line.trim().trim_end_matches([',', ';']);
    let (name, line) = match line.split_once([':', '=', ',', ';', '\t']) {
        Some((name, rest)) if is_name(name) => (Some(name.trim_matches([' ', '"'])), rest.trim()),
        _ => (None, line),
    };
    let in_brackets = |(open, close)| line.strip_prefix(open)?.strip_suffix(close);
    let line =
        [("[", "]"), ("(", ")"), ("c(", ")")].into_iter().find_map(in_brackets).unwrap_or(line);

    let pieces: Vec<&str> = if line.contains([';', '\t']) {
        line.split([';', '\t']).collect()
    } else if line.starts_with('"') {
        line.split('"').filter(|piece| !piece.trim_matches([',', ' ']).is_empty()).collect()
    } else {
        split_on_commas_and_spaces(line, mark)?
    };
    // A space may stand between `<` and its bound, and before a unit.
    let mut items: Vec<String> = Vec::with_capacity(pieces.len());
    for piece in pieces.into_iter().map(|piece| piece.trim().trim_matches('"')) {
        match items.last_mut() {
            Some(sign) if ["<", ">", "<=", ">=", "≤", "≥"].contains(&sign.as_str()) => {
                *sign += piece
            }
            Some(number) if is_unit(piece) && is_number(number) => *number += piece,
            _ => items.push(piece.to_owned()),
        }
    }
    Ok(List { name, items })
}

fn is_name(text: &str) -> bool {
    let is_value = |word: &str| is_number(word) || is_spoilt(word) || word.contains(['(', '[']);
    let first_word = text.split_whitespace().next().unwrap_or_default();
    let is_reading = is_value(first_word) || is_missing(first_word) && first_word != "Na";
    !is_reading && !text.split_whitespace().any(is_number)
}

fn split_on_commas_and_spaces(
    line: &str,
    mark: Option<DecimalMark>,
) -> Result<Vec<&str>, (usize, &str)> {
    let spaced = line.split([' ', '\u{a0}']).filter(|word| !word.is_empty() && *word != ",");
    let words: Vec<&str> = spaced.map(|word| word.strip_suffix(',').unwrap_or(word)).collect();
    // `3,9` is one number where nothing else is split at a comma, or where all are written so.
    let keeps_commas = words.len() > 1
        && (words.iter().all(|word| word.contains(',') && is_number(word))
            || !line.contains(", ")
                && words.iter().all(|word| !word.contains(',') || is_number(word)));
    let mut items = Vec::with_capacity(words.len());
    for &word in &words {
        let may_be_one = is_number(word) && (words.len() > 1 || word.matches(',').count() == 1);
        match mark {
            _ if !word.contains(',') => items.push(word),
            Some(DecimalMark::Comma) => items.push(word),
            _ if may_be_one && keeps_commas => items.push(word),
            None if may_be_one => return Err((items.len(), word)),
            _ => items.extend(word.split(',')),
        }
    }
    Ok(items)
}
