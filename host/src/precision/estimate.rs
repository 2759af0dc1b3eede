//! One named quantity of an answer.

use std::fmt;

use serde::{Serialize, Serializer};

use super::Assessment;
use crate::Summary;

/// What the readings say of one quantity.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// Which quantity.
    pub name: Name,
    /// Its posterior.
    pub summary: Summary,
    /// An SD as a CV in percent, where that means something.
    pub cv: Option<Summary>,
    /// The verdict on its limit, if it has one.
    pub assessment: Option<Assessment>,
}

impl Estimate {
    pub(crate) fn new(name: Name, summary: Summary) -> Self {
        Self { name, summary, cv: None, assessment: None }
    }
}

/// A quantity that a model reports. `Display` gives its name in JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Name {
    /// The SD of repeat readings.
    Sigma,
    /// The SD of a factor's effect, such as that of `run`.
    Between(String),
    /// The SD of one reading in a new run.
    WithinLab,
    /// The SD of one reading at a new site.
    Reproducibility,
    /// The SD of one reading of a part, by a new operator.
    Gauge,
    /// The mean.
    Mu,
    /// The next reading.
    Next,
}

impl Name {
    /// Whether it is an SD.
    pub fn is_sd(&self) -> bool {
        !matches!(self, Self::Mu | Self::Next)
    }

    /// The name of its CV.
    pub(crate) fn cv(&self) -> String {
        if *self == Self::Sigma { "cv".into() } else { format!("{self}_cv") }
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Sigma => "sigma",
            Self::Between(factor) => return write!(f, "between_{factor}"),
            Self::WithinLab => "within_lab",
            Self::Reproducibility => "reproducibility",
            Self::Gauge => "gauge",
            Self::Mu => "mu",
            Self::Next => "next",
        })
    }
}
