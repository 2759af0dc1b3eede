//! A table's bytes, and its text in blocks of whole lines.
//!
//! A file is never held in memory. Only a stream is, since it cannot be read twice.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr_iter, memmem, memrchr, memrchr2};

use crate::{Error, MAX_BYTES, MAX_LINE_BYTES, MAX_ROWS};

/// The layout is judged from this much of the text.
const HEAD: usize = 1 << 16;
/// The rest is read in blocks of this size.
pub(crate) const BLOCK: usize = 1 << 19;
/// Room for a preamble on top of the rows.
const SPARE_LINES: u64 = 1000;

#[derive(Debug)]
pub(crate) enum Bytes {
    File(PathBuf),
    Memory(Vec<u8>),
}

impl Bytes {
    pub fn raw(&self) -> io::Result<Box<dyn BufRead + '_>> {
        Ok(match self {
            Self::Memory(bytes) => Box::new(&bytes[..]),
            Self::File(path) => Box::new(BufReader::new(File::open(path)?)),
        })
    }

    pub fn unpacked(&self) -> io::Result<Box<dyn Read + '_>> {
        let mut raw = self.raw()?;
        let is_gzip = raw.fill_buf()?.starts_with(b"\x1f\x8b\x08");
        Ok(if is_gzip { Box::new(flate2::bufread::MultiGzDecoder::new(raw)) } else { raw })
    }
}

#[derive(Debug)]
pub(crate) struct Source {
    pub bytes: Bytes,
    pub lines: u64,
    pub has_zero: bool,
    encoding: &'static encoding_rs::Encoding,
}

/// Whole lines, and the number of the first.
pub(crate) struct Block {
    pub line: u64,
    pub text: String,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = File::open(path)?;
        match file.metadata()? {
            metadata if !metadata.is_file() => Self::from_reader(file),
            metadata if metadata.len() > MAX_BYTES => Err(Error::TooManyBytes),
            _ => Self::new(Bytes::File(path.to_owned())),
        }
    }

    pub fn from_reader(reader: impl Read) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        survey(reader, |block| bytes.extend_from_slice(block))?;
        Self::new(Bytes::Memory(bytes))
    }

    pub fn new(bytes: Bytes) -> Result<Self, Error> {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        // The detector cannot be limited to some encodings, and under every hint it takes `µA` or `µg`
        // for Chinese or Polish. No double-byte code page can hold this start.
        detector.feed("€ ".as_bytes(), false);
        let (mut is_fed, mut has_zero) = (false, false);
        let lines = survey(bytes.unpacked()?, |block| {
            is_fed = is_fed || !block.is_ascii() && detector.feed(block, false);
            has_zero |= memchr::memchr(0, block).is_some();
        })?;
        Ok(Self {
            bytes,
            lines,
            has_zero,
            encoding: detector.guess(Some(b"de"), Utf8Detection::Allow),
        })
    }

    /// The text, in blocks of about `size` bytes.
    pub fn blocks(&self, size: usize) -> io::Result<impl Iterator<Item = io::Result<Block>>> {
        let mut text = DecodeReaderBytesBuilder::new()
            .encoding(Some(self.encoding))
            .bom_override(true)
            .build_with_buffer(self.bytes.unpacked()?, vec![0; HEAD])?;
        let (mut rest, mut line) = (Vec::new(), 1);
        let mut next = move || loop {
            rest.reserve(size);
            let is_last = text.by_ref().take(size as u64).read_to_end(&mut rest)? < size;
            if let Some(end) = if is_last { Some(rest.len()) } else { cut(&rest) } {
                let later = rest.split_off(end);
                let text = String::from_utf8(std::mem::replace(&mut rest, later));
                let block = Block { line, text: without_colours(text.map_err(io::Error::other)?) };
                line += count_lines(block.text.as_bytes());
                return Ok((end > 0).then_some(block));
            }
        };
        Ok(std::iter::from_fn(move || next().transpose()))
    }

    /// The first lines, and whether they are all.
    pub fn head(&self) -> Result<(String, bool), Error> {
        let (mut head, mut blocks) = (String::new(), self.blocks(HEAD)?);
        // Several lines, so that a very wide header still has rows below it.
        while count_lines(head.as_bytes()) < 4
            && let Some(block) = blocks.next()
        {
            head += &block?.text;
        }
        let is_binary = 10
            * head.trim_matches('\0').bytes().filter(|byte| matches!(byte, 0 | 1 | 4..8)).count()
            > head.len();
        if is_binary { Err(Error::NotText) } else { Ok((head, blocks.next().is_none())) }
    }
}

/// Hands each block to `visit` and counts the lines, or stops as soon as a limit is passed.
fn survey(mut reader: impl Read, mut visit: impl FnMut(&[u8])) -> Result<u64, Error> {
    let (mut length, mut line_length, mut line_feeds, mut returns) = (0, 0, 0, 0);
    let mut block = Vec::with_capacity(HEAD);
    while reader.by_ref().take(HEAD as u64).read_to_end(&mut block)? > 0 {
        length += block.len() as u64;
        line_feeds += count(b'\n', &block);
        returns += count(b'\r', &block);
        let tail = memrchr2(b'\n', b'\r', &block).map(|end| (block.len() - end - 1) as u64);
        line_length = tail.unwrap_or(line_length + block.len() as u64);
        if line_feeds.max(returns) > MAX_ROWS + SPARE_LINES {
            return Err(Error::TooManyRows);
        } else if length > MAX_BYTES {
            return Err(Error::TooManyBytes);
        } else if line_length > MAX_LINE_BYTES {
            return Err(Error::LongLine);
        }
        visit(&block);
        block.clear();
    }
    Ok(line_feeds.max(returns))
}

fn count(byte: u8, bytes: &[u8]) -> u64 {
    memchr_iter(byte, bytes).count() as u64
}

pub(crate) fn count_lines(text: &[u8]) -> u64 {
    count(b'\n', text) + count(b'\r', text) - memmem::find_iter(text, b"\r\n").count() as u64
}

/// The end of the last whole line, or if a quoted cell is open there, of the line before that cell.
fn cut(text: &[u8]) -> Option<usize> {
    let line_start = |at: usize| memrchr2(b'\n', b'\r', &text[..at]).map(|end| end + 1);
    let end = line_start(text.len() - usize::from(text.ends_with(b"\r")))?;
    let open = memrchr(b'"', &text[..end]).filter(|_| count(b'"', &text[..end]) % 2 == 1);
    open.and_then(line_start).or(Some(end))
}

/// Without the codes that colour a log in a terminal.
fn without_colours(text: String) -> String {
    let Some(first) = memmem::find(text.as_bytes(), b"\x1b[") else { return text };
    let after_codes = text[first + 2..].split("\x1b[").flat_map(|part| {
        let after = part.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        after.strip_prefix('m').map_or(["\x1b[", part], |after| ["", after])
    });
    [&text[..first]].into_iter().chain(after_codes).collect()
}
