//! Writing a table out again with more columns.

use std::borrow::Cow;
use std::io::Write;

use super::Error;
use super::layout::Layout;
use super::number::{self, DecimalMark, is_any, is_missing, is_number, trim};
use super::sample::Separator;

/// A cell that a spreadsheet shows as text, even where it starts like a formula.
fn as_text(cell: &str) -> Cow<'_, str> {
    let start = cell.trim_start_matches(|c: char| c.is_whitespace() || c.is_control());
    let is_formula = start.starts_with(['=', '+', '-', '@']) && !is_number(trim(cell));
    if is_formula { format!("'{cell}").into() } else { cell.into() }
}

/// Copies each row, and adds the next `values` to those that have all of the `required` cells.
pub(crate) fn with_columns(
    layout: &Layout<'_>,
    required: &[usize],
    names: &[&str],
    mut values: impl Iterator<Item: AsRef<[f64]>>,
    mut output: impl Write,
) -> Result<(), Error> {
    // Without the mark that it wrote, Excel would misread the accents.
    if layout.source.head()?.starts_with('\u{feff}') {
        output.write_all("\u{feff}".as_bytes())?;
    }
    let separator = match layout.separator {
        Separator::Nothing | Separator::Spaces => Separator::Comma,
        other => other,
    };
    let mut writer = csv::WriterBuilder::new()
        .delimiter(separator.byte())
        .buffer_capacity(1 << 16)
        .from_writer(output);

    for mut name in layout.all_names() {
        while is_any(&name, names) {
            name.insert_str(0, "input_");
        }
        writer.write_field(&*as_text(&name))?;
    }
    writer.write_record(names)?;

    let mark = layout.mark_of(required);
    let mut digits = Vec::new();
    layout.for_each_row(layout.whole(), |row, _| {
        let cell = |column| row.get(column).unwrap_or_default();
        for column in 0..layout.width {
            writer.write_field(&*as_text(cell(column)))?;
        }
        if required.iter().any(|&column| is_missing(trim(cell(column)))) {
            return Ok(writer.write_record(names.iter().map(|_| ""))?);
        }
        for &value in values.next().ok_or(Error::Changed)?.as_ref() {
            write_number(value, mark, &mut digits);
            writer.write_field(&digits)?;
        }
        Ok(writer.write_record(None::<&[u8]>)?)
    })?;
    values.next().map_or(Ok(writer.flush()?), |_| Err(Error::Changed))
}

/// The shortest digits that read back as `value`.
fn write_number(value: f64, mark: DecimalMark, digits: &mut Vec<u8>) {
    digits.clear();
    if value.is_nan() {
        return;
    }
    serde_json::to_writer(&mut *digits, &value).expect("a vector takes any number");
    if mark == DecimalMark::Comma {
        digits.iter_mut().filter(|byte| **byte == b'.').for_each(|point| *point = b',');
    }
}

impl Layout<'_> {
    /// The decimal mark that these columns use in the first rows.
    fn mark_of(&self, columns: &[usize]) -> DecimalMark {
        let cells = self.sample.iter().flat_map(|row| columns.iter().filter_map(|&c| row.get(c)));
        let mut clues = cells.filter_map(|cell| number::parse(cell, None));
        let mark = clues.find_map(|(_, clue)| clue.decimal_mark());
        mark.unwrap_or(self.customary_mark())
    }
}

pub(crate) fn new_table(
    layout: &Layout<'_>,
    (heading, labels): (&str, &[String]),
    names: &[&str],
    values: impl Iterator<Item: AsRef<[f64]>>,
    output: impl Write,
) -> Result<(), Error> {
    let separator = if layout.separator == Separator::Semicolon { b';' } else { b',' };
    let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(output);
    writer.write_field(&*as_text(heading))?;
    writer.write_record(names)?;
    let mut digits = Vec::new();
    for (label, row) in labels.iter().zip(values) {
        writer.write_field(&*as_text(label))?;
        for &value in row.as_ref() {
            write_number(value, layout.customary_mark(), &mut digits);
            writer.write_field(&digits)?;
        }
        writer.write_record(None::<&[u8]>)?;
    }
    Ok(writer.flush()?)
}
