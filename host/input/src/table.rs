//! Opening a table, and reading the columns of a query.

use std::io::{self, Read};
use std::path::Path;
use std::sync::OnceLock;

use crate::layout::{Hints, Layout};
use crate::scan::{Rows, Scan};
use crate::text::source::Source;
use crate::{Capture, CellProblem, Column, Data, DecimalMark, Error, Gaps, Groups, Query, Record};

/// A table in a file or in memory.
///
/// A column is named by its header, in any letter case and with or without its unit, or by its
/// position from 1. A file is read again on each call, and its text is never held in memory.
#[derive(Debug)]
pub struct Table {
    file: Source,
    /// A workbook's sheet, by its name and as text, once it has been read.
    sheet: OnceLock<(String, Source)>,
    #[cfg_attr(not(feature = "workbooks"), allow(dead_code, reason = "only they have sheets"))]
    wanted_sheet: Option<String>,
    mark: Option<DecimalMark>,
    missing: Vec<String>,
}

impl Table {
    /// Opens a file, or reads standard input if `path` is `-`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        match path.as_ref() {
            path if path == "-" => Self::from_reader(io::stdin().lock()),
            path => Source::open(path).map(Self::new),
        }
    }

    /// Reads a stream into memory.
    pub fn from_reader(reader: impl Read) -> Result<Self, Error> {
        Source::from_reader(reader).map(Self::new)
    }

    /// Takes a table's text.
    pub fn from_text(text: &str) -> Result<Self, Error> {
        Self::from_reader(text.as_bytes())
    }

    fn new(file: Source) -> Self {
        Self { file, sheet: OnceLock::new(), wanted_sheet: None, mark: None, missing: Vec::new() }
    }

    /// States the decimal mark, for numbers such as `1,234` that do not show it.
    pub fn with_decimal_mark(self, mark: Option<DecimalMark>) -> Self {
        Self { mark, ..self }
    }

    /// Chooses a workbook's sheet, by its name or its position from 1. Other files have none.
    pub fn with_sheet(self, sheet: Option<&str>) -> Self {
        Self { sheet: OnceLock::new(), wanted_sheet: sheet.map(String::from), ..self }
    }

    /// Names more words or codes that stand for a missing value, such as `failed` or `-9999`.
    pub fn with_missing(self, words: &[String]) -> Self {
        Self { missing: words.to_vec(), ..self }
    }

    /// The bytes of the file or the stream as they are, for a checksum.
    pub fn bytes(&self) -> Result<impl Read, Error> {
        Ok(self.file.bytes.raw()?)
    }

    /// The frames, if these bytes are a capture of a serial line instead of a table.
    pub fn capture(&self) -> Result<Option<Capture>, Error> {
        let mut bytes = Vec::new();
        if !self.file.has_zero || self.is_workbook()? {
            return Ok(None);
        }
        self.file.bytes.unpacked()?.read_to_end(&mut bytes)?;
        let is_capture = Capture::is_in(&bytes) || matches!(self.file.head(), Err(Error::NotText));
        Ok(is_capture.then(|| Capture::parse(&bytes)))
    }

    /// The name and the kind of each column.
    pub fn columns(&self) -> Result<Vec<Column>, Error> {
        let list = Hints { is_list: true, ..Hints::default() };
        let layout = self.layout(&list).or_else(|_| self.layout(&Hints::default()))?;
        let column = |at| Column { name: layout.name(at), kind: layout.columns[at].role.kind() };
        Ok((0..layout.columns.len()).map(column).collect())
    }

    /// Whether the header has all of these names.
    pub fn has_columns(&self, names: &[&str]) -> Result<bool, Error> {
        let hints =
            Hints { names: names.iter().map(|&name| name.into()).collect(), is_list: false };
        let layout = self.layout(&hints)?;
        Ok(names.iter().all(|name| layout.column(name).is_ok()))
    }

    /// Reads the columns of a query.
    pub fn read(&self, query: &Query) -> Result<Data, Error> {
        let hints = query.hints();
        let layout = self.layout(&hints)?;
        let mut scan = self.scan(&layout, query.gaps);
        query.choose_columns(&mut scan)?;
        let ((mut rows, mut labels), columns) = (self.run(&mut scan)?, scan.labels);
        let others = layout.names(columns[query.labels.len()..].iter().copied());
        let other_labels = others.into_iter().zip(labels.split_off(query.labels.len())).collect();
        for (groups, &column) in labels.iter().zip(&columns) {
            if let Some((row, text)) = groups.first_null() {
                return Err(layout.cell_error(
                    rows.record.line_of(row),
                    column,
                    text,
                    CellProblem::NoLabel,
                ));
            }
            groups.check_distinct()?;
        }
        let numbers = (0..scan.numbers.len()).map(|at| rows.take_column(at)).collect();
        Ok(Data { numbers, labels, other_labels, record: Record { hints, ..rows.record } })
    }

    pub(crate) fn layout(&self, hints: &Hints) -> Result<Layout, Error> {
        Layout::find(self.text()?, hints, self.mark)
    }

    /// A scan of no column yet.
    pub(crate) fn scan<'a>(&'a self, layout: &'a Layout, gaps: Gaps) -> Scan<'a> {
        let (numbers, labels, separate, is_guess, summaries) = Default::default();
        let (mark, missing) = (self.mark, &self.missing);
        Scan { layout, numbers, labels, separate, gaps, mark, missing, is_guess, summaries }
    }

    pub(crate) fn run(&self, scan: &mut Scan) -> Result<(Rows, Vec<Groups>), Error> {
        let (mut rows, labels) = scan.run(self.text()?)?;
        rows.record.sheet = self.sheet.get().map(|(name, _)| name.clone());
        Ok((rows, labels))
    }

    fn is_workbook(&self) -> io::Result<bool> {
        let mut start = Vec::new();
        self.file.bytes.unpacked()?.take(4).read_to_end(&mut start)?;
        Ok(matches!(&start[..], b"PK\x03\x04" | b"\xd0\xcf\x11\xe0"))
    }

    /// The file, or its sheet.
    pub(crate) fn text(&self) -> Result<&Source, Error> {
        match self.sheet.get() {
            Some((_, text)) => Ok(text),
            #[cfg(not(feature = "workbooks"))]
            None if self.is_workbook()? => {
                Err(Error::Workbook("this program was built without workbooks".into()))
            }
            #[cfg(feature = "workbooks")]
            None if self.is_workbook()? => {
                let sheet = crate::workbook::sheet(&self.file, self.wanted_sheet.as_deref())?;
                Ok(&self.sheet.get_or_init(|| sheet).1)
            }
            None => Ok(&self.file),
        }
    }
}
