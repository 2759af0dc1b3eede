//! The model, the questions and the engine.

use bayeslet_core::precision::{self as core, Error as CoreError};

use super::{Design, Error, Name, Noise, Prior};

/// The model, the questions and the engine.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The prior of mu, on the model's scale.
    pub mu_prior: Prior,
    /// The prior of sigma, on the model's scale. For runs, of the repeatability.
    pub sigma_prior: Prior,
    /// Whether the logarithms of the readings are normal, not the readings.
    pub log: bool,
    /// The display step, to which the readings are rounded.
    pub resolution: Option<f64>,
    /// How the noise of repeats may behave. Within specimens and runs it is independent.
    pub noise: Noise,
    /// The probability in each central interval, and that which a verdict needs.
    pub level: f64,
    /// A claim about sigma. For runs, about the repeatability.
    pub limit: Option<Limit>,
    /// For runs, a claim about the within-laboratory SD.
    pub within_lab_limit: Option<Limit>,
    /// For a [study](super::study) with sites, a claim about the reproducibility.
    pub reproducibility_limit: Option<Limit>,
    /// What computes the posterior.
    pub engine: Engine,
    /// Whether to fill in [`Analysis::plots`](super::Analysis::plots).
    pub plots: bool,
    /// The draws in each of NUTS's four chains. By default up to 10,000, and fewer for large models.
    pub draws: Option<usize>,
    /// The seed of all random numbers.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            mu_prior: Prior::Reference,
            sigma_prior: Prior::Reference,
            log: false,
            resolution: None,
            noise: Noise::Auto,
            level: 0.95,
            limit: None,
            within_lab_limit: None,
            reproducibility_limit: None,
            engine: Engine::Core,
            plots: false,
            draws: None,
            seed: 1,
        }
    }
}

impl Options {
    /// The claim about this quantity, if there is one.
    pub fn limit_on(&self, name: &Name) -> Option<Limit> {
        match name {
            Name::Sigma => self.limit,
            Name::WithinLab => self.within_lab_limit,
            Name::Reproducibility => self.reproducibility_limit,
            _ => None,
        }
    }

    /// The checks that hold for every design.
    pub(super) fn check_values(&self) -> Result<(), Error> {
        let positive = |value: f64| (value as f32).is_normal() && value > 0.0;
        let limits = [self.limit, self.within_lab_limit, self.reproducibility_limit];
        if !(self.level as f32 > 0.0 && self.level <= 0.9999) {
            Err(CoreError::InvalidLevel.into())
        } else if !self.resolution.is_none_or(positive) {
            Err(CoreError::InvalidStep.into())
        } else if !limits.iter().flatten().all(|limit| positive(limit.bound())) {
            Err(CoreError::InvalidLimit.into())
        } else if matches!(&self.sigma_prior, Prior::Table(table) if table.prior(self.scale()).is_err())
        {
            Err(Error::Options(
                "the prior table is for the other scale: learn and use it both with logs, or both without",
            ))
        } else {
            Ok(())
        }
    }

    pub(super) fn check(&self, design: &Design) -> Result<(), Error> {
        self.check_values()?;
        let specimens = matches!(design, Design::Specimens(_));
        if self.reproducibility_limit.is_some() {
            Err(Error::Options("a limit on the reproducibility needs sites"))
        } else if self.within_lab_limit.is_some() && !matches!(design, Design::Runs(_)) {
            Err(Error::Options("a within-laboratory limit needs runs"))
        } else if specimens && self.mu_prior != Prior::Reference {
            Err(Error::Options("each specimen has its own mean, so mu takes no prior"))
        } else if specimens && !self.log && matches!(self.limit, Some(Limit::Cv(_))) {
            Err(Error::Options(
                "specimens share a CV only on the log scale: use it, or limit the SD",
            ))
        } else if matches!(self.engine, Engine::Grid { .. }) && *design != Design::Repeats {
            Err(Error::Options(
                "an explicit grid is for repeats of one quantity, not specimens or runs",
            ))
        } else {
            Ok(())
        }
    }

    pub(super) fn scale(&self) -> core::Scale {
        if self.log { core::Scale::Log } else { core::Scale::Linear }
    }
}

/// What computes the posterior.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Engine {
    /// The device's own `f32` code, on a grid that places itself.
    #[default]
    Core,
    /// The device's own `f32` code, on this grid.
    Grid {
        /// The points of mu.
        mu: Axis,
        /// The points of sigma.
        sigma: Axis,
    },
    /// NUTS in `f64`.
    Nuts,
}

/// Equally spaced points from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    /// The first point.
    pub low: f64,
    /// The last point.
    pub high: f64,
    /// How many points, from two to [`Axis::MAX_POINTS`].
    pub points: usize,
}

impl Axis {
    /// The most points on one axis.
    pub const MAX_POINTS: usize = 2001;
}

/// A claim about precision.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    /// The greatest acceptable SD, on the model's scale.
    Sd(f64),
    /// The greatest acceptable CV, in percent.
    Cv(f64),
}

impl Limit {
    /// The number, whichever it limits.
    pub fn bound(self) -> f64 {
        let (Self::Sd(bound) | Self::Cv(bound)) = self;
        bound
    }
}

impl From<Limit> for core::Limit {
    fn from(limit: Limit) -> Self {
        match limit {
            Limit::Sd(sd) => Self::Sd(sd as f32),
            Limit::Cv(percent) => Self::Cv(percent as f32),
        }
    }
}
