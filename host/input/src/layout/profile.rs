//! What each column holds, as its first rows show it.

use std::collections::HashSet;

use super::Class;
use crate::Kind;
use crate::text::lines::cell;
use crate::text::number::{self, Clue, DecimalMark, Parsed, is_digits, is_number, is_stamp};
use crate::text::{units, words};

/// A finer [`Kind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Numbers,
    /// Whole numbers that count or name the rows.
    Counter,
    /// Times in even steps.
    Clock,
    /// Times or doses, unless nothing else can be the readings.
    Rising,
    Labels,
    /// The units of another column.
    Units,
    /// The signs, or the `<`, of the next column.
    Signs,
    Empty,
}

impl Role {
    pub fn kind(self) -> Kind {
        match self {
            Self::Numbers => Kind::Numbers,
            Self::Counter | Self::Clock | Self::Rising => Kind::Index,
            Self::Labels | Self::Units | Self::Signs => Kind::Labels,
            Self::Empty => Kind::Empty,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Profile {
    pub name: Option<String>,
    /// As the header gives it.
    pub unit: Option<String>,
    pub role: Role,
    /// The class of its first labels. `None` if they name statistics, as a logger's mode may.
    pub pattern: Option<Class>,
    /// The decimal mark of its first fraction.
    pub mark: Option<DecimalMark>,
    /// Whether most rows have a number here.
    pub is_numeric: bool,
    /// Whether its cells have units or are few, or it stands apart beyond an empty column.
    pub is_aside: bool,
    /// Whether it holds labels that rows may share, as those of runs are.
    pub is_factor: bool,
}

/// The profiles of `width` columns, under these `names` and this row of `units`.
pub(super) fn all(
    names: &[String],
    units: &[&str],
    rows: &[&[&str]],
    width: usize,
) -> Vec<Profile> {
    let has_readings = names.iter().any(|name| words::names_readings(name));
    let profile = |at: usize| {
        let all: Vec<&str> = rows.iter().map(|row| cell(row, at)).collect();
        let cells: Vec<_> = all.iter().copied().filter(|cell| !words::is_missing(cell)).collect();
        let parsed: Vec<_> = cells.iter().filter_map(|cell| number::parse(cell, None)).collect();
        let name = names.get(at).map(String::as_str);
        let below = cell(units, at).trim_matches(['(', ')', '[', ']']);
        Sample {
            name,
            unit: name
                .and_then(|name| units::split_name(name).1)
                .or(units::leading(below).and(Some(below))),
            is_first: at == 0,
            is_beside_readings: has_readings && !name.is_some_and(words::names_readings),
            levels: cells.iter().collect::<HashSet<_>>().len(),
            values: parsed.iter().map(|parsed| parsed.reading.number()).collect(),
            all,
            cells,
            parsed,
        }
        .profile()
    };
    let mut columns: Vec<Profile> = (0..width).map(profile).collect();
    let from_first = columns.iter_mut().skip_while(|column| column.role != Role::Numbers);
    let apart = from_first.skip_while(|column| column.role != Role::Empty || column.name.is_some());
    apart.for_each(|column| column.is_aside = true);
    columns
}

/// The top of a column.
struct Sample<'a> {
    name: Option<&'a str>,
    unit: Option<&'a str>,
    is_first: bool,
    /// Whether another column's name says that it holds the readings.
    is_beside_readings: bool,
    all: Vec<&'a str>,
    /// The cells that are not missing.
    cells: Vec<&'a str>,
    /// How many of them differ.
    levels: usize,
    parsed: Vec<Parsed<'a>>,
    values: Vec<f64>,
}

impl Sample<'_> {
    fn profile(&self) -> Profile {
        let role = self.role();
        let are_times = self.cells.iter().all(|cell| is_stamp(cell) && cell.contains(':'));
        Profile {
            name: self.name.filter(|name| !name.is_empty()).map(String::from),
            unit: self.unit.map(String::from),
            role,
            pattern: self.pattern(),
            mark: self.mark(),
            is_numeric: 2 * self.values.len() > self.all.len(),
            is_aside: 2 * self.cells.len() < self.all.len()
                || self.parsed.iter().any(|parsed| !parsed.unit.is_empty()),
            is_factor: role == Role::Labels
                && !are_times
                && self.levels < self.cells.len().max(1000),
        }
    }

    fn role(&self) -> Role {
        let counts = self.is_whole()
            && self.values.len() > 2
            && self.values[0] <= (1 + self.cells.len() - self.values.len()) as f64
            && self.steps().all(|step| step == 1.0);
        // A number with a word after it, or a fraction among words, is a reading gone wrong.
        let starts_as_number =
            |cell: &&&str| is_number(cell) || cell.split(' ').next().is_some_and(is_number);
        let numeric = self.cells.iter().filter(starts_as_number).count();
        match () {
            _ if self.holds_signs() => Role::Signs,
            _ if self.cells.is_empty() => Role::Empty,
            _ if self.holds_units() => Role::Units,
            _ if counts => Role::Counter,
            _ if numeric == 0 => Role::Labels,
            _ if self.holds_ids() && self.levels == self.cells.len() => Role::Counter,
            _ if self.holds_ids() || 2 * numeric < self.cells.len() && self.mark().is_none() => {
                Role::Labels
            }
            _ if self.name.is_some_and(words::names_readings) => Role::Numbers,
            _ => self.time().unwrap_or(Role::Numbers),
        }
    }

    fn steps(&self) -> impl ExactSizeIterator<Item = f64> {
        self.values.windows(2).map(|two| two[1] - two[0])
    }

    fn mark(&self) -> Option<DecimalMark> {
        self.parsed.iter().find_map(|parsed| match parsed.clue {
            Clue::Decimal(mark) | Clue::Grouped(mark) | Clue::Either(mark) => Some(mark),
            Clue::None | Clue::Hundreds => None,
        })
    }

    /// Whether its numbers are whole and not negative. `95% CI` is a label.
    fn is_whole(&self) -> bool {
        let mut numbers = self.cells.iter().filter(|cell| is_number(cell) && !cell.contains("% "));
        numbers.all(|cell| is_digits(cell.strip_suffix(".0").unwrap_or(cell.trim_end_matches('.'))))
    }

    /// Whether it has whole numbers under a name such as `run`, or a few small ones over and over.
    fn holds_ids(&self) -> bool {
        let is_named = self
            .name
            .is_some_and(|name| words::names_labels(name) && (self.is_first || !name.is_empty()));
        let are_codes = self.is_beside_readings
            && self.cells.len() >= 2 * self.levels.max(2)
            && self.values.iter().all(|&code| code <= self.levels as f64);
        let are_sources = self.name.is_some_and(words::names_source)
            && (self.is_beside_readings || self.values.iter().all(|&code| code <= 16.0));
        self.is_whole() && (is_named || are_codes || are_sources)
    }

    /// The role of numbers that never fall, if they are times.
    fn time(&self) -> Option<Role> {
        let (&[first, .., last], true) = (&self.values[..], self.values.is_sorted()) else {
            return None;
        };
        let (count, mean_step) = (self.values.len(), (last - first) / self.steps().len() as f64);
        let is_even =
            |slack| count > 2 && self.steps().all(|step| (step / mean_step - 1.0).abs() < slack);
        let rises = self.steps().all(|step| step > 0.0);
        let is_timed =
            |unit: &str| matches!(unit, "h" | "min") || units::shift(unit, "s").is_some();
        let is_named = (self.name.is_some_and(words::names_time)
            || self.is_first && self.unit.is_some_and(is_timed))
            && last > first
            && (self.name != Some("t") || rises && count > 2);
        // Whole numbers with a unit, such as `0h` and `2h`, mark times or doses.
        let has_units = |test: &dyn Fn(&str) -> bool| {
            self.mark().is_none() && self.parsed.iter().all(|parsed| test(parsed.unit))
        };
        let are_doses = has_units(&is_timed)
            || has_units(&|unit| !unit.is_empty()) && last > first && last >= 2.0 * first;
        let is_uptime = self.is_first
            && rises
            && (count > 7 && self.name.is_none() || self.is_whole() && first > 1e9);
        match () {
            _ if is_even(0.25) && (is_named || self.is_first && count > 4) => Some(Role::Clock),
            _ if is_named || are_doses || is_uptime || is_even(0.02) && count > 4 => {
                Some(Role::Rising)
            }
            _ => None,
        }
    }

    fn holds_units(&self) -> bool {
        let known = self.cells.iter().filter(|cell| units::leading(cell).is_some()).count();
        let is_called_so = |word: String| word.starts_with("uni") || word == "einheit";
        let may_be_units =
            self.name.is_none_or(|name| name.is_empty() || words::of(name).any(is_called_so));
        // Letters may as well be operators or grades, and words may be anything.
        let are_letters = self.cells.iter().all(|cell| cell.len() == 1);
        if known == self.cells.len() {
            !are_letters || may_be_units && !(self.is_first && self.name.is_none())
        } else {
            !are_letters && may_be_units && 2 * known > self.cells.len()
        }
    }

    fn holds_signs(&self) -> bool {
        let are_all =
            |signs: &[&str]| self.all.iter().all(|cell| cell.is_empty() || signs.contains(cell));
        let is_named = match self.name.filter(|name| !name.is_empty()) {
            Some(name) => words::is_called(name, "sign"),
            None => self.all.contains(&"+"),
        };
        are_all(&["+", "-"]) && is_named
            || are_all(&["<", ">", "<=", ">=", "≤", "≥", "="]) && !are_all(&["="])
    }

    /// The first labels set it, since statistics may outnumber the data.
    fn pattern(&self) -> Option<Class> {
        let labels = self.all.iter().filter(|cell| !words::names_specimen(cell)).take(3);
        let labels = labels.filter(|cell| words::names_statistic(cell).is_none());
        let class = |label: &&str| match Class::of(label) {
            Class::Number if label.ends_with(char::is_alphabetic) => Class::Code,
            Class::Stamp => Class::Number,
            class => class,
        };
        match labels.map(class).collect::<Vec<_>>()[..] {
            [] => None,
            [a, b, ..] if a.min(b) > Class::Letter || (a, b) == (Class::Letter, Class::Letter) => {
                Some(a.min(b))
            }
            _ => Some(Class::Words),
        }
    }
}
