//! What to read from a table, and what comes of it.

use crate::layout::Hints;
use crate::{CellProblem, Groups, Reading, Readings, Record, Select};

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
/// let mut data = table.read(&query)?;
/// assert_eq!(data.take("estimate").unwrap().values, [0.5, 0.7]);
/// assert_eq!(data.take("df"), None);
/// assert_eq!(data.record.line_of(1), 4);
/// # Ok::<(), bayeslet_input::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Query {
    pub(crate) numbers: Vec<(Wanted, Domain)>,
    pub(crate) labels: Vec<String>,
    /// Those of the labels whose groups are analysed apart.
    pub(crate) separate: Vec<usize>,
    pub(crate) other_labels: bool,
    pub(crate) gaps: Gaps,
}

/// How a column of numbers is found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Wanted {
    Named(String),
    IfPresent(String),
    /// The only one that can hold readings.
    Only,
}

impl Wanted {
    pub(crate) fn name(&self) -> Option<&str> {
        match self {
            Self::Named(name) | Self::IfPresent(name) => Some(name),
            Self::Only => None,
        }
    }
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
        self.numbers.push((Wanted::IfPresent(name.to_owned()), domain));
        self
    }

    /// Adds the column `name`, or with none the only column that can hold readings.
    pub fn readings(mut self, name: Option<&str>, domain: Domain) -> Self {
        let wanted = name.map_or(Wanted::Only, |name| Wanted::Named(name.to_owned()));
        self.numbers.push((wanted, domain));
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

    /// Also reads every other column of the kind [`Kind::Labels`], into [`Data::other_labels`].
    pub fn other_labels(self) -> Self {
        Self { other_labels: true, ..self }
    }

    /// Says what becomes of a row that lacks a number.
    pub fn gaps(self, gaps: Gaps) -> Self {
        Self { gaps, ..self }
    }

    pub(crate) fn estimates(estimate: &str, se: &str) -> Self {
        Self::new().number(estimate, Domain::Real).number(se, Domain::Positive)
    }

    pub(crate) fn hints(&self) -> Hints {
        let numbers = self.numbers.iter().filter_map(|(wanted, _)| wanted.name().map(String::from));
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

/// The columns of a [`Query`], all of one length.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Data {
    /// The columns of numbers that were found, in the order of the query.
    pub numbers: Vec<Numbers>,
    /// The columns of labels, in the order of the query.
    pub labels: Vec<Groups>,
    /// The label columns that were not named, each with its name, if the query asked for them.
    /// Their cells are taken as they stand, so an empty one is a label too.
    pub other_labels: Vec<(String, Groups)>,
    /// What was read, and from which lines.
    pub record: Record,
}

impl Data {
    /// Takes out the column that the query called `name`, if the table has it.
    pub fn take(&mut self, name: &str) -> Option<Numbers> {
        let at = self.numbers.iter().position(|column| column.asked.as_deref() == Some(name))?;
        Some(self.numbers.remove(at))
    }

    /// The first column of numbers as readings, grouped by all the labels together.
    pub fn into_readings(self) -> (Readings, Record) {
        let numbers = self.numbers.into_iter().next().unwrap_or_default();
        let readings = Readings {
            values: numbers.readings().collect(),
            column: numbers.heading,
            groups: Groups::join_all(self.labels),
            skipped: self.record.skipped,
        };
        (readings, self.record)
    }
}

/// One column of numbers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Numbers {
    /// Its name with its unit, as in `K (mmol/L)`, if it has either.
    pub heading: Option<String>,
    /// A number for each row. Of a censored reading, it is the bound.
    pub values: Vec<f64>,
    /// The rows that hold bounds, in order, and whether the reading is below.
    pub(crate) bounds: Vec<(usize, bool)>,
    pub(crate) asked: Option<String>,
}

impl Numbers {
    /// Each row's number or bound.
    pub fn readings(&self) -> impl ExactSizeIterator<Item = Reading> {
        let mut bounds = self.bounds.iter().peekable();
        self.values.iter().enumerate().map(move |(row, &value)| {
            match bounds.next_if(|bound| bound.0 == row) {
                None => Reading::Value(value),
                Some((_, true)) => Reading::Below(value),
                Some((_, false)) => Reading::Above(value),
            }
        })
    }
}

/// A column of a table, as its first rows show it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Column {
    /// Its name, or its position from 1 if it has none. A [`Query`] takes either.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
}

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Numbers that may be readings.
    Numbers,
    /// Text, dates, or whole numbers under a name such as `run` or `day`.
    Labels,
    /// Row numbers or times, which only tell the rows apart.
    Index,
    /// Nothing.
    Empty,
}
