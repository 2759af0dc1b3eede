//! Rows that hold a statistic of the rows above them, such as a mean or an SD.

use std::collections::HashMap;

use crate::number::{is_number, is_stamp, starts_with_digit};
use crate::shape::is_wordy;
use crate::words;

/// The most rows in a block of statistics.
const FOOT: usize = 20;

/// What the labels of a column are like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pattern {
    /// Numbers, dates or times.
    Numbers,
    /// Codes such as `S12`.
    Codes,
    /// Single letters.
    Letters,
    Words,
    /// Names of statistics from the start, as a logger's mode is.
    Statistics,
}

impl Pattern {
    /// That of a column with these cells. The first ones set it, since statistics may outnumber the data.
    pub fn of(cells: &[&str]) -> Self {
        let is_statistic = |cell: &&&str| words::names_statistic(cell).is_some();
        let first = || cells.iter().take(3).filter(|cell| !is_statistic(cell)).take(2);
        match () {
            _ if first().count() == 0 => Self::Statistics,
            _ if first().count() == 1 => Self::Words,
            _ if first().all(|cell| {
                is_number(cell) && !cell.ends_with(char::is_alphabetic) || is_stamp(cell)
            }) =>
            {
                Self::Numbers
            }
            _ if first().all(|cell| has_digit(cell)) => Self::Codes,
            _ if first().all(|cell| cell.len() == 1) => Self::Letters,
            _ => Self::Words,
        }
    }

    #[inline]
    fn is_broken_by(self, label: &str) -> bool {
        match self {
            // `3b` is still a number among numbers, but `2 SD` is not.
            Self::Numbers if starts_with_digit(label) => {
                label.ends_with(char::is_alphabetic)
                    && label.matches(char::is_alphabetic).count() > 1
                    && !is_stamp(label)
            }
            Self::Numbers => {
                label.is_empty() || label.contains(char::is_alphabetic) && !is_number(label)
            }
            Self::Codes => !has_digit(label),
            Self::Letters => label.is_empty() || is_wordy(label),
            Self::Words | Self::Statistics => false,
        }
    }
}

fn has_digit(label: &str) -> bool {
    label.bytes().any(|byte| byte.is_ascii_digit())
}

/// A row whose label breaks its column's pattern, or names a statistic.
#[derive(Debug)]
pub(crate) struct Odd {
    pub row: usize,
    label: String,
    /// The pattern that it breaks, if it does.
    breaks: Option<Pattern>,
    /// As [`words::names_statistic`] has it.
    names: Option<bool>,
}

impl Odd {
    /// How strongly its label speaks for a statistic.
    pub fn weight(&self) -> impl Ord + use<> {
        (self.names, !self.label.is_empty(), self.breaks == Some(Pattern::Numbers))
    }

    /// The same, with this many more rows above it.
    pub fn below(self, rows: usize) -> Self {
        Self { row: rows + self.row, ..self }
    }

    #[inline]
    pub fn of(row: usize, label: &str, pattern: Pattern) -> Option<Self> {
        let breaks = pattern.is_broken_by(label).then_some(pattern);
        let names = match pattern {
            _ if breaks.is_some() => {
                label.split([' ', '(', '_']).chain([label]).filter_map(words::names_statistic).max()
            }
            Pattern::Words if is_wordy(label) => words::names_statistic(label),
            // `2SD` and `Mean run 1` among labels such as `S1`.
            Pattern::Codes | Pattern::Letters if starts_with_digit(label) || label == "n" => {
                words::names_statistic(label)
            }
            Pattern::Codes | Pattern::Letters if label.len() > 5 => label
                .split_once(' ')
                .and_then(|(first, _)| words::names_statistic(first))
                .filter(|&is_plain| is_plain),
            _ => None,
        };
        (breaks.is_some() || names.is_some()).then(|| Self {
            row,
            label: label.into(),
            breaks,
            names,
        })
    }
}

/// Running sums of a row's first number, also weighted as if its second were a standard error.
#[derive(Clone, Copy, Default)]
struct Sums {
    count: f64,
    mean: f64,
    squares: f64,
    weight: f64,
    weighted: f64,
}

impl Sums {
    fn add(mut self, row: &[f64]) -> Self {
        if !row[0].is_nan() {
            let (deviation, weight) =
                (row[0] - self.mean, row.get(1).map_or(1.0, |se| se.powi(-2)));
            self.count += 1.0;
            self.mean += deviation / self.count;
            self.squares += deviation * (row[0] - self.mean);
            (self.weight, self.weighted) = (self.weight + weight, self.weighted + weight * row[0]);
        }
        self
    }

    fn sd(&self) -> f64 {
        (self.squares / (self.count - 1.0)).sqrt()
    }

    fn has_statistic(&self, value: f64) -> bool {
        let (Self { count, mean, .. }, sd) = (*self, self.sd());
        let spreads = [
            sd,
            sd * sd,
            sd / count.sqrt(),
            (self.squares / count).sqrt(),
            100.0 * sd / mean,
            sd / mean,
        ];
        let others = [mean, mean * count, count, self.weighted / self.weight];
        sd > 0.0 && spreads.into_iter().chain(others).any(|exact| rounds_to(exact, value))
    }
}

/// Whether `shown` is `exact` to its last digit, and to one decimal at least.
fn rounds_to(exact: f64, shown: f64) -> bool {
    let text = shown.to_string();
    let decimals = text.split_once('.').map_or(1, |(_, decimals)| decimals.len());
    (exact - shown).abs()
        <= (0.51 * 0.1f64.powi(decimals as i32)).max(1e-12 * shown.abs()).min(0.1 * shown.abs())
}

/// The rows that are surely statistics. The error is a row that may be one.
pub(crate) fn find(odd: &[Odd], values: &[f64], width: usize) -> Result<Vec<usize>, usize> {
    let (rows, row) = (values.len() / width, |at: usize| &values[at * width..][..width]);
    // A statistic is of all the ordinary rows above, or of the last unbroken run of them.
    let (mut all, mut run, mut next) = (Sums::default(), Sums::default(), 0);
    let mut labels = HashMap::<&str, (usize, bool, bool)>::new();
    for odd in odd {
        if next < odd.row {
            (all, run) = (next..odd.row)
                .map(row)
                .fold((all, Sums::default()), |(all, run), row| (all.add(row), run.add(row)));
        }
        let is_far = all.count > 4.0
            && (row(odd.row)[0] - all.mean).abs() > 10.0 * all.sd()
            && all.sd() > 0.0;
        let (count, always_equals, _) =
            labels.entry(&odd.label).or_insert((0, true, is_far && width == 1));
        *always_equals =
            *always_equals && [all, run].iter().any(|sums| sums.has_statistic(row(odd.row)[0]));
        // Among names, Max is a person.
        let is_ordinary = odd.breaks.is_none() && odd.names == Some(false) && next < odd.row;
        (*count, next) = (*count + 1, odd.row + usize::from(!is_ordinary));
    }
    let mut found = Vec::new();
    for (at, &Odd { row, ref label, breaks, names }) in odd
        .iter()
        .enumerate()
        .filter(|(_, odd)| odd.row > 1 || odd.breaks.and(odd.names) == Some(true))
    {
        let (count, equals, is_far) = labels[label.as_str()];
        let is_foot = rows - row == odd.len() - at && rows - row <= FOOT;
        let follows = found.last().is_some_and(|last| last + 1 == row) && (is_foot || count > 1);
        let (is_strict, is_named) =
            (breaks == Some(Pattern::Numbers), names.is_some() && breaks.is_some());
        let is_lone = count == 1 && (is_foot || names == Some(true));
        if follows
            || equals
                && (names == Some(true)
                    || is_named
                    || is_strict && !label.is_empty() && (is_foot || count > 1))
            || is_named && is_lone && (is_strict || names == Some(true))
        {
            found.push(row);
        } else if breaks.is_some()
            && (equals && (is_foot || count > 1)
                || is_lone && (is_strict || is_named || is_far)
                || is_strict && names == Some(true))
            || names == Some(true) && rows - row <= 8
        {
            return Err(row);
        }
    }
    Ok(found)
}

/// In a column with no labels, the row where its mean and its SD stand at its foot.
pub(crate) fn unlabelled(values: &[f64], is_after_gap: impl Fn(usize) -> bool) -> Option<usize> {
    let first = values.len().saturating_sub(6).max(3);
    // Sums of differences from the first value lose no digits.
    let (mut sum, mut squares) = values
        .get(..first)?
        .iter()
        .map(|x| x - values[0])
        .fold((0.0, 0.0), |(s, q), x| (s + x, q + x * x));
    (first..values.len()).find(|&row| {
        let (count, value) = (row as f64, values[row]);
        let sums = Sums {
            count,
            mean: values[0] + sum / count,
            squares: squares - sum * sum / count,
            ..Sums::default()
        };
        (sum, squares) = (sum + value - values[0], squares + (value - values[0]).powi(2));
        let is_new = |value: f64| !values[..row].contains(&value);
        let has_sd = values.get(row + 1).is_some_and(|&next| {
            rounds_to(sums.sd(), next) && (next - sums.mean).abs() > 4.0 * sums.sd()
        });
        rounds_to(sums.mean, value) && has_sd
            || is_after_gap(row)
                && values[row..].iter().all(|&x| sums.has_statistic(x))
                && is_new(value)
                && (row + 1 < values.len()
                    || rounds_to(sums.mean, value)
                    || rounds_to(sums.mean * count, value))
    })
}
