//! The parts that the public tests see only through Monte Carlo error.

use approx::assert_abs_diff_eq;
use rand::RngExt;
use rand_core::SeedableRng;
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::dirichlet::Dirichlet;
use super::gp::{GaussianProcess, Layout, Start};
use super::laplace::Laplace;
use super::posterior::Model;
use super::rows::{Row, Rows, Scratch};
use super::{Method, Options, Posterior, Prior, quadrature};
use crate::mcmc::{LogDensity, Sampling, Trace};
use crate::mixture::{Bins, Likelihoods, Link};

/// Mostly null effects with a heavy tail, some of it outside the bins.
fn simulate(units: usize, se: fn(f64, f64) -> f64) -> Likelihoods {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let unit = |_| {
        let [a, b, noise]: [f64; 3] = std::array::from_fn(|_| rng.sample(StandardNormal));
        let effect = if rng.random_bool(0.7) { 0.0 } else { a / b.abs().sqrt() };
        let se = se(rng.random(), effect);
        (effect + se * noise, se)
    };
    let (estimates, ses) = (0..units).map(unit).unzip();
    Likelihoods::gaussian(estimates, ses, Bins::equal(-10.25, 10.25, 41).unwrap()).unwrap()
}

fn assert_gradient_is_the_slope(mut density: impl LogDensity) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let position: Vec<f64> =
        density.centre().iter().map(|at| at + rng.random_range(-2.0..2.0)).collect();
    let (mut gradient, mut unused) = (position.clone(), position.clone());
    density.ln_density(&position, &mut gradient);
    for (k, slope) in gradient.into_iter().enumerate() {
        let [below, above] = [-1e-4, 1e-4].map(|step| {
            let mut moved = position.clone();
            moved[k] += step;
            density.ln_density(&moved, &mut unused)
        });
        assert_abs_diff_eq!((above - below) / 2e-4, slope, epsilon = 1e-4 * (1.0 + slope.abs()));
    }
}

#[test]
fn gradients_are_the_slopes() {
    let rows = Rows::of(&simulate(100, |u, _| 0.5 + u)).unwrap();
    assert_gradient_is_the_slope(Dirichlet::new(&rows, 1.0));
    assert_gradient_is_the_slope(Dirichlet::new(&rows, 0.05));
    assert_gradient_is_the_slope(process(&rows, Layout::level(41)));

    let with_null = simulate(100, |u, _| 0.5 + u);
    let bins = with_null.axis().with_null().unwrap();
    let rows = Rows::of(&with_null.on(bins.clone()).unwrap()).unwrap();
    assert_gradient_is_the_slope(process(&rows, Layout::tapered(&bins, Link::Linear)));
}

fn process(rows: &Rows, layout: Layout) -> GaussianProcess<'_> {
    GaussianProcess::from(Start::find(rows, layout, None)).unwrap()
}

#[test]
fn the_evidence_of_units_that_are_surely_null_is_a_moment_of_their_share() {
    // The share of nulls is Beta(3, 3), whatever the process does.
    let bins = Bins::equal(-3.0, 4.0, 20).unwrap().with_null().unwrap();
    for units in [1, 500] {
        let row = Row::within(bins.null().unwrap(), f64::from(units));
        let rows = Rows::new(vec![row], bins.count());
        let model = process(&rows, Layout::tapered(&bins, Link::Linear));
        let ln_evidence = Laplace::fit(&model, 1).unwrap().ln_integral() + model.ln_constant();
        let moment: f64 = (0..units).map(f64::from).map(|k| ((3.0 + k) / (6.0 + k)).ln()).sum();
        assert_abs_diff_eq!(ln_evidence, moment, epsilon = 0.15);
    }
}

/// The shear has no Jacobian only if it keeps volumes, and then these two integrals are one.
#[test]
fn the_evidence_is_the_same_in_any_frame() {
    let likelihoods = simulate(20_000, |u, _| 0.5 + u);
    let bins = likelihoods.axis().with_null().unwrap();
    let rows = quadrature::merge(&likelihoods.on(bins.clone()).unwrap(), 1.0).unwrap().unwrap();
    let at_mode = process(&rows, Layout::tapered(&bins, Link::Linear));
    let refined = at_mode.refined(&Sampling::default()).unwrap().unwrap();
    assert_gradient_is_the_slope(refined.clone());
    let [a, b] = [at_mode, refined]
        .map(|model| Laplace::fit(&model, 1).unwrap().ln_integral() + model.ln_constant());
    assert_abs_diff_eq!(a, b, epsilon = 0.3);
}

#[test]
fn merging_keeps_the_log_likelihood_over_the_posterior_and_in_its_tails() {
    let standard_errors: [fn(f64, f64) -> f64; 4] = [
        |u, _| 0.5 + u,
        |_, _| 1.0,
        |u, _| 10.0_f64.powf(3.0 * u - 2.0),
        |_, effect| (1.0 + effect.abs()).sqrt(),
    ];
    for se in standard_errors {
        let likelihoods = simulate(20_000, se);
        let merged = quadrature::merge(&likelihoods, 1.0).unwrap().unwrap();
        assert_abs_diff_eq!(merged.total(), 20_000.0, epsilon = 1e-3);
        let mut rows = vec![0.0; 20_000 * 41];
        likelihoods.fill_rows(0, &mut rows, &mut vec![0.0; 20_000]);
        let error = |x: &[f64]| {
            let ln_fit = |row: &[f64]| row.iter().zip(x).map(|(l, x)| l * x).sum::<f64>().ln();
            let exact: f64 = rows.chunks(41).map(ln_fit).sum();
            merged.ln_likelihood(x, &mut [0.0; 41], &mut Scratch::default()) - exact
        };

        let sampling =
            Sampling { chains: 1, warmup: 100, draws: 40, doublings: 0, ..Sampling::default() };
        let options = Options {
            method: Method::Nuts,
            prior: Some(Prior::Dirichlet(1.0)),
            sampling,
            ..Options::default()
        };
        let fit = options.fit(likelihoods).unwrap();
        let errors: Trace = fit.posterior().unwrap().draws.map(error);
        assert!(errors.sd() < Posterior::MAX_LIKELIHOOD_ERROR, "{}", errors.sd());

        // Starving an end bin must cost the few units there what it really does.
        for bin in [0, 1, 39, 40] {
            let mut starved = fit.weights().to_vec();
            starved[bin] *= 1e-4;
            assert_abs_diff_eq!(error(&starved), error(fit.weights()), epsilon = 0.1);
        }
    }
}
