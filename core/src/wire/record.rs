//! The envelope: version, kind, length, body and CRC. It is the same in every version.

use crc::{CRC_32_ISO_HDLC, Crc};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Error;

/// The latest version of the format.
pub const VERSION: u8 = 2;

const HEADER_BYTES: usize = 4;
const CRC_BYTES: usize = 4;

/// A device saves the table's kilobyte of flash; a host reads long captures.
#[cfg(target_os = "none")]
type Lookup = crc::NoTable;
#[cfg(not(target_os = "none"))]
type Lookup = crc::Table<1>;

static CRC: Crc<u32, Lookup> = Crc::<u32, Lookup>::new(&CRC_32_ISO_HDLC);

/// A value that can be saved and restored, or sent and received.
pub trait Record: Body {
    /// A buffer of this size holds the record of any value of this type.
    const MAX_BYTES: usize = HEADER_BYTES + Self::MAX_BODY_BYTES + CRC_BYTES;
}

impl<T: Body> Record for T {}

/// What a record holds. The numbers are part of the format.
#[derive(Clone, Copy)]
pub enum Kind {
    Readings = 1,
    Intervals = 2,
    Specimens = 3,
    Runs = 4,
    Watch = 5,
    Sender = 6,
    Telemetry = 7,
    SigmaPrior = 8,
    RunMeans = 9,
    Population = 12,
    Stream = 13,
}

/// The part of [`Record`] that only this crate implements.
pub trait Body: Clone + Serialize + DeserializeOwned {
    const KIND: Kind;
    const MAX_BODY_BYTES: usize;
    /// The version that last changed this body. It is written as that, so older firmware can read it.
    const VERSION: u8 = VERSION;

    /// Reads a body that is of another version than this type writes.
    #[inline]
    fn migrate(body: &[u8]) -> Option<Self> {
        whole(body)
    }

    /// Whether the values are possible, for a type that another program may have written.
    fn is_valid(&self) -> bool {
        true
    }
}

/// Writes the record of `value` at the start of `buffer`, and gives the bytes written.
pub fn save<'a, T: Record>(value: &T, buffer: &'a mut [u8]) -> Result<&'a [u8], Error> {
    if !value.is_valid() {
        return Err(Error::Invalid);
    }
    let body = buffer.get_mut(HEADER_BYTES..).ok_or(Error::NoRoom)?;
    let length = postcard::to_slice(value, body).map_err(|_| Error::NoRoom)?.len();
    seal([T::VERSION, T::KIND as u8], length, buffer).ok_or(Error::NoRoom)
}

/// Reads the record at the start of `bytes`. What follows it is ignored, so a whole flash page will do.
pub fn restore<T: Record>(bytes: &[u8]) -> Result<T, Error> {
    restore_with(bytes, T::clone)
}

/// The same, but lends the value to `read`. That spares the stack a copy or two of it.
#[inline]
pub fn restore_with<T: Record, R>(bytes: &[u8], read: impl FnOnce(&T) -> R) -> Result<R, Error> {
    let (version, body) = open(T::KIND, bytes)?;
    if version == T::VERSION { read_current(body, read) } else { read_other(body, read) }
        .ok_or(Error::Invalid)
}

#[inline(never)]
fn read_current<T: Record, R>(body: &[u8], read: impl FnOnce(&T) -> R) -> Option<R> {
    let mut decoder = postcard::Deserializer::from_bytes(body);
    let decoded = T::deserialize(&mut decoder);
    let is_whole = matches!(decoder.finalize(), Ok([]));
    decoded.as_ref().ok().filter(|value| is_whole && value.is_valid()).map(read)
}

#[inline(never)]
fn read_other<T: Record, R>(body: &[u8], read: impl FnOnce(&T) -> R) -> Option<R> {
    T::migrate(body).as_ref().filter(|value| value.is_valid()).map(read)
}

/// Decodes a body that holds a `T` and nothing more.
pub(super) fn whole<T: DeserializeOwned>(body: &[u8]) -> Option<T> {
    match postcard::take_from_bytes(body) {
        Ok((value, [])) => Some(value),
        _ => None,
    }
}

/// Puts the header before a body of `length` bytes, and the CRC after it.
fn seal([version, kind]: [u8; 2], length: usize, buffer: &mut [u8]) -> Option<&[u8]> {
    let [low, high] = u16::try_from(length).ok()?.to_le_bytes();
    *buffer.first_chunk_mut()? = [version, kind, low, high];
    let record = buffer.get_mut(..HEADER_BYTES + length + CRC_BYTES)?;
    let (covered, crc) = record.split_last_chunk_mut()?;
    *crc = CRC.checksum(covered).to_le_bytes();
    Some(record)
}

/// The length of the record at the start of `bytes`, by its header.
pub(super) fn length(bytes: &[u8]) -> Result<usize, Error> {
    let &[_, _, low, high] = bytes.first_chunk().ok_or(Error::Truncated)?;
    Ok(HEADER_BYTES + usize::from(u16::from_le_bytes([low, high])) + CRC_BYTES)
}

/// Checks the envelope, and gives the version and the body.
fn open(wanted: Kind, bytes: &[u8]) -> Result<(u8, &[u8]), Error> {
    let &[version, kind, low, high] = bytes.first_chunk().ok_or(Error::Truncated)?;
    // Erased memory reads as one of these, so neither will ever be a version.
    if version == 0 || version == 0xff {
        return Err(Error::Corrupt);
    }
    let end = HEADER_BYTES + usize::from(u16::from_le_bytes([low, high]));
    let (covered, rest) = bytes.split_at_checked(end).ok_or(Error::Truncated)?;
    if *rest.first_chunk().ok_or(Error::Truncated)? != CRC.checksum(covered).to_le_bytes() {
        Err(Error::Corrupt)
    } else if version > VERSION {
        Err(Error::LaterVersion)
    } else if kind != wanted as u8 {
        Err(Error::WrongKind)
    } else {
        Ok((version, covered.get(HEADER_BYTES..).ok_or(Error::Truncated)?))
    }
}

/// The most bytes that postcard takes for each building block.
pub mod most {
    pub const TAG: usize = 1;
    pub const FLOAT: usize = 4;
    pub const COUNT: usize = 5;
    pub const VALUE: usize = 2 * FLOAT;
}
