//! Feeds a sample to the core's running summaries, as a device would.

use bayeslet_core::precision::{
    Error as CoreError, Intervals, Model, Readings, Runs, Scale, Specimens, Value, Watch,
};

use super::{Classical, Design, Error, Options, Prior, Sample};
use crate::input::Reading;

/// Room for every size of run that ten million readings can have.
const RUN_SIZES: usize = 4500;

/// The running summary that suits a sample.
pub(super) enum Tally {
    Exact(Readings),
    Inexact(Box<Intervals>),
    Specimens(Specimens),
    Runs(Box<Runs<RUN_SIZES>>),
}

/// What a device would hold after the sample.
pub(super) struct Device<'a> {
    pub model: Model<'a>,
    /// Of the uncensored readings alone, if `unfit` is set.
    pub tally: Tally,
    /// Why the tally could not take every reading.
    pub unfit: Option<Error>,
    pub watch: Watch,
    /// For runs, a watch on their means.
    pub run_means: Watch,
    pub count: usize,
    /// Taken from every reading before it is narrowed.
    shift: f64,
    within: Specimens,
    censored: bool,
    log: bool,
}

impl<'a> Device<'a> {
    pub fn new(sample: &Sample, options: &'a Options) -> Result<Self, Error> {
        let (scale, shift) = (options.scale(), shift(sample, options)?);
        let model = Model {
            mu: options.mu_prior.narrowed(shift),
            sigma: options.sigma_prior.narrowed(0.0),
        };
        model.mu.check().and(model.sigma.check())?;

        let (mut watch, mut intervals) = (Watch::on(scale), Intervals::on(scale));
        let (mut within, mut runs) = (Specimens::on(scale), Runs::on(scale));
        if let Some(step) = options.resolution.map(|step| step as f32) {
            (watch, intervals) = (watch.with_step(step), intervals.with_step(step));
            (within, runs) = (within.with_step(step), runs.with_step(step));
        }
        let censored = sample.is_censored();
        let closed_form = matches!(options.mu_prior, Prior::Reference | Prior::Normal { .. });
        let tally = match sample.design {
            Design::Repeats if closed_form && !censored && options.resolution.is_none() => {
                Tally::Exact(Readings::new())
            }
            Design::Repeats => Tally::Inexact(Box::new(intervals)),
            Design::Specimens(_) => Tally::Specimens(within),
            Design::Runs(_) => Tally::Runs(Box::new(runs)),
        };
        let (count, log, run_means) =
            (sample.readings.len(), options.log, Watch::on(Scale::Linear));
        let mut device = Self {
            model,
            tally,
            unfit: None,
            watch,
            run_means,
            count,
            shift,
            within,
            censored,
            log,
        };
        sample.try_each_group(|places| {
            for index in places {
                let (reading, step) = (sample.readings[index], options.resolution);
                device.push(reading, step).map_err(|cause| Error::Reading {
                    index,
                    value: reading.number(),
                    cause,
                })?;
            }
            device.end_group().map_err(Error::from)
        })?;
        if sample.design != Design::Repeats && device.within.degrees_of_freedom() == 0 {
            return Err(if censored { CoreError::AllCensored.into() } else { Error::NoRepeats });
        }
        Ok(device)
    }

    fn push(&mut self, reading: Reading, step: Option<f64>) -> Result<(), CoreError> {
        let value = self.narrow(reading.number());
        let displayed_zero = self.log && step.is_some() && reading.number() == 0.0;
        if matches!(reading, Reading::Value(_)) && !displayed_zero {
            self.watch.push(value)?;
        } else {
            self.watch.push_censored();
            self.censored = true;
        }
        match (&mut self.tally, reading) {
            (Tally::Inexact(intervals), _) => {
                let pushed = match reading {
                    Reading::Value(_) => intervals.push(value),
                    Reading::Below(_) => intervals.push_below(value),
                    Reading::Above(_) => intervals.push_above(value),
                };
                match pushed {
                    Err(CoreError::NoRoom) => self.unfit = Some(CoreError::NoRoom.into()),
                    other => other?,
                }
            }
            _ if self.log && reading.number() <= 0.0 && !displayed_zero => {
                return Err(CoreError::NotPositive);
            }
            _ if self.censored => self.unfit = Some(Error::CensoredGroups),
            _ => {}
        }
        Ok(())
    }

    fn end_group(&mut self) -> Result<(), CoreError> {
        let group = *self.watch.readings();
        let Some(mean) = group.mean() else { return Ok(()) };
        self.within.add(&group)?;
        match &mut self.tally {
            Tally::Exact(readings) => *readings = group,
            Tally::Inexact(_) => {}
            Tally::Specimens(specimens) => specimens.add(&self.watch.end_group()?)?,
            Tally::Runs(runs) => {
                runs.add(&self.watch.end_group()?)?;
                self.run_means.push(mean)?;
            }
        }
        Ok(())
    }

    /// The core's summary of the sample, in classical terms.
    pub fn classical(&self) -> Option<Classical> {
        let mean = self.watch.readings().mean().map(|mean| mean.to_f64() + self.shift);
        let (sd, degrees_of_freedom) = (self.within.sd()?.into(), self.within.degrees_of_freedom());
        (!self.censored).then_some(Classical { mean, sd, degrees_of_freedom })
    }

    pub fn narrow(&self, value: f64) -> Value {
        Value::from_f64(value - self.shift)
    }

    pub fn widen(&self, value: Value) -> f64 {
        value.to_f64() + self.shift
    }

    /// The origin on the model's scale.
    pub fn anchor(&self, origin: Value) -> f64 {
        if self.log { origin.to_f64().ln() } else { self.widen(origin) }
    }

    /// The reading that a value on the model's scale stands for.
    pub fn reading(&self, value: f64) -> f64 {
        if self.log { value.exp().min(f64::MAX) } else { value }
    }
}

/// Checks that the sample fits `f32`, and gives what to take from each reading so that it keeps every
/// bit: the part of a common offset that lies below the 24 bits of one float.
fn shift(sample: &Sample, options: &Options) -> Result<f64, Error> {
    if let Design::Specimens(labels) | Design::Runs(labels) = sample.design
        && labels.len() != sample.readings.len()
    {
        return Err(Error::Labels { readings: sample.readings.len(), labels: labels.len() });
    }
    let (mut lowest, mut highest) = (f64::INFINITY, f64::NEG_INFINITY);
    for (index, value) in sample.readings.iter().map(|reading| reading.number()).enumerate() {
        if !value.is_finite() {
            return Err(Error::Reading { index, value, cause: CoreError::NotFinite });
        } else if value.abs() > 1e30 || (options.log && value > 0.0 && value < 1e-30) {
            return Err(Error::Magnitude(value));
        }
        (lowest, highest) = (lowest.min(value), highest.max(value));
    }
    let size = lowest.abs().max(highest.abs());
    if sample.readings.is_empty() {
        Err(CoreError::TooFewReadings.into())
    } else if size > 0.0 && size < 1e-30 {
        Err(Error::Magnitude(size))
    } else if options.log || highest - lowest > 1e-4 * size {
        Ok(0.0)
    } else {
        Ok(lowest - f64::from(lowest as f32))
    }
}
