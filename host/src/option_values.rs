//! Bins, grids and priors, from the text of an option.

use std::str::FromStr;

use crate::input::{NamedPrior, Number, OptionError, Steps};
use crate::mixture::Bins;
use crate::precision::{Axis, Prior};

const _: () = assert!(Axis::MAX_POINTS == Steps::MAX_POINTS, "the error's message gives the limit");

/// `LO:HI:K` for equal bins, or the edges with commas between them.
impl FromStr for Bins {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        let bins = if text.contains(',') && !text.contains(':') {
            let edges = text.split(',').map(|edge| edge.parse().map(|Number(edge)| edge));
            Self::from_edges(edges.collect::<Result<_, _>>()?)
        } else {
            let Steps { low, high, count } = Steps::parse(text, "LO:HI:K, such as -2:5:70")?;
            Self::equal(low, high, count)
        };
        bins.map_err(|error| OptionError::Bins(error.to_string()))
    }
}

/// `LO:HI:N`, for `N` points that include both ends.
impl FromStr for Axis {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        let Steps { low, high, count: points } = Steps::parse(text, "LO:HI:N, such as 2:7:51")?;
        let axis = Self { low, high, points };
        (2..=Self::MAX_POINTS).contains(&points).then_some(axis).ok_or(OptionError::Points(points))
    }
}

/// `normal:MEAN,SD`, `gamma:SHAPE,SCALE`, `lognormal:MEDIAN,LOG_SD`, `half-normal:SCALE` or
/// `default`.
impl FromStr for Prior {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        Ok(match text.parse()? {
            NamedPrior::Reference => Self::Reference,
            NamedPrior::Normal { mean, sd } => Self::Normal { mean, sd },
            NamedPrior::Gamma { shape, scale } => Self::Gamma { shape, scale },
            NamedPrior::LogNormal { median, log_sd } => Self::LogNormal { median, log_sd },
            NamedPrior::HalfNormal { scale } => Self::HalfNormal { scale },
        })
    }
}
