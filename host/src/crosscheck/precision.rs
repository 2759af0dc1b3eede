//! The `f32` grid against NUTS.

use super::{Check, Comparison};
use crate::Summary;
use crate::precision::{self, Analysis, Error, Name, Options, Sample, Sampled};

/// Twenty checks of a sound grid all stay within this many standard errors 9,999 times in 10,000.
const STANDARD_ERRORS: f64 = 4.6;
/// The grid's own accuracy, as a share of an interval's width.
const GRID_ERROR: f64 = 0.005;

/// Compares the quantiles of every summary, and the probability of meeting each limit.
///
/// The core runs on the explicit grid of `options` if there is one. A figure that one side lacks
/// is NaN there, and fails. Both sides take what repeats are worth from the core, so that is checked
/// apart, by NUTS on the readings themselves.
pub fn precision(sample: &Sample, options: &Options) -> Result<Comparison, Error> {
    let (core, host) = precision::by_both_engines(sample, options)?;
    let comparison = compare(&core, &host, options);
    let Some([core, host]) = precision::by_both_noise_models(sample, options)? else {
        return Ok(comparison);
    };
    let checks = [comparison.checks, compare_noise(&core, &host)].concat();
    Ok(Comparison::new(
        checks,
        comparison.agree && host.converged(),
        [comparison.flags, host.flags].concat(),
    ))
}

/// The two noise models differ, so this is a check against gross errors: above all, that the core's
/// interval of one SD is at least a third as wide as that of NUTS.
fn compare_noise(core: &Analysis, host: &Analysis) -> Vec<Check> {
    let checks = |name: Name| {
        let [core, host] = [core, host].map(|side| side.estimate(&name).map(|one| one.summary));
        let (core, host) = core.zip(host)?;
        let (ours, theirs) = (core.upper - core.lower, host.upper - host.lower);
        let slack = if ours < theirs { theirs * (2.0 / 3.0) } else { ours * 0.95 };
        let check = |part, core, host, tolerance| Check {
            name: format!("noise.{name}.{part}"),
            core,
            host,
            tolerance,
        };
        Some([
            check("median", core.median, host.median, ours + theirs),
            check("width", ours, theirs, slack),
        ])
    };
    [Name::Sigma, Name::Mu].into_iter().filter_map(checks).flatten().collect()
}

fn compare(core: &Analysis, sampled: &Sampled, options: &Options) -> Comparison {
    let host = &sampled.analysis;
    let draws = host.diagnostics.map_or(1.0, |of| of.min_ess_bulk.min(of.min_ess_tail));
    let only_core = core.estimates.iter().filter(|one| host.estimate(&one.name).is_none());
    let (mut checks, mut probabilities) = (Vec::new(), Vec::new());
    for name in host.estimates.iter().chain(only_core).map(|estimate| &estimate.name) {
        let sides = [core, host].map(|side| side.estimate(name));
        let summaries = sides.map(|side| Some(side?.summary));
        let own = quantiles(&name.to_string(), summaries, sampled, options.level);
        checks.extend(own.clone());
        match sides.map(|side| side?.cv) {
            [None, None] => {}
            [None, _] | [_, None] if sampled.cv_is_marginal => {}
            cvs if options.log => {
                let cvs = quantiles(&name.cv(), cvs, sampled, options.level);
                checks.extend(cvs.into_iter().zip(&own).map(|(cv, sd)| lognormal(cv, sd)));
            }
            cvs => checks.extend(quantiles(&name.cv(), cvs, sampled, options.level)),
        }
        let within = sides.map(|side| Some(side?.assessment?.p_within_limit));
        if within != [None, None] {
            let [core, host] = within.map(|p| p.unwrap_or(f64::NAN));
            let limit = if *name == Name::Sigma { "within".into() } else { name.to_string() };
            let error = (core * (1.0 - core) / draws).sqrt();
            let tolerance = STANDARD_ERRORS * error + 0.5 * GRID_ERROR;
            probabilities.push(Check { name: format!("p_{limit}_limit"), core, host, tolerance });
        }
    }
    checks.extend(probabilities);
    Comparison::new(checks, host.converged(), [&core.flags[..], &host.flags].concat())
}

/// The checks of the core's and the host's summary of one name.
fn quantiles(name: &str, sides: [Option<Summary>; 2], sampled: &Sampled, level: f64) -> [Check; 3] {
    let [core, host] =
        sides.map(|side| side.map_or([f64::NAN; 3], |of| [of.lower, of.median, of.upper]));
    let trace = sampled.traces.iter().find(|trace| trace.0 == name);
    // Each end is held to its own side of the interval, since the two can differ widely.
    let (below, above, tail) = (host[1] - host[0], host[2] - host[1], 0.5 - 0.5 * level);
    let parts =
        [("lower", tail, below), ("median", 0.5, below.min(above)), ("upper", 1.0 - tail, above)];
    std::array::from_fn(|at| {
        let (part, p, reach) = parts[at];
        let tolerance = STANDARD_ERRORS * trace.map_or(0.0, |trace| trace.1.mcse_quantile(p))
            + GRID_ERROR * (2.0 * reach)
            + 2.0 * f64::EPSILON * host[1].abs();
        Check { name: format!("{name}.{part}"), core: core[at], host: host[at], tolerance }
    })
}

/// A CV on the log scale grows as exp(sd² / 2). So its tolerance is what that of the SD allows, and
/// it is compared only as far as `f32` can compute it.
fn lognormal(cv: Check, sd: &Check) -> Check {
    const GREATEST: f64 = 1e21;
    let at = |sd: f64| precision::cv(sd, 0.0, true);
    let [core, host] = [cv.core, cv.host].map(|cv| cv.clamp(0.0, GREATEST));
    let furthest = at(sd.host + sd.tolerance.copysign(core - host)).min(GREATEST);
    Check { core, host, tolerance: (furthest - at(sd.host).min(GREATEST)).abs(), ..cv }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Reading;
    use crate::precision::Prior;

    #[test]
    fn filtered_readings_that_count_as_independent_are_caught() {
        use rand_distr::{Distribution, StandardNormal};
        let rng: rand_xoshiro::Xoshiro256PlusPlus = rand_core::SeedableRng::seed_from_u64(1);
        let lagged = StandardNormal.sample_iter(rng).scan(0.0, |last, shock: f64| {
            *last = 0.9 * *last + shock;
            Some(Reading::Value(*last))
        });
        let (readings, options) = (lagged.take(400).collect::<Vec<_>>(), Options::default());
        let sample = Sample::repeats(&readings);
        let [sound, host] = precision::by_both_noise_models(&sample, &options).unwrap().unwrap();
        assert!(compare_noise(&sound, &host).iter().all(Check::agrees));
        let textbook = Options { noise: precision::Noise::Independent, level: 0.6827, ..options };
        let planted = compare_noise(&precision::analyse(&sample, &textbook).unwrap(), &host);
        assert!(planted.iter().any(|check| check.name == "noise.mu.width" && !check.agrees()));
    }

    #[test]
    fn planted_errors_are_caught() {
        let values = [4.0, 3.9, 4.0, 4.0, 4.7, 4.2];
        let by_core = |values: [f64; 6], options: &Options| {
            precision::analyse(&Sample::repeats(&values.map(Reading::Value)), options).unwrap()
        };
        let (readings, options) = (values.map(Reading::Value), Options::default());
        let (sound, host) =
            precision::by_both_engines(&Sample::repeats(&readings), &options).unwrap();
        assert!(compare(&sound, &host, &options).agree);

        // The divisor n for n − 1; a prior flat in sigma, as a lost Jacobian gives; an offset of 0.02.
        let mean = values.iter().sum::<f64>() / 6.0;
        let flat = Options { sigma_prior: Prior::HalfNormal { scale: 1e3 }, ..Options::default() };
        let without = |change: fn(&mut Analysis)| {
            let mut core = sound.clone();
            change(&mut core);
            core
        };
        let planted = [
            (without(|core| core.estimates[0].cv = None), "cv.median"),
            (without(|core| core.estimates[2].name = Name::WithinLab), "next.median"),
            (without(|core| core.estimates[2].name = Name::WithinLab), "within_lab.median"),
            (
                by_core(
                    values.map(|value| mean + (value - mean) * (5.0f64 / 6.0).sqrt()),
                    &options,
                ),
                "sigma.median",
            ),
            (by_core(values, &flat), "sigma.upper"),
            (by_core(values.map(|value| value + 0.02), &options), "mu.median"),
        ];
        for (core, name) in planted {
            let comparison = compare(&core, &host, &options);
            assert!(!comparison.agree);
            assert!(
                comparison.checks.iter().any(|check| check.name == name && !check.agrees()),
                "{name}"
            );
        }
    }
}
