//! The studies that laboratories and factories run: nested factors, gauge R&R, precision profiles,
//! and many analytes at once.
//!
//! ```
//! use bayeslet::input::Table;
//! use bayeslet::precision::study::{self, Design, Layout, Options};
//!
//! let table = Table::from_text(
//!     "day,run,value\n1,1,5.1\n1,1,5.3\n1,2,5.6\n1,2,5.5\n2,1,4.8\n2,1,5.0\n2,2,5.2\n2,2,5.1\n\
//!      3,1,5.9\n3,1,5.7\n3,2,5.4\n3,2,5.5\n",
//! )?;
//! let layout = Layout { design: Design::runs(["day".into(), "run".into()]), ..Layout::default() };
//! let (studies, _record) = layout.read(&table)?;
//! let answer = study::analyse(&studies[0], &Options::default())?;
//! let names: Vec<&str> = answer.components.iter().map(|component| &*component.name).collect();
//! assert_eq!(names, ["day", "run", "repeatability"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
mod batch;
mod claims;
mod design;
mod effects;
mod error;
mod forgotten;
mod gauge;
mod importance;
mod layout;
mod levels;
mod likelihood;
mod nested;
mod plan;
mod profile;

pub use answer::{Answer, Component, Limits, Sites, Source};
pub use batch::{Batch, Group, Ratio, analyse_each};
pub use claims::Claims;
pub use design::{Design, Factor, Study};
pub use error::{Error, ReadError};
pub use gauge::{ClassicalGauge, Gauge};
pub use layout::Layout;
pub use levels::Level;
pub use plan::{Goal, Growth, Plan};
pub use profile::ProfilePoint;

use super::{Analysis, Noise};
use crate::FlagKind;

/// The model and the questions of a study.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The priors, the scale, the limits and the engine.
    pub model: super::Options,
    /// For a gauge study, the width of the parts' tolerance.
    pub tolerance: Option<f64>,
    /// For specimens, the CV in percent whose level is the limit of quantitation.
    pub quantitation_cv: Option<f64>,
    /// How many samples a verification allows for: by default one, or those of the batch.
    pub samples: Option<usize>,
    /// Whether to pool over a label that explains the scatter, which is otherwise an error.
    pub pool: bool,
}

impl Options {
    fn check(&self, study: &Study) -> Result<(), Error> {
        let (design, model) = (&study.design, &self.model);
        let (has_site, has_runs) = match design {
            Design::Nested { site, runs } => (site.is_some(), !runs.is_empty()),
            _ => (false, false),
        };
        let numbers =
            [self.tolerance, self.quantitation_cv, self.samples.map(|count| count as f64)];
        let faults = [
            (
                !numbers.iter().flatten().all(|number| number.is_normal() && *number > 0.0),
                "a tolerance, a target CV and a count of samples must be above zero",
            ),
            (model.within_lab_limit.is_some() && !has_runs, "a within-laboratory limit needs runs"),
            (
                model.reproducibility_limit.is_some() && !has_site,
                "a limit on the reproducibility needs sites",
            ),
            (
                self.tolerance.is_some() && (model.log || !matches!(design, Design::Gauge { .. })),
                "a tolerance needs a gauge study, and not on the log scale",
            ),
            (
                self.quantitation_cv.is_some() && !matches!(design, Design::Specimens(_)),
                "a limit of quantitation needs specimens",
            ),
            (
                study.is_summarised && (model.log || model.resolution.is_some()),
                "the log scale and a display step need the readings, not their means and SDs",
            ),
        ];
        faults
            .into_iter()
            .find(|fault| fault.0)
            .map_or(Ok(()), |fault| Err(Error::Options(fault.1)))
    }
}

/// The answer to a study of any design.
pub fn analyse(study: &Study, options: &Options) -> Result<Answer, Error> {
    options.check(study)?;
    let pooled = match forgotten::factor(study, options.model.log) {
        Some(found) if options.pool => Some(found.flag()),
        Some(found) => return Err(found.into()),
        None => None,
    };
    let mut answer = match &study.design {
        Design::Repeats if study.is_summarised => {
            let model = super::Options { noise: Noise::Independent, ..options.model.clone() };
            Answer::new(super::analyse(&study.sample(), &model)?)
        }
        Design::Repeats => Answer::new(super::analyse(&study.sample(), &options.model)?),
        Design::Specimens(_) => profile::analyse(study, options)?,
        Design::Nested { site, .. } => nested::analyse(study, site.is_some(), options)?,
        Design::Gauge { .. } => gauge::analyse(study, options)?,
    };
    let Analysis { flags, outliers, without_outliers, noise_change, .. } = &mut answer.analysis;
    if study.is_summarised {
        // These are about single readings, which are stand-ins here.
        use FlagKind::{CoarseResolution, Drift, NoiseChange, Outlier, Sorted};
        flags.retain(|flag| {
            !matches!(flag.kind, CoarseResolution | Drift | NoiseChange | Outlier | Sorted)
        });
        (*outliers, *without_outliers, *noise_change) = Default::default();
    }
    flags.extend(pooled);
    Ok(answer)
}
