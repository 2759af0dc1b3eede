//! Readings under a design that is chosen at run time: one owner of the summary and its watches.

use super::course::RunMeans;
use super::data::Side;
use super::model::posterior_of_cells;
use super::terms::AnyTerms;
use super::{
    Conflict, Data, Doubts, Error, Intervals, Model, Posterior, Prior, Readings, Runs, Scale,
    Specimens, Value, Watch, Worth,
};

/// How the readings are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Grouping {
    /// All are of one quantity.
    Repeats,
    /// In groups that each have their own mean.
    Specimens,
    /// In groups of one material that each have a random effect.
    Runs,
}

/// Readings of any kind, in the running summary that suits them, with the checks on their order.
///
/// It links every model. Firmware that needs only one is smaller with that summary's own type.
///
/// ```
/// use bayeslet_core::precision::{Grouping, Model, Scale, Series, Side};
///
/// let mut series: Series = Series::new(Grouping::Repeats, Scale::Linear, Some(0.1));
/// for reading in [4.0, 3.9, 4.0, 4.7] {
///     series.push(Side::At, reading)?;
/// }
/// series.push(Side::Below, 3.8)?;
/// assert_eq!(Model::new().posterior(&series)?.report(0.95)?.count, 5);
/// # Ok::<(), bayeslet_core::precision::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Series<const SIZES: usize = 8> {
    /// It also holds exact repeats, and the group that is under way.
    pub(crate) watch: Watch,
    pub(crate) kept: Kept<SIZES>,
}

/// What a series keeps beside its watch.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[allow(clippy::large_enum_variant, reason = "there is no heap")]
pub(crate) enum Kept<const SIZES: usize> {
    Exact,
    Inexact(Intervals),
    Specimens(Specimens),
    Runs { runs: Runs<SIZES>, means: RunMeans },
}

impl<const SIZES: usize> Series<SIZES> {
    /// No readings yet. `step` is the display's, if the readings are rounded.
    pub fn new(grouping: Grouping, scale: Scale, step: Option<f32>) -> Self {
        let kept = match (grouping, step) {
            (Grouping::Repeats, None) => Kept::Exact,
            (Grouping::Repeats, Some(step)) => Kept::Inexact(Intervals::on(scale).with_step(step)),
            (Grouping::Specimens, _) => {
                let specimens = Specimens::on(scale);
                Kept::Specimens(step.map_or(specimens, |step| specimens.with_step(step)))
            }
            (Grouping::Runs, _) => Kept::Runs {
                runs: step.map_or(Runs::on(scale), |step| Runs::on(scale).with_step(step)),
                means: RunMeans::EMPTY,
            },
        };
        Self { watch: step.map_or(Watch::on(scale), |step| Watch::on(scale).with_step(step)), kept }
    }

    /// Adds a reading, or a bound on one.
    pub fn push(&mut self, side: Side, value: impl Into<Value>) -> Result<(), Error> {
        self.push_value(side, value.into())
    }

    /// Ends the specimen or the run that is under way, if there is one.
    pub fn end_group(&mut self) -> Result<(), Error> {
        let Some(mean) = self.watch.readings().mean() else { return Ok(()) };
        match &mut self.kept {
            Kept::Exact | Kept::Inexact(_) => return Ok(()),
            Kept::Specimens(specimens) => specimens.add(self.watch.readings())?,
            Kept::Runs { runs, means } => {
                let with_this = means.with(mean)?;
                runs.add(self.watch.readings())?;
                *means = with_this;
            }
        }
        // The watch takes any group that the summary has taken.
        self.watch.end_group().map(drop)
    }

    /// Lets the readings so far count as independent and normal, as if their order were unknown.
    pub fn forget_order(&mut self) {
        self.watch.forget_order();
        if let Kept::Inexact(intervals) = &mut self.kept {
            intervals.forget_order();
        }
    }

    /// How many independent normal readings repeats are worth. Groups count as independent.
    pub fn worth(&self) -> Option<Worth> {
        match &self.kept {
            Kept::Exact => Some(self.watch.readings().worth()),
            Kept::Inexact(intervals) => Some(intervals.worth()),
            _ => None,
        }
    }

    /// How the readings are taken.
    pub const fn grouping(&self) -> Grouping {
        match self.kept {
            Kept::Exact | Kept::Inexact(_) => Grouping::Repeats,
            Kept::Specimens(_) => Grouping::Specimens,
            Kept::Runs { .. } => Grouping::Runs,
        }
    }

    /// Whether the model is of the readings or of their logarithms.
    pub const fn scale(&self) -> Scale {
        self.watch.readings().scale()
    }

    /// The display's step, if one was given.
    pub const fn step(&self) -> Option<f32> {
        self.watch.given_step()
    }

    /// The readings that a posterior rests on: not those of a group that is under way.
    pub const fn count(&self) -> u32 {
        match &self.kept {
            Kept::Exact => self.watch.readings().count(),
            Kept::Inexact(intervals) => intervals.count(),
            Kept::Specimens(specimens) => specimens.count(),
            Kept::Runs { runs, .. } => runs.count(),
        }
    }

    /// The watch on the uncensored readings, which has their classical figures.
    pub const fn watch(&self) -> &Watch {
        &self.watch
    }

    /// Repeats as intervals, for an explicit grid.
    pub fn intervals(&self) -> Option<Intervals> {
        match &self.kept {
            Kept::Exact => Some((*self.watch.readings()).into()),
            Kept::Inexact(intervals) => Some(intervals.clone()),
            _ => None,
        }
    }

    /// What is in doubt about the model, and which priors the readings contradict.
    ///
    /// For runs, drift is that of their means.
    pub fn doubts(&self, model: &Model) -> (Doubts, Conflict) {
        let doubts = match &self.kept {
            Kept::Inexact(_) => self.doubts_under_posterior(model),
            Kept::Runs { means, .. } => Doubts { drift: means.drift(), ..self.watch.doubts() },
            _ => self.watch.doubts(),
        };
        // Readings that give no answer without the priors cannot contradict them.
        (doubts, model.conflict(self).unwrap_or_default())
    }

    #[inline(never)]
    fn doubts_under_posterior(&self, model: &Model) -> Doubts {
        match &model.posterior(self) {
            Ok(posterior) => posterior.with_joint(|joint| self.watch.doubts_under(joint)),
            Err(_) => self.watch.doubts(),
        }
    }

    #[inline(never)]
    fn push_value(&mut self, side: Side, value: Value) -> Result<(), Error> {
        // On the log scale a displayed zero is censored too, below half a step.
        let is_zero = self.scale() == Scale::Log && self.step().is_some() && value.to_f32() == 0.0;
        let is_censored = side != Side::At || is_zero;
        match &mut self.kept {
            Kept::Inexact(intervals) if !is_censored => {
                self.watch.admits(value)?;
                intervals.push_on(side, value)?;
            }
            Kept::Inexact(intervals) => intervals.push_on(side, value)?,
            _ if !is_censored => {}
            Kept::Exact => self.censor(side, value)?,
            _ => return Err(Error::CensoredInGroup),
        }
        if is_censored {
            self.watch.push_censored();
            return Ok(());
        }
        self.watch.push(value)
    }

    /// The first censored reading turns exact ones into intervals.
    #[cold]
    #[inline(never)]
    fn censor(&mut self, side: Side, value: Value) -> Result<(), Error> {
        let mut intervals = Intervals::from(*self.watch.readings());
        intervals.push_on(side, value)?;
        self.kept = Kept::Inexact(intervals);
        Ok(())
    }
}

impl<const SIZES: usize> Data for Series<SIZES> {
    type Terms<'a> = AnyTerms<'a>;

    #[inline(never)]
    fn posterior<'a>(&'a self, model: &Model<'a>) -> Result<Posterior<AnyTerms<'a>>, Error> {
        let readings: &Readings = self.watch.readings();
        match &self.kept {
            Kept::Exact if matches!(model.mu, Prior::Reference | Prior::Normal { .. }) => {
                any(readings, model, AnyTerms::Exact)
            }
            // Other priors on mu have no closed form, and need a grid in each row.
            Kept::Exact => {
                Ok(posterior_of_cells(model, &readings.plain().into(), &[], readings.worth())?
                    .with_terms(AnyTerms::Inexact))
            }
            Kept::Inexact(intervals) => any(intervals, model, AnyTerms::Inexact),
            Kept::Specimens(specimens) => any(specimens, model, AnyTerms::Pooled),
            Kept::Runs { runs, .. } => any(runs, model, AnyTerms::Nested),
        }
    }
}

/// Each summary's fit has a stack frame of its own, so that their sizes do not add up.
#[inline(never)]
fn any<'a, D: Data>(
    data: &'a D,
    model: &Model<'a>,
    wrap: fn(D::Terms<'a>) -> AnyTerms<'a>,
) -> Result<Posterior<AnyTerms<'a>>, Error> {
    Ok(data.posterior(model)?.with_terms(wrap))
}

/// The posterior of runs has the repeatability as its sigma. These give the other two SDs.
impl Posterior<AnyTerms<'_>> {
    /// The posterior whose sigma is the SD of the run effect.
    pub fn of_run_effect(&self) -> Result<Self, Error> {
        let &AnyTerms::Nested(terms) = self.terms() else { return Err(Error::TooFewRuns) };
        Ok(self.clone().with_terms(|_| terms).between_run()?.with_terms(AnyTerms::Nested))
    }

    /// The posterior whose sigma is the whole SD of one new reading: for runs, the within-laboratory
    /// SD. It answers for mu and future readings.
    pub fn of_new_reading(&self) -> Result<Self, Error> {
        self.clone().into_whole()
    }
}
