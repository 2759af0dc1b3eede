//! Why a table could not be read.

use std::fmt;

use super::{MAX_BYTES, MAX_CELLS, MAX_LINE_BYTES, MAX_ROWS};

/// Why a table could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be read, or the output could not be written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The bytes are not UTF-8.
    #[error("this is not UTF-8 text: save it as \"CSV UTF-8\"")]
    NotText,
    /// There are more than [`MAX_ROWS`] rows.
    #[error("there are more than {MAX_ROWS} rows, which is the limit")]
    TooManyRows,
    /// There are more than [`MAX_BYTES`] bytes.
    #[error("there are more than {MAX_BYTES} bytes, which is the limit")]
    TooManyBytes,
    /// A line has more than [`MAX_LINE_BYTES`] bytes.
    #[error("a line has more than {MAX_LINE_BYTES} bytes, which is the limit")]
    LongLine,
    /// A matrix has more than [`MAX_CELLS`] cells.
    #[error("the matrix has more than {MAX_CELLS} cells, which is the limit")]
    TooManyCells,
    /// There are no rows of data.
    #[error("there are no numbers to read")]
    Empty,
    /// No column has the name that was asked for.
    #[error("there is no column {}; the columns are {}", Quoted(.name), List(.columns))]
    NoSuchColumn {
        /// The name that was asked for.
        name: String,
        /// The table's columns.
        columns: Vec<String>,
    },
    /// Several columns have the name that was asked for.
    #[error("more than one column is called {}: give its position instead", Quoted(.0))]
    RepeatedColumn(String),
    /// One column was asked for twice, in two roles.
    #[error("the column {} cannot serve two purposes", Quoted(.0))]
    ColumnReused(String),
    /// No column was named, and several hold numbers.
    #[error("several columns hold numbers: {}", List(.0))]
    SeveralColumns(Vec<String>),
    /// No column was named, and none holds anything like readings.
    #[error("no column looks like readings; the columns are {}", List(.0))]
    NoNumericColumn(Vec<String>),
    /// A row does not fit the table.
    #[error("line {line} {problem}")]
    Row {
        /// The line of the file, from 1.
        line: u64,
        /// What is wrong with it.
        problem: RowProblem,
    },
    /// A cell does not hold what its column should.
    #[error("line {line}, column {column}{}: {} {problem}", Named(.name), Quoted(.text))]
    Cell {
        /// The line of the file, from 1.
        line: u64,
        /// The column, from 1.
        column: usize,
        /// The column's name, if it has one.
        name: Option<String>,
        /// The cell's text.
        text: String,
        /// What is wrong with it.
        problem: CellProblem,
    },
    /// Two labels differ so little that one may be a slip.
    #[error(
        "the labels {} and {} are almost the same: spell them alike, or tell them apart",
        Quoted(.0),
        Quoted(.1)
    )]
    SimilarLabels(String, String),
    /// The file no longer has the rows that were read from it.
    #[error("the file changed while it was in use")]
    Changed,
}

/// What is wrong with a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RowProblem {
    /// It has too many or too few cells.
    #[error("has {found} cell(s) where the table has {expected} column(s){}", if found > expected {
        ": is there a separator inside a number or a name?"
    } else {
        ""
    })]
    Width {
        /// The number of cells in the row.
        found: usize,
        /// The number of columns in the table.
        expected: usize,
    },
    /// A quoted cell runs on over the following rows.
    #[error("opens a quotation mark that swallows the rows below it")]
    OpenQuote,
    /// It holds a total or an average of the rows above.
    #[error("looks like a total or an average of the rows above: delete it")]
    Summary,
    /// It counts 0, 1, 2, as the header that pandas writes does.
    #[error("counts 0, 1, 2 and so on, like a header: delete it, or give the columns names")]
    CountingHeader,
}

/// What is wrong with a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CellProblem {
    /// It is no finite number.
    #[error("is not a number")]
    NotANumber,
    /// Its point or comma may mark decimals or thousands.
    #[error("could be read two ways, with a decimal mark or with a thousands mark")]
    AmbiguousMark,
    /// Its comma may mark decimals or separate two numbers.
    #[error("could be read two ways, with a decimal comma or with a comma between two numbers")]
    AmbiguousComma,
    /// It is censored, in a column that cannot be.
    #[error("is a bound, where a plain number is needed")]
    Censored,
    /// It is zero or negative, in a column that must be positive.
    #[error("is not above zero")]
    NotPositive,
    /// It is negative, in a column that cannot be.
    #[error("is negative")]
    Negative,
    /// It has a fraction, in a column that counts.
    #[error("is not a whole number")]
    NotWhole,
    /// It is no count of readings.
    #[error("is not a whole number of at least 1")]
    NotACount,
    /// It is empty, where a row cannot be skipped.
    #[error("is missing, and cannot be skipped")]
    Missing,
}

/// A user's text in quotation marks: shortened, and with control characters escaped.
pub(crate) struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.char_indices().nth(60) {
            Some((end, _)) => write!(f, "{:?}...", &self.0[..end]),
            None => write!(f, "{:?}", self.0),
        }
    }
}

struct Named<'a>(&'a Option<String>);

impl fmt::Display for Named<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_ref().map_or(Ok(()), |name| write!(f, " ({})", Quoted(name)))
    }
}

struct List<'a>(&'a [String]);

impl fmt::Display for List<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 30;
        let shown: Vec<_> = self.0.iter().take(SHOWN).map(|c| Quoted(c).to_string()).collect();
        f.write_str(&shown.join(", "))?;
        match self.0.len().saturating_sub(SHOWN) {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}

impl From<csv::Error> for Error {
    fn from(error: csv::Error) -> Self {
        // Readers and writers here accept rows of any width, which leaves only these two causes.
        match error.into_kind() {
            csv::ErrorKind::Io(error) => Self::Io(error),
            _ => Self::NotText,
        }
    }
}
