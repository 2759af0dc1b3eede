//! Rows that hold a statistic of the rows above them, such as a mean or an SD.
//!
//! There are three signs of one: its label breaks the column's pattern, the label names a statistic,
//! and its number equals one. Two make it sure. One, at the foot of a table, leaves it open.

use std::collections::HashMap;

use crate::layout::Class;
use crate::text::number::{has_digit, is_number, is_stamp, starts_with_digit};
use crate::text::words;
use crate::{Reason, Record};

/// The most rows in a block of statistics.
const FOOT: usize = 20;

/// A row whose label breaks its column's pattern, or names a statistic. The stronger sorts last.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Odd {
    /// As [`words::names_statistic`] has it.
    names: Option<bool>,
    has_label: bool,
    /// The pattern that it breaks, if it does.
    breaks: Option<Class>,
    label: String,
    pub row: usize,
}

impl Odd {
    #[inline]
    pub fn of(row: usize, label: &str, pattern: Class) -> Option<Self> {
        let ends_in_digit = label.ends_with(|c: char| c.is_ascii_digit());
        let is_code = || pattern != Class::Number && !label.contains(' ');
        if ends_in_digit && (starts_with_digit(label) || is_code()) {
            return None;
        }
        let breaks = breaks(label, pattern).then_some(pattern);
        let (whole, mut parts) = (words::names_statistic(label), label.split([' ', '(', '_']));
        let names = if breaks.is_some() {
            parts.filter_map(words::names_statistic).max().max(whole)
        } else if ends_in_digit {
            // `Mean run 1` is a statistic, but `Std 1` is a specimen.
            let first = parts.next().and_then(words::names_statistic);
            first.filter(|&is_plain| is_plain && parts.count() > 1)
        } else {
            let first =
                || words::names_statistic(&label[..label.bytes().position(|byte| byte == b' ')?]);
            whole.or_else(|| first().and(Some(false)))
        };
        let is_odd = names.is_some() || breaks.is_some() && !words::names_specimen(label);
        let has_label = !label.is_empty();
        is_odd.then(|| Self { names, has_label, breaks, label: label.into(), row })
    }
}

#[inline]
fn breaks(label: &str, pattern: Class) -> bool {
    let letters = || label.matches(char::is_alphabetic).count();
    match pattern {
        // `3b` is still a number among numbers, but `2 SD` is not.
        Class::Number if starts_with_digit(label) => letters() > 1 && !is_stamp(label),
        Class::Number => label.is_empty() || letters() > 0 && !is_number(label),
        Class::Code => !has_digit(label),
        // After `Z` comes `AA`.
        Class::Letter if matches!(label.as_bytes(), [_] | [b'A', b'A'..=b'Z']) => label == "n",
        Class::Letter => !has_digit(label),
        _ => false,
    }
}

/// Running sums of a row's first number, also weighted as if its second were a standard error.
#[derive(Clone, Copy, Default)]
struct Sums {
    /// The first number. Sums of differences from it lose no digits.
    origin: f64,
    count: f64,
    sum: f64,
    squares: f64,
    weight: f64,
    weighted: f64,
}

impl Sums {
    fn add(&mut self, row: &[f64]) {
        if !row[0].is_nan() {
            self.origin = if self.count == 0.0 { row[0] } else { self.origin };
            let (x, weight) = (row[0] - self.origin, row.get(1).map_or(1.0, |se| se.powi(-2)));
            (self.count, self.sum, self.squares) =
                (self.count + 1.0, self.sum + x, self.squares + x * x);
            (self.weight, self.weighted) = (self.weight + weight, self.weighted + weight * row[0]);
        }
    }

    fn mean(&self) -> f64 {
        self.origin + self.sum / self.count
    }

    fn sd(&self) -> f64 {
        ((self.squares - self.sum * self.sum / self.count) / (self.count - 1.0)).sqrt()
    }

    fn has_statistic(&self, value: f64) -> bool {
        let (n, mean, sd) = (self.count, self.mean(), self.sd());
        let spreads = [1.0, sd, n.sqrt().recip(), (1.0 - 1.0 / n).sqrt(), 1.0 / mean, 100.0 / mean];
        let others = [mean, mean * n, n, self.weighted / self.weight];
        let mut all = spreads.into_iter().map(|factor| factor * sd).chain(others);
        sd > 0.0 && all.any(|exact| rounds_to(exact, value))
    }
}

/// Whether `shown` is `exact` to its last digit, and to one decimal at least.
fn rounds_to(exact: f64, shown: f64) -> bool {
    let decimals = shown.to_string().split_once('.').map_or(1, |(_, decimals)| decimals.len());
    let slack = (0.51 * 0.1f64.powi(decimals as i32)).max(1e-12 * shown.abs());
    (exact - shown).abs() <= slack.min(0.1 * shown.abs())
}

/// What the numbers show of all the odd rows with one label.
#[derive(Clone, Copy)]
struct Evidence {
    recurs: bool,
    /// Whether each equals a statistic of the ordinary rows above it, or of their last unbroken run.
    equals: bool,
    is_far: bool,
}

fn evidence<'a>(odd: &'a [Odd], values: &[f64], width: usize) -> HashMap<&'a str, Evidence> {
    let (mut all, mut run, mut next) = (Sums::default(), Sums::default(), 0);
    let mut labels = HashMap::<&str, Evidence>::new();
    for odd in odd {
        let above = values[next * width..odd.row * width].chunks(width);
        run = if next < odd.row { Sums::default() } else { run };
        above.for_each(|row| [&mut all, &mut run].into_iter().for_each(|sums| sums.add(row)));
        let value = values[odd.row * width];
        let equals = || all.has_statistic(value) || run.has_statistic(value);
        let is_far = width == 1
            && all.count > 4.0
            && all.sd() > 0.0
            && (value - all.mean()).abs() > 10.0 * all.sd();
        labels
            .entry(&odd.label)
            .and_modify(|seen| (seen.recurs, seen.equals) = (true, seen.equals && equals()))
            .or_insert_with(|| Evidence { recurs: false, equals: equals(), is_far });
        // Among names, Max is a person.
        let is_ordinary = odd.breaks.is_none() && odd.names == Some(false) && next < odd.row;
        next = odd.row + usize::from(!is_ordinary);
    }
    labels
}

/// The rows that are surely statistics. The error is a row that may be one.
pub(super) fn find(odd: &[Odd], values: &[f64], width: usize) -> Result<Vec<usize>, usize> {
    let (labels, mut found) = (evidence(odd, values, width), Vec::new());
    for (at, &Odd { row, ref label, has_label, breaks, names }) in odd.iter().enumerate() {
        let Evidence { recurs, equals, is_far } = labels[label.as_str()];
        let to_end = values.len() / width - row;
        let is_foot = to_end == odd.len() - at && to_end <= FOOT;
        let is_plain = names == Some(true);
        let is_named = is_plain || names.is_some() && breaks.is_some();
        // Among numbers a word is strange, where among codes it may be a specimen.
        let is_strange = breaks == Some(Class::Number);
        let follows =
            found.last().is_some_and(|last| last + 1 == row) && (to_end <= FOOT || recurs);
        let is_sure = follows
            || equals && (is_named || is_strange && has_label && (recurs || is_foot && to_end > 1))
            || is_named && !recurs && (is_plain && breaks.is_some() || is_strange && is_foot);
        let is_open = is_plain && (is_strange || to_end <= 8)
            || equals && if recurs { breaks.is_some() } else { is_foot }
            || breaks.is_some() && is_foot && !recurs && (is_strange || is_named || is_far);
        match () {
            // It takes two rows to make a statistic.
            _ if row < 2 && !(is_plain && breaks.is_some()) => {}
            _ if is_sure => found.push(row),
            _ if is_open => return Err(row),
            _ => {}
        }
    }
    // Below a table's one block of statistics, a row with an ordinary label may be another.
    let is_lone = |odd: &&Odd| {
        Some(&odd.row) == found.last() && odd.row > 1 && !labels[odd.label.as_str()].recurs
    };
    let next = odd.iter().rfind(is_lone).map(|odd| odd.row + 1);
    next.filter(|next| (1..FOOT).contains(&(values.len() / width - next))).map_or(Ok(found), Err)
}

/// Checks the foot of a column that has no telling labels. The error is the row where statistics
/// may start: a mean and then an SD, or any after a blank line.
pub(super) fn unlabelled(values: &[f64], record: &Record) -> Result<(), usize> {
    let line = |row| record.line_of(row);
    let is_after_blank = |row| {
        let mut passed = record.passed_over.iter().filter(|lines| lines.reason != Reason::Comment);
        let is_blank = !passed.any(|passed| passed.lines.contains(&(line(row) - 1)));
        is_blank && line(row) - line(row - 1) > line(row - 1) - line(row - 2)
    };
    let (first, mut sums) = (values.len().saturating_sub(6).max(3), Sums::default());
    values.chunks(1).take(first - 1).for_each(|row| sums.add(row));
    for row in first..values.len() {
        sums.add(&values[row - 1..row]);
        let (mean, sd, foot) = (sums.mean(), sums.sd(), &values[row..]);
        let is_mean = rounds_to(mean, foot[0]);
        let is_sd = |&next: &f64| rounds_to(sd, next) && (next - mean).abs() > 4.0 * sd;
        let are_statistics = foot.iter().all(|&value| sums.has_statistic(value))
            && (foot.len() > 1 || is_mean || rounds_to(mean * sums.count, foot[0]));
        let is_apart = || is_after_blank(row) && !values[..row].contains(&foot[0]);
        if is_mean && foot.get(1).is_some_and(is_sd) || are_statistics && is_apart() {
            return Err(row);
        }
    }
    Ok(())
}
