//! Why a line or a frame was refused.

use bayeslet_core::{mixture, precision, wire};

/// The cause, in words. The instrument is as it was before.
pub struct Error(pub &'static str);

pub type Result<T = ()> = core::result::Result<T, Error>;

impl From<precision::Error> for Error {
    fn from(error: precision::Error) -> Self {
        Self(error.message())
    }
}

impl From<mixture::Error> for Error {
    fn from(error: mixture::Error) -> Self {
        Self(error.cause())
    }
}

impl From<wire::Error> for Error {
    fn from(error: wire::Error) -> Self {
        Self(error.message())
    }
}
