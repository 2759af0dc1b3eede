//! Numbers typed on one line, such as `4.0, 3.9, 4.0` or `K: 4,0 3,9`.

use crate::text::cells::{Cell, Cells};
use crate::text::lines::Dialect;
use crate::text::number::{DecimalMark, has_digit, is_number};
use crate::text::words::is_spoilt;

/// A list's name, and its items.
type List<'a> = (Option<&'a str>, Vec<&'a str>);

/// The error is the place and the text of an ambiguous one.
pub(super) fn split(line: &str, dialect: Dialect) -> Result<List<'_>, (usize, &str)> {
    let line = line.trim().trim_end_matches([',', ';']);
    let is_name = |text: &&str| !is_spoilt(text) && !text.split([' ', '(', '[']).any(is_number);
    let named = line
        .split_once([':', '=', ',', ';', '\t'])
        .map(|(name, rest)| (name.trim_matches([' ', '"']), rest));
    let (name, line) = named
        .filter(|(name, _)| is_name(name))
        .map_or((None, line), |(name, rest)| (Some(name), rest));
    // As in `[4.0, 3.9]` and `c(4.0, 3.9)`.
    let inner = line.strip_suffix([')', ']']).and_then(|line| line.split_once(['(', '[']));
    let line = inner.filter(|(call, _)| !has_digit(call)).map_or(line, |(_, inner)| inner);
    if let Some(separator) = [";", "\t", ",,"].into_iter().find(|text| line.contains(text)) {
        let items = line.split(&separator[..1]);
        return Ok((name, items.map(|item| item.trim().trim_matches('"')).collect()));
    }
    let words: Vec<&str> = Cells::new(line, dialect).flat_map(Cell::parts).collect();
    // `3,9` is one number where nothing else is split at a comma, or where all are written so.
    let inner: usize = words.iter().map(|word| word.matches(',').count()).sum();
    let keeps_commas = words.len() > 1
        && (inner == line.matches(',').count() || words.iter().all(|word| word.contains(',')));
    let mut items = Vec::with_capacity(words.len());
    for &word in &words {
        let may_be_one = is_number(word) && (words.len() > 1 || inner == 1);
        match dialect.mark {
            _ if !word.contains(',') || may_be_one && keeps_commas => items.push(word),
            Some(DecimalMark::Comma) => items.push(word),
            None if may_be_one => return Err((items.len(), word)),
            _ => items.extend(word.split(',')),
        }
    }
    Ok((name, items))
}
