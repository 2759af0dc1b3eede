//! Finding the row that names the columns.

use std::collections::HashSet;

use super::settings;
use super::shape::{Class, Row, Shape};
use crate::text::cells::{Cell, Cells};
use crate::text::lines::{COMMA, Dialect, Separator};
use crate::text::number::{self, is_digits, is_number};
use crate::text::{units, words};

/// The row with the most of the names that the caller will ask for.
pub(super) fn named(rows: &[Row], wanted: &[&str]) -> Option<usize> {
    let score = |row: &Row| {
        // In a log, such as `Net 4.0 g`, the name comes again with each number.
        let recurs = || rows.iter().filter(|other| other.name() == row.name()).nth(1).is_some();
        let holds = |name: &&&str| match name.parse::<usize>() {
            // A small number is a position. A large one, such as a year, is a name.
            Ok(position) => position > row.cells.len().max(99) && row.cells.contains(name),
            Err(_) => {
                2 * row.numeric.len() < row.cells.len()
                    && row.cells.iter().any(|cell| words::is_called(cell, name))
                    && !(row.has_number() && recurs())
            }
        };
        wanted.iter().filter(holds).count()
    };
    let scores: Vec<usize> = rows.iter().take(settings::MOST_PREAMBLE).map(score).collect();
    let best = scores.iter().max().filter(|&&best| best > 0)?;
    let first = scores.iter().position(|score| score == best)?;
    // A setting such as `Source,CH1` may name a column ahead of the header.
    let last = settings::last_header(rows, |at| (scores[at] == *best).then_some(2));
    let is_above_data =
        rows[..first].iter().all(|row| !row.has_number() || row.label < Class::Stamp);
    last.or((is_above_data && !rows[first].has_number()).then_some(first))
}

/// The last row of names that has numbers below it and only settings above it.
pub(super) fn below_settings(rows: &[Row]) -> Option<usize> {
    settings::last_header(rows, |at| {
        let below = rows[at + 1..].iter().take(5).find(|row| row.has_number())?;
        let name = rows[at].cell(*below.numeric.last()?);
        let is_header = !rows[at].has_number() && !words::is_spoilt(name);
        is_header.then(|| if is_plain(&rows[at]) { 2 } else { 1 })
    })
}

/// Whether a row's own words show that it is a header, and no setting such as `Operator,Ann`.
pub(super) fn is_plain(row: &Row) -> bool {
    let has_unit = |name: &str| units::split_name(name).1.is_some_and(units::is_unit);
    let mut others = row.cells.iter().skip(row.margin + 1);
    words::names_key(row.name()) || others.any(|name| words::names_readings(name) || has_unit(name))
}

/// The row of names among these rows above the data: the last wide one, but for rows of units.
pub(super) fn above(rows: &[Row], shape: &Shape, separator: Separator) -> Option<usize> {
    let widths = if separator.is_blank() {
        1..=shape.width
    } else {
        shape.width.min(shape.margin + 2)..=usize::MAX
    };
    let is_wide = |row: &Row| widths.contains(&row.cells.len());
    // An oscilloscope numbers its channels, but `Rate,1000` is a setting.
    let has_names = |row: &Row| {
        row.numeric.iter().all(|&at| at == row.margin || row.cell(at) == "1")
            || !separator.is_blank() && row.cells.len() >= shape.width.max(shape.margin + 3)
    };
    let mut at =
        (0..rows.len()).rev().take(4).find(|&at| is_wide(&rows[at]) || rows[at].follows_blank())?;
    while let [.., upper, row] = &rows[..=at]
        && !row.follows_blank()
        && upper.cells.len() >= shape.width
        && has_names(upper)
        && is_units(row, upper, shape)
    {
        at -= 1;
    }
    (is_wide(&rows[at]) && has_names(&rows[at])).then_some(at)
}

/// Whether a row says more of the columns that the `upper` one names.
fn is_units(row: &Row, upper: &Row, shape: &Shape) -> bool {
    let is_unit = |cell: &&str| {
        *cell == "-"
            || cell.starts_with(['(', '['])
            || cell.len() < 16 && !cell.contains(['(', '[']) && cell.split(' ').any(units::is_unit)
    };
    // Alone, `K` is potassium.
    let is_element = shape.width == 1 && row.label == Class::Letter && row.name() < "a";
    let has_units = 2 * shape.numbers(row).filter(is_unit).count() >= shape.numeric.len();
    let is_indented = row.name().is_empty() && !upper.name().is_empty();
    (has_units && !is_element || is_indented) && !names_readings(row)
}

/// Whether the last of these rows above the data is data too, with a gap or a word for its number.
pub(super) fn is_spoilt_row(rows: &[Row], shape: &Shape) -> bool {
    let Some((row, above)) = rows.split_last() else { return false };
    let is_dash = |cell: &&str| matches!(*cell, "" | "-") || units::is_unit(cell);
    if shape.width > 1 && row.cells.iter().all(is_dash) || names_readings(row) {
        return false;
    }
    let is_timed =
        row.label >= Class::Stamp && row.label == shape.label && row.cells.len() > row.margin + 1;
    let is_filled = shape.numbers(row).any(|cell| !cell.is_empty());
    let is_spoilt = is_filled && shape.numbers(row).all(words::is_spoilt);
    // Otherwise only a header above it tells that it is not the header itself.
    let mut headers = above.iter().rev().take(3).filter(|upper| upper.cells.len() >= shape.width);
    let is_result = !row.follows_blank() && headers.any(|upper| is_result(row, upper, shape));
    is_timed || is_spoilt || is_result || is_split_otherwise(row, shape)
}

/// Whether a row would have the shape of the data, but for its separator.
fn is_split_otherwise(row: &Row, shape: &Shape) -> bool {
    let cells: Vec<_> = Cells::new(row.text, Dialect::default()).flat_map(Cell::parts).collect();
    let is_whole = row.cells.len() < shape.width && cells.len() == shape.width;
    let has_label = is_whole && shape.label != Class::Words && Class::of(cells[0]) == shape.label;
    has_label && shape.numeric.iter().all(|&at| is_number(cells[at]))
}

/// Whether a row of words holds a result under this `header`, and is no header under a title.
fn is_result(row: &Row, header: &Row, shape: &Shape) -> bool {
    let are_all = |test: fn(&str) -> bool| shape.numbers(row).all(test);
    let is_sentence = header.label == Class::Stamp
        || header.text.ends_with(['.', '!'])
        || header.text.contains('=');
    match (shape.label, units::split_name(header.text).0.split(' ').count()) {
        (Class::Number, _) if shape.width > 1 || is_sentence => false,
        (Class::Number, 1) => are_all(words::may_be_result),
        // Below two words, which may be a title, most words are names.
        (Class::Number, count) => count == 2 && are_all(words::is_outcome),
        (label, _) if label != row.label || label == Class::Empty => false,
        (Class::Words, _) if is_plain(header) => are_all(words::may_be_result),
        (Class::Words, _) => are_all(words::is_outcome),
        _ => !is_plain(row) && are_all(|cell| !units::is_unit(cell)),
    }
}

fn names_readings(row: &Row) -> bool {
    row.cells.iter().any(|cell| words::names_readings(cell))
}

/// Whether the `top` row names the columns by rising numbers, as a plate reader and pandas do.
/// `None` if it counts from 0, and may be either.
pub(super) fn is_numbered(top: &Row, data: &[Row], shape: &Shape) -> Option<bool> {
    let numbers = || top.numeric.iter().map(|&at| top.cell(at));
    let rises = top.has_number() && numbers().map(number::value).is_sorted_by(|a, b| a < b);
    if data.is_empty() || !rises {
        return Some(false);
    }
    let counts = |from: usize| numbers().zip(from..).all(|(cell, at)| cell == at.to_string());
    let cells = || data.iter().flat_map(|row| &row.cells);
    let has_fractions = cells().any(|cell| cell.contains(['.', ',']));
    let is_whole = top.cells.len() == shape.width;
    if top.label != Class::Number {
        let has_corner = data.iter().all(|row| row.label != top.label && row.label != Class::Empty);
        let is_blank = top.name().is_empty();
        let is_counted = (counts(0) || counts(1)) && (has_fractions || is_blank);
        let is_long = is_blank || top.numeric.len() > 1 && !words::names_specimen(top.name());
        return Some(has_corner && is_long && (is_counted || top.is_far_from(data)));
    }
    let is_unlike = cells().all(|cell| cell.contains(['.', ',', 'e']))
        && (shape.width > 1 || top.is_far_from(data));
    match shape.width {
        _ if !is_whole => Some(false),
        3.. if counts(0) && has_fractions || counts(1) && is_unlike => Some(true),
        width => (!(counts(0) && (is_unlike || width > 3))).then_some(false),
    }
}

/// Whether the header leaves out a first column of distinct labels, as R does for its row names.
pub(super) fn lacks_row_names(names: &[&str], rows: &[Row], separator: Separator) -> bool {
    let (Some(name), Some(first)) = (names.first(), rows.first()) else { return false };
    let mut seen = HashSet::new();
    let has_name = |row: &Row| {
        let label = row.cell(0);
        row.cells.len() <= names.len() + 1
            && (is_digits(label) || !is_number(label))
            && seen.insert(label.to_owned())
    };
    // `A,4,0` under `id,value` has a decimal comma.
    let is_safe = (separator != COMMA || first.text.contains('.')) && !words::names_labels(name);
    let ends_in_number =
        first.numeric.contains(&names.len()) || words::is_null(first.cell(names.len()));
    let is_like_r = first.text.starts_with('"') || is_safe && ends_in_number;
    // One word may be a title, and whole numbers that do not rise may be readings.
    let may_be_title = names.len() == 1
        && !first.text.starts_with('"')
        && !rows.iter().map(|row| number::value(row.cell(0))).is_sorted();
    is_like_r && !may_be_title && first.cells.len() == names.len() + 1 && rows.iter().all(has_name)
}
