//! Writing results as a table in the dialect of the one that was read.

use std::io::{self, Write};

use crate::layout::Layout;
use crate::text::lines::{cell, filled, unescape};
use crate::text::number::{DecimalMark, is_number};
use crate::text::source::BLOCK;
use crate::{Error, Record, Table};

impl Table {
    /// Writes the table as CSV, with the columns `names` after its own.
    ///
    /// `values` has one item for each row in `record`. Rows that were skipped get empty cells, and
    /// so does NaN. The separator and the decimal mark stay as they are, and text that a
    /// spreadsheet would run as a formula gets a leading `'`.
    pub fn write_extended(
        &self,
        record: &Record,
        names: &[&str],
        values: impl IntoIterator<Item: AsRef<[f64]>>,
        output: impl Write,
    ) -> Result<(), Error> {
        let layout = self.layout(&record.hints)?;
        let (width, mut values, mut row) = (layout.columns.len(), values.into_iter(), 0);
        let mut writer =
            Writer::new(self.style(&layout, record)?, layout.all_names(), names, output)?;
        for block in self.text()?.blocks(BLOCK)? {
            layout.account(&block?, |line, cells| {
                let Ok(cells) = cells else { return Ok(()) };
                let is_read = row < record.rows && record.line_of(row) == line;
                row += usize::from(is_read);
                let added = is_read.then(|| values.next().ok_or(Error::Changed)).transpose()?;
                Ok(writer.row(cells, width, added.as_ref().map_or(&[], AsRef::as_ref))?)
            })?;
        }
        if row < record.rows || values.next().is_some() {
            Err(Error::Changed)
        } else {
            writer.finish()
        }
    }

    /// Writes a new table in the same way: labels under their heading, and then the columns `names`.
    pub fn write_new(
        &self,
        record: &Record,
        (heading, labels): (&str, &[String]),
        names: &[&str],
        values: impl IntoIterator<Item: AsRef<[f64]>>,
        output: impl Write,
    ) -> Result<(), Error> {
        let layout = self.layout(&record.hints)?;
        let mut writer =
            Writer::new(self.style(&layout, record)?, vec![heading.into()], names, output)?;
        labels
            .iter()
            .zip(values)
            .try_for_each(|(label, row)| writer.row(&[label], 1, row.as_ref()))?;
        writer.finish()
    }

    fn style(&self, layout: &Layout, record: &Record) -> Result<Style, Error> {
        let column = |position: usize| layout.columns.get(position - layout.position(0));
        let mark = record.columns.iter().find_map(|read| column(read.position)?.mark);
        let separator = layout.dialect.separator.byte().filter(|_| record.sheet.is_none());
        let mut start = self.text()?.bytes.raw()?;
        Ok(Style {
            separator: separator.unwrap_or(b','),
            mark: mark.unwrap_or(layout.customary_mark()),
            has_bom: matches!(start.fill_buf()?, [0xef, 0xbb, ..] | [0xfe | 0xff, ..]),
        })
    }
}

struct Style {
    separator: u8,
    mark: DecimalMark,
    /// Excel misreads accents without a byte-order mark.
    has_bom: bool,
}

struct Writer<W: Write> {
    csv: csv::Writer<W>,
    mark: DecimalMark,
    added: usize,
    digits: Vec<u8>,
}

impl<W: Write> Writer<W> {
    /// Writes the header: the names of the table's `own` columns, and of the `added` ones.
    fn new(style: Style, own: Vec<String>, added: &[&str], mut output: W) -> Result<Self, Error> {
        output.write_all(if style.has_bom { "\u{feff}" } else { "" }.as_bytes())?;
        let mut csv = csv::WriterBuilder::new()
            .delimiter(style.separator)
            .flexible(true)
            .buffer_capacity(1 << 16)
            .from_writer(output);
        let own = own.into_iter().map(|mut name| {
            while added.iter().any(|added| added.eq_ignore_ascii_case(&name)) {
                name.insert_str(0, "input_");
            }
            as_text(&name)
        });
        csv.write_record(own.chain(added.iter().map(|name| as_text(name))))
            .map_err(io::Error::from)?;
        Ok(Self { csv, mark: style.mark, added: added.len(), digits: Vec::new() })
    }

    /// Writes `width` cells, the added numbers, and then any cells that stood beyond the header.
    fn row(&mut self, cells: &[&str], width: usize, numbers: &[f64]) -> io::Result<()> {
        (0..width).try_for_each(|at| self.text(cell(cells, at)))?;
        (0..self.added)
            .try_for_each(|at| self.number(numbers.get(at).copied().unwrap_or(f64::NAN)))?;
        filled(cells).iter().skip(width).try_for_each(|remark| self.text(remark))?;
        Ok(self.csv.write_record(None::<&[u8]>)?)
    }

    fn text(&mut self, cell: &str) -> csv::Result<()> {
        let is_plain = !cell.bytes().any(|byte| matches!(byte, b'=' | b'+' | b'-' | b'@' | b'"'))
            || cell.parse::<f64>().is_ok();
        if is_plain {
            self.csv.write_field(cell)
        } else {
            self.csv.write_field(as_text(&unescape(cell)))
        }
    }

    /// The shortest digits that read back as `value`, or none for NaN.
    fn number(&mut self, value: f64) -> csv::Result<()> {
        self.digits.clear();
        if value.is_finite() {
            serde_json::to_writer(&mut self.digits, &value).map_err(io::Error::from)?;
        } else if value.is_infinite() {
            write!(self.digits, "{value}")?;
        }
        if self.digits.ends_with(b".0") {
            self.digits.truncate(self.digits.len() - 2);
        } else if self.mark == DecimalMark::Comma {
            self.digits.iter_mut().filter(|byte| **byte == b'.').for_each(|point| *point = b',');
        }
        self.csv.write_field(&self.digits)
    }

    fn finish(mut self) -> Result<(), Error> {
        Ok(self.csv.flush()?)
    }
}

/// Text that a spreadsheet shows as text, also if it splits it at another separator than ours.
fn as_text(cell: &str) -> String {
    let guard = |part: &str| {
        let start =
            part.trim_start_matches(|c: char| c.is_whitespace() || c.is_control() || c == '"');
        if start.starts_with(['=', '+', '-', '@']) { "'" } else { "" }
    };
    let is_plain =
        is_number(cell) && !cell.contains(|c: char| c.is_alphabetic() && !matches!(c, 'e' | 'E'));
    let parts = cell.split_inclusive([';', ',', '\t', '\r', '\n']);
    if is_plain { cell.into() } else { parts.flat_map(|part| [guard(part), part]).collect() }
}
