//! What to read from a table.

use crate::layout::Hints;
use crate::scan::Scan;
use crate::{CellProblem, Error, Reading, Select};

/// What the numbers of a column may be. Any other is an error, with its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Domain {
    /// Any number, or a bound such as `<0.1`.
    Reading,
    /// A number or a bound above zero.
    PositiveReading,
    /// Any number.
    Real,
    /// Above zero.
    Positive,
    /// Above zero, or `inf`, as degrees of freedom are.
    PositiveOrInfinite,
    /// Zero or more.
    NonNegative,
    /// Zero or more, or `inf`, as the standard error of a unit with no data is.
    NonNegativeOrInfinite,
    /// A whole number from 0.
    Whole,
    /// A whole number from 1 that fits a `u32`.
    Count,
}

impl Domain {
    pub(crate) fn has_unit(self) -> bool {
        !matches!(self, Self::PositiveOrInfinite | Self::Whole | Self::Count)
    }

    pub(crate) fn has_infinity(self) -> bool {
        matches!(self, Self::PositiveOrInfinite | Self::NonNegativeOrInfinite)
    }

    #[inline]
    pub(crate) fn check(self, reading: Reading) -> Result<(), CellProblem> {
        let value = reading.number();
        match (self, reading) {
            (Self::PositiveReading | Self::Positive | Self::PositiveOrInfinite, _)
                if value <= 0.0 =>
            {
                Err(CellProblem::NotPositive)
            }
            (Self::Reading | Self::PositiveReading, _) => Ok(()),
            (_, Reading::Below(_) | Reading::Above(_)) => Err(CellProblem::Censored),
            (Self::NonNegative | Self::NonNegativeOrInfinite | Self::Whole, _) if value < 0.0 => {
                Err(CellProblem::Negative)
            }
            (Self::Whole, _) if value.fract() != 0.0 => Err(CellProblem::NotWhole),
            (Self::Count, _) if value < 1.0 || f64::from(value as u32) != value => {
                Err(CellProblem::NotACount)
            }
            _ => Ok(()),
        }
    }
}

/// What becomes of a row that lacks one of its numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gaps {
    /// It is skipped, and counted.
    #[default]
    Skip,
    /// The number is NaN. Only a row that lacks them all is skipped.
    Keep,
    /// It is an error.
    Refuse,
}

/// The columns that [`Table::read`](crate::Table::read) reads, in one pass.
///
/// ```
/// use bayeslet_input::{Domain, Query, Table};
///
/// let table = Table::from_text("gene,estimate,se\nA,0.5,0.1\nB,NA,0.2\nC,0.7,0.1\n")?;
/// let query = Query::new()
///     .number("estimate", Domain::Real)
///     .optional_number("df", Domain::PositiveOrInfinite)
///     .label("gene");
/// let data = table.read(&query)?;
/// assert_eq!(data.numbers.len(), 1);
/// assert_eq!(data.numbers[0].values, [0.5, 0.7]);
/// assert_eq!(data.record.line_of(1), 4);
/// # Ok::<(), bayeslet_input::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Query {
    numbers: Vec<Wanted>,
    pub(crate) labels: Vec<String>,
    /// Those of the labels whose groups are analysed apart.
    separate: Vec<usize>,
    other_labels: bool,
    pub(crate) gaps: Gaps,
}

/// A column of numbers. With no name, it is the only one that can hold readings.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Wanted {
    name: Option<String>,
    domain: Domain,
    is_optional: bool,
}

impl Query {
    /// Asks for nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a column of numbers, by its name or its position from 1.
    pub fn number(self, name: &str, domain: Domain) -> Self {
        self.readings(Some(name), domain)
    }

    /// Adds a column of numbers, if the table has it and it serves no other purpose.
    pub fn optional_number(mut self, name: &str, domain: Domain) -> Self {
        self.numbers.push(Wanted { name: Some(name.into()), domain, is_optional: true });
        self
    }

    /// Adds the column `name`, or with none the only column that can hold readings.
    pub fn readings(mut self, name: Option<&str>, domain: Domain) -> Self {
        self.numbers.push(Wanted { name: name.map(String::from), domain, is_optional: false });
        self
    }

    /// Adds a column of labels, none of which may be missing.
    pub fn label(self, name: &str) -> Self {
        self.labels([name])
    }

    /// Adds several columns of labels.
    pub fn labels(mut self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.labels.extend(names.into_iter().map(|name| name.as_ref().to_owned()));
        self
    }

    /// Adds columns of labels whose groups are analysed apart, so that each may have its own unit.
    pub fn by(self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let (first, mut query) = (self.labels.len(), self.labels(names));
        query.separate.extend(first..query.labels.len());
        query
    }

    /// Also reads every other column of the kind [`Labels`](crate::Kind::Labels), into
    /// [`Data::other_labels`](crate::Data::other_labels).
    pub fn other_labels(self) -> Self {
        Self { other_labels: true, ..self }
    }

    /// Says what becomes of a row that lacks a number.
    pub fn gaps(self, gaps: Gaps) -> Self {
        Self { gaps, ..self }
    }

    /// Finds the columns for a scan.
    pub(crate) fn choose_columns(&self, scan: &mut Scan) -> Result<(), Error> {
        let layout = scan.layout;
        scan.labels =
            self.labels.iter().map(|name| layout.column(name)).collect::<Result<_, _>>()?;
        let named: Vec<_> =
            self.hints().names.iter().flat_map(|name| layout.column(name)).collect();
        let mut taken = scan.labels.clone();
        for Wanted { name, domain, is_optional } in &self.numbers {
            let column = name
                .as_ref()
                .map_or_else(|| layout.reading_column(&named), |name| layout.column(name));
            if !is_optional || column.as_ref().is_ok_and(|column| !taken.contains(column)) {
                scan.numbers.push((column?, *domain));
                scan.is_guess |= name.is_none();
                taken.extend(scan.numbers.last().map(|number| number.0));
            }
        }
        if let Some(again) = (0..taken.len()).find(|&at| taken[..at].contains(&taken[at])) {
            return Err(Error::ColumnReused(layout.name(taken[again])));
        } else if scan.numbers.is_empty() {
            return Err(Error::NoNumericColumn(layout.all_names()));
        }
        scan.labels.extend(layout.those(&taken, |column| self.other_labels && column.is_factor));
        scan.separate.clone_from(&self.separate);
        Ok(())
    }

    pub(crate) fn hints(&self) -> Hints {
        let numbers = self.numbers.iter().filter_map(|wanted| wanted.name.clone());
        let names: Vec<String> = numbers.chain(self.labels.clone()).collect();
        let is_later = |name: &String| name.parse().is_ok_and(|position: u8| position > 1);
        let is_list = self.numbers.len() + self.labels.len() == 1 && !names.iter().any(is_later);
        Hints { names, is_list }
    }
}

impl From<&Select> for Query {
    fn from(select: &Select) -> Self {
        let domain = if select.positive { Domain::PositiveReading } else { Domain::Reading };
        Self::new().readings(select.column.as_deref(), domain).labels(&select.groups)
    }
}
