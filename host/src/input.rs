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
    let advice = [
        (Reason::Overload, "Readings out of range are left out, so the scatter may be larger."),
        (Reason::Message, "If those are damaged readings, check the connection."),
        (Reason::Summary, "If those are data, label them as the other rows are."),
    ];
    let passed_over = advice.into_iter().filter_map(|(reason, advice)| {
        let lines = record.passed(reason)?;
        Some(Flag::new(FlagKind::PassedOver, format!("Passed over {lines}. {advice}")))
    });
    let missing = record.passed(Reason::Missing).map_or(0, |lines| lines.count);
    skipped_flag(missing).into_iter().chain(passed_over).collect()
}
