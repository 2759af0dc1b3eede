//! Posteriors on two and three bins, against quadrature.

use approx::assert_abs_diff_eq;
use bayeslet::deconvolve::{Method, Prior};
use bayeslet::mixture::{Bins, Likelihoods};
use statrs::distribution::{ContinuousCDF, Normal};

use crate::options;
use crate::populations::{Population, Sample};

/// The nodes of the trapezoid rule on `-reach..=reach`.
fn nodes(reach: f64, steps: i32) -> impl Iterator<Item = f64> + Clone {
    (-steps..=steps).map(move |step| reach * f64::from(step) / f64::from(steps))
}

fn rows(sample: &Sample, edges: &[f64]) -> Vec<Vec<f64>> {
    let row = |(&estimate, &se)| {
        let error = Normal::new(estimate, se).unwrap();
        edges
            .windows(2)
            .map(|bin| (error.cdf(bin[1]) - error.cdf(bin[0])) / (bin[1] - bin[0]))
            .collect()
    };
    sample.estimates.iter().zip(&sample.standard_errors).map(row).collect()
}

/// Checks each bin's first two moments against a sum over log ratios to the first bin, under a
/// prior density of those log ratios.
fn assert_agrees(
    units: usize,
    edges: &[f64],
    prior: Prior,
    methods: &[Method],
    density: impl Fn(&[f64]) -> f64,
) {
    let sample = Population::named("smooth").simulate(units, 11);
    let (rows, bins) = (rows(&sample, edges), edges.len() - 1);
    let axis = || nodes(9.0, 80).map(|t| t * (1.0 + 0.04 * t * t));
    let stretch = || nodes(9.0, 80).map(|t| 1.0 + 0.12 * t * t);
    let mut points = vec![(vec![0.0], 1.0)];
    for _ in 1..bins {
        let extend = |(ratios, size): &(Vec<f64>, f64)| -> Vec<_> {
            axis()
                .zip(stretch())
                .map(|(at, by)| ([ratios, &[at][..]].concat(), size * by))
                .collect()
        };
        points = points.iter().flat_map(extend).collect();
    }

    let (mut mass, mut moments) = (0.0, vec![[0.0; 2]; bins]);
    for (ratios, size) in points {
        let total: f64 = ratios.iter().map(|ratio| ratio.exp()).sum();
        let x: Vec<f64> = ratios.iter().map(|ratio| ratio.exp() / total).collect();
        let fit = |row: &Vec<f64>| row.iter().zip(&x).map(|(l, x)| l * x).sum::<f64>();
        let weight = size * density(&x) * rows.iter().map(fit).product::<f64>();
        mass += weight;
        for ([first, second], x) in moments.iter_mut().zip(&x) {
            (*first, *second) = (*first + weight * x, *second + weight * x * x);
        }
    }

    let measured = sample.on(Bins::from_edges(edges.to_vec()).unwrap());
    for likelihoods in [measured, Likelihoods::matrix(rows.concat(), bins).unwrap()] {
        for &method in methods {
            let fit = options(method, prior).fit(likelihoods.clone()).unwrap();
            assert!(
                fit.converged() && fit.method() == method,
                "{prior} {method}: {}",
                fit.reason()
            );
            for (bin, moments) in moments.iter().enumerate() {
                for (power, moment) in (1..).zip(moments) {
                    let trace = fit.posterior().unwrap().draws.map(|x| x[bin].powi(power));
                    assert_abs_diff_eq!(
                        trace.mean(),
                        moment / mass,
                        epsilon = 4.5 * trace.mcse_mean()
                    );
                }
            }
        }
    }
}

#[test]
fn dirichlet_posteriors_agree() {
    let (both, nuts) = (&[Method::Nuts, Method::Laplace][..], &[Method::Nuts][..]);
    for edges in [&[-2.0, 0.5, 2.0][..], &[-3.0, -0.5, 0.5, 3.0]] {
        for (units, alpha, methods) in
            [(100, 1.0, both), (5, 20.0, both), (1, 1.0, nuts), (20, 0.3, nuts)]
        {
            let density = |x: &[f64]| x.iter().product::<f64>().powf(alpha);
            assert_agrees(units, edges, Prior::Dirichlet(alpha), methods, density);
        }
    }
}

#[test]
fn the_gaussian_process_posterior_agrees() {
    let density = |x: &[f64]| {
        let mut sum = 0.0;
        for (a, b) in nodes(5.0, 10).flat_map(|a| nodes(5.0, 10).map(move |b| (a, b))) {
            let amplitude = 2.0 * (0.45 * a).exp();
            let decay = 3.0_f64.sqrt() / (2.0 * 0.22 * (0.3 * b).exp());
            let sd = amplitude * (2.0 - 2.0 * (1.0 + decay.tanh()) * (-decay).exp()).sqrt();
            sum += (-0.5 * (a * a + b * b + ((x[1] / x[0]).ln() / sd).powi(2))).exp() / sd;
        }
        sum
    };
    for units in [3, 100] {
        assert_agrees(units, &[-2.0, 0.0, 2.0], Prior::GaussianProcess, &[Method::Nuts], density);
    }
}

#[test]
fn auto_keeps_laplace_where_it_is_right() {
    // Units that each fit one column leave the Dirichlet with the counts added.
    let identity =
        Likelihoods::matrix(vec![1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0], 3).unwrap();
    let counted = identity.with_weights(vec![99.0, 299.0, 599.0]).unwrap();
    let fit = options(Method::Auto, Prior::Dirichlet(1.0)).fit(counted).unwrap();
    assert!(fit.method() == Method::Laplace && fit.converged() && fit.flags().is_empty());
    let sd = fit.posterior().unwrap().sd();
    for (bin, mean) in [0.1_f64, 0.3, 0.6].into_iter().enumerate() {
        assert_abs_diff_eq!(fit.weights()[bin], mean, epsilon = 1e-3);
        assert_abs_diff_eq!(sd[bin], (mean * (1.0 - mean) / 1001.0).sqrt(), epsilon = 1e-3);
    }
}
