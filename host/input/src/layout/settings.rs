//! Telling a setting above the data, such as `Lot,1234`, from a reading.
//!
//! There are four signs of settings: their names are unlike the data's labels, their numbers are of
//! another size, they have other decimals, and a blank line follows them. A header below is one more.

use super::shape::{Class, Row, Shape};
use crate::text::{number, words};

/// With this many signs, rows are settings.
const SURE: usize = 3;
/// The data start within this many lines.
pub(super) const MOST_PREAMBLE: usize = 300;

/// The signs that some rows are settings.
#[derive(Default)]
struct Signs {
    /// 1 if their names are unlike the labels, and 2 if they cannot even be labels.
    names: usize,
    is_far: bool,
    is_spelt_unlike: bool,
    is_parted: bool,
}

impl Signs {
    /// Those of the rows above `end`, against the rows from there on, which have this `shape`.
    fn of(rows: &[Row], end: usize, shape: &Shape) -> Self {
        let (top, data) = rows.split_at(end);
        let top: Vec<&Row> = top.iter().filter(|row| shape.fits(row)).collect();
        let may_be_setting = |row: &&Row| {
            (row.label == Class::Words && row.numeric.len() == 1 || is_named_apart(row, shape))
                && !words::names_specimen(row.name())
                && !words::is_status(row.name())
                && data.iter().all(|other| other.name() != row.name())
        };
        let (Some(first), Some(last)) = (data.iter().find(|row| shape.fits(row)), top.last())
        else {
            return Self { names: SURE * usize::from(top.is_empty()), ..Self::default() };
        };
        // Two rows are too few to show what the numbers are like.
        let is_shown = data.iter().filter(|row| row.has_number()).count() > 2;
        let stands_out = is_shown && (last.is_far_from(data) || last.is_spelt_unlike(data));
        let is_foot = words::names_statistic(first.name()) == Some(true);
        if !(stands_out || is_named_apart(last, shape))
            || is_foot
            || !top.iter().all(may_be_setting)
        {
            return Self::default();
        }
        let has_no_labels = matches!(shape.label, Class::Empty | Class::Stamp)
            || shape.label == Class::Number && first.name().contains(['.', ',', 'e', 'E']);
        let is_no_label = |row: &Row| {
            has_no_labels
                || shape.numeric.last() >= Some(&row.cells.len())
                || row.name().ends_with([':', '=']) && !first.name().ends_with([':', '='])
        };
        let names = |row: &&Row| {
            usize::from(is_named_apart(row, shape)).max(2 * usize::from(is_no_label(row)))
        };
        let are_most = |test: fn(&Row, &[Row]) -> bool| {
            2 * top.iter().filter(|row| test(row, data)).count() >= top.len()
        };
        let is_between = |row: &&Row| (last.line + 1..=first.line).contains(&row.line);

        Self {
            names: top.iter().map(names).min().unwrap_or(0),
            is_far: are_most(|row, data| row.is_far_from(data)),
            is_spelt_unlike: are_most(|row, data| row.is_spelt_unlike(data)),
            is_parted: rows.iter().filter(is_between).any(Row::follows_blank),
        }
    }

    fn count(&self) -> usize {
        let others = [self.is_far, self.is_spelt_unlike, self.is_parted];
        self.names + others.into_iter().filter(|&sign| sign).count()
    }
}

/// Whether a row starts with a name where the data start with something else.
fn is_named_apart(row: &Row, shape: &Shape) -> bool {
    let is_code =
        row.label.is_text() && (!shape.label.is_text() || row.name().matches(' ').count() > 1);
    let is_name = row.label == Class::Words || is_code;
    let is_unlike = row.label != shape.label || row.cells.len() < shape.width;
    is_name && is_unlike && !words::is_spoilt(row.name()) && !words::names_specimen(row.name())
}

/// How many settings start these rows, though no header follows them. The error is the line of a
/// row that may be one. `is_headed` says that the row above may be a header, or one more setting.
pub(super) fn count(rows: &[Row], shape: &Shape, is_headed: bool) -> Result<usize, u64> {
    let named_apart = rows.iter().take_while(|row| is_named_apart(row, shape)).count();
    let above_blank =
        || rows.iter().skip(1).take(rows.len() / 2).position(|row| row.follows_blank());
    let ends = [named_apart].into_iter().chain(above_blank().map(|at| at + 1)).chain(1..=4);
    let most = rows.iter().take_while(|row| shape.fits(row) || is_named_apart(row, shape)).count();
    let mut doubt = None;
    for end in ends.filter(|end| (1..=most).contains(end) && shape.fits(&rows[0])) {
        let signs = Signs::of(rows, end, shape);
        if signs.names == 0 && are_data(&rows[..end], 0) {
            break;
        } else if signs.count() >= SURE && (!is_headed || signs.is_parted || signs.names > 1) {
            return Ok(end + count(&rows[end..], shape, false)?);
        }
        // A row of several numbers is hardly a setting.
        let is_odd = signs.is_far && end == 1 || signs.names > 0 && !is_headed || signs.count() > 1;
        doubt = doubt.or((is_odd && rows[0].numeric.len() == 1).then_some(rows[0].line));
    }
    doubt.map_or(Ok(0), Err)
}

/// The last of the rows that may be the header and have nothing but settings above them.
///
/// `weight` says for how many signs a row counts as a header, if it may be one.
pub(super) fn last_header(rows: &[Row], weight: impl Fn(usize) -> Option<usize>) -> Option<usize> {
    let is_header = |at: usize, weight: usize| {
        let rows = &rows[..rows.len().min(at + 31)];
        let signs = Signs::of(rows, at, &Shape::of(&rows[at + 1..]));
        // A header that comes again stands among the data.
        let is_again =
            signs.names < SURE && rows[..at].iter().any(|row| row.cells == rows[at].cells);
        signs.count() + weight >= SURE && !is_again && !are_data(&rows[..at], rows.len() - at - 1)
    };
    (0..rows.len().min(MOST_PREAMBLE)).rfind(|&at| weight(at).is_some_and(|own| is_header(at, own)))
}

/// Whether rows are a table of their own: they outnumber those `below`, and are all of one size.
fn are_data(rows: &[Row], below: usize) -> bool {
    let shape = Shape::of(rows);
    let sizes = || rows.iter().filter_map(|row| number::value(shape.numbers(row).last()?));
    let largest = sizes().fold(0.0, |largest, value| value.abs().max(largest));
    sizes().count() > below.max(2) && sizes().all(|value| 2.0 * value.abs() > largest)
}
