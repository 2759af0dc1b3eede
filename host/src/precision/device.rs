//! Feeds a sample to the core's series, as a device would.

use bayeslet_core::precision::{Error as CoreError, Grouping, Model, Series, Side, Value, Worth};

use super::{Classical, Design, Error, Noise, Options, Sample, order};
use crate::input::Reading;

/// Room for every size of run that ten million readings can have.
const RUN_SIZES: usize = 4500;

/// What a device would hold after the sample.
pub(super) struct Device<'a> {
    pub model: Model<'a>,
    /// Without the readings that it refused, if `unfit` is set.
    pub series: Box<Series<RUN_SIZES>>,
    /// Why the series could not take every reading.
    pub unfit: Option<Error>,
    pub count: usize,
    /// Whether repeats were sorted, so that their order says nothing.
    pub is_sorted: bool,
    /// Taken from every reading before it is narrowed.
    shift: f64,
    log: bool,
}

impl<'a> Device<'a> {
    pub fn new(sample: &Sample, options: &'a Options) -> Result<Self, Error> {
        let shift = shift(sample, options)?;
        let model = Model {
            mu: options.mu_prior.narrowed(shift),
            sigma: options.sigma_prior.narrowed(0.0),
        };
        model.mu.check().and(model.sigma.check())?;

        let grouping = match sample.design {
            Design::Repeats => Grouping::Repeats,
            Design::Specimens(_) => Grouping::Specimens,
            Design::Runs(_) => Grouping::Runs,
        };
        let step = options.resolution.map(|step| step as f32);
        let series = Box::new(Series::new(grouping, options.scale(), step));
        let (count, log) = (sample.readings.len(), options.log);
        let is_sorted = grouping == Grouping::Repeats && order::is_sorted(sample.readings);
        let mut device = Self { model, series, unfit: None, count, is_sorted, shift, log };
        sample.try_each_group(|places| {
            for index in places {
                let reading = sample.readings[index];
                let refused = |cause| Error::Reading { index, value: reading.number(), cause };
                device.push(reading).map_err(refused)?;
            }
            device.series.end_group().map_err(Error::from)
        })?;
        if device.is_sorted || options.noise == Noise::Independent {
            device.series.forget_order();
        }
        if grouping != Grouping::Repeats && device.series.watch().pooled().degrees_of_freedom() == 0
        {
            return Err(device.unfit.map_or(Error::NoRepeats, |_| CoreError::AllCensored.into()));
        }
        Ok(device)
    }

    fn push(&mut self, reading: Reading) -> Result<(), CoreError> {
        let side = match reading {
            Reading::Value(_) => Side::At,
            Reading::Below(_) => Side::Below,
            Reading::Above(_) => Side::Above,
        };
        match self.series.push(side, self.narrow(reading.number())) {
            Err(CoreError::CensoredInGroup)
                if self.log && side != Side::At && reading.number() <= 0.0 =>
            {
                return Err(CoreError::NotPositive);
            }
            Err(CoreError::CensoredInGroup) => self.unfit = Some(Error::CensoredGroups),
            Err(CoreError::NoRoom) => self.unfit = Some(CoreError::NoRoom.into()),
            other => other?,
        }
        Ok(())
    }

    /// The core's summary of the sample, in classical terms.
    pub fn classical(&self) -> Option<Classical> {
        let (watch, within) = (self.series.watch(), self.series.watch().pooled());
        let mean = watch.readings().mean().map(|mean| mean.to_f64() + self.shift);
        let (sd, degrees_of_freedom) = (within.sd()?.into(), within.degrees_of_freedom());
        let is_censored = watch.is_censored() || self.unfit.is_some();
        (!is_censored).then_some(Classical { mean, sd, degrees_of_freedom })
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

/// What repeats are worth in independent readings, as a device would find it.
pub(crate) fn worth(readings: &[Reading], log: bool, resolution: Option<f64>) -> Option<Worth> {
    let options = Options { log, resolution, ..Options::default() };
    Device::new(&Sample::repeats(readings), &options).ok()?.series.worth()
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
