//! Data with known answers.

use approx::assert_abs_diff_eq;
use serde_json::Value;

use crate::common::{public_data, reference};
use crate::oracle::{Case, bins, numbers};

fn json(path: std::path::PathBuf) -> Value {
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

#[test]
fn simulated_effects_have_their_six_atoms() {
    let rows = numbers(&reference("effects.csv"));
    let case = Case::gaussian(rows.iter().map(|row| (row[0], row[1])).unzip(), bins(70));
    let expected = &json(reference("effects.json"))["npmle"]["weights"];
    for (fit, tolerance) in case.solve(None).into_iter().zip([1e-7, 2e-3]) {
        assert_abs_diff_eq!(fit.log_likelihood, -2_786.898_968_35, epsilon = tolerance);
        assert_eq!(fit.weights.iter().filter(|&&weight| weight > 0.0).count(), 6);
        for (bin, &weight) in fit.weights.iter().enumerate() {
            assert_abs_diff_eq!(weight, expected[bin].as_f64().unwrap(), epsilon = tolerance);
        }
        let units = case.likelihoods.unit_summaries(&fit.weights, 0.9).unwrap();
        let squares = units.iter().zip(&rows).map(|(unit, row)| (unit.mean - row[2]).powi(2));
        assert_abs_diff_eq!(squares.sum::<f64>() / 1500.0, 0.527, epsilon = 5e-4);
    }
}

#[test]
fn test_matrices_of_mixsqp_reach_their_optima() {
    let Some(folder) = public_data("mixsqp") else { return };
    for entry in json(folder.join("index.json"))["cases"].as_object().unwrap().values() {
        let file = |key: &str| entry[key].as_str().map(|name| numbers(&folder.join(name)));
        let mut case = Case::matrix(&file("likelihood").unwrap());
        if let Some(weights) = file("weights") {
            case = case.weighted(weights.concat());
        }
        for start in [None, file("x0").map(|start| start.concat())] {
            let [host, _] = case.solve(start);
            let expected = entry["loglik"].as_f64().unwrap();
            assert_abs_diff_eq!(host.log_likelihood, expected, epsilon = 1e-8);
        }
    }
}

#[test]
fn batting_and_prostate_data_reach_their_optima() {
    let cases = [("woba.csv", 95, 994.193, 5e-4), ("prostate_z.csv", 100, -9286.0086, 5e-5)];
    for (name, points, expected, tolerance) in cases {
        let Some(path) = public_data(name) else { return };
        let last_two = |row: Vec<f64>| (row[row.len() - 2], row[row.len() - 1]);
        let (estimates, ses): (Vec<f64>, Vec<f64>) =
            numbers(&path).into_iter().map(last_two).unzip();
        let low = estimates.iter().copied().fold(f64::MAX, f64::min);
        let high = estimates.iter().copied().fold(f64::MIN, f64::max);

        // The published figures are for densities at points, not averages over bins.
        let row = |(estimate, se): (&f64, &f64)| {
            let z =
                |point| (low + (high - low) * point as f64 / (points - 1) as f64 - estimate) / se;
            let density = |z: f64| (-0.5 * z * z).exp() / se / std::f64::consts::TAU.sqrt();
            (0..points).map(z).map(density).collect()
        };
        let [host, _] =
            Case::matrix(&estimates.iter().zip(&ses).map(row).collect::<Vec<_>>()).solve(None);
        assert_abs_diff_eq!(host.log_likelihood, expected, epsilon = tolerance);

        let bins = bayeslet::mixture::Bins::equal(low, high, points).unwrap();
        Case::gaussian((estimates, ses), bins).solve(None);
    }
}
