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

/// The profiles of the columns with these `names`, which may be empty, above this row of `units`.
pub(super) fn all(names: &[String], units: &[&str], rows: &[&[&str]]) -> Vec<Profile> {
    let has_readings = names.iter().any(|name| words::names_readings(name));
    let has_header = names.iter().any(|name| !name.is_empty());
    let profile = |(at, name): (usize, &String)| {
        let all: Vec<&str> = rows.iter().map(|row| cell(row, at)).collect();
        let cells: Vec<_> = all.iter().copied().filter(|cell| !words::is_missing(cell)).collect();
        let parsed: Vec<_> = cells.iter().filter_map(|cell| number::parse(cell, None)).collect();
        let below = cell(units, at).trim_matches(['(', ')', '[', ']']);
        let sample = Sample {
            name,
            unit: units::split_name(name).1.or(units::leading(below).and(Some(below))),
            is_first: at == 0,
            is_corner: at == 0 && has_header && name.is_empty(),
            is_beside_readings: has_readings && !words::names_readings(name),
            levels: cells.iter().collect::<HashSet<_>>().len(),
            values: parsed.iter().map(|parsed| parsed.reading.number()).collect(),
            all,
            cells,
            parsed,
        };
        sample.profile()
    };
    let mut columns: Vec<Profile> = names.iter().enumerate().map(profile).collect();
    let from_first = columns.iter_mut().skip_while(|column| column.role != Role::Numbers);
    let apart = from_first.skip_while(|column| column.role != Role::Empty || column.name.is_some());
    apart.for_each(|column| column.is_aside = true);
    columns
}

/// The top of a column.
struct Sample<'a> {
    name: &'a str,
    unit: Option<&'a str>,
    is_first: bool,
    /// Whether it is the first, and a header leaves it unnamed, as R and pandas do their index.
    is_corner: bool,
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
        let may_recur = !are_times && self.levels < self.cells.len().max(1000);
        Profile {
            name: Some(self.name.to_owned()).filter(|name| !name.is_empty()),
            unit: self.unit.map(String::from),
            role,
            pattern: self.pattern(),
            mark: self.mark(),
            is_numeric: 2 * self.values.len() > self.all.len(),
            is_aside: 2 * self.cells.len() < self.all.len()
                || self.parsed.iter().any(|parsed| !parsed.unit.is_empty()),
            is_factor: role == Role::Labels && may_recur,
        }
    }

    fn role(&self) -> Role {
        let counts = self.is_whole()
            && self.values.len() > 2
            && self.values[0] <= (1 + self.cells.len() - self.values.len()) as f64
            && self.steps().all(|step| step == 1.0);
        // A number with a word after it, or a fraction among words, is a reading gone wrong.
        let is_numeric =
            |cell: &str| is_number(cell) || cell.split(' ').next().is_some_and(is_number);
        let numeric = self.cells.iter().filter(|cell| is_numeric(cell)).count();
        let is_wordy = 2 * numeric < self.cells.len() && self.mark().is_none();
        match () {
            _ if self.holds_signs() => Role::Signs,
            _ if self.cells.is_empty() => Role::Empty,
            _ if self.holds_units() => Role::Units,
            _ if counts => Role::Counter,
            _ if numeric == 0 => Role::Labels,
            _ if self.holds_ids() && self.levels == self.cells.len() => Role::Counter,
            _ if self.holds_ids() || is_wordy => Role::Labels,
            _ if words::names_readings(self.name) => Role::Numbers,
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
        let are_up_to = |most: usize| self.values.iter().all(|&code| code <= most as f64);
        let are_codes = self.cells.len() >= 2 * self.levels.max(2) && are_up_to(self.levels);
        let is_named = self.is_corner || !self.name.is_empty() && words::names_labels(self.name);
        let are_sources =
            words::names_source(self.name) && (self.is_beside_readings || are_up_to(16));
        self.is_whole() && (is_named || are_sources || are_codes && self.is_beside_readings)
    }

    /// The role of numbers that never fall, if they are times.
    fn time(&self) -> Option<Role> {
        let (first, last, count) = (*self.values.first()?, *self.values.last()?, self.values.len());
        let mean_step = (last - first) / self.steps().len() as f64;
        let is_even = |slack| self.steps().all(|step| (step / mean_step - 1.0).abs() < slack);
        let rises = count > 1 && self.steps().all(|step| step > 0.0);
        let is_in_seconds = self.unit.is_some_and(|unit| units::shift(unit, "s").is_some());
        let has_name = words::names_time(self.name) || self.is_first && is_in_seconds;
        // Alone, `t` may be a temperature or a statistic.
        let is_named = has_name && last > first && (self.name != "t" || rises && count > 2);
        // Whole numbers with a unit, such as `0h` and `2h`, mark times or doses.
        let doubles = last > first && last >= 2.0 * first;
        let is_dose = |unit: &str| matches!(unit, "h" | "min") || !unit.is_empty() && doubles;
        let are_doses = self.mark().is_none() && self.parsed.iter().all(|cell| is_dose(cell.unit));
        let is_uptime = count > 7 && self.name.is_empty() || self.is_whole() && first > 1e9;
        let is_rising = self.is_first && rises && is_uptime || count > 4 && is_even(0.02);
        if is_even(0.25) && (is_named && count > 2 || self.is_first && count > 4) {
            return Some(Role::Clock);
        }
        (self.values.is_sorted() && (is_named || are_doses || is_rising)).then_some(Role::Rising)
    }

    fn holds_units(&self) -> bool {
        let known = self.cells.iter().filter(|cell| units::leading(cell).is_some()).count();
        let is_called_so = |word: String| word.starts_with("uni") || word == "einheit";
        let may_be_units =
            self.name.is_empty() && !self.is_first || words::of(self.name).any(is_called_so);
        // Letters may as well be operators or grades, and words may be anything.
        let are_letters = self.cells.iter().all(|cell| cell.len() == 1);
        if known == self.cells.len() {
            !are_letters || may_be_units
        } else {
            !are_letters && may_be_units && 2 * known > self.cells.len()
        }
    }

    fn holds_signs(&self) -> bool {
        let are_all =
            |signs: &[&str]| self.all.iter().all(|cell| cell.is_empty() || signs.contains(cell));
        let is_named =
            words::is_called(self.name, "sign") || self.name.is_empty() && self.all.contains(&"+");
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
            [a, b, ..] if a.min(b) > Class::Letter || a == b => Some(a.min(b).max(Class::Words)),
            _ => Some(Class::Words),
        }
    }
}
