//! A fitted population in a file, to score new units under.

use std::io;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::fit::Estimate;
use super::{Error, Fit, Method, Units};
use crate::mixture::{self, Bins, Family, Link, Population};
use crate::versioned::{Format, Refusal};

const FORMAT: &str = "bayeslet-population";
const VERSION: u32 = 1;
const FILE_LIMIT: u64 = 1 << 22;
const FILE: Format = Format { name: FORMAT, version: VERSION, most_bytes: FILE_LIMIT };

/// A population of true values, with what is needed to use it on new units.
#[derive(Clone, Debug, PartialEq)]
pub struct Saved {
    population: Population<'static>,
    /// Of ln sigma, and whether that is of one reading and not of an estimate.
    sigmas: Option<(Population<'static>, bool)>,
    /// As [`Fit::near_zero`].
    pub(super) near_zero: f64,
    link: Link,
    method: Method,
    units: usize,
}

/// Why a population's file is refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each variant and field means")]
pub enum SavedError {
    #[error("cannot read the population")]
    Read(#[from] io::Error),
    #[error("the file is over {FILE_LIMIT} bytes long, so it is no saved population")]
    TooLong,
    #[error("this is no population, as `bayeslet deconvolve --save-population` writes them")]
    Syntax(#[from] serde_json::Error),
    #[error("the format is {0:?}, where a saved population has {FORMAT:?}")]
    Format(String),
    #[error("the population has version {0}, and this release of bayeslet reads version {VERSION}")]
    Version(u32),
    #[error("the population is impossible")]
    Impossible(#[from] mixture::Error),
}

impl From<Refusal> for SavedError {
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
    scale: Link,
    method: Method,
    units: usize,
    edges: Vec<f64>,
    weights: Vec<f64>,
    near_zero: f64,
    ln_sigma: Option<Sigmas>,
}

#[derive(Serialize, Deserialize)]
struct Sigmas {
    of_one_reading: bool,
    edges: Vec<f64>,
    weights: Vec<f64>,
}

/// An atom at zero is a bin whose edges are both 0. It is not flattened into the document, which
/// fails where any crate of a program turns on `arbitrary_precision` in `serde_json`.
struct Histogram {
    edges: Vec<f64>,
    weights: Vec<f64>,
}

impl Histogram {
    fn of(population: &Population<'_>) -> Self {
        Self { edges: population.bins().edges().to_vec(), weights: population.weights().to_vec() }
    }

    fn population(self, may_have_atom: bool) -> Result<Population<'static>, mixture::Error> {
        let Self { mut edges, weights } = self;
        let atom = edges.windows(2).position(|bin| may_have_atom && bin == [0.0, 0.0]);
        atom.map(|at| edges.remove(at));
        let bins = Bins::from_edges(edges)?;
        Population::new(atom.and_then(|_| bins.with_null()).unwrap_or(bins), weights)
    }
}

impl Fit {
    /// The population of a new unit, to keep. A matrix has none.
    pub fn save(&self) -> Result<Saved, Error> {
        if let Estimate::Saved(saved) = &self.estimate {
            return Ok((**saved).clone());
        }
        let (family, _) = self.likelihoods().origin().ok_or(mixture::Error::NeedsMeasurements)?;
        Ok(Saved {
            population: self.predictive()?.into_owned(),
            near_zero: self.near_zero(),
            sigmas: family
                .sigmas()
                .map(|(sigmas, of_one_reading)| (sigmas.clone(), of_one_reading)),
            link: family.link(),
            method: self.method(),
            units: family.units(),
        })
    }
}

impl Saved {
    /// Reads a JSON file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SavedError> {
        Self::parse(&FILE.read(path.as_ref())?)
    }

    /// Reads JSON text.
    pub fn parse(text: &str) -> Result<Self, SavedError> {
        let Document { scale: link, method, units, edges, weights, near_zero, ln_sigma, .. } =
            FILE.parse(text)?;
        let population = Histogram { edges, weights }.population(link == Link::Linear)?;
        population.bins().check_within(link.range())?;
        let sigmas = |Sigmas { of_one_reading, edges, weights }| {
            let sigmas = Histogram { edges, weights }.population(false)?;
            sigmas.bins().check_within((-300.0, 300.0)).map(|()| (sigmas, of_one_reading))
        };
        Ok(Self {
            population,
            near_zero: near_zero.max(0.0),
            sigmas: ln_sigma.map(sigmas).transpose()?,
            link,
            method,
            units,
        })
    }

    /// The text of its JSON file.
    pub fn to_json(&self) -> String {
        let sigmas = |(sigmas, of_one_reading): &(Population<'_>, bool)| {
            let Histogram { edges, weights } = Histogram::of(sigmas);
            Sigmas { of_one_reading: *of_one_reading, edges, weights }
        };
        let Histogram { edges, weights } = Histogram::of(&self.population);
        let document = Document {
            format: FORMAT.into(),
            version: VERSION,
            scale: self.link,
            method: self.method,
            units: self.units,
            edges,
            weights,
            near_zero: self.near_zero,
            ln_sigma: self.sigmas.as_ref().map(sigmas),
        };
        serde_json::to_string_pretty(&document).expect("finite numbers and text serialise") + "\n"
    }

    /// The population of a new unit's true value.
    pub fn population(&self) -> &Population<'static> {
        &self.population
    }

    /// The scale that it was fitted on, which new units must share.
    pub fn link(&self) -> Link {
        self.link
    }

    /// The method that fitted it.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The number of units that it was fitted to.
    pub fn fitted_units(&self) -> usize {
        self.units
    }

    /// New units, laid on the population's bins for [`score`](Self::score).
    pub fn units(&self, family: Arc<dyn Family>) -> Result<Units, Error> {
        if family.link() != self.link {
            return Err(Error::OtherScale { saved: self.link, data: family.link() });
        }
        Units::under(family, self.population.bins())
    }

    /// The fit that gives these [`units`](Self::units) their results under this population.
    pub fn score(&self, units: Units) -> Result<Fit, Error> {
        if units.likelihoods.origin().is_none_or(|(_, bins)| bins != self.population.bins()) {
            return Err(Error::OtherBins);
        }
        Ok(Fit::new(units, Estimate::Saved(Box::new(self.clone()))))
    }

    /// The population of ln sigma, if there is one and it is of the same kind of sigma.
    pub(super) fn sigmas(&self, of_one_reading: bool) -> Option<&Population<'static>> {
        self.sigmas.as_ref().filter(|sigmas| sigmas.1 == of_one_reading).map(|sigmas| &sigmas.0)
    }
}
