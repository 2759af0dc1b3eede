//! The `f32` grid against NUTS.

use super::{Check, Comparison};
use crate::Summary;
use crate::precision::{self, Analysis, Assessment, Error, MonteCarloErrors, Options, Sample};

/// Twenty checks of a sound grid all stay within this many standard errors 9,999 times in 10,000.
const STANDARD_ERRORS: f64 = 4.6;
/// The grid's own accuracy, as a share of an interval's width.
const GRID_ERROR: f64 = 0.005;

/// Compares the quantiles of every summary, and the probability of meeting each limit.
///
/// The core runs on the explicit grid of `options` if there is one.
pub fn precision(sample: &Sample, options: &Options) -> Result<Comparison, Error> {
    let (core, host, errors) = precision::by_both_engines(sample, options)?;
    Ok(compare(&core, &host, &errors))
}

fn compare(core: &Analysis, host: &Analysis, errors: &MonteCarloErrors) -> Comparison {
    let mut checks = Vec::new();
    for (name, error) in errors {
        // A CV on the verge of meaning nothing may be given by one side alone.
        let (Some(core), Some(host)) = (summary(core, name), summary(host, name)) else { continue };
        let ends = |summary: &Summary| [summary.lower, summary.median, summary.upper];
        for (at, part) in ["lower", "median", "upper"].into_iter().enumerate() {
            // Each part is held to its own side of the interval, since the two can differ widely.
            let reach = [host.median - host.lower, 0.0, host.upper - host.median];
            let width = 2.0 * if at == 1 { reach[0].min(reach[2]) } else { reach[at] };
            let tolerance = STANDARD_ERRORS * ends(error)[at]
                + GRID_ERROR * width
                + 2.0 * f64::EPSILON * host.median.abs();
            checks.push(Check {
                name: format!("{name}.{part}"),
                core: ends(&core)[at],
                host: ends(&host)[at],
                tolerance,
            });
        }
    }
    let draws = host
        .diagnostics
        .map_or(1.0, |diagnostics| diagnostics.min_ess_bulk.min(diagnostics.min_ess_tail));
    for ((name, core), (_, host)) in probabilities(core).into_iter().zip(probabilities(host)) {
        if let (Some(core), Some(host)) = (core, host) {
            let tolerance =
                STANDARD_ERRORS * (core * (1.0 - core) / draws).sqrt() + 0.5 * GRID_ERROR;
            checks.push(Check { name: name.into(), core, host, tolerance });
        }
    }
    Comparison::new(checks, host.converged(), [&core.flags[..], &host.flags].concat())
}

fn summary(analysis: &Analysis, name: &str) -> Option<Summary> {
    match name {
        "sigma" => Some(analysis.sigma),
        "mu" => analysis.mu,
        "cv" => analysis.cv,
        "next" => analysis.next,
        "between_run" => Some(analysis.runs.as_ref()?.between_run),
        "within_lab" => Some(analysis.runs.as_ref()?.within_lab),
        "within_lab_cv" => analysis.runs.as_ref()?.within_lab_cv,
        _ => None,
    }
}

fn probabilities(analysis: &Analysis) -> [(&'static str, Option<f64>); 2] {
    let within_lab = analysis.runs.as_ref().and_then(|runs| runs.within_lab_assessment);
    let probability =
        |assessment: Option<Assessment>| assessment.map(|assessment| assessment.p_within_limit);
    [
        ("p_within_limit", probability(analysis.assessment)),
        ("p_within_lab_limit", probability(within_lab)),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Reading;
    use crate::precision::Prior;

    #[test]
    fn planted_errors_are_caught() {
        let values = [4.0, 3.9, 4.0, 4.0, 4.7, 4.2];
        let by_core = |values: [f64; 6], options: &Options| {
            precision::analyse(&Sample::repeats(&values.map(Reading::Value)), options).unwrap()
        };
        let (readings, options) = (values.map(Reading::Value), Options::default());
        let (sound, host, errors) =
            precision::by_both_engines(&Sample::repeats(&readings), &options).unwrap();
        assert!(compare(&sound, &host, &errors).agree);

        // The divisor n for n − 1; a prior flat in sigma, as a lost Jacobian gives; an offset of 0.02.
        let mean = values.iter().sum::<f64>() / 6.0;
        let flat = Options { sigma_prior: Prior::HalfNormal { scale: 1e3 }, ..Options::default() };
        let planted = [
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
            let comparison = compare(&core, &host, &errors);
            assert!(!comparison.agree);
            assert!(
                comparison.checks.iter().any(|check| check.name == name && !check.agrees()),
                "{name}"
            );
        }
    }
}
