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
mod copy;
mod data;
mod error;
mod groups;
mod layout;
mod options;
mod presets;
mod query;
mod record;
mod scan;
mod table;
mod text;
#[cfg(feature = "workbooks")]
mod workbook;

pub use capture::{Capture, Source};
pub use data::{Column, Data, Kind, Numbers};
pub use error::{CellProblem, Error, RowProblem};
pub use groups::Groups;
pub use options::{Level, NamedPrior, Number, OptionError, Positive, Span, Steps};
pub use presets::{Estimates, Matrix, Readings, Select, Spread, Spreads};
pub use query::{Domain, Gaps, Query};
pub use record::{Origin, PassedOver, Reason, Record};
pub use table::Table;
pub use text::number::DecimalMark;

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
