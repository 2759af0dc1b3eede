//! JSON files that name their format and its version.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

/// A kind of file, as this release reads it.
pub(crate) struct Format {
    pub name: &'static str,
    pub version: u32,
    pub most_bytes: u64,
}

/// Why a file is not of that kind. Each kind words these in its own error.
pub(crate) enum Refusal {
    Read(io::Error),
    TooLong,
    Syntax(serde_json::Error),
    Format(String),
    Version(u32),
}

/// The fields that every version has.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

impl Format {
    pub fn read(&self, path: &Path) -> Result<String, Refusal> {
        let mut bytes = Vec::new();
        let read = |file: File| file.take(self.most_bytes + 1).read_to_end(&mut bytes);
        if File::open(path).and_then(read).map_err(Refusal::Read)? as u64 > self.most_bytes {
            return Err(Refusal::TooLong);
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// The header is checked first, so that another version is refused as one, whatever its fields.
    pub fn parse<Document: DeserializeOwned>(&self, text: &str) -> Result<Document, Refusal> {
        let text = text.trim_start_matches('\u{feff}');
        match serde_json::from_str(text).map_err(Refusal::Syntax)? {
            Header { format, .. } if format != self.name => Err(Refusal::Format(format)),
            Header { version, .. } if version != self.version => Err(Refusal::Version(version)),
            _ => serde_json::from_str(text).map_err(Refusal::Syntax),
        }
    }
}
