//! The answer by the device's own `f32` code.

use bayeslet_core::precision::{self as core, Error as CoreError, Grouping, Posterior, Terms};
use rand_core::SeedableRng;
use rand_distr::weighted::WeightedIndex;
use rand_distr::{Distribution, Uniform};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::device::Device;
use super::plots::{self, FUTURES};
use super::tolerance::{self, PROBABILITY, SHARE};
use super::{
    Analysis, Assessment, Axis, Error, Estimate, Limit, Marginal, Method, Name, Options, Plots,
    Range, Surface,
};
use crate::{Flag, FlagKind, Summary};

/// The answer on the grid that places itself.
pub(super) fn placed(device: &Device, options: &Options) -> Result<Analysis, Error> {
    if let Some(error) = &device.unfit {
        return Err(error.clone());
    }
    let (posterior, level) = (device.model.posterior(&*device.series)?, options.level as f32);
    let mut estimates = vec![sd(Name::Sigma, &posterior, options)?];
    let plots = options.plots.then(|| sigma_plot(&posterior, options)).transpose()?;
    if device.series.grouping() == Grouping::Specimens {
        return Ok(Analysis { plots, ..Analysis::new(device.count, Method::Core, estimates) });
    }
    let whole = posterior.of_new_reading()?;
    let joint = whole.joint();
    let offsets = [joint.mu_offset(level)?, joint.next_offset(level)?];
    estimates.extend(mu_and_next(offsets, whole.origin(), device));
    if device.series.grouping() == Grouping::Runs {
        let between = posterior.of_run_effect()?.sigma(level)?.into();
        estimates.push(Estimate::new(Name::Between("run".into()), between));
        estimates.push(sd(Name::WithinLab, &whole, options)?);
    }
    let (lower, upper) = joint.tolerance_range(SHARE as f32, PROBABILITY as f32)?;
    Ok(Analysis {
        tolerance_range: Some(Range { lower: device.widen(lower), upper: device.widen(upper) }),
        plots: plots.map(|plots| with_mu(plots, &whole, device, options)).transpose()?,
        ..Analysis::new(device.count, Method::Core, estimates)
    })
}

/// What a posterior says of its sigma.
fn sd<T: Terms>(name: Name, of: &Posterior<T>, options: &Options) -> Result<Estimate, Error> {
    let level = options.level as f32;
    Ok(Estimate {
        summary: of.sigma(level)?.into(),
        cv: of.joint().cv(level).ok().map(Summary::from),
        assessment: assess(options.limit_on(&name), |limit| of.assess(limit, level))?,
        name,
    })
}

fn mu_and_next(offsets: [core::Summary; 2], origin: core::Value, device: &Device) -> [Estimate; 2] {
    let anchor = device.anchor(origin);
    let [mu, next] = offsets.map(|offset| Summary::from(offset).map(|offset| anchor + offset));
    [Estimate::new(Name::Mu, mu), Estimate::new(Name::Next, next.map(|next| device.reading(next)))]
}

fn sigma_plot<T: Terms>(posterior: &Posterior<T>, options: &Options) -> Result<Plots, Error> {
    let points = plots::sigma_points(&posterior.sigma(0.95)?.into());
    let density = points.iter().map(|&at| posterior.sigma_density(at as f32).into()).collect();
    let sigma = Marginal::of_sigma(points, density, &options.sigma_prior);
    Ok(Plots { sigma, mu: None, joint: None, futures: Vec::new() })
}

/// Adds the plots of mu and of future readings.
fn with_mu<T: Terms>(
    mut plots: Plots,
    posterior: &Posterior<T>,
    device: &Device,
    options: &Options,
) -> Result<Plots, Error> {
    let (joint, anchor) = (posterior.joint(), device.anchor(posterior.origin()));
    let mus =
        plots::mu_points(&Summary::from(joint.mu_offset(0.95)?).map(|offset| anchor + offset));
    let half_step = 0.5 * (mus[1] - mus[0]);
    let below = |mu: f64| joint.probability_mu_below((mu - anchor) as f32).map_or(0.0, f64::from);
    let density = mus
        .iter()
        .map(|mu| (below(mu + half_step) - below(mu - half_step)).max(0.0) / (2.0 * half_step));
    plots.mu = Some(Marginal::of_mu(mus.clone(), density.collect(), &options.mu_prior));

    let sigmas = plots::sigma_points(&posterior.sigma(0.95)?.into());
    let mut density = Vec::new();
    for &sigma in &sigmas {
        let along = posterior.joint_density_at(sigma as f32)?;
        density.extend(mus.iter().map(|mu| f64::from(along((mu - anchor) as f32))));
    }
    plots.joint = Some(Surface { mu: mus, sigma: sigmas, density });

    let mut rng = Xoshiro256PlusPlus::seed_from_u64(options.seed);
    let draws = (0..FUTURES).filter_map(|_| posterior.draw(&mut rng).ok());
    plots.futures = draws.map(|draw| (device.widen(draw.mu()), draw.sigma().into())).collect();
    Ok(plots)
}

/// The answer on the caller's grid.
pub(super) fn explicit(
    device: &Device,
    mu: Axis,
    sigma: Axis,
    options: &Options,
) -> Result<Analysis, Error> {
    if let Some(error) = &device.unfit {
        return Err(error.clone());
    }
    let intervals = device.series.intervals().ok_or(CoreError::NoCommonMean)?;
    if mu.points.max(sigma.points) > Axis::MAX_POINTS {
        return Err(Error::Options("an axis of the grid takes at most 2001 points"));
    }
    let narrow = |axis: Axis, narrow: &dyn Fn(f64) -> core::Value| core::Axis {
        low: narrow(axis.low),
        high: narrow(axis.high),
        points: axis.points as u16,
    };
    let (mus, sigmas) =
        (narrow(mu, &|mu| device.narrow(mu)), narrow(sigma, &core::Value::from_f64));
    let mut table = vec![0.0; mu.points * sigma.points];
    let posterior = device.model.posterior_on(&intervals, mus, sigmas, &mut table)?;

    let level = options.level as f32;
    let mut estimates = vec![Estimate {
        cv: posterior.cv(level).ok().map(Summary::from),
        assessment: assess(options.limit, |limit| posterior.assess(limit, level))?,
        ..Estimate::new(Name::Sigma, posterior.sigma(level)?.into())
    }];
    let offsets = [posterior.mu_offset(level)?, posterior.next_offset(level)?];
    estimates.extend(mu_and_next(offsets, posterior.origin(), device));
    let mut analysis = Analysis::new(device.count, Method::Core, estimates);
    analysis.flags = grid_flags(posterior.faults());

    let draws = draw_cells(posterior.probabilities(), mu, sigma, options.seed)?;
    analysis.tolerance_range = Some(tolerance::range(&draws, options.log));
    analysis.plots = options.plots.then(|| {
        let sigmas: Vec<f64> = draws.iter().map(|draw| draw.1).collect();
        Plots::of_draws(&sigmas, &draws, options)
    });
    Ok(analysis)
}

/// Draws of (mu, sigma), each spread evenly over the cell of a point of the grid.
fn draw_cells(
    table: &[f32],
    mu: Axis,
    sigma: Axis,
    seed: u64,
) -> Result<Vec<(f64, f64)>, CoreError> {
    let cells = WeightedIndex::new(table.iter().map(|&p| f64::from(p)))
        .map_err(|_| CoreError::InvalidGrid)?;
    let within = Uniform::new(-0.5, 0.5).map_err(|_| CoreError::InvalidGrid)?;
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    let at = |axis: Axis, place: f64| {
        axis.low + (axis.high - axis.low) * (place / (axis.points - 1) as f64).clamp(0.0, 1.0)
    };
    let draw = |_| {
        let cell = cells.sample(rng);
        let (row, column) = ((cell / mu.points) as f64, (cell % mu.points) as f64);
        (at(mu, column + within.sample(rng)), at(sigma, row + within.sample(rng)))
    };
    Ok((0..40_000).map(draw).collect())
}

fn grid_flags(faults: core::GridFaults) -> Vec<Flag> {
    let edge = "The answer lies at the edge of the grid, which cuts it off. Widen the grid, or give \
                none and let it place itself.";
    let coarse = "The grid is too coarse: one point holds most of the answer. Refine the grid, or give \
                  none and let it place itself.";
    let flags =
        [(faults.edge, FlagKind::GridEdge, edge), (faults.coarse, FlagKind::CoarseGrid, coarse)];
    flags
        .into_iter()
        .filter(|flag| flag.0)
        .map(|(_, kind, message)| Flag::new(kind, message))
        .collect()
}

fn assess(
    limit: Option<Limit>,
    by: impl Fn(core::Limit) -> Result<core::Assessment, CoreError>,
) -> Result<Option<Assessment>, CoreError> {
    limit.map(|limit| by(limit.into()).map(Assessment::from)).transpose()
}
