//! Bringing a column's numbers to one unit.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Rows;
use crate::text::units;
use crate::{Error, Gaps, Groups};

impl Rows {
    /// Converts a column, or each of its `separate` groups, to the first column's unit, or else the one it
    /// is `headed` with, or else its first. Returns that unit, and those that were converted.
    pub(super) fn convert(
        &mut self,
        column: usize,
        headed: Option<&str>,
        gaps: Gaps,
        separate: Option<&Groups>,
    ) -> Result<(Option<String>, Vec<String>), Error> {
        let (runs, width) = (runs(&self.units[column], self.record.rows, headed), self.units.len());
        let is_mixed = runs.iter().any(|(_, unit)| *unit != runs[0].1);
        // An estimate and its standard error must share a unit.
        let leading = self.record.columns.first().filter(|_| gaps == Gaps::Skip);
        let leading = leading.and_then(|first| first.unit.as_deref());
        let preferred = [leading, headed.filter(|_| is_mixed)].into_iter().flatten();
        // Each group's unit, and the row that set it.
        let mut targets = vec![None; separate.map_or(1, |groups| groups.names.len())];
        let mut converted = BTreeSet::new();
        for (rows, unit) in runs {
            let own = preferred.clone().find(|to| units::shift(unit, to).is_some()).unwrap_or(unit);
            let of_group = |row: usize| separate.map_or(0, |groups| groups.of_row[row] as usize);
            let mut start = rows.start;
            while start < rows.end {
                let group = of_group(start);
                let end = separate
                    .and_then(|_| (start..rows.end).find(|&row| of_group(row) != group))
                    .unwrap_or(rows.end);
                let (target, first) = *targets[group].get_or_insert((own, start));
                let power = units::shift(unit, target).ok_or_else(|| Error::MixedUnits {
                    lines: [first, start].map(|row| self.record.line_of(row)),
                    units: [target.into(), unit.into()],
                })?;
                if power != 0 {
                    let (values, factor) = (
                        &mut self.values[start * width + column..end * width],
                        10f64.powi(power.abs()),
                    );
                    values
                        .iter_mut()
                        .step_by(width)
                        .for_each(|x| *x = if power > 0 { *x * factor } else { *x / factor });
                    converted.insert(unit);
                }
                start = end;
            }
        }
        let targets: BTreeSet<&str> = targets.into_iter().flatten().map(|(unit, _)| unit).collect();
        let unit = targets.first().filter(|unit| targets.len() == 1 && !unit.is_empty());
        Ok((unit.map(|&unit| unit.into()), converted.into_iter().map(String::from).collect()))
    }
}

/// The runs of rows that share a unit, given the rows where it `changes`.
fn runs<'a>(
    changes: &'a [(usize, String)],
    rows: usize,
    headed: Option<&'a str>,
) -> Vec<(Range<usize>, &'a str)> {
    let ends = changes.iter().skip(1).map(|change| change.0).chain([rows]);
    let runs = changes.iter().zip(ends).map(|((start, unit), end)| (*start..end, unit.as_str()));
    let runs: Vec<_> = runs.filter(|(rows, _)| !rows.is_empty()).collect();
    // Henries, litres and newtons never mix: `H`, `L` and `N` are flags.
    let are_flags = runs.iter().all(|(_, unit)| unit.is_empty() || units::is_flag(unit))
        && runs.iter().any(|(_, unit)| *unit != runs[0].1);
    let or_headed = |unit: &'a str| {
        if unit.is_empty() || are_flags { headed.unwrap_or_default() } else { unit }
    };
    runs.into_iter().map(|(rows, unit)| (rows, or_headed(unit))).collect()
}
