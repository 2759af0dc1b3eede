//! Specimens and runs against closed forms and quadrature.

use std::collections::BTreeMap;

use bayeslet_core::precision::{Error, Limit, Model, Prior, Runs, Scale, Specimens};
use statrs::distribution::{ContinuousCDF, FisherSnedecor, StudentsT};

use crate::closed_forms::sigma_quantiles;
use crate::quadrature::{Cells, ln_between, normal_cdf, three_quantiles};
use crate::*;

fn groups(sizes: &[usize], between: f64, within: f64) -> Vec<Vec<f64>> {
    let means = normals(11, sizes.len(), 140.0, between);
    (0..)
        .zip(sizes)
        .zip(means)
        .map(|((seed, &size), mean)| normals(100 + seed, size, mean, within))
        .collect()
}

fn squares(group: &[f64]) -> f64 {
    if group.len() > 1 { mean_and_sd(group).1.powi(2) * (group.len() - 1) as f64 } else { 0.0 }
}

#[test]
fn specimens_pool_to_a_chi_square() {
    for sizes in [vec![2], vec![2, 1, 5, 3], vec![2; 20_000]] {
        let (groups, mut specimens) = (groups(&sizes, 1e4, 0.5), Specimens::on(Scale::Linear));
        groups.iter().for_each(|group| specimens.add(&readings(group)).unwrap());
        let degrees = sizes.iter().map(|size| size - 1).sum::<usize>() as f64;
        let sd = (groups.iter().map(|group| squares(group)).sum::<f64>() / degrees).sqrt();
        let report = Model::new().posterior(&specimens).unwrap().report(0.95).unwrap();
        assert_close_in_log("specimens", report.sigma, sigma_quantiles(sd, degrees, 0.95), 0.001);
        assert_eq!((report.mu, report.next), (None, None));
    }
}

#[test]
fn rounded_duplicates_at_any_step() {
    for (sigma, count) in [
        (0.01, 10),
        (0.1, 20),
        (0.1, 5000),
        (0.4, 30),
        (0.5, 3000),
        (0.6, 30),
        (0.6, 3000),
        (0.9, 100),
        (3.0, 50),
    ] {
        let mut specimens = Specimens::on(Scale::Linear).with_step(1.0);
        let mut apart = [0.0; 40];
        for pair in groups(&vec![2; count], 30.0, sigma) {
            specimens.add(&readings(&[pair[0].round(), pair[1].round()])).unwrap();
            apart[(pair[0].round() - pair[1].round()).abs() as usize] += 1.0;
        }
        // One reading lies anywhere in its cell; the other is √2 sigma × Z from it.
        let chance = |k: f64, sd: f64| {
            let places = (0..2000).map(|at| (f64::from(at) + 0.5) / 2000.0);
            places
                .map(|place| normal_cdf((place - k) / sd) - normal_cdf((place - k - 1.0) / sd))
                .sum::<f64>()
        };
        let exact = Cells::under(-9.0, 9.0, 400, &|t| {
            let seen = (0..).zip(apart).filter(|seen| seen.1 > 0.0);
            let likelihood: f64 = seen
                .map(|(k, count)| count * chance(f64::from(k), t.exp() * 2f64.sqrt()).ln())
                .sum();
            likelihood - (1.0 + (-2.0 * t).exp() / 12.0).ln()
        });
        let found = Model::new().posterior(&specimens).unwrap().sigma(0.95).unwrap();
        assert_close_in_log(
            &format!("{count} pairs, sigma {sigma}"),
            found,
            exact.quantiles().map(f64::exp),
            0.01,
        );
    }
}

/// The posterior of ln sigma for rounded specimens, each integrated over its mean by brute force.
fn exact_for_rounded(specimens: &[Vec<f64>], ln_prior: impl Fn(f64) -> f64) -> [f64; 3] {
    let mut patterns = BTreeMap::<Vec<i64>, f64>::new();
    for specimen in specimens {
        let lowest = specimen.iter().copied().fold(f64::MAX, f64::min);
        let mut pattern: Vec<_> = specimen.iter().map(|value| (value - lowest) as i64).collect();
        pattern.sort();
        *patterns.entry(pattern).or_default() += 1.0;
    }
    let ln_chance = |pattern: &[i64], sigma: f64| {
        let (low, high) = (-0.5 - 6.0 * sigma, *pattern.last().unwrap() as f64 + 0.5 + 6.0 * sigma);
        let count = (((high - low) / sigma * 4.0) as usize).clamp(61, 3000);
        let given = |mean: f64| {
            let edge = |at: f64| (at - mean) / sigma;
            pattern.iter().map(|&k| ln_between(edge(k as f64 - 0.5), edge(k as f64 + 0.5))).sum()
        };
        Cells::under(low, high, count, &given).ln_mass
    };
    let ln_sigma = Cells::under(-7.0, 5.0, 120, &|t| {
        patterns.iter().map(|(pattern, count)| count * ln_chance(pattern, t.exp())).sum::<f64>()
            + ln_prior(t)
    });
    ln_sigma.quantiles().map(f64::exp)
}

fn default_prior(t: f64) -> f64 {
    -(1.0 + (-2.0 * t).exp() / 12.0).ln()
}

fn rounded_specimens(groups: &[Vec<f64>]) -> Specimens {
    let mut specimens = Specimens::on(Scale::Linear).with_step(1.0);
    groups.iter().for_each(|group| specimens.add(&readings(group)).unwrap());
    specimens
}

fn rounded_groups(sizes: &[usize], sigma: f64) -> Vec<Vec<f64>> {
    let round = |group: Vec<f64>| group.into_iter().map(f64::round).collect();
    groups(sizes, 30.0, sigma).into_iter().map(round).collect()
}

#[test]
fn rounded_specimens_of_any_size() {
    let mostly_pairs = [vec![2; 5000], vec![3]].concat();
    let mut wild = rounded_groups(&mostly_pairs, 0.2);
    wild.extend([vec![19.0, 0.0, 1.0], vec![0.0, 7.0]]);
    for (what, groups) in [
        ("one triplicate", rounded_groups(&mostly_pairs, 0.3)),
        ("wild readings", wild),
        ("steady triplicates", vec![vec![4.0; 3]; 20]),
        ("triplicates", rounded_groups(&[3; 12], 0.15)),
        ("many triplicates", rounded_groups(&[3; 3000], 0.5)),
        ("fives", rounded_groups(&[5; 20], 0.55)),
        ("mixed sizes", rounded_groups(&[1, 2, 3, 4, 6].repeat(8), 0.3)),
        ("forties", rounded_groups(&[40; 4], 0.3)),
    ] {
        let specimens = rounded_specimens(&groups);
        let found = Model::new().posterior(&specimens).expect(what).sigma(0.95).unwrap();
        assert_close_in_log(what, found, exact_for_rounded(&groups, default_prior), 0.01);

        let (first, second) = groups.split_at(groups.len() / 2);
        let mut merged = rounded_specimens(first);
        merged.merge(&rounded_specimens(second)).unwrap();
        let again = Model::new().posterior(&merged).unwrap().sigma(0.95).unwrap();
        assert_close_in_log(what, again, quantiles(found), 0.001);
    }
}

#[test]
fn a_prior_that_puts_sigma_under_the_step_is_matched_or_declined() {
    let pairs = vec![vec![-6.0, -7.0], vec![-31.0, -34.0], vec![184.0, 183.0]];
    let cases = [
        pairs,
        rounded_groups(&[3; 4], 1.5),
        rounded_groups(&[2; 6], 5.0),
        rounded_groups(&[8; 3], 2.0),
    ];
    for (case, groups) in cases.iter().enumerate() {
        for mean in [0.1932, 0.7, 1.5] {
            let model = Model::new().with_sigma(Prior::normal(mean as f32, 0.0644));
            let exact =
                exact_for_rounded(groups, |t| t - 0.5 * ((t.exp() - mean) / 0.0644).powi(2));
            match model.posterior(&rounded_specimens(groups)) {
                Ok(posterior) => {
                    let what = format!("case {case}, prior at {mean}");
                    assert_close_in_log(&what, posterior.sigma(0.95).unwrap(), exact, 0.015);
                }
                // Duplicates and triplicates always have their exact terms.
                Err(error) => assert_eq!((case, error), (3, Error::StepTooCoarse)),
            }
        }
    }
    let mut runs = Runs::<8>::on(Scale::Linear).with_step(1.0);
    cases[0].iter().for_each(|run| runs.add(&readings(run)).unwrap());
    let model = Model::new().with_sigma(Prior::normal(0.1932, 0.0644));
    assert_eq!(model.posterior(&runs).err(), Some(Error::StepTooCoarse));
}

#[test]
fn runs_balanced_or_not() {
    let designs = [
        (vec![5; 5], 1.0, None),
        (vec![5; 5], 0.0, None),
        (vec![3, 3], 2.0, None),
        (vec![2, 2], 0.0, None),
        (vec![1, 2], 0.0, None),
        (vec![1, 7, 2, 4, 2], 0.7, None),
        (vec![1, 30, 2, 30, 1, 1], 0.0, None),
        ([2, 9].repeat(30), 0.0, None),
        (vec![2; 100], 30.0, None),
        (vec![300; 3], 0.1, None),
        (vec![3, 4, 5], 0.5, Some(0.5)),
    ];
    let drawn = designs.map(|(sizes, between, prior)| (groups(&sizes, between, 1.0), prior));
    // Means that all but tie leave mu's SD anywhere from their gap to the repeatability.
    let close =
        [vec![vec![140.0], vec![139.6, 140.6]], vec![vec![139.0, 141.0], vec![139.5, 140.52]]];
    for (groups, prior_median) in drawn.into_iter().chain(close.map(|groups| (groups, None))) {
        let sizes: Vec<_> = groups.iter().map(Vec::len).collect();
        let mut runs = Runs::<8>::on(Scale::Linear);
        groups.iter().for_each(|group| runs.add(&readings(group)).unwrap());
        let (k, n) = (sizes.len() as f64, sizes.iter().sum::<usize>() as f64);
        let m = (n - sizes.iter().map(|size| size * size).sum::<usize>() as f64 / n) / (k - 1.0);
        let within: f64 = groups.iter().map(|group| squares(group)).sum();
        let means: Vec<f64> =
            groups.iter().map(|group| group.iter().sum::<f64>() / group.len() as f64).collect();
        // The log density of ln sigma and of ln(SD of a typical run's mean), and mu's mean and variance.
        let at = |sigma: f64, typical: f64| {
            let between = typical * typical - sigma * sigma / m;
            let variance = |size: f64| {
                if between > 0.0 {
                    between + sigma * sigma / size
                } else {
                    typical * typical * m / size
                }
            };
            let weights = || sizes.iter().map(|&size| 1.0 / variance(size as f64));
            let precision: f64 = weights().sum();
            let mu =
                weights().zip(&means).map(|(weight, mean)| weight * mean).sum::<f64>() / precision;
            let of_means: f64 = weights()
                .zip(&means)
                .map(|(weight, mean)| weight.ln() - weight * (mean - mu).powi(2))
                .sum();
            let trace =
                precision - weights().map(|weight| weight * weight).sum::<f64>() / precision;
            let prior = prior_median
                .map_or(0.0, |median: f64| -0.5 * ((sigma / median).ln() / 0.2).powi(2))
                + (trace * typical * typical).ln();
            (
                prior - (n - k) * sigma.ln() - within / (2.0 * sigma * sigma)
                    + 0.5 * (of_means - precision.ln()),
                mu,
                1.0 / precision,
            )
        };
        let row = |t: f64| Cells::under(-12.0, 20.0, 240, &|u| at(t.exp(), u.exp()).0);
        let ln_sigma = Cells::under(-8.0, 18.0, 600, &|t| row(t).ln_mass);
        let rows: Vec<_> = ln_sigma.points().map(|(t, p)| (t.exp(), p, row(t))).collect();
        // The probability that U + share × sigma² is at most this SD's square.
        let below = |sd: f64, share: f64| {
            let bound = |sigma: f64| 0.5 * (sd * sd - share * sigma * sigma).max(1e-30).ln();
            rows.iter().map(|(sigma, p, row)| p * row.cdf(bound(*sigma))).sum::<f64>()
        };
        let points = rows.iter().step_by(8).flat_map(|(sigma, p, row)| {
            row.points().step_by(3).map(move |(u, q)| (*sigma, u.exp(), p * q))
        });
        let points: Vec<_> = points
            .map(|(sigma, typical, p)| {
                (p, at(sigma, typical), typical * typical + (1.0 - 1.0 / m) * sigma * sigma)
            })
            .collect();
        let total: f64 = points.iter().map(|point| point.0).sum();
        let location = |noise: f64| {
            three_quantiles(0.0, 300.0, |x| {
                points
                    .iter()
                    .map(|(p, at, whole)| {
                        p * normal_cdf((x - at.1) / (at.2 + noise * whole).sqrt())
                    })
                    .sum::<f64>()
                    / total
            })
        };

        let prior =
            prior_median.map_or(Prior::Reference, |median| Prior::log_normal(median as f32, 0.2));
        let posterior = Model::new().with_sigma(prior).posterior(&runs).unwrap();
        let (report, what) = (posterior.report(0.95).unwrap(), format!("{k} runs of {n} readings"));
        assert_close_in_log(
            &format!("{what}: repeatability"),
            report.sigma,
            ln_sigma.quantiles().map(f64::exp),
            0.005,
        );
        // This SD can be zero, so it is the probabilities that are compared.
        let between = posterior.between_run().unwrap().sigma(0.95).unwrap();
        for (sd, p) in quantiles(between).into_iter().zip([0.025, 0.5, 0.975]) {
            let miss = below(sd, -1.0 / m) - p;
            assert!(miss > -0.008 && (sd == 0.0 || miss < 0.008), "{what}: between {sd}, {miss}");
        }
        assert_close_in_log(
            &format!("{what}: within-lab"),
            posterior.within_lab().unwrap().sigma(0.95).unwrap(),
            three_quantiles(-8.0, 20.0, |t| below(t.exp(), 1.0 - 1.0 / m)).map(f64::exp),
            0.005,
        );
        assert_close(&format!("{what}: mu"), quantiles(report.mu.unwrap()), location(0.0), 0.005);
        assert_close(
            &format!("{what}: next"),
            quantiles(report.next.unwrap()),
            location(1.0),
            0.005,
        );
        assert_eq!(posterior.joint().next(0.95), Err(Error::NeedsWithinLab));
    }
}

#[test]
fn balanced_runs_have_the_chi_square_and_f_intervals() {
    for (runs_of, size) in [(2, 2), (3, 3), (40, 2)] {
        let (groups, mut runs) =
            (groups(&vec![size; runs_of], 0.0, 1.0), Runs::<1>::on(Scale::Linear));
        groups.iter().for_each(|group| runs.add(&readings(group)).unwrap());
        let degrees = (runs_of * (size - 1)) as f64;
        let within = groups.iter().map(|group| squares(group)).sum::<f64>() / degrees;
        let posterior = Model::new().posterior(&runs).unwrap();
        let expected = sigma_quantiles(within.sqrt(), degrees, 0.95);
        assert_close_in_log("repeatability", posterior.sigma(0.95).unwrap(), expected, 0.001);

        // The between-run SD is zero with the probability that is the F test's p-value.
        let means: Vec<_> = groups.iter().map(|group| mean_and_sd(group).0).collect();
        let ratio = size as f64 * mean_and_sd(&means).1.powi(2) / within;
        let p_value = FisherSnedecor::new(runs_of as f64 - 1.0, degrees).unwrap().sf(ratio);
        let at_zero =
            posterior.between_run().unwrap().probability_within(Limit::Sd(1e-20)).unwrap();
        assert!((f64::from(at_zero) - p_value).abs() < 0.002, "{at_zero} is not {p_value}");
    }
}

#[test]
fn two_even_runs_give_cauchy_draws_and_no_mean() {
    for runs_of in [[[1.0, 2.0], [1.2, 1.9]], [[1.0, 1.1], [4.0, 4.2]]] {
        let mut runs = Runs::<1>::on(Scale::Linear);
        runs_of.iter().for_each(|run| runs.add(&readings(run)).unwrap());
        let [first, second] = runs_of.map(|run| mean_and_sd(&run).0);
        let total = Model::new().within_lab(&runs).unwrap();
        assert_eq!(total.sigma(0.95).unwrap().mean, None);

        let mut rng = rng(5);
        let mut score = || {
            (total.draw(&mut rng).unwrap().mu().to_f64() - 0.5 * (first + second))
                / (0.5 * (second - first))
        };
        let scores: Vec<f64> = (0..10_000).map(|_| score()).collect();
        for t in [-12.7, -3.0, -1.0, 0.3, 6.3] {
            let below = scores.iter().filter(|&&score| score < t).count() as f64 / 1e4;
            let expected = StudentsT::new(0.0, 1.0, 1.0).unwrap().cdf(t);
            let error = (expected * (1.0 - expected) / 1e4).sqrt();
            assert!((below - expected).abs() < 3.5 * error, "{t}: {below} is not {expected}");
        }
    }
}

#[test]
fn a_clear_run_effect_keeps_off_zero_at_the_highest_level() {
    for (seed, size) in (0..20).zip([2, 3, 5, 9].into_iter().cycle()) {
        let mut runs = Runs::<2>::on(Scale::Linear);
        for (run, mean) in (0..).zip(normals(seed, 60, 0.0, 5.0)) {
            runs.add(&readings(&normals(seed << 8 | run, size + run as usize % 2, mean, 1.0)))
                .unwrap();
        }
        let between = Model::new().posterior(&runs).unwrap().between_run().unwrap();
        assert!(between.sigma(0.9999).unwrap().lower > 2.0, "seed {seed}");
    }
}

#[test]
fn run_means_that_tie_leave_mu_in_doubt() {
    let mut runs = Runs::<1>::on(Scale::Linear);
    [[1.0, 2.0], [2.0, 1.0], [1.0, 2.0]].iter().for_each(|run| runs.add(&readings(run)).unwrap());
    let posterior = Model::new().posterior(&runs).unwrap();
    let mu = posterior.report(0.95).unwrap().mu.unwrap();
    assert!(mu.lower < 1.3 && mu.upper > 1.7, "{mu:?}");
    assert_eq!(posterior.between_run().unwrap().sigma(0.95).unwrap().median, 0.0);
}

#[test]
fn a_large_run_effect_gives_the_t_interval_of_the_run_means() {
    let (groups, mut runs) = (groups(&[4; 6], 1e3, 0.01), Runs::<1>::on(Scale::Linear));
    groups.iter().for_each(|group| runs.add(&readings(group)).unwrap());
    let (mean, sd) =
        mean_and_sd(&groups.iter().map(|group| mean_and_sd(group).0).collect::<Vec<_>>());
    let reach = StudentsT::new(0.0, 1.0, 5.0).unwrap().inverse_cdf(0.975) * sd / 6f64.sqrt();
    let posterior = Model::new().posterior(&runs).unwrap();
    assert_close(
        "mu",
        quantiles(posterior.report(0.95).unwrap().mu.unwrap()),
        [mean - reach, mean, mean + reach],
        0.005,
    );
    assert_close_in_log(
        "between",
        posterior.between_run().unwrap().sigma(0.95).unwrap(),
        sigma_quantiles(sd, 5.0, 0.95),
        0.005,
    );
}

/// A vague prior changes nothing but the way in which rows are integrated.
fn check_against_the_adaptive_grid(designs: u64) {
    for seed in 0..designs {
        let z = normals(seed, 4, 0.0, 1.0);
        let (count, most) =
            (2 + (1.5 * z[0] + 1.0).exp().min(300.0) as usize, (1.5 * z[1] + 1.2).exp().min(300.0));
        let kinds = [1, 2, 5][seed as usize % 3];
        let size = |run: usize| {
            if run == 0 && most < 2.0 { 2 } else { 1 + (most / (1 + run % kinds) as f64) as usize }
        };
        let (between, mut runs) = ((2.0 * z[2] - 1.0).exp(), Runs::<8>::on(Scale::Linear));
        if z[3] > 0.5 {
            runs = runs.with_step(0.3);
        }
        for (run, mean) in normals(!seed, count, 0.0, between).into_iter().enumerate() {
            runs.add(&readings(&normals(seed << 20 | run as u64, size(run), mean, 1.0))).unwrap();
        }
        let [Ok(quick), Ok(adaptive)] = [Prior::Reference, Prior::normal(0.0, 1e9)]
            .map(|prior| Model::new().with_mu(prior).posterior(&runs))
        else {
            continue;
        };
        let what = format!("seed {seed}, {count} runs of up to {most:.0}");
        let [found, expected] = [&quick, &adaptive].map(|posterior| {
            [posterior.clone(), posterior.within_lab().unwrap(), posterior.between_run().unwrap()]
        });
        for (found, expected) in found.iter().zip(&expected) {
            let sd = expected.sigma(0.95).unwrap();
            for limit in [sd.lower, sd.median, sd.upper].map(|sd| Limit::Sd(sd.max(1e-20))) {
                let [a, b] =
                    [found, expected].map(|posterior| posterior.probability_within(limit).unwrap());
                assert!((a - b).abs() < 0.012, "{what}: {a} is not {b}");
            }
        }
    }
}

#[test]
fn runs_of_any_design_agree_with_the_adaptive_grid() {
    check_against_the_adaptive_grid(300);
}
