//! Writing results as a table in the dialect of the one that was read.

use std::io::{self, Write};

use crate::cells::{filled, unescape};
use crate::layout::Layout;
use crate::number::{DecimalMark, is_number};
use crate::source::Source;
use crate::{Error, Record};

pub(crate) struct Writer<W: Write> {
    csv: csv::Writer<W>,
    mark: DecimalMark,
    added: usize,
    digits: Vec<u8>,
}

impl<W: Write> Writer<W> {
    /// Writes the header: the names of the table's `own` columns, and of the `added` ones.
    pub fn new(
        (source, layout, record): (&Source, &Layout, &Record),
        own: Vec<String>,
        added: &[&str],
        mut output: W,
    ) -> Result<Self, Error> {
        // Excel misreads accents without this mark.
        let has_mark =
            matches!(source.bytes.raw()?.fill_buf()?, [0xef, 0xbb, ..] | [0xfe | 0xff, ..]);
        output.write_all(if has_mark { "\u{feff}" } else { "" }.as_bytes())?;
        let separator = layout.dialect.separator;
        let mut csv = csv::WriterBuilder::new()
            .delimiter(if separator.is_blank() || record.sheet.is_some() {
                b','
            } else {
                separator as u8
            })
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
        let mut marks = record
            .columns
            .iter()
            .filter_map(|read| layout.columns.get(read.position - layout.position(0))?.mark);
        Ok(Self {
            csv,
            mark: marks.next().unwrap_or(layout.customary_mark()),
            added: added.len(),
            digits: Vec::new(),
        })
    }

    /// Writes `width` cells, the added numbers, and then any cells that stood beyond the header.
    pub fn row(&mut self, cells: &[&str], width: usize, numbers: &[f64]) -> io::Result<()> {
        (0..width).try_for_each(|at| self.text(cells.get(at).unwrap_or(&"")))?;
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

    pub fn finish(mut self) -> Result<(), Error> {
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
