//! Why a record was not written or read.

/// Why a record was not written or read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Error {
    /// The buffer is too small for the record.
    NoRoom,
    /// The bytes end before the record does.
    Truncated,
    /// The checksum is wrong, or the bytes are no record at all, such as erased flash.
    Corrupt,
    /// The record is whole, and of a later version of the format.
    LaterVersion,
    /// The record is whole, and holds another kind of value.
    WrongKind,
    /// The values are impossible, or more than this type has room for.
    Invalid,
}

impl Error {
    /// The cause, in plain words.
    pub const fn message(self) -> &'static str {
        match self {
            Self::NoRoom => "the buffer is too small for the record",
            Self::Truncated => "the record is cut short",
            Self::Corrupt => "the record is damaged, or there is none",
            Self::LaterVersion => "the record was written by a later version of bayeslet",
            Self::WrongKind => "the record holds another kind of value",
            Self::Invalid => "the record's values are impossible, or too many for this type",
        }
    }
}

impl core::fmt::Display for Error {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.write_str(self.message())
    }
}

impl core::error::Error for Error {}
