//! Tables, logs and option values as people write them. This is the crate `bayeslet-input`, which
//! a program that needs no statistics can use by itself.

pub use bayeslet_input::*;

use crate::{Flag, FlagKind};

/// The flag that counts the rows skipped for an empty or `NA` cell, if there were any.
pub fn skipped_flag(skipped: usize) -> Option<Flag> {
    let rows = if skipped == 1 { "row was" } else { "rows were" };
    let message = format!(
        "{skipped} {rows} skipped for an empty or NA cell. That does no harm unless values are \
         missing because they were high or low."
    );
    (skipped > 0).then(|| Flag::new(FlagKind::SkippedCells, message))
}
