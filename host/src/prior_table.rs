//! A prior for sigma as a table: in a JSON file, as source code, and in a frame.

use std::io;
use std::path::Path;

use bayeslet_core::precision::{Prior, Scale, Table};
use bayeslet_core::wire::{self, Record, SigmaPrior};
use serde::{Deserialize, Serialize};

use crate::versioned::{Format, Refusal};

const FORMAT: &str = "bayeslet-sigma-prior";
const VERSION: u32 = 1;
const FILE_LIMIT: u64 = 1 << 20;
const FILE: Format = Format { name: FORMAT, version: VERSION, most_bytes: FILE_LIMIT };

/// A prior for sigma: the log density of ln sigma at equal steps, with straight tails beyond.
///
/// Every table fits in a frame, so the host and a device use the very same numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct PriorTable(Box<SigmaPrior>);

/// Why a prior table is refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each variant and field means")]
pub enum TableError {
    #[error("cannot read the prior table: {0}")]
    Read(io::Error),
    #[error("the file is over {FILE_LIMIT} bytes long, so it is no prior table")]
    TooLong,
    #[error("this is no prior table, as `bayeslet fleet --prior-out` writes them: {0}")]
    Syntax(serde_json::Error),
    #[error("the format is {0:?}, where a prior table has {FORMAT:?}")]
    Format(String),
    #[error(
        "the prior table has version {0}, and this release of bayeslet reads version {VERSION}"
    )]
    Version(u32),
    #[error("the prior table has {0} values; it needs from 3 to {max}", max = SigmaPrior::MAX_VALUES)]
    Length(usize),
    #[error(
        "the prior table is impossible: it needs finite numbers, a step above zero, \
         a sigma within the range of f32, and a density that falls at both ends"
    )]
    Impossible,
    #[error(
        "the prior table is for the sigma of {}, and this model is of {}",
        subject(*table),
        subject(*model)
    )]
    Scale { table: Scale, model: Scale },
}

// The messages give these causes, so they are not sources too.
impl From<io::Error> for TableError {
    fn from(error: io::Error) -> Self {
        Self::Read(error)
    }
}

impl From<serde_json::Error> for TableError {
    fn from(error: serde_json::Error) -> Self {
        Self::Syntax(error)
    }
}

fn subject(scale: Scale) -> &'static str {
    match scale {
        Scale::Linear => "the readings themselves",
        Scale::Log => "the readings' logarithms",
    }
}

impl From<Refusal> for TableError {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Read(error) => Self::Read(error),
            Refusal::TooLong => Self::TooLong,
            Refusal::Syntax(error) => Self::Syntax(error),
            Refusal::Format(format) => Self::Format(format),
            Refusal::Version(version) => Self::Version(version),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Document {
    format: String,
    version: u32,
    #[serde(with = "ScaleName")]
    scale: Scale,
    first: f32,
    step: f32,
    ln_density: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Scale", rename_all = "lowercase")]
pub(crate) enum ScaleName {
    Linear,
    Log,
}

impl PriorTable {
    /// Copies a table for the sigma of a model on `scale`.
    pub fn new(scale: Scale, table: Table<'_>) -> Result<Self, TableError> {
        let length = table.ln_density.len();
        if !(3..=SigmaPrior::MAX_VALUES).contains(&length) {
            return Err(TableError::Length(length));
        }
        SigmaPrior::new(scale, table).map(Box::new).map(Self).map_err(|_| TableError::Impossible)
    }

    /// Reads a JSON file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, TableError> {
        Self::parse(&FILE.read(path.as_ref())?)
    }

    /// Reads JSON text.
    pub fn parse(text: &str) -> Result<Self, TableError> {
        let Document { scale, first, step, ln_density, .. } = FILE.parse(text)?;
        Self::new(scale, Table { first, step, ln_density: &ln_density })
    }

    /// The scale of the readings that it was learnt from.
    pub fn scale(&self) -> Scale {
        self.0.scale()
    }

    /// The values, as the core takes them.
    pub fn table(&self) -> Table<'_> {
        self.0.table()
    }

    /// The prior of sigma for a model on `scale`, which must be the table's own.
    pub fn prior(&self, scale: Scale) -> Result<Prior<'_>, TableError> {
        if scale != self.scale() {
            return Err(TableError::Scale { table: self.scale(), model: scale });
        }
        Ok(Prior::Table(self.table()))
    }

    /// The text of its JSON file.
    pub fn to_json(&self) -> String {
        let Table { first, step, ln_density } = self.table();
        let (format, scale, ln_density) = (FORMAT.to_owned(), self.scale(), ln_density.to_vec());
        let document = Document { format, version: VERSION, scale, first, step, ln_density };
        serde_json::to_string_pretty(&document).expect("finite numbers and text serialise") + "\n"
    }

    /// Rust source that defines `SIGMA_PRIOR`.
    pub fn to_rust(&self) -> String {
        let Table { first, step, .. } = self.table();
        format!(
            "/// A prior for the sigma of {}, written by bayeslet.\n\
             #[allow(clippy::approx_constant)]\n\
             pub const SIGMA_PRIOR: bayeslet_core::precision::Table<'static> = \
             bayeslet_core::precision::Table {{\n    \
             first: {first:?},\n    step: {step:?},\n    ln_density: &[\n{}    ],\n}};\n",
            subject(self.scale()),
            self.literals("        ", ""),
        )
    }

    /// C source that defines `SIGMA_PRIOR_FIRST`, `_STEP`, `_LENGTH` and `_LN_DENSITY`.
    pub fn to_c(&self) -> String {
        let Table { first, step, ln_density } = self.table();
        format!(
            "/* A prior for the sigma of {}, written by bayeslet. */\n\
             #define SIGMA_PRIOR_FIRST ({first:?}f)\n\
             #define SIGMA_PRIOR_STEP ({step:?}f)\n\
             #define SIGMA_PRIOR_LENGTH {}\n\
             static const float SIGMA_PRIOR_LN_DENSITY[SIGMA_PRIOR_LENGTH] = {{\n{}}};\n",
            subject(self.scale()),
            ln_density.len(),
            self.literals("    ", "f"),
        )
    }

    /// The frame to send to a device's [`Receiver`](wire::Receiver).
    pub fn to_frame(&self) -> Vec<u8> {
        let (mut buffer, mut frame) = ([0; SigmaPrior::MAX_BYTES], Vec::new());
        let record = wire::save(&*self.0, &mut buffer).expect("a checked table fits its record");
        wire::write_frame(record, |byte| frame.push(byte));
        frame
    }

    /// The values as lines of source code, each with the digits that give back its bits.
    fn literals(&self, indent: &str, suffix: &str) -> String {
        let line = |values: &[f32]| {
            let literals: Vec<_> =
                values.iter().map(|value| format!("{value:?}{suffix},")).collect();
            format!("{indent}{}\n", literals.join(" "))
        };
        self.table().ln_density.chunks(8).map(line).collect()
    }
}
