//! Choosing how to split a file's lines.

use std::collections::HashSet;

use super::guess::Guess;
use super::{Hints, SAMPLE};
use crate::text::lines::Separator::{Byte, Free, Gaps, Line, Spaces};
use crate::text::lines::{self, COMMA, Dialect, Separator};
use crate::text::number::{self, DecimalMark, has_digit, is_number, starts_with_digit};
use crate::text::source::count_lines;
use crate::text::{units, words};
use crate::{CellProblem, Error};

/// What most lines with a digit have in common.
fn habits(head: &str, mark: Option<DecimalMark>) -> Result<Dialect, Error> {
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
            || Dialect::default()
                .lines(head, 1)
                .all(|line| line.text.trim().is_empty() || is_stamp(line.text)));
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

/// The first lines as the likeliest table.
pub(super) fn likeliest<'a>(
    head: &'a str,
    hints: &Hints,
    mark: Option<DecimalMark>,
) -> Result<Guess<'a>, Error> {
    let habits = habits(head, mark)?;
    let guess = |separator, has_dashes| {
        Guess::new(head, Dialect { separator, has_dashes, ..habits }, &hints.names())
    };
    let signs = [
        ("\t", Byte(b'\t')),
        (";", Byte(b';')),
        ("|", Byte(b'|')),
        (",", COMMA),
        ("", Line),
        (" ", Spaces),
        ("  ", Gaps),
    ];
    let possible = signs.into_iter().filter(|(sign, _)| head.contains(sign));
    let mut guesses: Vec<_> = possible.map(|(_, own)| guess(own, habits.has_dashes)).collect();
    guesses.retain(|guess| guess.dialect.separator != Line || !has_two_numbers_a_line(guess));
    // Free text splits anywhere, so it is the last resort.
    let written = guesses.iter().filter(|guess| !guess.dialect.separator.is_blank());
    let least = 2 * written.map(|guess| guess.support).max().unwrap_or(0);
    let free =
        (count_lines(head.as_bytes()) >= least as u64).then(|| guess(Free, habits.has_dashes));
    guesses.extend(free.filter(|guess| guess.support > least));
    // A header may show that lone signs are a column, as a gene's strand is.
    let unsigned = (head.contains(" - ") || head.contains(" + ")).then(|| guess(Spaces, true));
    guesses.extend(unsigned.filter(|guess| guess.is_named && guess.header_fits()));
    Ok(choose(&guesses, hints.is_list))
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

/// Chooses among guesses that are in the order of preference.
fn choose<'a>(guesses: &[Guess<'a>], is_list: bool) -> Guess<'a> {
    let most = guesses.iter().map(|guess| guess.support).max().unwrap_or(0);
    // A stray line does not unseat a separator that is written out.
    let is_strong = |guess: &&Guess| match guess.dialect.separator {
        Byte(_) => 2 * guess.support > most,
        Line => is_list && 4 * guess.support > 3 * most,
        _ => guess.support == most && most > 0,
    };
    let strong = |any: &[Separator]| {
        guesses.iter().filter(is_strong).find(|guess| any.contains(&guess.dialect.separator))
    };
    let best = |test: fn(&&Guess) -> bool| {
        let plausible = guesses.iter().rev().filter(|guess| 2 * guess.support >= most.max(1));
        plausible
            .filter(test)
            .max_by_key(|guess| (guess.dialect.separator.byte().is_some(), guess.support))
    };
    let named = best(|guess| guess.is_named && (guess.header_fits() || guess.shape.width == 1));
    let clear = named.or(strong(&b"\t;|".map(Byte)));
    let decimals = strong(&[Line, Spaces]).filter(|guess| with_commas(guess).next().is_some());
    if let (None, Some(commas), Some(decimals)) = (clear, strong(&[COMMA]), decimals) {
        return choose_comma(commas, decimals);
    }
    let commas = strong(&[COMMA]);
    let headed = commas.filter(|guess| guess.header_fits());
    let spaced = best(|guess| guess.header_fits()).or(strong(&[Spaces, Gaps, Free]));
    let any = guesses.iter().rev().max_by_key(|guess| (guess.support, !guess.rows.is_empty()));
    let ranked = [clear, headed, strong(&[Line]), commas, spaced, any];
    ranked.into_iter().flatten().next().cloned().unwrap_or_default()
}

/// Chooses between commas as separators and as decimal marks.
fn choose_comma<'a>(commas: &Guess<'a>, decimals: &Guess<'a>) -> Guess<'a> {
    let is_one_column = decimals.dialect.separator == Line;
    // `Potassium, mmol/L` has a space after its comma, which the rows lack.
    let is_one_name = |name: &&&str| is_one_column && (name.contains(", ") || !name.contains(','));
    let name = decimals.names().first().filter(is_one_name);
    let is_headed =
        decimals.header_fits() && decimals.is_plain && !decimals.names().concat().contains(',');
    let fits_better = is_one_column && decimals.support > commas.support || is_headed;
    match commas.dialect.mark {
        mark if mark == Some(DecimalMark::Comma) || fits_better => decimals.clone(),
        _ if commas.header_fits() && name.is_none() && commas.support >= decimals.support => {
            commas.clone()
        }
        _ if name.is_some_and(|name| words::names_readings(name)) => decimals.clone(),
        mark if mark.is_some() || is_one_column && commas.shape.width > 2 => commas.clone(),
        _ => Guess { has_rival: may_be_two_columns(decimals), ..decimals.clone() },
    }
}

/// The numbers with a comma, each split there.
fn with_commas<'a>(guess: &Guess<'a>) -> impl Iterator<Item = (&'a str, &'a str)> {
    let numbers = guess.rows.iter().flat_map(|row| row.numeric.iter().map(|&at| row.cell(at)));
    numbers.filter_map(|cell| cell.trim_end_matches(',').split_once(','))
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
