//! The answer by NUTS in `f64`, which checks the core and takes over where it cannot go.

mod density;
mod dual;
mod group;
mod priors;
mod serial;

use bayeslet_core::precision::{Error as CoreError, Readings, Value, Worth};

pub(crate) use group::Moments;
pub(super) use group::{Group, exact_groups, origin};
pub(super) use priors::{ln_prior, table_ln_density};
pub(super) use serial::Serial;

use super::device::Device;
use super::model::{Description, Sampled};
use super::{Analysis, Design, Error, Method, Options, Sample};
use crate::mcmc::{self, LogDensity, Sampling};
use crate::{Flag, FlagKind};
use density::Density;

/// The most coordinates. Each specimen or run with rounded or censored readings has one.
const MAX_DIMENSION: usize = 20_000;

/// A posterior that says what its draws stand for. The core need not have it.
pub(super) trait Model: LogDensity {
    fn describe(&self) -> Description;
}

pub(super) fn analyse(
    sample: &Sample,
    device: &Device,
    options: &Options,
) -> Result<Sampled, Error> {
    has_posterior(device)?;
    let rough = Group::all(sample, options.log, options.resolution, f64::MAX);
    let (squares, degrees) = rough.iter().fold((0.0, 0.0), |sum, group| {
        (sum.0 + group.rough.squares, sum.1 + group.rough.count - 1.0)
    });
    let step = step_on_scale(&rough, sample, options);
    let sd = guess_sigma((squares / f64::max(degrees, 1.0)).sqrt().max(0.3 * step), options);

    let mut groups = Group::all(sample, options.log, options.resolution, sd);
    let all = groups.len();
    if matches!(sample.design, Design::Specimens(_)) {
        groups.retain(Group::bounds_its_mean);
    }
    let silent = all - groups.len();
    let density =
        Density::new(groups, origin(sample, options.log), &sample.design, sd, step, options)
            .worth(device.series.worth());
    let mut sampled = run(&density, device.count, options)?;
    if silent > 0 {
        let message = format!(
            "{silent} of the {all} specimens have only censored readings. Their level is unknown, so they \
             say nothing about sigma."
        );
        sampled.analysis.flags.push(Flag::new(FlagKind::CensoredSpecimens, message));
    }
    Ok(sampled)
}

pub(super) fn analyse_summary(
    count: u32,
    mean: f64,
    sd: f64,
    worth: Worth,
    options: &Options,
) -> Result<Analysis, Error> {
    if options.resolution.is_some() {
        return Err(Error::Options("a display step needs the readings, not their summary"));
    }
    let readings = Readings::from_summary(count, Value::from_f64(mean), sd as f32)?;
    options.mu_prior.narrowed(0.0).check()?;
    bayeslet_core::precision::Model::new()
        .with_sigma(options.sigma_prior.narrowed(0.0))
        .posterior(&readings)?;
    let exact = Moments { count: count.into(), mean: 0.0, squares: sd * sd * f64::from(count - 1) };
    let group = Group { exact, intervals: Vec::new(), rough: exact, bounded: exact.count };
    let density =
        Density::new(vec![group], mean, &Design::Repeats, guess_sigma(sd, options), 0.0, options);
    Ok(run(&density.worth(Some(worth)), count as usize, options)?.analysis)
}

/// NUTS would wander for ever on an improper posterior. The core knows which data leave it so.
fn has_posterior(device: &Device) -> Result<(), Error> {
    let refusal = device.model.posterior(&*device.series).err();
    let refusal = refusal.filter(|&cause| cause != CoreError::OutOfRange).map(Error::from);
    refusal.filter(|error| !error.is_limit_of_core()).map_or(Ok(()), Err)
}

/// The display step on the model's scale, as the default prior takes it: at the geometric mean of
/// repeats, and as a root mean square over the degrees of freedom of groups.
fn step_on_scale(groups: &[Group], sample: &Sample, options: &Options) -> f64 {
    let step = options.resolution.unwrap_or(0.0);
    if !options.log || step == 0.0 {
        return step;
    }
    let origin = origin(sample, true);
    let weight = |group: &Group| {
        if sample.design == Design::Repeats { 1.0 } else { (group.exact.count - 1.0).max(0.0) }
    };
    let squares: f64 = groups
        .iter()
        .map(|group| weight(group) * (step / (origin + group.exact.mean).exp()).powi(2))
        .sum();
    (squares / groups.iter().map(weight).sum::<f64>()).sqrt()
}

/// The sample's SD, or the prior's centre if it has none.
fn guess_sigma(sd: f64, options: &Options) -> f64 {
    if sd > 0.0 {
        sd
    } else {
        priors::rough_log_moments(&options.sigma_prior).map_or(1.0, |prior| prior.0.exp())
    }
}

/// Samples any model, of `count` readings.
pub(super) fn run(model: &impl Model, count: usize, options: &Options) -> Result<Sampled, Error> {
    let dimension = model.centre().len();
    if dimension > MAX_DIMENSION {
        return Err(Error::Options(
            "NUTS takes at most 20,000 specimens or runs with rounded or censored readings",
        ));
    }
    // Draws are cheap in few dimensions, and the ends of an interval need many.
    let draws = options.draws.unwrap_or((100_000 / dimension).clamp(500, 10_000));
    let sampling = Sampling {
        draws,
        warmup: 500,
        doublings: 2,
        target_accept: 0.9,
        seed: options.seed,
        ..Sampling::default()
    };
    let run = mcmc::sample(model, &sampling, &|_| {})?;
    let mut sampled = model.describe().summarise(&run.draws, Method::Nuts, count, options)?;
    sampled.analysis.diagnostics = Some(run.diagnostics);
    sampled.analysis.flags = run.diagnostics.flags();
    Ok(sampled)
}
