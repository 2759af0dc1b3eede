//! What the instrument says of its precision.

use crate::error::Result;
use crate::number::Rounded;
use bayeslet_core::precision::{
    AnyTerms, Conflict, Doubts, Error, Grouping, Joint, Limit, Model, Readings, Scale, Series,
    Summary, Value, Verdict,
};
use bayeslet_core::wire::{Brief, Health};
use defmt::{info, warn};

type Posterior<'a> = bayeslet_core::precision::Posterior<AnyTerms<'a>>;

const LEVEL: f32 = 0.95;

/// Logs sigma alone, which is cheap enough to follow a reading.
#[inline(never)]
pub fn progress(model: &Model, series: &Series) {
    let count = series.count();
    let plural = if count == 1 { "" } else { "s" };
    match ask(model, series, |posterior| Ok(posterior.sigma(LEVEL)?)) {
        Ok(sigma) => {
            let [median, lower, upper] = [sigma.median, sigma.lower, sigma.upper].map(Rounded::new);
            info!(
                "after {} reading{=str}: sigma {} ({} to {})",
                count, plural, median, lower, upper
            );
        }
        Err(why) => info!("after {} reading{=str}: no answer yet ({=str})", count, plural, why.0),
    }
}

/// What a frame carries beside the running summary, if the readings give an answer yet.
pub fn brief(model: &Model, series: &Series) -> Option<Brief> {
    ask(model, series, |posterior| Ok(Brief::new(&posterior.report(LEVEL)?, LEVEL))).ok()
}

/// The verdict on the limit and the flags, for a frame.
#[inline(never)]
pub fn health(model: &Model, series: &Series, limit: Option<Limit>) -> Health {
    let assess = |limit| ask(model, series, |posterior| Ok(posterior.assess(limit, LEVEL)?)).ok();
    let verdict = limit.and_then(assess).map(|assessment| assessment.verdict);
    let (doubts, conflict) = series.doubts(model);
    Health { verdict, ..Health::UNKNOWN }.with_doubts(doubts, conflict)
}

/// Logs the Allan deviation at each octave, and the best length to average.
#[inline(never)]
pub fn stability(readings: &Readings) -> Result {
    let best = readings.averages().best().ok_or(Error::TooFewReadings)?;
    for average in readings.averages() {
        let allan = average.allan(LEVEL)?;
        let [deviation, lower, upper] =
            [average.deviation, allan.lower, allan.upper].map(Rounded::new);
        info!(
            "  means of {}: Allan deviation {} ({} to {})",
            average.readings, deviation, lower, upper
        );
    }
    info!("  best to average {} readings", best.readings);
    Ok(())
}

/// Logs the whole report. For runs, the CV and a limit are those of the repeatability.
pub fn full(model: &Model, series: &Series, limit: Option<Limit>) -> Result {
    ask(model, series, |posterior| {
        describe_sigma(posterior, series.scale())?;
        match series.grouping() {
            Grouping::Repeats => describe_mu(posterior, series.scale()),
            Grouping::Specimens => Ok(()),
            Grouping::Runs => describe_runs(posterior, series.scale()),
        }
    })?;
    if let Some(worth) = series.worth().filter(|worth| worth.correlated) {
        info!("  they are worth about {} independent ones", (worth.readings + 0.5) as u32);
    }
    warn_of(series.doubts(model));
    limit.map_or(Ok(()), |limit| ask(model, series, |posterior| verdict(posterior, limit)))
}

/// Puts one question to the posterior. Each has its own stack frame, to fit the smallest board.
#[inline(never)]
fn ask<T>(
    model: &Model,
    series: &Series,
    question: impl FnOnce(&Posterior) -> Result<T>,
) -> Result<T> {
    question(model.posterior(series).as_ref().map_err(|&error| error)?)
}

#[inline(never)]
fn describe_runs(repeatability: &Posterior, scale: Scale) -> Result {
    show_spread("between-run SD", repeatability.of_run_effect()?.sigma(LEVEL)?);
    let within_lab = repeatability.of_new_reading()?;
    show_spread("within-lab SD", within_lab.sigma(LEVEL)?);
    describe_mu(&within_lab, scale)
}

#[inline(never)]
fn describe_sigma(posterior: &Posterior, scale: Scale) -> Result {
    let of = if scale == Scale::Log { "; sigma and mu are of their logarithms" } else { "" };
    info!("Precision from {} readings{=str}", posterior.count(), of);
    show_spread("sigma", posterior.sigma(LEVEL)?);
    if let Ok(cv) = posterior.with_joint(|joint| joint.cv(LEVEL)) {
        show_spread("CV in percent", cv);
    }
    Ok(())
}

/// Logs mu and the future readings.
fn describe_mu(posterior: &Posterior, scale: Scale) -> Result {
    posterior.with_joint(|joint| describe_joint(joint, posterior.origin(), scale))
}

fn describe_joint(joint: &Joint<AnyTerms>, origin: Value, scale: Scale) -> Result {
    let offset = joint.mu_offset(LEVEL)?;
    // Offsets from the origin keep the digits that an `f32` of mu would lose.
    let (origin, next) = if scale == Scale::Linear {
        show_place("mu", origin, offset);
        (origin, joint.next_offset(LEVEL)?)
    } else {
        show_place("mu", libm::logf(origin.to_f32()).into(), offset);
        (0.0.into(), joint.next(LEVEL)?)
    };
    let scale = show_place("next reading", origin, next);
    if let Ok((low, high)) = joint.tolerance_range(LEVEL, LEVEL) {
        let [low, high] = [low, high].map(|end| Rounded::sum(end, 0.0, scale));
        info!("  95% of future readings, with 95% probability: {} to {}", low, high);
    }
    Ok(())
}

#[inline(never)]
fn verdict(posterior: &Posterior, limit: Limit) -> Result {
    let assessment = posterior.assess(limit, LEVEL)?;
    let (name, bound) = match limit {
        Limit::Sd(sd) => ("sigma", sd),
        Limit::Cv(percent) => ("the CV", percent),
    };
    let word = match assessment.verdict {
        Verdict::Pass => "pass",
        Verdict::Fail => "fail",
        Verdict::Undecided => "undecided",
    };
    let probability = Rounded::sum(0.0.into(), assessment.probability, 10.0);
    let bound = Rounded::new(bound).trimmed();
    info!(
        "  verdict: {=str}; {=str} is at most {} with probability {}",
        word, name, bound, probability
    );
    if let Some(more) = assessment.more_readings {
        info!("  about {} more readings give an even chance of a verdict", more);
    }
    Ok(())
}

fn warn_of((doubts, conflict): (Doubts, Conflict)) {
    if let Some(reading) = doubts.outlier {
        let reading = Rounded::sum(reading, 0.0, 0.0).trimmed();
        warn!("outlier: {} lies far from the other readings, and is still counted", reading);
    }
    if doubts.drift {
        warn!("drift: the readings follow a trend, or wander for as long as they were watched");
    }
    if doubts.correlated {
        warn!("correlated: neighbours are alike, as behind a filter; the intervals allow for it");
    }
    if doubts.constant {
        warn!("constant: all the readings are the same, as those of a dead input would be");
    }
    if doubts.coarse_resolution.is_some() {
        warn!("coarse-resolution: the readings take few values, so give the display's step");
    }
    if conflict.mu {
        warn!("prior-conflict: the readings contradict the prior of mu");
    }
    if conflict.sigma {
        warn!("prior-conflict: the readings contradict the prior of sigma");
    }
}

fn show_spread(name: &str, summary: Summary) {
    show(name, summary, Rounded::new);
}

/// Returns the scale that set the decimal places.
fn show_place(name: &str, origin: Value, offset: Summary) -> f32 {
    let scale = offset.median - offset.lower;
    show(name, Summary { mean: None, ..offset }, |offset| Rounded::sum(origin, offset, scale));
    scale
}

fn show(name: &str, summary: Summary, round: impl Fn(f32) -> Rounded) {
    let [median, lower, upper] = [summary.median, summary.lower, summary.upper].map(&round);
    match summary.mean.map(round) {
        Some(mean) => {
            info!(
                "  {=str}: median {}, 95% interval {} to {}, mean {}",
                name, median, lower, upper, mean
            );
        }
        None => info!("  {=str}: median {}, 95% interval {} to {}", name, median, lower, upper),
    }
}
