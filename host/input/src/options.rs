//! The values of options, as text: numbers, ranges, bins, grids and priors.

use std::str::FromStr;

use crate::Reading;
use crate::error::quoted;
use crate::text::number::{self, Clue, DecimalMark, Parsed};

/// Why an option's value could not be read.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum OptionError {
    /// The text does not have the form that is named.
    #[error("expected {0}")]
    Form(&'static str),
    /// A part of the text is no finite number.
    #[error("{} is not a number", quoted(.0))]
    NotANumber(String),
    /// A comma may mark decimals or thousands.
    #[error("{} could be read two ways: write it with a decimal point, or with no mark", quoted(.0))]
    Ambiguous(String),
    /// A number that must be positive is not.
    #[error("{} is not above zero", quoted(.0))]
    NotPositive(String),
    /// The text names no family of priors.
    #[error(
        "expected normal:MEAN,SD, gamma:SHAPE,SCALE, lognormal:MEDIAN,LOG_SD, half-normal:SCALE \
         or the path of a table"
    )]
    UnknownPrior,
    /// A grid has too few or too many points.
    #[error("a grid takes from 2 to {max} points, not {0}", max = Steps::MAX_POINTS)]
    Points(usize),
    /// The bins are impossible.
    #[error("{0}")]
    Bins(String),
}

fn number(text: &str) -> Result<f64, OptionError> {
    match number::parse(text.trim(), None) {
        Some(Parsed { clue: Clue::Either(DecimalMark::Comma), .. }) => {
            Err(OptionError::Ambiguous(text.into()))
        }
        Some(Parsed { reading: Reading::Value(value), unit: "", .. })
            if !text.trim().contains(' ') =>
        {
            Ok(value)
        }
        _ => Err(OptionError::NotANumber(text.into())),
    }
}

/// Exactly `N` fields between `separator`s.
fn fields<'a, const N: usize>(
    text: &'a str,
    separator: char,
    form: &'static str,
) -> Result<[&'a str; N], OptionError> {
    let fields: Vec<&str> = text.split(separator).map(str::trim).collect();
    fields.try_into().map_err(|_| OptionError::Form(form))
}

/// A finite number, with either decimal mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number(pub f64);

impl FromStr for Number {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        number(text).map(Self)
    }
}

/// A number above zero, with either decimal mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Positive(pub f64);

impl FromStr for Positive {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        let value = number(text)?;
        if value > 0.0 { Ok(Self(value)) } else { Err(OptionError::NotPositive(text.into())) }
    }
}

/// The probability of an interval, as `0.95` or `95%`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level(pub f64);

impl FromStr for Level {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        let level = match text.trim().strip_suffix('%') {
            Some(percent) => number(percent)? / 100.0,
            None => number(text)?,
        };
        let form = OptionError::Form("a probability between 0 and 1, such as 0.95 or 95%");
        if level > 0.0 && level < 1.0 { Ok(Self(level)) } else { Err(form) }
    }
}

/// The range `LO:HI`. An end that is left out, or `inf`, is open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl FromStr for Span {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        let [low, high] = fields(text, ':', "LO:HI, such as -0.5:0.5")?;
        let end = |text: &str, open: f64| {
            if text.is_empty() || text.parse() == Ok(open) { Ok(open) } else { number(text) }
        };
        let (low, high) = (end(low, f64::NEG_INFINITY)?, end(high, f64::INFINITY)?);
        if low <= high { Ok(Self { low, high }) } else { Err(OptionError::Form("LO below HI")) }
    }
}

/// `LO:HI:N`: a range, and a count of bins or points in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Steps {
    /// The lower end.
    pub low: f64,
    /// The upper end, which is above the lower.
    pub high: f64,
    /// The count.
    pub count: usize,
}

impl Steps {
    /// The most points on one axis of a grid.
    pub const MAX_POINTS: usize = 2001;

    /// Reads `LO:HI:N`. An error says that `form` was expected.
    pub fn parse(text: &str, form: &'static str) -> Result<Self, OptionError> {
        let [low, high, count] = fields(text, ':', form)?;
        let (low, high) = (number(low)?, number(high)?);
        if low >= high {
            return Err(OptionError::Form("LO below HI"));
        }
        let count = count.parse().map_err(|_| OptionError::Form("a whole number after HI"))?;
        Ok(Self { low, high, count })
    }
}

/// A prior that is given by its family and its parameters.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant's form names its fields")]
pub enum NamedPrior {
    /// `default`.
    Reference,
    /// `normal:MEAN,SD`.
    Normal { mean: f64, sd: f64 },
    /// `gamma:SHAPE,SCALE`.
    Gamma { shape: f64, scale: f64 },
    /// `lognormal:MEDIAN,LOG_SD`.
    LogNormal { median: f64, log_sd: f64 },
    /// `half-normal:SCALE`.
    HalfNormal { scale: f64 },
}

impl FromStr for NamedPrior {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        let (family, parameters) = text.split_once(':').unwrap_or((text, ""));
        let positive = |text: &str| text.parse().map(|Positive(value)| value);
        Ok(match &*family.trim().to_lowercase().replace(['-', '_'], "") {
            "default" if parameters.is_empty() => Self::Reference,
            "normal" => {
                let [mean, sd] = fields(parameters, ',', "normal:MEAN,SD")?;
                Self::Normal { mean: number(mean)?, sd: positive(sd)? }
            }
            "gamma" => {
                let [shape, scale] = fields(parameters, ',', "gamma:SHAPE,SCALE")?;
                Self::Gamma { shape: positive(shape)?, scale: positive(scale)? }
            }
            "lognormal" => {
                let [median, log_sd] = fields(parameters, ',', "lognormal:MEDIAN,LOG_SD")?;
                Self::LogNormal { median: positive(median)?, log_sd: positive(log_sd)? }
            }
            "halfnormal" => {
                let [scale] = fields(parameters, ',', "half-normal:SCALE")?;
                Self::HalfNormal { scale: positive(scale)? }
            }
            _ => return Err(OptionError::UnknownPrior),
        })
    }
}
