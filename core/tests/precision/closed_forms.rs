//! Under the default prior, the textbook chi-square and t answers are exact.

use approx::assert_relative_eq;
use bayeslet_core::precision::{Limit, Model, Readings, Scale, Verdict};
use statrs::distribution::{ChiSquared, ContinuousCDF, FisherSnedecor, StudentsT};
use statrs::function::gamma::ln_gamma;

use crate::quadrature::{Cells, bisect, normal_cdf, three_quantiles};
use crate::*;

pub fn sigma_quantiles(sd: f64, degrees: f64, level: f64) -> [f64; 3] {
    let chi = ChiSquared::new(degrees).unwrap();
    let at = |p: f64| bisect(-30.0, 30.0, |t| chi.sf(degrees * (-2.0 * t).exp()) - p).exp();
    [0.5 - level / 2.0, 0.5, 0.5 + level / 2.0].map(|p| sd * at(p))
}

fn assert_textbook(what: &str, values: &[f64], level: f64) {
    let (n, (mean, sd), summary) = (values.len() as f64, mean_and_sd(values), readings(values));
    let posterior = Model::new().posterior(&summary).unwrap();
    let (joint, origin) = (posterior.joint(), posterior.origin().to_f64());
    let student = StudentsT::new(0.0, 1.0, (n - 1.0).min(1e5)).unwrap();
    let t = bisect(0.0, 1e5, |t| student.cdf(t) - (0.5 + level / 2.0));
    let around = |reach: f64| [-t, 0.0, t].map(|t| (mean - origin) + t * reach);
    let (what, narrow) = (format!("{what}, n = {n}, level {level}"), level as f32);
    let (sigma, mu, next) =
        (posterior.sigma(narrow), joint.mu_offset(narrow), joint.next_offset(narrow));
    assert_close_in_log(
        &format!("{what}: sigma"),
        sigma.unwrap(),
        sigma_quantiles(sd, n - 1.0, level),
        0.005,
    );
    assert_close(&format!("{what}: mu"), quantiles(mu.unwrap()), around(sd / n.sqrt()), 0.005);
    assert_close(
        &format!("{what}: next"),
        quantiles(next.unwrap()),
        around(sd * (1.0 + 1.0 / n).sqrt()),
        0.005,
    );
}

#[test]
fn any_count_and_scale() {
    for n in (2..=12).chain([20, 50, 200, 1000, 30_000, 1_000_000]) {
        for scale in [1e-25, 1e-12, 1.0, 1e14, 1e25] {
            assert_textbook(
                &format!("scale {scale:e}"),
                &normals(n as u64, n, 7.0 * scale, scale),
                0.95,
            );
        }
    }
}

#[test]
fn any_level() {
    for n in [2, 3, 6, 40, 5000] {
        for level in [0.1, 0.5, 0.8, 0.99, 0.999] {
            assert_textbook("levels", &normals(1, n, 0.0, 1.0), level);
        }
    }
}

#[test]
fn a_large_offset_or_a_wild_first_reading() {
    for n in [3, 20, 1000, 1_000_000] {
        assert_textbook("offset", &normals(2, n, 1e7, 0.01), 0.95);
        for wild in [-50.0, 1e6, 1e12] {
            let mut values = normals(3, n, 4.0, 0.1);
            values[0] = wild;
            assert_textbook(&format!("first reading {wild:e}"), &values, 0.95);
        }
    }
}

#[test]
fn means_exist_from_three_readings() {
    for n in [2, 3, 4, 6, 30] {
        let values = normals(4, n, 50.0, 2.0);
        let (degrees, (mean, sd)) = (n as f64 - 1.0, mean_and_sd(&values));
        let report = Model::new().posterior(&readings(&values)).unwrap().report(0.95).unwrap();
        let means = [report.sigma.mean, report.mu.unwrap().mean, report.next.unwrap().mean];
        if n == 2 {
            assert_eq!(means, [None; 3]);
            continue;
        }
        let factor = (degrees / 2.0).sqrt()
            * (ln_gamma((degrees - 1.0) / 2.0) - ln_gamma(degrees / 2.0)).exp();
        for (found, expected) in means.into_iter().zip([sd * factor, mean, mean]) {
            assert_relative_eq!(f64::from(found.unwrap()), expected, max_relative = 2e-4);
        }
    }
}

/// The mean over the posterior of a function of sigma.
fn over_sigma(sd: f64, n: f64, of: impl Fn(f64) -> f64) -> f64 {
    let cells = Cells::under(-10.0, 25.0, 20_000, &|t| -(n - 1.0) * (t + 0.5 * (-2.0 * t).exp()));
    cells.points().map(|(t, p)| p * of(sd * t.exp())).sum()
}

#[test]
fn the_cv_is_a_noncentral_t() {
    for (n, cv) in [
        (2, 0.005),
        (3, 0.02),
        (4, 0.15),
        (6, 0.07),
        (6, 0.3),
        (10, 0.5),
        (30, 0.01),
        (30, 1.0),
        (500, 0.2),
        (500, 3.0),
    ] {
        let summary = Readings::from_summary(n, 10.0, 10.0 * cv as f32).unwrap();
        let n = f64::from(n);
        let cdf = |ln_cv: f64| {
            over_sigma(cv, n, |sigma| normal_cdf((1.0 - sigma / ln_cv.exp()) * n.sqrt() / sigma))
        };
        let expected = three_quantiles(-12.0, 5.0, cdf).map(|ln_cv| 100.0 * ln_cv.exp());
        let posterior = Model::new().posterior(&summary).unwrap();
        assert_close_in_log(
            &format!("CV {cv}, n = {n}"),
            posterior.joint().cv(0.95).unwrap(),
            expected,
            0.005,
        );
        let half = posterior.probability_within(Limit::Cv(expected[1] as f32)).unwrap();
        assert_relative_eq!(half, 0.5, epsilon = 0.005);
    }
}

#[test]
fn the_lognormal_cv_follows_sigma() {
    let summary = readings_on(Scale::Log, &POTASSIUM);
    let sigma = sigma_quantiles(mean_and_sd(&POTASSIUM.map(f64::ln)).1, 5.0, 0.95);
    let posterior = Model::new().posterior(&summary).unwrap();
    assert_close_in_log(
        "CV",
        posterior.joint().cv(0.95).unwrap(),
        sigma.map(|s| 100.0 * (s * s).exp_m1().sqrt()),
        0.001,
    );
    assert_eq!(posterior.joint().next(0.95).unwrap().mean, None);
}

#[test]
fn tolerance_factors_are_those_of_the_tables() {
    // 95% of readings with 95% confidence: (n, two-sided, one-sided), as in ISO 16269-6.
    let table = [
        (2, 36.519, 26.260),
        (3, 9.789, 7.656),
        (6, 4.422, 3.708),
        (10, 3.393, 2.911),
        (100, 2.234, 1.927),
    ];
    for (n, two_sided, one_sided) in table {
        let summary = Readings::from_summary(n, 0.0, 1.0).unwrap();
        let posterior = Model::new().posterior(&summary).unwrap();
        let (lower, upper) = posterior.joint().tolerance_range(0.95, 0.95).unwrap();
        assert_relative_eq!(upper.to_f64(), two_sided, max_relative = 0.005);
        assert_relative_eq!(lower.to_f64(), -two_sided, max_relative = 0.005);
        let limit = posterior.joint().upper_tolerance_limit(0.95, 0.95).unwrap();
        assert_relative_eq!(limit.to_f64(), one_sided, max_relative = 0.005);
    }
}

#[test]
fn verdicts_follow_the_chi_square() {
    let within = |n: u32, limit: f64| {
        ChiSquared::new(f64::from(n - 1)).unwrap().sf(f64::from(n - 1) / (limit * limit))
    };
    let cases = [
        (0.5, Verdict::Fail),
        (0.8, Verdict::Undecided),
        (1.1, Verdict::Undecided),
        (1.5, Verdict::Undecided),
        (2.5, Verdict::Pass),
    ];
    for (limit, verdict) in cases {
        let summary = Readings::from_summary(6, 0.0, 1.0).unwrap();
        let assessment = Model::new()
            .posterior(&summary)
            .unwrap()
            .assess(Limit::Sd(limit as f32), 0.95)
            .unwrap();
        assert_eq!(assessment.verdict, verdict);
        assert_relative_eq!(f64::from(assessment.probability), within(6, limit), epsilon = 1e-4);
        // The variance of the further readings, over that of these, is Fisher's F.
        let chance = |more: f64| {
            let (pooled, ratio) =
                (ChiSquared::new(5.0 + more).unwrap(), FisherSnedecor::new(more, 5.0).unwrap());
            let below =
                |p| ratio.cdf(((pooled.inverse_cdf(p) * limit * limit - 5.0) / more).max(0.0));
            below(0.05) + 1.0 - below(0.95)
        };
        let is_decided = verdict != Verdict::Undecided;
        let needed =
            if is_decided { 0 } else { (1..).find(|&more| chance(more.into()) >= 0.5).unwrap() };
        let more = assessment.more_readings.unwrap_or(0);
        assert!(
            more.abs_diff(needed) <= 1 + needed / 10,
            "{more} more readings, not {needed}, at {limit}"
        );
    }
}

#[test]
fn draws_and_densities_follow_the_posterior() {
    let (summary, (mean, sd), rng) = (readings(&POTASSIUM), mean_and_sd(&POTASSIUM), &mut rng(5));
    let posterior = Model::new().posterior(&summary).unwrap();
    let draws: Vec<_> = (0..20_000).map(|_| posterior.draw(rng).unwrap()).collect();
    let student = StudentsT::new(0.0, 1.0, 5.0).unwrap();
    for (at, p) in [0.025, 0.5, 0.975].into_iter().enumerate() {
        let (t, sigma) = (student.inverse_cdf(p), sigma_quantiles(sd, 5.0, 0.95)[at]);
        let below = [
            draws.iter().filter(|draw| f64::from(draw.sigma()) < sigma).count(),
            draws.iter().filter(|draw| draw.mu().to_f64() < mean + t * sd / 6f64.sqrt()).count(),
            draws
                .iter()
                .filter(|draw| draw.reading(rng).to_f64() < mean + t * sd * (7.0f64 / 6.0).sqrt())
                .count(),
        ];
        for count in below {
            assert_relative_eq!(
                count as f64 / 20_000.0,
                p,
                epsilon = 4.0 * (p * (1.0 - p) / 20_000.0).sqrt()
            );
        }
    }
    // The normal-inverse-gamma density at mu = the mean + 0.1, sigma = 0.4.
    let ratio = 2.5 * sd * sd / 0.16;
    let of_sigma = 2.0 / 0.4 * (2.5 * ratio.ln() - ratio - ln_gamma(2.5)).exp();
    let of_mu = (-3.0 * 0.01 / 0.16f64).exp() * (6.0 / (std::f64::consts::TAU * 0.16)).sqrt();
    let offset = (mean + 0.1 - posterior.origin().to_f64()) as f32;
    assert_relative_eq!(f64::from(posterior.sigma_density(0.4)), of_sigma, max_relative = 1e-3);
    assert_relative_eq!(
        f64::from(posterior.joint_density_at(0.4).unwrap()(offset)),
        of_sigma * of_mu,
        max_relative = 1e-3
    );
}
