//! Choosing how to split a file's lines.

use std::collections::HashSet;

use super::guess::Guess;
use super::{Hints, SAMPLE};
use crate::text::lines::Separator::{Byte, Free, Gaps, Line, Spaces};
use crate::text::lines::{self, COMMA, Dialect, Separator};
use crate::text::number::{self, DecimalMark, has_digit, is_number, starts_with_digit};
use crate::text::{units, words};
use crate::{CellProblem, Error};

/// What most lines with a digit have in common.
pub(super) fn habits(head: &str, mark: Option<DecimalMark>) -> Result<Dialect, Error> {
    let all = Dialect::default().lines(head, 1).filter(|line| has_digit(line.text));
    let all: Vec<_> = all.take(SAMPLE).collect();
    // The last ones, since a long preamble has habits of its own.
    let last = || all[all.len() / 2..].iter().map(|line| line.text);
    let are_most =
        |test: fn(&str) -> bool| 4 * last().filter(|text| test(text)).count() > 3 * last().len();
    let mut bare = all.iter().filter(|line| is_number(line.text.trim()));
    if let Some(first) = bare.clone().next().filter(|_| are_most(|text| text.starts_with("- ")))
        && bare.all(|line| line.text.strip_prefix("- ").is_some_and(starts_with_digit))
    {
        return Err(Error::cell(first.number, 0, first.text, CellProblem::AmbiguousSign));
    }
    let stamps = last().map(|text| text[..lines::stamp_length(text)].split_whitespace().count());
    // A bare time is a column of its own if a header may name it.
    let is_stamp = |text: &str| lines::stamp_length(text) > 0;
    let is_stamped = are_most(is_stamp)
        && (are_most(|text| text[..lines::stamp_length(text)].contains([']', ')', '>']))
            || head.lines().all(|text| text.trim().is_empty() || is_stamp(text)));
    let is_row = |text: &str| text.split([',', ';', '\t', ' ']).any(is_number);
    Ok(Dialect {
        separator: Line,
        mark,
        stamp_words: stamps.max().filter(|_| is_stamped).unwrap_or(0),
        has_dashes: last().all(has_dash) && !head.contains(" + "),
        has_hashes: are_most(|text| text.starts_with('#'))
            && all.iter().all(|line| line.is_comment || !is_row(line.text)),
    })
}

/// Whether a dash stands between single spaces before a number. An instrument pads its signs.
fn has_dash(text: &str) -> bool {
    text.match_indices(" - ").any(|(at, _)| {
        starts_with_digit(text[at + 3..].trim_start_matches('-'))
            && !text[..at].ends_with([' ', ',', ';'])
    })
}

/// The first lines under each separator that they may have, the likeliest first.
pub(super) fn guesses<'a>(head: &'a str, habits: Dialect, hints: &Hints) -> Vec<Guess<'a>> {
    let mut separators = vec![Byte(b'\t'), Byte(b';'), Byte(b'|'), COMMA, Spaces, Gaps, Free];
    separators.insert(if hints.is_list { 3 } else { 7 }, Line);
    separators.retain(|separator| match separator {
        Byte(byte) => head.as_bytes().contains(byte),
        Spaces => head.contains(' '),
        Gaps => head.contains("  "),
        Line | Free => true,
    });
    let guess = |dialect| Guess::new(head, dialect, &hints.names());
    let mut guesses: Vec<_> =
        separators.into_iter().map(|separator| guess(Dialect { separator, ..habits })).collect();
    guesses.retain(|guess| guess.dialect.separator != Line || !has_two_numbers_a_line(guess));
    // A header may show that lone signs are a column, as a gene's strand is.
    let unsigned = (head.contains(" - ") || head.contains(" + "))
        .then(|| guess(Dialect { separator: Spaces, has_dashes: true, ..habits }));
    guesses.extend(unsigned.filter(|guess| guess.is_named && guess.header_fits()));
    // Free text splits anywhere, so it is the last resort.
    let written = guesses.iter().filter(|guess| !guess.dialect.separator.is_blank());
    let written = written.map(|guess| guess.support).max().unwrap_or(0);
    guesses.retain(|guess| guess.dialect.separator != Free || guess.support > 2 * written);
    guesses
}

/// Whether lines such as `1 140` are more likely two numbers than one with a space for thousands.
fn has_two_numbers_a_line(guess: &Guess) -> bool {
    let is_spaced =
        |cell: &str| starts_with_digit(cell) && cell.split(' ').skip(1).any(starts_with_digit);
    let numbers = || guess.rows.iter().filter(|row| row.has_number()).map(|row| row.cell(0));
    let sizes = || numbers().filter_map(number::value).map(f64::abs);
    let are_alike = sizes().fold(0.0, f64::max) < 1.5 * sizes().fold(f64::INFINITY, f64::min);
    let is_one_column = match guess.names() {
        [name] => !units::split_name(name).0.contains(' '),
        _ => numbers().any(|cell| !is_spaced(cell) || cell.contains(',')),
    };
    numbers().any(is_spaced) && !(is_one_column && are_alike)
}

/// The likeliest guess, and whether another reads its commas otherwise and is as likely.
pub(super) fn choose<'g, 'a>(guesses: &'g [Guess<'a>], hints: &Hints) -> (&'g Guess<'a>, bool) {
    let most = guesses.iter().map(|guess| guess.support).max().unwrap_or(0);
    let plausible = || guesses.iter().filter(|guess| 2 * guess.support >= most.max(1));
    let find = |test: fn(Separator) -> bool| {
        // A stray line does not unseat a separator that is written out.
        let is_strong = |guess: &&Guess| match guess.dialect.separator {
            Byte(_) => 2 * guess.support > most,
            Line if hints.is_list => 4 * guess.support > 3 * most,
            _ => guess.support == most,
        };
        plausible().filter(is_strong).find(|guess| test(guess.dialect.separator))
    };
    let best = |test: fn(&&Guess) -> bool| {
        plausible()
            .rev()
            .filter(test)
            .max_by_key(|guess| (!guess.dialect.separator.is_blank(), guess.support))
    };
    let is_named =
        |guess: &&Guess| guess.is_named && (guess.header_fits() || guess.shape.width == 1);
    let Some(first) = find(|_| true) else {
        return (guesses.iter().find(|guess| !guess.rows.is_empty()).unwrap_or(&guesses[0]), false);
    };

    let decimals = find(|separator| matches!(separator, Line | Spaces))
        .filter(|guess| with_commas(guess).next().is_some())
        .filter(|guess| hints.is_list || guess.dialect.separator != Line);
    match (
        best(is_named),
        first.dialect.separator,
        find(|separator| separator == COMMA).zip(decimals),
    ) {
        (Some(named), ..) => (named, false),
        (_, Byte(b'\t' | b';' | b'|'), _) => (first, false),
        (.., Some((commas, decimals))) => choose_comma(commas, decimals),
        (_, Line | COMMA, _) => (first, false),
        _ => (best(|guess| guess.header_fits()).unwrap_or(first), false),
    }
}

/// Chooses between commas as separators and as decimal marks, and tells if it is left open.
fn choose_comma<'g, 'a>(commas: &'g Guess<'a>, decimals: &'g Guess<'a>) -> (&'g Guess<'a>, bool) {
    let is_one_column = decimals.dialect.separator == Line;
    // `Potassium, mmol/L` has a space after its comma, which the rows lack.
    let name = decimals
        .names()
        .first()
        .filter(|name| is_one_column && (name.contains(", ") || !name.contains(',')));
    match commas.dialect.mark {
        Some(DecimalMark::Comma) => (decimals, false),
        _ if decimals.support > commas.support
            || decimals.header_fits() && !commas.header_fits() =>
        {
            (decimals, false)
        }
        _ if commas.header_fits() && name.is_none() => (commas, false),
        _ if name.is_some_and(|name| words::names_readings(name)) => (decimals, false),
        Some(DecimalMark::Point) => (commas, false),
        None if is_one_column && commas.shape.width > 2 => (commas, false),
        None => (decimals, may_be_two_columns(decimals)),
    }
}

/// The numbers with a comma, each split there.
fn with_commas<'a>(guess: &Guess<'a>) -> impl Iterator<Item = (&'a str, &'a str)> {
    let numbers = guess.rows.iter().flat_map(|row| row.numeric.iter().map(|&at| row.cell(at)));
    numbers.filter_map(|cell| cell.split_once(','))
}

/// Whether `1,98` may be an ID and a reading, or two readings, instead of 1.98.
fn may_be_two_columns(decimals: &Guess) -> bool {
    let pair = |(left, right): (&str, &str)| {
        let is_padded = matches!(right.as_bytes(), [b'0', b'0'..=b'9', ..]);
        left.parse::<f64>().ok().zip(right.parse::<f64>().ok().filter(|_| !is_padded))
    };
    let Some(pairs) = with_commas(decimals).map(pair).collect::<Option<Vec<_>>>() else {
        return false;
    };
    let steps = || pairs.windows(2).map(|two| two[1].0 - two[0].0);
    let are_runs = pairs[0].0 <= 1.0
        && steps().all(|step| step == 0.0 || step == 1.0)
        && steps().any(|step| step == 1.0);
    let has_label = decimals.shape.label.is_text();
    let are_alike =
        !has_label && pairs.iter().all(|&(a, b)| b >= 10.0 && a <= 2.0 * b && b <= 2.0 * a);
    // After a word, as in `Tube 12,98`, an ID may come in any order.
    let ids: HashSet<_> = with_commas(decimals).map(|(left, _)| left).collect();
    let are_ids = has_label && ids.len() >= pairs.len().max(3);
    are_runs || are_alike || are_ids || steps().all(|step| step > 0.0)
}
