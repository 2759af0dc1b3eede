//! Bad input gets an error that names the cause.

use bayeslet::mixture::{Bins, Engine, Error, Likelihoods, NpmleOptions};

use crate::oracle::bins;

#[test]
fn bad_bins() {
    assert_eq!(Bins::equal(0.0, 1.0, 0), Err(Error::BinCount { count: 0 }));
    assert_eq!(Bins::equal(0.0, 1.0, usize::MAX), Err(Error::BinCount { count: usize::MAX }));
    assert_eq!(Bins::equal(1.0, 1.0, 3), Err(Error::BinEdge { edge: 1 }));
    assert_eq!(Bins::equal(f64::NAN, 1.0, 3), Err(Error::BinEdge { edge: 0 }));
    assert_eq!(Bins::from_edges(vec![0.0, 2.0, 1.0]), Err(Error::BinEdge { edge: 2 }));
}

#[test]
fn bad_measurements() {
    let error = |estimate, se| {
        Likelihoods::gaussian(vec![0.0, estimate], vec![1.0, se], bins(7)).unwrap_err()
    };
    assert_eq!(error(f64::INFINITY, 1.0), Error::Estimate { row: 1, value: f64::INFINITY });
    assert_eq!(error(0.0, 0.0), Error::StandardError { row: 1, value: 0.0 });
    assert_eq!(error(1e300, 1.0), Error::OutOfScale { row: 1 });
    assert_eq!(error(0.0, 1e-300), Error::OutOfScale { row: 1 });
    assert_eq!(Likelihoods::gaussian(vec![], vec![], bins(7)).unwrap_err(), Error::NoUnits);
}

#[test]
fn bad_matrices_weights_and_starts() {
    let matrix = |last: [f64; 2]| Likelihoods::matrix([[1.0, 2.0], last].concat(), 2);
    assert_eq!(matrix([0.0, 0.0]).unwrap_err(), Error::ZeroRow { row: 1 });
    assert_eq!(
        matrix([1.0, -1.0]).unwrap_err(),
        Error::Likelihood { row: 1, column: 1, value: -1.0 }
    );
    let good = matrix([2.0, 1.0]).unwrap();
    let weighted = |weights: &[f64]| good.clone().with_weights(weights.to_vec()).unwrap_err();
    assert_eq!(weighted(&[0.0, 0.0]), Error::WeightSum);
    assert_eq!(weighted(&[1.0, -2.0]), Error::Weight { row: 1, value: -2.0 });
    assert!(matches!(weighted(&[1.0]), Error::Length { expected: 2, found: 1, .. }));
    for engine in [Engine::Host, Engine::Core] {
        for start in [[0.0, 0.0], [1.0, -1.0], [f64::NAN, 1.0]] {
            let options = NpmleOptions { engine, start: Some(start.to_vec()) };
            assert_eq!(good.npmle(&options), Err(Error::Population));
        }
    }
    assert_eq!(good.unit_summaries(&[0.5, 0.5], 0.9), Err(Error::NeedsMeasurements));
    assert_eq!(good.bin_probabilities(&[0.0, 0.0], 0..2), Err(Error::Population));
}
