//! Why a table could not be read.

use super::{MAX_BYTES, MAX_CELLS, MAX_LINE_BYTES, MAX_ROWS};

/// Why a table could not be read. Lines and columns count from 1.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each variant and field means")]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("this is neither text nor a workbook: save it as \"CSV UTF-8\"")]
    NotText,
    #[error("there are more than {MAX_ROWS} rows, which is the limit")]
    TooManyRows,
    #[error("there are more than {MAX_BYTES} bytes, which is the limit")]
    TooManyBytes,
    #[error("a line has more than {MAX_LINE_BYTES} bytes, which is the limit")]
    LongLine,
    #[error("the matrix has more than {MAX_CELLS} cells, which is the limit")]
    TooManyCells,
    #[error("there are no numbers to read")]
    Empty,
    #[error("there is no column {}; the columns are {}", quoted(.name), list(.columns))]
    NoSuchColumn { name: String, columns: Vec<String> },
    #[error("more than one column is called {}: give its position instead", quoted(.0))]
    RepeatedColumn(String),
    #[error("the column {} cannot serve two purposes", quoted(.0))]
    ColumnReused(String),
    #[error("several columns hold numbers: {}", list(.0))]
    SeveralColumns(Vec<String>),
    #[error("no column looks like readings; the columns are {}", list(.0))]
    NoNumericColumn(Vec<String>),
    #[error("line {line} {problem}")]
    Row { line: u64, problem: RowProblem },
    #[error("line {line}, column {column}{}: {} {problem}", named(.name), quoted(.text))]
    Cell { line: u64, column: usize, name: Option<String>, text: String, problem: CellProblem },
    #[error(
        "the labels {} and {} are almost the same: spell them alike, or tell them apart",
        quoted(.0),
        quoted(.1)
    )]
    SimilarLabels(String, String),
    #[error("it must hold exactly one column of numbers")]
    NotOneColumn,
    #[error("the lines hold several labels, which cannot be pooled: {}", list(.0))]
    SeveralLabels(Vec<String>),
    #[error("line {} has {} and line {} has {}: give all the numbers one unit", .lines[0], unit(&.units[0]), .lines[1], unit(&.units[1]))]
    MixedUnits { lines: [u64; 2], units: [String; 2] },
    #[error("the workbook cannot be read: {0}")]
    Workbook(String),
    #[error("there is no sheet {}; the sheets are {}", quoted(.name), list(.sheets))]
    NoSuchSheet { name: String, sheets: Vec<String> },
    #[error("several sheets hold numbers: {}", list(.0))]
    SeveralSheets(Vec<String>),
    #[error("the file changed while it was in use")]
    Changed,
}

impl Error {
    /// A problem in a column, counted from 0, that has no name.
    pub(crate) fn cell(line: u64, column: usize, text: &str, problem: CellProblem) -> Self {
        Self::Cell { line, column: column + 1, name: None, text: text.into(), problem }
    }
}

/// What is wrong with a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each variant and field means")]
pub enum RowProblem {
    #[error("has {found} cell(s) where the table has {expected} column(s){}", if found > expected {
        ": is there a separator inside a number or a name?"
    } else {
        ""
    })]
    Width { found: usize, expected: usize },
    #[error("opens a quotation mark that swallows the rows below it")]
    OpenQuote,
    #[error(
        "looks like a total, a mean or an SD of the rows above: delete it, or label it as they are"
    )]
    Summary,
    #[error("has one label twice, as when two lines run together")]
    RepeatedLabel,
    #[error(
        "counts from 0, like the header that pandas writes: delete it, or give the columns names"
    )]
    CountingHeader,
    #[error(
        "may be a setting or a reading: start it with # if it is a setting, or else give the \
         columns a header whose first name is \"id\""
    )]
    Setting,
}

/// What is wrong with a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each variant and field means")]
pub enum CellProblem {
    #[error("is not a number")]
    NotANumber,
    #[error("is not a number, and cannot be skipped")]
    Unusable,
    #[error("could be read two ways, with a decimal mark or with a thousands mark")]
    AmbiguousMark,
    #[error("could be read two ways, with a decimal comma or with a comma between two numbers")]
    AmbiguousComma,
    #[error(
        "could be read two ways, with a minus sign or with a dash: remove the space, or the dash"
    )]
    AmbiguousSign,
    #[error("looks like one number that its comma has split: write it with a decimal point")]
    Split,
    #[error("is missing, and each row needs its label: fill it in, or delete the row")]
    NoLabel,
    #[error("is a bound, where a plain number is needed")]
    Censored,
    #[error("is not above zero")]
    NotPositive,
    #[error("is negative")]
    Negative,
    #[error("is not a whole number")]
    NotWhole,
    #[error("is not a whole number of at least 1")]
    NotACount,
    #[error("is missing, and cannot be skipped")]
    Missing,
}

fn unit(unit: &str) -> String {
    if unit.is_empty() { "no unit".into() } else { format!("the unit {}", quoted(unit)) }
}

/// A user's text in quotation marks: shortened, and with control characters escaped.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

fn named(name: &Option<String>) -> String {
    name.as_ref().map_or(String::new(), |name| format!(" ({})", quoted(name)))
}

fn list(names: &[String]) -> String {
    const SHOWN: usize = 30;
    let shown = names.iter().take(SHOWN).map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
    if names.len() > SHOWN { format!("{shown} and {} more", names.len() - SHOWN) } else { shown }
}
