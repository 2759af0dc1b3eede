//! Each unit's result, against a fine quadrature.

use approx::assert_abs_diff_eq;
use bayeslet::mixture::{Bins, Likelihoods};
use bayeslet_core::mixture as device;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

/// Two populations on four bins from -1 to 3.
const POPULATIONS: [f64; 8] = [0.5, 0.0, 0.2, 0.3, 0.1, 0.6, 0.3, 0.0];
const UNITS: [(f64, f64); 9] = [
    (0.3, 1.0),
    (-0.2, 0.3),
    (1.4, 0.02),
    (0.52, 0.05),
    (2.0, 40.0),
    (9.0, 0.7),
    (-101.0, 1.0),
    (3e3, 50.0),
    (1.0, 1e5),
];

/// The mean, SD, 5% and 95% quantiles and local false sign rate, by the midpoint rule.
fn quadrature((estimate, se): (f64, f64), populations: &[f64]) -> [f64; 5] {
    const PER_BIN: usize = 100_000;
    let value = |node: usize| -1.0 + (node as f64 + 0.5) / PER_BIN as f64;
    let mut masses = vec![0.0; 4 * PER_BIN];
    for population in populations.chunks(4) {
        let ln = |node: usize| {
            population[node / PER_BIN].ln() - 0.5 * ((value(node) - estimate) / se).powi(2)
        };
        let lns: Vec<f64> = (0..masses.len()).map(ln).collect();
        let top = lns.iter().copied().fold(f64::MIN, f64::max);
        let total =
            lns.iter().map(|ln| (ln - top).exp()).sum::<f64>() * (populations.len() / 4) as f64;
        masses.iter_mut().zip(lns).for_each(|(mass, ln)| *mass += (ln - top).exp() / total);
    }
    let mean_of = |f: &dyn Fn(f64) -> f64| -> f64 {
        masses.iter().enumerate().map(|(node, mass)| mass * f(value(node))).sum()
    };
    let quantile = |mut p: f64| {
        value(
            masses
                .iter()
                .position(|mass| {
                    p -= mass;
                    p <= 0.0
                })
                .unwrap(),
        )
    };
    let (mean, negative) = (mean_of(&|x| x), mean_of(&|x| f64::from(x < 0.0)));
    let sd = mean_of(&|x| (x - mean).powi(2)).sqrt();
    [mean, sd, quantile(0.05), quantile(0.95), negative.min(1.0 - negative)]
}

fn likelihoods() -> Likelihoods {
    let (estimates, ses) = UNITS.into_iter().unzip();
    Likelihoods::gaussian(estimates, ses, Bins::equal(-1.0, 3.0, 4).unwrap()).unwrap()
}

#[test]
fn summaries_agree_with_quadrature() {
    for populations in [&POPULATIONS[..4], &POPULATIONS] {
        for (unit, found) in
            UNITS.into_iter().zip(likelihoods().unit_summaries(populations, 0.9).unwrap())
        {
            let found = [found.mean, found.sd, found.lower, found.upper, found.lfsr];
            assert_abs_diff_eq!(found[..], quadrature(unit, populations)[..], epsilon = 1e-5);
        }
    }
}

#[test]
fn the_device_agrees_with_quadrature() {
    let (bins, weights) = (device::Bins::new(-1.0, 3.0, 4).unwrap(), [0.5, 0.0, 0.2, 0.3]);
    for (estimate, se) in UNITS {
        let found = bins.shrink(estimate as f32, se as f32, &weights, 0.9).unwrap();
        let found = [found.mean, found.sd, found.lower, found.upper].map(f64::from);
        assert_abs_diff_eq!(
            found[..],
            quadrature((estimate, se), &POPULATIONS[..4])[..4],
            epsilon = 3e-5
        );
    }
}

#[test]
fn a_sign_can_change_within_a_bin() {
    let bins = Bins::equal(-50.0, 70.0, 1).unwrap();
    let likelihoods = Likelihoods::gaussian(vec![1.0], vec![1.0], bins).unwrap();
    let unit = likelihoods.unit_summaries(&[1.0], 0.95).unwrap()[0];
    assert_abs_diff_eq!(unit.lfsr, 0.158_655_253_931_457, epsilon = 1e-12);
    assert_abs_diff_eq!(unit.upper, 2.959_963_984_540_054, epsilon = 1e-10);
}

#[test]
fn draws_follow_the_posterior() {
    let (mut rng, populations) = (Xoshiro256PlusPlus::seed_from_u64(1), POPULATIONS.repeat(5_000));
    for (index, unit) in UNITS.into_iter().enumerate() {
        let draws = likelihoods().unit_draws(&populations, index, &mut rng).unwrap();
        let [mean, sd, lower, ..] = quadrature(unit, &POPULATIONS);
        assert_abs_diff_eq!(draws.iter().sum::<f64>() / 1e4, mean, epsilon = 4.0 * sd / 100.0);
        let below = draws.iter().filter(|&&draw| draw < lower).count();
        assert_abs_diff_eq!(below as f64 / 1e4, 0.05, epsilon = 0.01);
    }
}

#[test]
fn bin_probabilities_average_over_populations() {
    let likelihoods = Likelihoods::matrix(vec![9.0, 9.0, 1.0, 3.0, 0.0, 2.0], 2).unwrap();
    let found = likelihoods.bin_probabilities(&[0.5, 0.5, 1.0, 0.0], 1..3).unwrap();
    assert_abs_diff_eq!(found[..], [0.625, 0.375, 0.0, 1.0][..], epsilon = 1e-15);
}
