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

/// What a user should know of the lines that were not read.
pub fn flags(record: &Record) -> Vec<Flag> {
    let note = |reason, advice: &str| {
        let lines = record.passed(reason)?;
        Some(Flag::new(FlagKind::PassedOver, format!("Passed over {lines}. {advice}")))
    };
    let overloads = note(
        Reason::Overload,
        "The readings there were out of range, so the scatter may be larger than it looks.",
    );
    let summaries = note(Reason::Summary, "If those are data, label them as the other rows are.");
    let missing = record.passed(Reason::Overload).map_or(0, |lines| lines.count);
    [skipped_flag(record.skipped - missing), overloads, summaries].into_iter().flatten().collect()
}
