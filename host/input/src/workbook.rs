//! A workbook's sheet as text, with a line for each row and a tab between cells.

use std::fmt::Write;
use std::io::{Cursor, Read};

use calamine::{Data, Reader, SheetType, SheetVisible, Sheets};

use crate::text::number::is_number;
use crate::text::source::{Bytes, Source};
use crate::{Error, MAX_BYTES, MAX_CELLS, MAX_LINE_BYTES, MAX_ROWS};

/// So that one stray cell far to the right does not lengthen every row.
const MOST_PADDING: u32 = 100;

type Book<'a> = Sheets<Cursor<&'a [u8]>>;

/// The name and the text of the sheet `wanted`, or else of the only one with numbers.
pub(crate) fn sheet(file: &Source, wanted: Option<&str>) -> Result<(String, Source), Error> {
    let mut bytes = Vec::new();
    file.bytes.unpacked()?.read_to_end(&mut bytes)?;
    // Some parts are unpacked whole, so the limit holds for what the archive says of them.
    let unpacked =
        zip::ZipArchive::new(Cursor::new(&bytes)).ok().and_then(|zip| zip.decompressed_size());
    if unpacked.is_some_and(|size| size > MAX_BYTES.into()) {
        return Err(Error::TooManyBytes);
    }
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(&bytes[..])).map_err(|_| {
        Error::Workbook("it is damaged, locked with a password, or another kind of archive".into())
    })?;
    let sheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let (names, visible): (Vec<String>, Vec<bool>) =
        sheets.map(|sheet| (sheet.name.clone(), sheet.visible == SheetVisible::Visible)).unzip();

    let (name, text) = if let Some(wanted) = wanted.map(str::trim) {
        let by_name = names.iter().find(|name| name.trim().to_lowercase() == wanted.to_lowercase());
        let by_position = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
        let missing = || Error::NoSuchSheet { name: wanted.into(), sheets: names.clone() };
        let name = by_name.or_else(by_position).ok_or_else(missing)?;
        (name, Text::of(&mut book, name)?)
    } else {
        let (mut first, mut candidates) = (None, Vec::new());
        for (name, _) in names.iter().zip(visible).filter(|&(_, is_visible)| is_visible) {
            let text = Text::of(&mut book, name)?;
            // A lone number, such as a lot's in a sheet of notes, is no table.
            if text.numbers > 1 || text.numbers == 1 && names.len() == 1 {
                candidates.push(name.clone());
                first.get_or_insert((name, text));
            }
        }
        if candidates.len() > 1 {
            return Err(Error::SeveralSheets(candidates));
        }
        first.ok_or(Error::Empty)?
    };
    Ok((name.clone(), Source::new(Bytes::Memory(text.text.into_bytes()))?))
}

#[derive(Default)]
struct Text {
    text: String,
    row: u32,
    column: u32,
    /// The last column of any row so far.
    widest: u32,
    numbers: usize,
    cells: u64,
}

impl Text {
    fn of(book: &mut Book, name: &str) -> Result<Self, Error> {
        let failed =
            |error: calamine::Error| Error::Workbook(error.to_string().escape_debug().to_string());
        let mut text = Self::default();
        if let Sheets::Xlsx(book) = book {
            // Cell by cell, since one stray cell far away makes the whole range huge.
            let mut cells =
                book.worksheet_cells_reader(name).map_err(|error| failed(error.into()))?;
            while let Some(cell) = cells.next_cell().map_err(|error| failed(error.into()))? {
                text.push(cell.get_position(), &cell.get_value().clone().into())?;
            }
        } else {
            let range = book.worksheet_range(name).map_err(failed)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                text.push((top + row as u32, left + column as u32), value)?;
            }
        }
        text.end_row();
        Ok(text)
    }

    /// Writes the empty cells at a row's end, which a workbook leaves out.
    fn end_row(&mut self) {
        let empty = (self.widest - self.column).min(MOST_PADDING);
        self.text.extend(std::iter::repeat_n('\t', empty as usize));
    }

    fn push(&mut self, (row, column): (u32, u32), value: &Data) -> Result<(), Error> {
        if *value == Data::Empty {
            return Ok(());
        } else if (row, column) <= (self.row, self.column) && self.cells > 0 {
            return Err(Error::Workbook("its cells are out of order".into()));
        }
        if row > self.row {
            self.end_row();
        }
        let tabs = column - if row == self.row { self.column } else { 0 };
        self.cells += u64::from(tabs.max(1));
        if u64::from(row) > MAX_ROWS {
            return Err(Error::TooManyRows);
        } else if self.cells > MAX_CELLS || u64::from(column) > MAX_LINE_BYTES {
            return Err(Error::TooManyCells);
        } else if self.text.len() as u64 > MAX_BYTES {
            return Err(Error::TooManyBytes);
        }
        self.text.extend(std::iter::repeat_n('\n', (row - self.row) as usize));
        self.text.extend(std::iter::repeat_n('\t', tabs as usize));
        (self.row, self.column, self.widest) = (row, column, self.widest.max(column));
        let start = self.text.len();
        self.write(value).expect("a string takes any text");
        self.numbers += usize::from(
            self.text[start..].split([',', ';', ' ']).any(is_number)
                && (column == 0 || is_number(&self.text[start..])),
        );
        Ok(())
    }

    fn write(&mut self, value: &Data) -> std::fmt::Result {
        match value {
            // A fourth decimal shows that the point of 1.002 does not group thousands.
            Data::Float(number) => match format!("{number:?}") {
                text if text.ends_with(".0") => write!(self.text, "{number}"),
                text if text.rfind('.').is_some_and(|at| at + 4 == text.len())
                    && !text.contains('e') =>
                {
                    write!(self.text, "{text}0")
                }
                text => write!(self.text, "{text}"),
            },
            // Beyond the year 9999, a number is no date.
            Data::DateTime(time) if (0.0..2_958_466.0).contains(&time.as_f64()) => {
                let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
                write!(self.text, "{year}-{month:02}-{day:02}")?;
                let has_time = time.as_f64().fract() != 0.0;
                if has_time {
                    write!(self.text, "T{hour:02}:{minute:02}:{second:02}")
                } else {
                    Ok(())
                }
            }
            Data::String(text) if text.contains('"') => {
                write!(
                    self.text,
                    "\"{}\"",
                    text.replace(char::is_control, " ").replace('"', "\"\"")
                )
            }
            Data::String(text) => write!(self.text, "{}", text.replace(char::is_control, " ")),
            other => write!(self.text, "{other}"),
        }
    }
}
