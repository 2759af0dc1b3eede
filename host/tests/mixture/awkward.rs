//! Both engines on awkward problems. `Case::solve` holds each to its gap, recomputed.

use approx::assert_abs_diff_eq;
use bayeslet::mixture::{Bins, Likelihoods, NpmleOptions};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::oracle::{Case, bins, simulate};

fn usual(units: usize) -> (Vec<f64>, Vec<f64>) {
    simulate(units, 1, |u| 0.5 + u)
}

#[test]
fn one_unit_puts_all_weight_in_its_bin() {
    for fit in Case::gaussian((vec![1.0], vec![0.3]), bins(70)).solve(None) {
        assert_abs_diff_eq!(fit.weights[30], 1.0, epsilon = 1e-3);
    }
}

#[test]
fn one_bin_has_all_the_weight() {
    for fit in Case::gaussian(usual(100), bins(1)).solve(None) {
        assert_eq!(fit.weights, [1.0]);
    }
}

#[test]
fn fewer_units_than_bins() {
    Case::gaussian(usual(50), bins(500)).solve(None);
    Case::gaussian(usual(50), bins(Bins::LIMIT)).solve(None);
}

#[test]
fn units_far_outside_go_to_the_end_bins() {
    let (mut estimates, mut ses) = usual(300);
    estimates.extend([104.95, -3.05, 1004.95]);
    ses.extend([1.0, 0.01, 10.0]);
    let case = Case::gaussian((estimates, ses), bins(70));
    assert_eq!(case.likelihoods.measurements().unwrap().units_outside(99.0), 3);
    for fit in case.solve(None) {
        assert!(fit.weights[0] > 0.003 && fit.weights[69] > 0.003);
    }
}

#[test]
fn standard_errors_over_six_orders_of_magnitude() {
    for seed in 0..4 {
        let data = simulate(600, seed, |u| 10_f64.powf(6.0 * u - 2.0 - seed as f64));
        Case::gaussian(data, bins(70)).solve(None);
    }
}

#[test]
fn a_dense_population() {
    let [host, _] = Case::gaussian(simulate(3000, 2, |u| 0.01 + 0.03 * u), bins(300)).solve(None);
    assert!(host.weights.iter().filter(|&&weight| weight > 0.0).count() > 50);
}

#[test]
fn a_large_offset_and_a_small_unit_change_nothing() {
    let (estimates, ses) = usual(400);
    let [plain, _] = Case::gaussian((estimates.clone(), ses.clone()), bins(70)).solve(None);
    let moved = |value: f64| 1e-9 * (value + 1e6);
    let data =
        (estimates.into_iter().map(moved).collect(), ses.iter().map(|se| 1e-9 * se).collect());
    let bins = Bins::equal(moved(-2.05), moved(4.95), 70).unwrap();
    let likelihoods = Likelihoods::gaussian(data.0, data.1, bins).unwrap();
    for engine in [bayeslet::mixture::Engine::Host, bayeslet::mixture::Engine::Core] {
        let fit = likelihoods.npmle(&NpmleOptions { engine, start: None }).unwrap();
        let expected = plain.log_likelihood - 400.0 * 1e-9_f64.ln();
        assert_abs_diff_eq!(fit.log_likelihood, expected, epsilon = 2e-3);
    }
}

#[test]
fn empty_and_duplicate_columns() {
    let row = |a: f64, b: f64| vec![0.0, a, a, 0.0, b, b, b, 0.0];
    for fit in
        Case::matrix(&[row(1.0, 0.0), row(1.0, 0.0), row(1.0, 0.0), row(0.0, 1e-200)]).solve(None)
    {
        assert_abs_diff_eq!(fit.weights[1] + fit.weights[2], 0.75, epsilon = 1e-5);
        assert_eq!(fit.weights[0] + fit.weights[3] + fit.weights[7], 0.0);
    }
}

#[test]
fn a_start_at_any_vertex() {
    for se in [1.0, 0.05] {
        let case = Case::gaussian(simulate(200, 3, |u| se * (0.5 + u)), bins(70));
        for vertex in [0, 20, 69] {
            case.solve(Some((0..70).map(|bin| f64::from(bin == vertex)).collect()));
        }
    }
}

#[test]
fn a_start_at_the_answer_takes_one_pass() {
    let case = Case::gaussian(usual(500), bins(70));
    let [host, _] = case.solve(None);
    assert_eq!(case.solve(Some(host.weights)).map(|fit| fit.iterations), [1, 1]);
}

#[test]
fn a_tiny_or_zero_weight_on_a_row_that_one_bin_explains() {
    let rows = [vec![1.0, 0.5, 0.0], vec![0.2, 1.0, 0.0], vec![0.0, 0.0, 1.0]];
    for weight in [1e-3, 1e-8, 1e-13, 1e-20, 1e-40, 1e-300, 0.0] {
        let case = Case::matrix(&rows).weighted(vec![1.0, 1.0, weight]);
        for start in [None, Some(vec![1.0, 0.0, 0.0]), Some(vec![0.0, 0.0, 1.0])] {
            for fit in case.solve(start) {
                assert_eq!(fit.weights[2] > 0.0, weight > 0.0);
            }
        }
    }
}

#[test]
fn a_tiny_row_does_not_keep_heavy_ones_from_the_bin_they_share() {
    let rows = [
        [0.0, 0.8, 2e-18],
        [1.0, 0.0, 0.7],
        [0.3, 1.0, 0.0],
        [0.0, 0.0, 1.0],
        [0.0, 1.0, 1e-7],
        [1.0, 0.0, 0.0],
    ];
    let case = Case::matrix(&rows.map(Vec::from)).weighted(vec![1e-14, 0.6, 0.2, 0.5, 0.9, 0.8]);
    for share in 1..20 {
        case.solve(Some(vec![f64::from(share), 0.0, f64::from(20 - share)]));
    }
}

#[test]
fn threads_do_not_change_a_bit() {
    let (estimates, ses) = simulate(40_000, 4, |u| 0.1 + u);
    let case = Case::gaussian((estimates, ses), bins(60));
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| case.solve(None))
    });
    assert_eq!(one, three);
}

fn any_bins() -> impl Strategy<Value = Bins> {
    let unequal = prop::collection::vec(-4.0..0.5_f64, 1..60).prop_map(|powers| {
        let edges = powers.iter().scan(-2.0, |edge, power| {
            *edge += 10_f64.powf(*power);
            Some(*edge)
        });
        Bins::from_edges([-2.0].into_iter().chain(edges).collect()).unwrap()
    });
    prop_oneof![(1..200_usize).prop_map(bins), unequal]
}

prop_compose! {
    fn any_measurements()(units in 1..150_usize, seed: u64, least in -2.0..1.0, range in 0.0..3.0, bins in any_bins()) -> ((Vec<f64>, Vec<f64>), Bins) {
        (simulate(units, seed, |u| 10_f64.powf(least + range * u)), bins)
    }
}

fn sparse_power(least: f64) -> impl Strategy<Value = f64> {
    prop_oneof![Just(0.0), 0.0..1.0, (least..0.0).prop_map(|power| 10_f64.powf(power))]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    })]

    #[test]
    fn rows_are_the_bin_averages((data, bins) in any_measurements()) {
        let case = Case::gaussian(data, bins);
        let (units, columns) = (case.likelihoods.units(), case.likelihoods.columns());
        let (mut rows, mut ln_scales) = (vec![0.0; units * columns], vec![0.0; units]);
        case.likelihoods.fill_rows(0, &mut rows, &mut ln_scales);
        for ((row, ln_scale), ln_row) in rows.chunks(columns).zip(ln_scales).zip(&case.ln_rows) {
            for (value, ln) in row.iter().zip(ln_row) {
                // The oracle's logarithms lose digits with their size.
                let (expected, tolerance) = ((ln - ln_scale).exp(), 1e-11 + 1e-13 * ln.abs());
                prop_assert!((value - expected).abs() <= tolerance * expected + 1e-17, "{value} {expected}");
            }
        }
    }

    #[test]
    fn the_gap_is_true_for_measurements((data, bins) in any_measurements()) {
        Case::gaussian(data, bins).solve(None);
    }

    #[test]
    fn the_gap_is_true_for_matrices(
        columns in 1..25_usize,
        rows in prop::collection::vec((prop::collection::vec(sparse_power(-60.0), 25), sparse_power(-20.0)), 1..40),
        start in prop::option::of(prop::collection::vec(sparse_power(-9.0), 25)),
    ) {
        let not_all_zero = |values: &[f64]| {
            let mut values = values.to_vec();
            if values.iter().all(|&value| value == 0.0) {
                values[0] = 1.0;
            }
            values
        };
        let (rows, weights): (Vec<_>, Vec<_>) =
            rows.iter().map(|(row, weight)| (not_all_zero(&row[..columns]), *weight)).unzip();
        let start = start.map(|start| not_all_zero(&start[..columns]));
        Case::matrix(&rows).weighted(not_all_zero(&weights)).solve(start);
    }
}
