//! What each column holds, and finding one by its name or by that.

use std::collections::HashSet;

use crate::layout::{Form, Layout};
use crate::number::{self, Clue, DecimalMark, is_digits, is_number, is_stamp};
use crate::summaries::Pattern;
use crate::{Error, Kind, units, words};

/// A column, as the first rows show it.
#[derive(Debug)]
pub(crate) struct Profile {
    pub name: Option<String>,
    /// As the header gives it.
    pub unit: Option<String>,
    pub kind: Kind,
    pub pattern: Pattern,
    /// The decimal mark of its first fraction.
    pub mark: Option<DecimalMark>,
    pub is_usually_numeric: bool,
    /// Whether it counts or names the rows, so that not even a matrix takes it.
    pub is_key: bool,
    /// Whether it rises in even steps.
    is_steady: bool,
    /// Whether its cells have units or are few, or it stands apart beyond an empty column.
    pub is_aside: bool,
    /// Whether it holds labels that rows share, as those of runs are.
    pub is_factor: bool,
    holds_units: bool,
    holds_signs: bool,
}

pub(crate) fn profiles(
    names: &[String],
    units: &[&str],
    rows: &[Vec<&str>],
    width: usize,
) -> Vec<Profile> {
    let has_named = names.iter().any(|name| words::names_readings(name));
    let profile = |at: usize| {
        let cells: Vec<&str> =
            rows.iter().map(|row| row.get(at).copied().unwrap_or_default()).collect();
        Profile::of(
            names.get(at).map(String::as_str),
            units.get(at).copied(),
            &cells,
            at,
            has_named,
        )
    };
    let mut columns: Vec<Profile> = (0..width).map(profile).collect();
    let from_first = columns.iter_mut().skip_while(|column| column.kind != Kind::Numbers);
    from_first
        .skip_while(|column| column.kind != Kind::Empty || column.name.is_some())
        .for_each(|column| column.is_aside = true);
    columns
}

impl Profile {
    fn of(
        name: Option<&str>,
        unit: Option<&str>,
        all: &[&str],
        at: usize,
        has_named: bool,
    ) -> Self {
        let cells: Vec<&str> = all
            .iter()
            .copied()
            .filter(|cell| is_number(cell) || !words::is_missing(cell))
            .collect();
        let parsed: Vec<_> = cells.iter().filter_map(|cell| number::parse(cell, None)).collect();
        let values: Vec<f64> = parsed.iter().map(|parsed| parsed.reading.number()).collect();
        let steps = || values.windows(2).map(|two| two[1] - two[0]);
        let is_named = |test: fn(&str) -> bool| name.is_some_and(test);
        let mark = parsed.iter().find_map(|parsed| match parsed.clue {
            Clue::Decimal(mark) | Clue::Grouped(mark) | Clue::Either(mark) => Some(mark),
            Clue::None | Clue::Hundreds => None,
        });

        let is_whole = cells.iter().all(|cell| {
            is_digits(cell.strip_suffix(".0").unwrap_or(cell))
                || !is_number(cell)
                || cell.contains("% ")
        });
        let levels = cells.iter().collect::<HashSet<_>>().len();
        let counts =
            is_whole && values.len() > 2 && values[0] <= 1.0 && steps().all(|step| step == 1.0);
        let are_codes = has_named
            && !is_named(words::names_readings)
            && cells.len() >= 2 * levels.max(2)
            && values.iter().all(|&code| code <= levels as f64);
        let labels = is_whole
            && (is_named(words::names_labels) && (at == 0 || name != Some("")) || are_codes);
        let mean_step = steps().sum::<f64>() / steps().len() as f64;
        let is_steady =
            mean_step > 0.0 && steps().all(|step| (step / mean_step - 1.0).abs() < 0.25);
        let rises = values.len() > 1 && steps().all(|step| step > 0.0);
        // Whole numbers with a unit that never fall and at least double, such as `0h` and `2h`, mark times or doses.
        let are_doses = mark.is_none()
            && parsed.iter().all(|parsed| !parsed.unit.is_empty())
            && values.is_sorted()
            && mean_step > 0.0
            && values[values.len() - 1] >= 2.0 * values[0];
        let is_time = are_doses
            || (is_named(words::names_time)
                || at == 0 && unit.is_some_and(|unit| units::shift(unit, "s").is_some()))
                && mean_step > 0.0
                && values.is_sorted()
                && (name != Some("t") || rises && values.len() > 2)
            || is_steady && values.len() > 4
            || at == 0 && rises && (values.len() > 7 || is_whole && values[0] > 1e9);
        // A number with a word after it, or a fraction among words, is a reading gone wrong.
        let numeric = cells
            .iter()
            .filter(|cell| is_number(cell) || cell.split(' ').next().is_some_and(is_number))
            .count();
        let kind = match () {
            _ if cells.is_empty() => Kind::Empty,
            _ if 2 * numeric < cells.len() && mark.is_none() && !counts && !labels
                || numeric == 0 =>
            {
                Kind::Labels
            }
            _ if labels && levels < cells.len() && !counts => Kind::Labels,
            _ if counts || labels || is_time && !is_named(words::names_readings) => Kind::Index,
            _ => Kind::Numbers,
        };

        let name = name.filter(|name| !name.is_empty());
        let known_units = cells.iter().filter(|cell| units::leading(cell).is_some()).count();
        let may_be_units = name.is_none_or(|name| {
            words::of(name).any(|word| word.starts_with("uni") || word == "einheit")
        });
        let are_letters = cells.iter().all(|cell| cell.len() == 1);
        let is_all_units = known_units == cells.len()
            && (!are_letters || may_be_units && (name.is_some() || levels == 1));
        let holds_units = known_units > 0
            && (is_all_units || may_be_units && !are_letters && 2 * known_units > cells.len());
        let has_bound = cells.iter().any(|cell| cell.starts_with(['<', '>', '≤', '≥']));
        let signs = || all.iter().filter(|cell| !cell.is_empty());
        let are_signs = signs().all(|cell| matches!(*cell, "+" | "-"))
            && (name.is_none() && all.contains(&"+")
                || name.is_some_and(|name| words::is_called(name, "sign")));
        let unit = unit
            .map(|unit| unit.trim_matches(['(', ')', '[', ']']))
            .filter(|unit| units::leading(unit).is_some());
        Self {
            unit: name.and_then(|name| units::split_name(name).1).or(unit).map(String::from),
            name: name.map(String::from),
            kind,
            pattern: Pattern::of(all),
            mark,
            is_usually_numeric: false,
            is_key: counts || labels || kind == Kind::Labels,
            is_steady: is_steady && values.len() > 2 || counts || labels,
            is_aside: 2 * cells.len() < all.len()
                || parsed.iter().any(|parsed| !parsed.unit.is_empty()),
            is_factor: kind == Kind::Labels
                && !holds_units
                && (levels < cells.len() || levels < 1000)
                && !cells.iter().all(|cell| is_stamp(cell) && cell.contains(':')),
            holds_units,
            holds_signs: are_signs
                || has_bound
                    && signs()
                        .all(|cell| matches!(*cell, "<" | ">" | "<=" | ">=" | "≤" | "≥" | "=")),
        }
    }

    fn is_named_readings(&self) -> bool {
        self.name.as_deref().is_some_and(words::names_readings)
    }
}

impl Layout {
    pub fn position(&self, column: usize) -> usize {
        column + 1 + self.stamp_words
    }

    /// A column's name, or its position from 1 if it has none.
    pub fn name(&self, column: usize) -> String {
        self.columns[column].name.clone().unwrap_or_else(|| self.position(column).to_string())
    }

    pub fn names(&self, columns: impl IntoIterator<Item = usize>) -> Vec<String> {
        columns.into_iter().map(|column| self.name(column)).collect()
    }

    /// The column with this name, or else at this position from 1.
    pub fn column(&self, name: &str) -> Result<usize, Error> {
        let (name, all) = (name.trim(), 0..self.columns.len());
        // A log's label may start with the name of the program that wrote it.
        let ends_so = |own: &str| {
            matches!(self.form, Form::Log(_))
                && own.match_indices(' ').any(|(at, _)| words::is_called(&own[at..], name))
        };
        let tests: [&dyn Fn(&str) -> bool; 4] = [
            &|own| own == name,
            &|own| own.eq_ignore_ascii_case(name),
            &|own| words::is_called(own, name),
            &ends_so,
        ];
        for is_it in tests {
            let mut found =
                all.clone().filter(|&at| self.columns[at].name.as_deref().is_some_and(is_it));
            match (found.next(), found.next()) {
                (Some(column), None) => return Ok(column),
                (Some(_), Some(_)) => return Err(Error::RepeatedColumn(name.to_owned())),
                _ => {}
            }
        }
        let at_position = all.clone().find(|&at| name.parse() == Ok(self.position(at)));
        at_position
            .ok_or_else(|| Error::NoSuchColumn { name: name.to_owned(), columns: self.names(all) })
    }

    /// The one column, apart from those `taken`, that can hold the readings.
    pub fn reading_column(&self, taken: &[usize]) -> Result<usize, Error> {
        let those = |test: &dyn Fn(&Profile) -> bool| -> Vec<usize> {
            (0..self.columns.len())
                .filter(|at| !taken.contains(at) && test(&self.columns[*at]))
                .collect()
        };
        let named = those(&Profile::is_named_readings);
        let measured = those(&|column| {
            column.kind == Kind::Numbers
                && (!column.is_aside || named.is_empty() || column.is_named_readings())
        });
        // A few times that rise unevenly may be what was measured.
        let uneven = those(&|column| {
            column.kind == Kind::Index && !column.is_steady || column.kind == Kind::Empty
        });
        let is_spoilt = |at: usize| self.columns[at].kind != Kind::Index && !measured.contains(&at);
        match (&those(&|_| true)[..], &measured[..], &named[..], &uneven[..]) {
            (&[only], ..) | (_, [], &[only], _) => Ok(only),
            (_, &[other], &[named], _) if is_spoilt(named) => {
                Err(Error::SeveralColumns(self.names([named, other])))
            }
            (_, &[only], ..) => Ok(only),
            (_, [], _, &[only]) => Ok(only),
            (_, [_, ..], ..) if matches!(self.form, Form::Log(_)) => {
                Err(Error::SeveralLabels(self.names(measured)))
            }
            (_, [_, ..], ..) => Err(Error::SeveralColumns(self.names(measured))),
            _ => Err(Error::NoNumericColumn(self.names(0..self.columns.len()))),
        }
    }

    /// The column that holds the sign or the `<` of this one's numbers.
    pub fn sign_column(&self, column: usize) -> Option<usize> {
        column.checked_sub(1).filter(|&left| self.columns[left].holds_signs)
    }

    /// The column that holds this one's units: the next, or a lone one that no unread column claims.
    pub fn unit_column(&self, column: usize, read: &[usize]) -> Option<usize> {
        let is_units = |&at: &usize| self.columns.get(at).is_some_and(|column| column.holds_units);
        Some(column + 1).filter(is_units).or_else(|| {
            let mut all = (0..self.columns.len()).filter(is_units);
            let lone = all.next().filter(|_| all.next().is_none())?;
            let is_claimed = lone > 0
                && self.columns[lone - 1].kind != Kind::Labels
                && !read.contains(&(lone - 1));
            let is_headed = self.columns[lone].name.is_some();
            let is_alone =
                self.columns.iter().filter(|column| column.kind == Kind::Numbers).count() == 1;
            (is_headed && (!is_claimed || is_alone || self.columns[column].is_named_readings()))
                .then_some(lone)
        })
    }
}
