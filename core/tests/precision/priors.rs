//! Every family of prior against quadrature, in agreement with the data and in conflict.

use bayeslet_core::precision::{Conflict, Intervals, Model, Prior, Readings, Table};

use crate::quadrature::{Cells, Quadrature, normal_cdf};
use crate::{assert_close_in_log, normals, quantiles};

type Density = fn(f64) -> f64;

fn ln_likelihood(n: u32, mean: f64, sd: f64) -> impl Fn(f64, f64) -> f64 {
    let n = f64::from(n);
    move |mu, sigma| {
        -n * sigma.ln() - ((n - 1.0) * sd * sd + n * (mu - mean).powi(2)) / (2.0 * sigma * sigma)
    }
}

/// A narrow core about 0.2 with wide tails, as a density of ln x.
fn core_and_tails(ln_x: f64) -> f64 {
    let gap = ln_x - 0.2f64.ln();
    (0.97 / 0.15 * (-0.5 * (gap / 0.15).powi(2)).exp() + 0.03 / (2.0 * gap.cosh())).ln()
}

#[test]
fn every_family_for_sigma() {
    let values: Vec<f32> =
        (-40..=40).map(|at| core_and_tails(0.2f64.ln() + 0.075 * f64::from(at)) as f32).collect();
    let table = Table { first: 0.2f32.ln() - 3.0, step: 0.075, ln_density: &values };
    let families: [(Prior, Density); 7] = [
        (Prior::gamma(2.0, 0.5), |x| x.ln() - 2.0 * x),
        (Prior::gamma(400.0, 0.001), |x| 399.0 * x.ln() - 1e3 * x),
        (Prior::log_normal(0.1, 0.3), |x| -x.ln() - 0.5 * ((x / 0.1).ln() / 0.3).powi(2)),
        (Prior::log_normal(5.0, 1.5), |x| -x.ln() - 0.5 * ((x / 5.0).ln() / 1.5).powi(2)),
        (Prior::half_normal(0.2), |x| -0.5 * (x / 0.2).powi(2)),
        (Prior::normal(0.3, 0.02), |x| -0.5 * ((x - 0.3) / 0.02).powi(2)),
        (Prior::Table(table), |x| core_and_tails(x.ln()) - x.ln()),
    ];
    for (family, (prior, ln_prior)) in families.into_iter().enumerate() {
        for (n, sd) in [(1, 0.0), (2, 0.05), (4, 0.7), (12, 6.0), (300, 0.02)] {
            let (summary, likelihood) =
                (Readings::from_summary(n, 4.0, sd as f32).unwrap(), ln_likelihood(n, 4.0, sd));
            let posterior = Model::new().with_sigma(prior).posterior(&summary).unwrap();
            let exact =
                Quadrature::new(4.0, 0.3, |mu, sigma| likelihood(mu, sigma) + ln_prior(sigma));
            exact.assert_matches(&format!("family {family}, n = {n}"), &posterior, 4.0, 0.005);
        }
    }
}

#[test]
fn every_family_for_mu() {
    let families: [(Prior, Density); 4] = [
        (Prior::normal(4.45, 0.1), |x| -0.5 * ((x - 4.45) / 0.1).powi(2)),
        (Prior::gamma(9.0, 0.5), |x| 8.0 * x.ln() - 2.0 * x),
        (Prior::log_normal(3.0, 0.1), |x| -x.ln() - 0.5 * ((x / 3.0).ln() / 0.1).powi(2)),
        (Prior::half_normal(2.0), |x| -0.5 * (x / 2.0).powi(2) + 0.0 * x.ln()),
    ];
    for (family, (prior, ln_prior)) in families.into_iter().enumerate() {
        for (n, mean) in [(3, 4.0), (6, 0.3), (200, 4.0)] {
            let summary: Intervals<0> = Readings::from_summary(n, mean as f32, 0.3).unwrap().into();
            let (posterior, likelihood) = (
                Model::new().with_mu(prior).posterior(&summary).unwrap(),
                ln_likelihood(n, mean, 0.3),
            );
            let exact = Quadrature::new(mean, 0.3, |mu, sigma| {
                likelihood(mu, sigma) + ln_prior(mu) - sigma.ln()
            });
            exact.assert_matches(
                &format!("family {family} for mu, n = {n}"),
                &posterior,
                mean,
                0.005,
            );
        }
    }
}

#[test]
fn two_modes_of_any_weight_and_distance() {
    let model = Model::new().with_mu(Prior::normal(0.0, 1.0));
    // Each distance gives both modes real weight at its n and SD.
    for (n, sd, distances) in [
        (3, 0.1, [3.5, 4.5]),
        (5, 0.01, [7.5, 8.0]),
        (20, 0.1, [14.0, 14.3]),
        (100, 0.5, [28.7, 28.9]),
    ] {
        for distance in distances {
            let (summary, likelihood) = (
                Readings::from_summary(n, distance as f32, sd as f32).unwrap(),
                ln_likelihood(n, distance, sd),
            );
            let exact = Quadrature::new(distance, 0.5, |mu, sigma| {
                likelihood(mu, sigma) - 0.5 * mu * mu - sigma.ln()
            });
            let far = 1.0 - exact.ln_sigma.cdf((sd * distance).sqrt().ln());
            let what = format!("two modes, n = {n}, {far:.3} in the far one");
            exact.assert_matches(&what, &model.posterior(&summary).unwrap(), distance, 0.005);
        }
    }
}

#[test]
fn conflicts_are_named() {
    let model = Model::new().with_mu(Prior::normal(4.45, 0.6)).with_sigma(Prior::gamma(2.0, 0.5));
    let conflict =
        |n, mean: f32, sd| model.conflict(&Readings::from_summary(n, mean, sd).unwrap()).unwrap();
    assert_eq!(conflict(6, 4.13, 0.29), Conflict::default());
    assert_eq!(conflict(5, 7.86, 0.12), Conflict { mu: true, sigma: false });
    assert_eq!(conflict(200, 4.15, 0.019), Conflict { mu: false, sigma: true });
    assert_eq!(conflict(1, 40.0, 0.0), Conflict { mu: true, sigma: false });
}

/// Random data and priors, mostly in conflict, against a dense sum over ln sigma.
#[test]
fn random_conflicts() {
    // The last two are single readings under a prior with a long tail towards zero.
    for case in (0..200).chain([1111, 1976]) {
        let z = normals(case, 6, 0.0, 1.0);
        let n = 1 + (2.0 + 2.0 * z[0]).exp().min(1e5) as u32;
        let (mean, mu_sd) = ((2.0 * z[1]).exp() as f32, (1.0 + 1.5 * z[2]).exp() as f32);
        let (centre, width) = ((1.5 * z[3]).exp() as f32, (0.7 * z[4] - 0.7).exp() as f32);
        let (c, w) = (f64::from(centre), f64::from(width));
        let (sigma_prior, ln_prior): (Prior, &dyn Fn(f64) -> f64) = match case % 5 {
            0 if n > 1 => (Prior::Reference, &|_| 0.0),
            1 => (Prior::gamma(1.0 / width, centre), &|x| x.ln() / w - x / c),
            2 => (Prior::half_normal(centre), &|x| x.ln() - 0.5 * (x / c).powi(2)),
            3 => (Prior::normal(centre, width), &|x| x.ln() - 0.5 * ((x - c) / w).powi(2)),
            _ => (Prior::log_normal(centre, width), &|x| -0.5 * ((x / c).ln() / w).powi(2)),
        };
        let summary = Readings::from_summary(n, mean, 1.0).unwrap();
        let model = Model { mu: Prior::normal(0.0, mu_sd), sigma: sigma_prior };
        let posterior = model.posterior(&summary).unwrap();

        let (n, mean, tau) = (f64::from(n), f64::from(mean), f64::from(mu_sd).powi(2));
        let ln_density = |t: f64| {
            let (variance, total) = ((2.0 * t).exp(), tau + (2.0 * t).exp() / n);
            ln_prior(t.exp())
                - (n - 1.0) * (t + 0.5 / variance)
                - 0.5 * (total.ln() + mean * mean / total)
        };
        let nodes: Vec<_> = (0..100_000)
            .map(|at| 5e-4 * f64::from(at) - 35.0)
            .map(|t| (t, ln_density(t)))
            .collect();
        let peak = nodes.iter().map(|node| node.1).fold(f64::MIN, f64::max);
        let nodes: Vec<_> = nodes
            .into_iter()
            .filter(|node| node.1 > peak - 20.0)
            .map(|(t, f)| (t, (f - peak).exp()))
            .collect();
        let total: f64 = nodes.iter().map(|node| node.1).sum();
        let cdf = |quantity: usize, x: f64| {
            let below = |t: f64| {
                let (variance, kept) = ((2.0 * t).exp(), tau / (tau + (2.0 * t).exp() / n));
                let spread = kept * variance / n + if quantity == 2 { variance } else { 0.0 };
                if quantity == 0 {
                    (0.5 + (x - t) / 5e-4).clamp(0.0, 1.0)
                } else {
                    normal_cdf((x + mean - kept * mean) / spread.sqrt())
                }
            };
            nodes.iter().map(|(t, weight)| weight * below(*t)).sum::<f64>() / total
        };

        let joint = posterior.joint();
        let [sigma, mu, next] =
            [posterior.sigma(0.95), joint.mu_offset(0.95), joint.next_offset(0.95)]
                .map(|found| quantiles(found.unwrap()));
        for (quantity, found) in [sigma.map(f64::ln), mu, next].into_iter().enumerate() {
            let slack = 0.005 * (found[2] - found[0]);
            for (x, p) in found.into_iter().zip([0.025, 0.5, 0.975]) {
                let (below, above) = (cdf(quantity, x - slack), cdf(quantity, x + slack));
                assert!(
                    below <= p && p <= above,
                    "case {case}, quantity {quantity}: {p} is not in {below}..{above}"
                );
            }
        }
    }
}

#[test]
fn a_table_with_cliffs_is_flat_between_them() {
    let ln_density = [-1000.0, -999.0, 0.0, 0.0, 0.0, -999.0, -1000.0];
    let table = Table { first: -3.0, step: 0.5, ln_density: &ln_density };
    for (n, sd) in [(2, 0.2), (6, 0.29), (6, 2.0), (40, 0.05)] {
        let summary = Readings::from_summary(n, 4.0, sd as f32).unwrap();
        let posterior = Model::new().with_sigma(Prior::Table(table)).posterior(&summary).unwrap();
        // Beside the flat top, the piece that falls by 999 is a cubic that starts at half that slope.
        let exact = Cells::under(-2.1, -0.9, 4000, &|t| {
            let u = 2.0 * ((t + 1.5).abs() - 0.5).max(0.0);
            let fall = 999.0 * u * (0.5 + 1.5 * u - u * u);
            -f64::from(n - 1) * (t + 0.5 * (sd / t.exp()).powi(2)) - fall
        });
        let (found, expected) = (posterior.sigma(0.95).unwrap(), exact.quantiles().map(f64::exp));
        assert_close_in_log(&format!("box, n = {n}, SD {sd}"), found, expected, 0.02);
    }
}
