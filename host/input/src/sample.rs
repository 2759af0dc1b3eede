//! The first rows of a table under one guess of its separator: where do header and data start?

use std::io::Read;

use csv::StringRecord;

use super::names::{self, READING_NAMES};
use super::number::{is_missing, is_number, is_spoilt_number, trim};

/// What stands between the cells of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Separator {
    Tab,
    Semicolon,
    Bar,
    /// Each line is one cell.
    Nothing,
    Comma,
    /// Any run of spaces.
    Spaces,
}

impl Separator {
    pub fn byte(self) -> u8 {
        match self {
            Self::Tab => b'\t',
            Self::Semicolon => b';',
            Self::Bar => b'|',
            Self::Nothing => 0x1f,
            Self::Comma => b',',
            Self::Spaces => b' ',
        }
    }

    pub fn reader<R: Read>(self, bytes: R) -> csv::Reader<R> {
        csv::ReaderBuilder::new()
            .delimiter(self.byte())
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(1 << 16)
            .from_reader(bytes)
    }

    /// Makes a run of spaces one separator. The others leave the record as it is.
    pub fn squeeze(self, record: &mut StringRecord) {
        if self == Self::Spaces && record.iter().any(str::is_empty) {
            *record = record.iter().filter(|cell| !cell.is_empty()).collect();
        }
    }
}

/// The number of cells up to the last that is not empty.
#[inline]
pub(crate) fn filled_width(record: &StringRecord) -> usize {
    (0..record.len()).rposition(|column| !trim(&record[column]).is_empty()).map_or(0, |at| at + 1)
}

/// Whether a line is a `#` and a remark, rather than a row whose ID starts so.
#[inline]
pub(crate) fn is_comment(record: &StringRecord, separator: Separator) -> bool {
    record.as_slice().starts_with('#')
        && match separator {
            Separator::Spaces => &record[0] == "#",
            _ => record[0].starts_with("# ") && !record.iter().map(trim).any(is_number),
        }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    /// Holds a number.
    Numbers,
    /// Holds no number, but a spoilt or a missing one.
    Spoilt,
    Words,
    Comment,
}

/// A line that is not blank.
#[derive(Clone, Debug)]
pub(crate) struct Line {
    /// Trimmed, without the empty ones at the end.
    pub cells: Vec<String>,
    pub offset: u64,
    kind: Kind,
    is_split: bool,
    follows_blank: bool,
}

impl Line {
    pub fn has_number(&self) -> bool {
        self.kind == Kind::Numbers
    }

    fn starts_with_number(&self) -> bool {
        is_number(&self.cells[0])
    }

    /// Whether each cell is empty or like `mmol/L`, `(s)` or `%`.
    fn is_units(&self) -> bool {
        const PLAIN: [&str; 12] =
            ["g", "mg", "kg", "m", "mm", "nm", "s", "ms", "V", "mV", "ppm", "ppb"];
        let is_unit = |cell: &String| {
            let has_slash = cell.contains('/') && !cell.starts_with('#') && !is_missing(cell);
            (has_slash || cell.starts_with(['(', '[', '%', '°', 'µ']) || PLAIN.contains(&&**cell))
                && !is_spoilt_number(cell)
        };
        self.kind != Kind::Numbers
            && self.cells.iter().any(is_unit)
            && self.cells.iter().all(|cell| is_unit(cell) || cell.is_empty() || cell == "-")
    }

    /// Whether a lone cell reads like `Potassium results`, unlike `K (mmol/L)`.
    fn is_title(&self) -> bool {
        matches!(&self.cells[..], [cell] if cell.contains(' ') && !cell.ends_with([')', ']']))
    }
}

#[derive(Debug)]
pub(crate) struct Sample {
    pub separator: Separator,
    pub header: Option<Line>,
    /// The lines below the header.
    pub data: Vec<Line>,
    /// The usual number of cells in a line of numbers.
    pub width: usize,
    /// How many lines this separator turns into rows with a number.
    pub support: usize,
}

impl Sample {
    /// `wanted` are the column names that the caller will ask for.
    pub fn new(head: &str, separator: Separator, wanted: &[&str]) -> Self {
        let mut lines = lines(head, separator);
        let supports = |line: &&Line| {
            let stray =
                |cell: &String| cell.ends_with([',', '<', '>', '=']) || cell.contains([';', '\t']);
            line.has_number()
                && (line.is_split || separator == Separator::Nothing)
                && !(separator == Separator::Spaces && line.cells.iter().any(stray))
        };
        let support = lines.iter().filter(supports).count();
        let mut widths: Vec<_> =
            lines.iter().filter(|line| line.has_number()).map(|line| line.cells.len()).collect();
        widths.sort_unstable();
        let width = widths.get(widths.len() / 2).copied().unwrap_or(1);

        let (header, mut start) = match named_header(&lines, width, wanted) {
            Some(header) => (Some(header), header + 1),
            None => {
                lines.retain(|line| line.kind != Kind::Comment);
                let start = first_data(&lines, width);
                let header = header_above(&lines[..start], width);
                (header, header.map_or(start, |header| header + 1))
            }
        };
        if header.is_some() && lines.get(start).is_some_and(Line::is_units) {
            start += 1;
        }
        let mut data = lines.split_off(start);
        data.retain(|line| line.kind != Kind::Comment);
        Self { separator, header: header.map(|at| lines.swap_remove(at)), data, width, support }
    }

    /// Whether a header of several names has as many as the rows have cells.
    pub fn header_fits(&self) -> bool {
        let fits = |names: usize| {
            names > 1
                && (names == self.width
                    || names > self.width && self.separator != Separator::Spaces)
        };
        // A lone word below the line shows that it is only a title with a comma in it.
        let is_title =
            self.data.first().is_some_and(|line| line.kind == Kind::Words && !line.is_split);
        !is_title && self.header.as_ref().is_some_and(|header| fits(header.cells.len()))
    }
}

fn lines(head: &str, separator: Separator) -> Vec<Line> {
    let mut reader = separator.reader(head.as_bytes());
    let (mut lines, mut record) = (Vec::new(), StringRecord::new());
    let (mut offset, mut follows_blank) = (0, false);
    while let Ok(true) = reader.read_record(&mut record) {
        separator.squeeze(&mut record);
        // The parser passes over empty lines, and stops in the middle of a CRLF.
        let around = &head.as_bytes()[(offset as usize).saturating_sub(1)..];
        follows_blank |= [&b"\n\n"[..], b"\r\r", b"\n\r", b"\r\n\r", b"\r\n\n"]
            .iter()
            .any(|gap| around.starts_with(gap));
        let mut cells: Vec<String> =
            record.iter().take(filled_width(&record)).map(|cell| trim(cell).to_owned()).collect();
        // `Na` heads a column of sodium.
        let is_spoilt = |cell: &String| {
            is_spoilt_number(cell) || is_missing(cell) && !cell.is_empty() && cell != "Na"
        };
        let kind = if is_comment(&record, separator) {
            // NumPy writes its header as a comment.
            match cells[0].trim_start_matches(['#', ' ']) {
                "" => _ = cells.remove(0),
                name => cells[0] = name.to_owned(),
            }
            Kind::Comment
        } else if cells.iter().any(|cell| is_number(cell)) {
            Kind::Numbers
        } else if cells.iter().any(is_spoilt) {
            Kind::Spoilt
        } else {
            Kind::Words
        };
        let is_blank = cells.is_empty();
        if !is_blank {
            lines.push(Line { cells, offset, kind, is_split: record.len() > 1, follows_blank });
        }
        (offset, follows_blank) = (reader.position().byte(), is_blank);
    }
    lines
}

/// The line that holds the most wanted or customary names, above any that starts with a number.
fn named_header(lines: &[Line], width: usize, wanted: &[&str]) -> Option<usize> {
    // A small number is a position. A large one, such as a year, is a name.
    let is_name = |name: &&str| !name.parse().is_ok_and(|position: usize| position <= width);
    let wanted: Vec<&str> = wanted.iter().copied().filter(is_name).collect();
    let score = |line: &Line| {
        let holds = |name: &&&str| {
            (!line.has_number() || is_number(name))
                && line.cells.iter().any(|cell| names::matches(cell, name))
        };
        // Nothing is lost above a first line, so it may have odd names beside a customary one.
        let is_words =
            line.kind != Kind::Numbers && (line.kind != Kind::Spoilt || line.offset == 0);
        let customary = if is_words { READING_NAMES.iter().filter(holds).count() } else { 0 };
        (wanted.iter().filter(holds).count(), customary)
    };
    let above_data = lines.iter().take(200).take_while(|line| !line.starts_with_number());
    let (at, best) = above_data
        .enumerate()
        .filter(|(_, line)| line.cells.len() >= width)
        .map(|(at, line)| (at, score(line)))
        .reduce(|best, next| {
            // Of two rows of names, one on the other, the upper one only groups the columns.
            let is_lower_row = next.1 == best.1 && next.0 == best.0 + 1;
            if next.1 > best.1 || is_lower_row { next } else { best }
        })?;
    // Rows under a header of their own are data, never a title.
    let is_below_a_table = lines[..at].windows(2).any(|pair| {
        pair[0].kind == Kind::Words && pair[1].has_number() && pair[0].cells.len() >= width.max(3)
    });
    (best > (0, 0) && !is_below_a_table).then_some(at)
}

/// The first line of data, after any title and any details such as `Lot,1234`.
fn first_data(lines: &[Line], width: usize) -> usize {
    let starts_data = |at: usize| {
        let line = &lines[at];
        let above = at.checked_sub(1).map(|above| &lines[above]);
        let below_header =
            above.is_some_and(|above| above.kind == Kind::Words && above.cells.len() >= width);
        line.has_number()
            && (line.cells.len() >= width || line.starts_with_number() || below_header)
    };
    let first_numbers = (0..lines.len()).find(|&at| starts_data(at)).unwrap_or(lines.len());
    lines[..first_numbers].iter().rposition(|line| line.kind == Kind::Words).map_or(0, |at| at + 1)
}

/// The first line wide enough to be the header, in the last paragraph above the data.
///
/// The first, so that a row of words below it is an error rather than silently the header.
fn header_above(lines: &[Line], width: usize) -> Option<usize> {
    let last = lines.len().checked_sub(1)?;
    let is_in_paragraph = |at: usize| !lines[at + 1].follows_blank && lines[at].kind == Kind::Words;
    let first = (0..last).rev().take_while(|&at| is_in_paragraph(at)).last().unwrap_or(last);
    (first..=last)
        .find(|&at| lines[at].cells.len() >= width && (at == last || !lines[at].is_title()))
        // Too few names for the rows is an error too, unless the line is only a title.
        .or((lines[last].cells.len() > 1).then_some(last))
}
