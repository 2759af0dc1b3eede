//! Tables and logs as people, instruments and spreadsheets write them.
//!
//! The reader accounts for every line: each is a row of data, or is passed over for a reason that
//! the [`Record`] gives, or stops the reading with its number. What could be read two ways is an error.
//!
//! ```
//! use bayeslet_input::{Reading, Select, Table};
//!
//! let table = Table::from_text("Potassium\n\nSample;Value\nA;4,0\nB;<3,5\nC;NA\n")?;
//! let readings = table.readings(&Select::default())?;
//! assert_eq!(readings.values, [Reading::Value(4.0), Reading::Below(3.5)]);
//! assert_eq!(readings.skipped, 1);
//! # Ok::<(), bayeslet_input::Error>(())
//! ```

mod capture;
mod cells;
mod columns;
mod copy;
mod error;
mod groups;
mod layout;
mod list;
mod log;
mod number;
mod options;
mod query;
mod record;
mod scan;
mod shape;
mod source;
mod summaries;
mod table;
mod units;
mod words;
#[cfg(feature = "workbooks")]
mod workbook;

pub use capture::{Capture, Source};
pub use error::{CellProblem, Error, RowProblem};
pub use groups::Groups;
pub use number::DecimalMark;
pub use options::{Level, NamedPrior, Number, OptionError, Positive, Span, Steps};
pub use query::{Column, Data, Domain, Gaps, Kind, Numbers, Query};
pub use record::{Origin, PassedOver, Reason, Record};
pub use table::{Estimates, Matrix, Readings, Select, Spread, Spreads, Table};

/// The most rows in a table.
pub const MAX_ROWS: u64 = 20_000_000;
/// The most bytes in a table.
pub const MAX_BYTES: u64 = 8_000_000_000;
/// The most bytes in one line.
pub const MAX_LINE_BYTES: u64 = 16_000_000;
/// The most cells in a matrix.
pub const MAX_CELLS: u64 = 250_000_000;

/// One reading, as an instrument reports it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// A number.
    Value(f64),
    /// Somewhere below this bound, as in `<0.1`.
    Below(f64),
    /// Somewhere above this bound, as in `>500`.
    Above(f64),
}

impl Reading {
    /// The value, or the bound.
    pub fn number(self) -> f64 {
        let (Self::Value(number) | Self::Below(number) | Self::Above(number)) = self;
        number
    }
}
