//! Specimens and runs against closed forms and quadrature.

use bayeslet_core::precision::{Error, Model, Runs, Scale, Specimens};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::closed_forms::sigma_quantiles;
use crate::quadrature::{Cells, normal_cdf, three_quantiles};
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

#[test]
fn runs_balanced_or_not() {
    let designs = [
        (vec![5; 5], 1.0),
        (vec![5; 5], 0.0),
        (vec![3, 3], 2.0),
        (vec![1, 7, 2, 4, 2], 0.7),
        (vec![2; 400], 30.0),
        (vec![300; 3], 0.1),
    ];
    for (sizes, between) in designs {
        let (groups, mut runs) = (groups(&sizes, between, 1.0), Runs::<8>::on(Scale::Linear));
        groups.iter().for_each(|group| runs.add(&readings(group)).unwrap());
        let (k, n) = (sizes.len() as f64, sizes.iter().sum::<usize>() as f64);
        let within: f64 = groups.iter().map(|group| squares(group)).sum();
        let means: Vec<f64> =
            groups.iter().map(|group| group.iter().sum::<f64>() / group.len() as f64).collect();
        // The log density of the two ln SDs, and the mean and variance of mu.
        let at = |sigma: f64, between: f64| {
            let weights = || {
                sizes.iter().map(|&size| 1.0 / (between * between + sigma * sigma / size as f64))
            };
            let precision: f64 = weights().sum();
            let mu =
                weights().zip(&means).map(|(weight, mean)| weight * mean).sum::<f64>() / precision;
            let of_means: f64 = weights()
                .zip(&means)
                .map(|(weight, mean)| weight.ln() - weight * (mean - mu).powi(2))
                .sum();
            let prior = -(1.0 + sigma * sigma * k / n / (between * between)).ln();
            (
                prior - (n - k) * sigma.ln() - within / (2.0 * sigma * sigma)
                    + 0.5 * (of_means - precision.ln()),
                mu,
                1.0 / precision,
            )
        };
        let row = |t: f64| Cells::under(-12.0, 20.0, 300, &|b| at(t.exp(), b.exp()).0);
        let ln_sigma = Cells::under(-5.0, 10.0, 200, &|t| row(t).ln_mass);
        let rows: Vec<_> = ln_sigma.points().map(|(t, p)| (t.exp(), p, row(t))).collect();
        let over_rows = |of: &dyn Fn(f64, &Cells) -> f64| {
            rows.iter().map(|(sigma, p, row)| p * of(*sigma, row)).sum::<f64>()
        };
        let between = three_quantiles(-12.0, 20.0, |b| over_rows(&|_, row| row.cdf(b)));
        let within_lab = three_quantiles(-5.0, 20.0, |w| {
            over_rows(&|sigma, row| {
                row.cdf(0.5 * ((2.0 * w).exp() - sigma * sigma).max(1e-30).ln())
            })
        });
        let points = rows.iter().step_by(5).flat_map(|(sigma, p, row)| {
            row.points().step_by(3).map(move |(b, q)| (*sigma, b.exp(), p * q))
        });
        let points: Vec<_> = points
            .map(|(sigma, between, p)| (p, at(sigma, between), sigma * sigma + between * between))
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

        let posterior = Model::new().posterior(&runs).unwrap();
        let (report, what) = (posterior.report(0.95).unwrap(), format!("{k} runs of {n} readings"));
        let sigma_of = |posterior: Result<bayeslet_core::precision::Posterior<_>, Error>| {
            posterior.unwrap().sigma(0.95).unwrap()
        };
        assert_close_in_log(
            &format!("{what}: repeatability"),
            report.sigma,
            ln_sigma.quantiles().map(f64::exp),
            0.005,
        );
        assert_close_in_log(
            &format!("{what}: between"),
            sigma_of(posterior.between_run()),
            between.map(f64::exp),
            0.005,
        );
        assert_close_in_log(
            &format!("{what}: within-lab"),
            sigma_of(posterior.within_lab()),
            within_lab.map(f64::exp),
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
