//! The `f32` NPMLE against the `f64` one. Atoms are not unique, so their effects are compared.

use super::{Check, Comparison};
use crate::mixture::{Engine, Error, Likelihoods, Npmle, NpmleOptions};
use crate::{Flag, FlagKind};

/// The KKT gap that the core must reach. It bounds the log likelihood lost for each unit of weight.
const GAP: f64 = 1e-4;
/// How far, in standard errors, the shrunk values may differ in root mean square.
const TYPICAL_SHIFT: f64 = 0.01;
/// How far any one may differ.
const GREATEST_SHIFT: f64 = 0.1;
/// The relative error that rounding to `f32` may leave in a log likelihood.
const ROUNDING: f64 = 8.0 * f32::EPSILON as f64;
/// Populations whose whole log likelihoods in `f64` are this close fit equally well.
const TIE: f64 = 1e-5;

/// Compares the log likelihoods, the KKT gaps and, for measurements, the shrunk values.
pub fn deconvolve(likelihoods: &Likelihoods) -> Result<Comparison, Error> {
    let solve = |engine| likelihoods.npmle(&NpmleOptions { engine, start: None });
    compare(likelihoods, &solve(Engine::Core)?, &solve(Engine::Host)?)
}

fn compare(likelihoods: &Likelihoods, core: &Npmle, host: &Npmle) -> Result<Comparison, Error> {
    let check =
        |name: &str, core, host, tolerance| Check { name: name.into(), core, host, tolerance };
    let tolerance = GAP * likelihoods.total_weight() + ROUNDING * host.log_likelihood.abs();
    let mut checks = vec![
        check("log_likelihood", core.log_likelihood, host.log_likelihood, tolerance),
        check("kkt_gap", core.kkt_gap, host.kkt_gap, GAP),
    ];
    if let Some(measurements) = likelihoods.measurements() {
        let (ours, theirs) = (
            likelihoods.unit_summaries(&core.weights, 0.5)?,
            likelihoods.unit_summaries(&host.weights, 0.5)?,
        );
        let errors = &measurements.standard_errors;
        // An atom on an edge fits as well in the bin on either side, and each solver may choose.
        let widest = measurements.bins.widths().into_iter().fold(0.0, f64::max);
        let slack = if is_tie(likelihoods, core, host)? { widest } else { 0.0 };
        let shift = |unit: usize| {
            ((ours[unit].mean - theirs[unit].mean).abs() - slack).max(0.0) / errors[unit]
        };
        let squares: f64 = (0..errors.len()).map(|unit| shift(unit).powi(2)).sum();
        checks.push(check(
            "shrunk.rms_difference_in_se",
            (squares / errors.len() as f64).sqrt(),
            0.0,
            TYPICAL_SHIFT,
        ));
        if let Some(unit) = (0..errors.len()).max_by(|&a, &b| shift(a).total_cmp(&shift(b))) {
            let name = format!("shrunk.farthest (unit {})", unit + 1);
            checks.push(check(
                &name,
                ours[unit].mean,
                theirs[unit].mean,
                GREATEST_SHIFT * errors[unit] + slack,
            ));
        }
    }
    let stopped_short =
        [("core", core), ("host", host)].into_iter().filter(|(_, fit)| !fit.converged());
    let flag = |(side, fit): (&str, &Npmle)| {
        Flag::new(
            FlagKind::NotConverged,
            format!("The {side}'s solver stopped short, at a KKT gap of {:.1e}.", fit.kkt_gap),
        )
    };
    Ok(Comparison::new(checks, host.converged(), stopped_short.map(flag).collect()))
}

/// Whether the two sides put their atoms in different bins, and fit the data equally well.
fn is_tie(likelihoods: &Likelihoods, core: &Npmle, host: &Npmle) -> Result<bool, Error> {
    let moved: f64 = core.weights.iter().zip(&host.weights).map(|(a, b)| (a - b).abs()).sum();
    let densities = likelihoods.ln_densities(&core.weights)?.into_iter().enumerate();
    let at_core: f64 = densities.map(|(unit, ln)| likelihoods.weight(unit) * ln).sum();
    Ok(moved > TYPICAL_SHIFT && host.log_likelihood - at_core < TIE)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mixture::Bins;

    #[test]
    fn a_tie_between_bins_agrees_and_a_wrong_bin_does_not() {
        let bins = Bins::equal(-1.0, 3.0, 8).unwrap();
        let likelihoods = Likelihoods::gaussian(vec![1.0], vec![1.0], bins).unwrap();
        let host = likelihoods.npmle(&NpmleOptions::default()).unwrap();
        let agrees = |bin: usize| {
            let weights = (0..8).map(|at| f64::from(at == bin)).collect();
            compare(&likelihoods, &Npmle { weights, ..host.clone() }, &host).unwrap().agree
        };
        assert_eq!([2, 3, 4, 5].map(agrees), [false, true, true, false]);
    }

    #[test]
    fn a_log_likelihood_of_millions_agrees_to_the_digits_of_f32() {
        let bins = Bins::equal(-2.254, 2.254, 3).unwrap();
        let far = Likelihoods::gaussian(vec![1.77, -15.3392122], vec![0.009, 0.004075], bins);
        assert!(deconvolve(&far.unwrap()).unwrap().agree);
    }

    #[test]
    fn a_planted_error_is_caught() {
        let fit = |offset: f64, engine| {
            let estimates = (0..200)
                .map(|unit| f64::from(unit % 2) * 4.0 + f64::from(unit).sin() + offset)
                .collect();
            let likelihoods = Likelihoods::gaussian(
                estimates,
                vec![0.7; 200],
                Bins::equal(-2.0, 6.0, 80).unwrap(),
            )
            .unwrap();
            (likelihoods.npmle(&NpmleOptions { engine, start: None }).unwrap(), likelihoods)
        };
        let (host, likelihoods) = fit(0.0, Engine::Host);
        assert!(compare(&likelihoods, &fit(0.0, Engine::Core).0, &host).unwrap().agree);
        // A core whose bins are off by one reports the same log likelihood; the shrunk values betray it.
        let comparison = compare(&likelihoods, &fit(0.1, Engine::Core).0, &host).unwrap();
        assert!(
            !comparison.agree && comparison.checks[0].agrees() && !comparison.checks[2].agrees()
        );
    }
}
