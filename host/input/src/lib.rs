//! Tables as people save or type them: one reader for every command.
//!
//! It takes a bare list of numbers, or CSV and TSV with any separator, either decimal mark, a
//! title above the header, blank rows and padded cells. What could be read two ways is an error.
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
mod error;
mod extract;
mod groups;
mod layout;
mod list;
mod names;
mod number;
mod options;
mod query;
mod record;
mod sample;
mod source;
mod table;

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
