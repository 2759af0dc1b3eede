//! The bytes of a table, which can be read again from any offset.
//!
//! A file is never held in memory. Only a stream is, since it cannot be read twice.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{Error, MAX_BYTES, MAX_LINE_BYTES, MAX_ROWS};

const BLOCK: usize = 1 << 18;
/// The layout is judged from this much of the file, and the rest of the line that it ends in.
const HEAD: u64 = 1 << 16;
/// Room for a title and a header on top of the rows.
const SPARE_LINES: u64 = 1000;

#[derive(Debug)]
enum Bytes {
    File(PathBuf),
    Memory(Vec<u8>),
}

#[derive(Debug)]
pub(crate) struct Source {
    bytes: Bytes,
    survey: Survey,
}

/// What one quick pass over the bytes finds.
#[derive(Debug, Default)]
struct Survey {
    length: u64,
    line_feeds: u64,
    returns: u64,
    /// The offsets just after the last line end of each block.
    cuts: Vec<u64>,
    /// The offset just after the last quotation mark.
    quotes_end: u64,
    has_zero: bool,
}

impl Survey {
    /// Reads to the end, or until a limit is passed, and hands each block to `keep`.
    fn of(mut reader: impl Read, mut keep: impl FnMut(&[u8])) -> Result<Self, Error> {
        let mut survey = Self::default();
        let mut block = Vec::with_capacity(BLOCK);
        while reader.by_ref().take(BLOCK as u64).read_to_end(&mut block)? > 0 {
            survey.add(&block)?;
            keep(&block);
            block.clear();
        }
        Ok(survey)
    }

    fn add(&mut self, block: &[u8]) -> Result<(), Error> {
        self.line_feeds += count(block, b'\n');
        self.returns += count(block, b'\r');
        let after_last = |found: fn(&u8) -> bool| {
            block.iter().rposition(found).map(|at| self.length + at as u64 + 1)
        };
        if block.contains(&b'"') {
            self.quotes_end = after_last(|&byte| byte == b'"').unwrap_or_default();
        }
        self.has_zero |= block.contains(&0);
        self.cuts.extend(after_last(is_line_end));
        self.length += block.len() as u64;

        if self.lines() > MAX_ROWS + SPARE_LINES {
            Err(Error::TooManyRows)
        } else if self.length > MAX_BYTES {
            Err(Error::TooManyBytes)
        } else if self.length - self.cuts.last().unwrap_or(&0) > MAX_LINE_BYTES {
            Err(Error::LongLine)
        } else {
            Ok(())
        }
    }

    fn lines(&self) -> u64 {
        self.line_feeds.max(self.returns)
    }
}

/// Counts in runs short enough for a byte, which the compiler turns into vector code.
fn count(block: &[u8], wanted: u8) -> u64 {
    let in_run = |run: &[u8]| run.iter().fold(0, |n: u8, &b| n.wrapping_add(u8::from(b == wanted)));
    block.chunks(192).map(|run| u64::from(in_run(run))).sum()
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Self::from_reader(file);
        }
        if metadata.len() > MAX_BYTES {
            return Err(Error::TooManyBytes);
        }
        Ok(Self { survey: Survey::of(file, |_| ())?, bytes: Bytes::File(path.to_owned()) })
    }

    pub fn from_reader(reader: impl Read) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        let survey = Survey::of(reader, |block| bytes.extend_from_slice(block))?;
        Ok(Self { bytes: Bytes::Memory(bytes), survey })
    }

    pub fn len(&self) -> u64 {
        self.survey.length
    }

    pub fn lines(&self) -> u64 {
        self.survey.lines()
    }

    pub fn read(&self, range: Range<u64>) -> io::Result<Box<dyn Read + '_>> {
        let length = range.end - range.start;
        Ok(match &self.bytes {
            Bytes::Memory(bytes) => Box::new(&bytes[range.start as usize..range.end as usize]),
            Bytes::File(path) => {
                let mut file = File::open(path)?;
                file.seek(SeekFrom::Start(range.start))?;
                Box::new(file.take(length))
            }
        })
    }

    /// All the bytes, if one of them is zero.
    pub fn binary(&self) -> io::Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        if self.survey.has_zero {
            self.read(0..self.len())?.read_to_end(&mut bytes)?;
        }
        Ok(self.survey.has_zero.then_some(bytes))
    }

    /// The first lines, whole.
    pub fn head(&self) -> Result<String, Error> {
        let mut reader = BufReader::new(self.read(0..self.len())?);
        let mut head = Vec::new();
        reader.by_ref().take(HEAD).read_to_end(&mut head)?;
        // Two more lines, so that a very wide header still has a row below it.
        for _ in 0..2 {
            let end = if self.survey.line_feeds < self.survey.returns { b'\r' } else { b'\n' };
            reader.read_until(end, &mut head)?;
        }
        String::from_utf8(head).map_err(|_| Error::NotText)
    }

    /// Whether a quotation mark stands at or after `offset`.
    pub fn has_quotes_from(&self, offset: u64) -> bool {
        self.survey.quotes_end > offset
    }

    /// The bytes from `start` on, cut where a line end cannot be inside a quoted cell.
    pub fn parts_from(&self, start: u64) -> Vec<Range<u64>> {
        let cuts = if self.has_quotes_from(start) { &[] } else { self.survey.cuts.as_slice() };
        let cuts = cuts.iter().copied().skip(3).step_by(4).filter(|&cut| cut > start);
        let bounds: Vec<u64> = [start].into_iter().chain(cuts).chain([self.len()]).collect();
        bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }

    /// The line, from 1, of the first text at or after each of these rising offsets.
    pub fn lines_at(&self, offsets: &[u64], mut visit: impl FnMut(u64)) -> io::Result<()> {
        let (mut line, mut previous, mut offsets) = (1, 0, offsets.iter().peekable());
        for (at, byte) in (0..).zip(BufReader::new(self.read(0..self.len())?).bytes()) {
            let byte = byte?;
            while !is_line_end(&byte) && offsets.next_if(|&&offset| at >= offset).is_some() {
                visit(line);
            }
            line += u64::from(is_line_end(&byte) && [previous, byte] != *b"\r\n");
            previous = byte;
        }
        Ok(())
    }

    /// The line, from 1, of the first text at or after `offset`.
    pub fn line_at(&self, offset: u64) -> io::Result<u64> {
        let (mut line, mut previous) = (1, 0);
        for (at, byte) in (0..).zip(BufReader::new(self.read(0..self.len())?).bytes()) {
            let byte = byte?;
            if at >= offset && !is_line_end(&byte) {
                break;
            }
            line += u64::from(is_line_end(&byte) && [previous, byte] != *b"\r\n");
            previous = byte;
        }
        Ok(line)
    }
}
