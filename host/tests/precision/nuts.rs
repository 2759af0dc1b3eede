//! NUTS where the core cannot go, and its calibration under each prior.

use bayeslet::FlagKind;
use bayeslet::input::Reading;
use bayeslet::precision::{self, Design, Engine, Error, Limit, Method, Options, Prior, Sample};
use bayeslet_core::precision::Error as CoreError;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Gamma, LogNormal, Normal};

use crate::{exact, normals};

#[test]
fn nuts_takes_over_for_censored_or_coarse_groups() {
    let labels: Vec<u32> = (0..120).map(|at| at / 3).collect();
    let effects = normals(1, 40, 10.0, 2.0);
    let values: Vec<f64> = labels
        .iter()
        .zip(normals(2, 120, 0.0, 0.5))
        .map(|(&label, noise)| effects[label as usize] + noise)
        .collect();
    let censored = values
        .iter()
        .map(|&value| if value < 8.5 { Reading::Below(8.5) } else { Reading::Value(value) });
    let coarse = values.iter().map(|value| Reading::Value((value / 2.0).round() * 2.0));
    for (readings, resolution) in
        [(censored.collect::<Vec<_>>(), None), (coarse.collect(), Some(2.0))]
    {
        for design in [Design::Specimens(&labels), Design::Runs(&labels)] {
            let analysis = precision::analyse(
                &Sample { readings: &readings, design },
                &Options { resolution, ..Options::default() },
            )
            .unwrap();
            // The core has an exact term for rounded specimens.
            let by_nuts = resolution.is_none() || matches!(design, Design::Runs(_));
            assert!(
                (analysis.engine == Method::Nuts) == by_nuts
                    && analysis.reason.is_some() == by_nuts
                    && analysis.converged(),
                "{analysis:?}"
            );
            assert!(
                analysis.sigma.lower < 0.5
                    && 0.5 < analysis.sigma.upper
                    && analysis.sigma.upper < 0.8,
                "{analysis:?}"
            );
            let told = analysis.flags.iter().any(|flag| flag.kind == FlagKind::CensoredSpecimens);
            assert_eq!(told, resolution.is_none() && matches!(design, Design::Specimens(_)));
        }
    }
}

#[test]
fn both_engines_refuse_data_that_bound_nothing() {
    let cases = [
        (exact(&[4.0; 6]), CoreError::IdenticalReadings),
        (exact(&[4.0]), CoreError::TooFewReadings),
        (vec![Reading::Below(1.0); 5], CoreError::AllCensored),
    ];
    for engine in [Engine::Core, Engine::Nuts] {
        for (readings, cause) in &cases {
            let refusal = precision::analyse(
                &Sample::repeats(readings),
                &Options { engine, ..Options::default() },
            );
            assert_eq!(refusal, Err(Error::Model(*cause)));
        }
    }
}

#[test]
fn a_summary_gives_the_textbook_interval() {
    let sigma = precision::analyse_summary(6, 4.133, 0.294_392, &Options::default()).unwrap().sigma;
    assert!(
        (sigma.lower / 0.183_76 - 1.0).abs() < 0.02 && (sigma.upper / 0.722_04 - 1.0).abs() < 0.04,
        "{sigma:?}"
    );
}

/// √samples × the Kolmogorov distance from uniform of the posterior probability below the true sigma.
fn distance_from_uniform(family: usize, samples: u64) -> f64 {
    let normal = Normal::standard();
    let rank = |sample: u64| {
        let z = normals(!sample ^ ((family as u64) << 40), 2, 0.0, 1.0);
        let p = normal.cdf(z[0]);
        let (sigma_prior, sigma) = match family {
            0 => (
                Prior::Gamma { shape: 4.0, scale: 0.25 },
                Gamma::new(4.0, 4.0).unwrap().inverse_cdf(p),
            ),
            1 => (
                Prior::LogNormal { median: 1.0, log_sd: 0.5 },
                LogNormal::new(0.0, 0.5).unwrap().inverse_cdf(p),
            ),
            2 => (Prior::HalfNormal { scale: 1.0 }, normal.inverse_cdf(0.5 + 0.5 * p)),
            _ => (
                Prior::Normal { mean: 1.0, sd: 0.5 },
                1.0 + 0.5 * normal.inverse_cdf(1.0 - (1.0 - p) * normal.cdf(2.0)),
            ),
        };
        let (mu_prior, limit) = (Prior::Normal { mean: 0.0, sd: 1.0 }, Some(Limit::Sd(sigma)));
        let options = Options {
            mu_prior,
            sigma_prior,
            limit,
            engine: Engine::Nuts,
            seed: sample,
            draws: Some(250),
            ..Options::default()
        };
        let analysis = precision::analyse(
            &Sample::repeats(&exact(&normals(sample, 4, z[1], sigma))),
            &options,
        );
        analysis.unwrap().assessment.unwrap().p_within_limit
    };
    let mut ranks: Vec<f64> = (0..samples).into_par_iter().map(rank).collect();
    ranks.sort_by(f64::total_cmp);
    let count = samples as f64;
    (0..)
        .zip(&ranks)
        .map(|(at, rank)| (rank - (f64::from(at) + 0.5) / count).abs())
        .fold(0.0, f64::max)
        * count.sqrt()
}

/// A uniform sample passes 1.95 once in a thousand times.
fn assert_uniform(samples: u64) -> [f64; 4] {
    let row = [0, 1, 2, 3].map(|family| distance_from_uniform(family, samples));
    assert!(row.iter().all(|&distance| distance < 1.95), "{row:?}");
    row
}

#[test]
fn ranks_are_uniform_under_each_prior() {
    assert_uniform(40);
}

#[test]
#[ignore = "the long form, for docs/figures.md"]
fn table_of_ranks() {
    println!(
        "| NUTS | {} |",
        assert_uniform(500).map(|distance| format!("{distance:.2}")).join(" | ")
    );
}
