//! The explicit grid.

use approx::assert_relative_eq;
use bayeslet_core::precision::{Axis, Error, GridFaults, Intervals, Limit, Model, Prior};

use crate::*;

const MODEL: Model =
    Model::new().with_mu(Prior::normal(4.45, 0.6)).with_sigma(Prior::gamma(2.0, 0.5));
const MU: Axis = Axis::new(2.0, 7.0, 51);
const SIGMA: Axis = Axis::new(0.01, 5.0, 101);

fn summary(values: &[f64]) -> Intervals<0> {
    readings(values).into()
}

#[test]
fn the_published_potassium_analysis() {
    let mut table = [0.0; 51 * 101];
    let posterior = MODEL.posterior_on(&summary(&POTASSIUM), MU, SIGMA, &mut table).unwrap();
    assert_relative_eq!(posterior.sigma(0.95).unwrap().mean.unwrap(), 0.404_409, epsilon = 1e-5);
    assert_relative_eq!(posterior.probabilities().iter().sum::<f32>(), 1.0, epsilon = 1e-5);
    assert_eq!(posterior.faults(), GridFaults::default());
}

#[test]
fn a_fine_grid_gives_the_quadrature_answer() {
    let mut table = vec![0.0; 301 * 601];
    let (mu, sigma) = (Axis::new(2.5, 6.0, 301), Axis::new(0.05, 3.0, 601));
    let posterior = MODEL.posterior_on(&summary(&POTASSIUM), mu, sigma, &mut table).unwrap();
    let report = posterior.report(0.95).unwrap();
    assert_close_in_log("sigma", report.sigma, [0.202_463, 0.364_936, 0.838_527], 0.002);
    assert_close("mu", quantiles(report.mu.unwrap()), [3.834_571, 4.152_573, 4.510_897], 0.002);
    assert_close("next", quantiles(report.next.unwrap()), [3.228_386, 4.152_232, 5.119_372], 0.002);
    assert_relative_eq!(
        posterior.assess(Limit::Sd(0.3), 0.95).unwrap().probability,
        0.282_851,
        epsilon = 1e-3
    );
    let placed = MODEL.posterior(&readings(&POTASSIUM)).unwrap().joint().cv(0.95).unwrap();
    assert_close_in_log("cv", posterior.cv(0.95).unwrap(), quantiles(placed), 0.003);
}

#[test]
fn a_grid_says_when_it_cannot_hold_the_answer() {
    let mut table = [0.0; 51 * 101];
    let mut faults = |values: &[f64]| {
        MODEL.posterior_on(&summary(values), MU, SIGMA, &mut table).unwrap().faults()
    };
    assert_eq!(faults(&normals(1, 200, 4.1, 0.06)), GridFaults { edge: false, coarse: true });
    assert_eq!(faults(&normals(1, 50, 2.0, 0.0004)), GridFaults { edge: true, coarse: true });
    assert_eq!(faults(&normals(1, 100, 7.2, 2.0)), GridFaults { edge: true, coarse: false });
}

#[test]
fn impossible_grids_are_refused() {
    let mut table = [0.0; 51 * 101];
    let axes = [
        Axis::new(7.0, 2.0, 51),
        Axis::new(2.0, 7.0, 1),
        Axis::new(2.0, f32::NAN, 5),
        Axis::new(2.0, 7.0, 102),
    ];
    for axis in axes {
        assert_eq!(
            MODEL.posterior_on(&summary(&POTASSIUM), axis, SIGMA, &mut table).err(),
            Some(Error::InvalidGrid)
        );
        assert_eq!(
            MODEL.posterior_on(&summary(&POTASSIUM), MU, axis, &mut table).err(),
            Some(Error::InvalidGrid)
        );
    }
    let from_zero = Axis::new(0.0, 5.0, 101);
    assert_eq!(
        MODEL.posterior_on(&summary(&POTASSIUM), MU, from_zero, &mut table).err(),
        Some(Error::InvalidGrid)
    );
}
