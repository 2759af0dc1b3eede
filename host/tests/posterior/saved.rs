//! A population in a file, and on a device.

use std::sync::Arc;

use approx::assert_abs_diff_eq;
use bayeslet::FlagKind;
use bayeslet::deconvolve::{Error, Fit, Prior, Saved, SavedError};
use bayeslet::mixture::{Normal, Poisson};
use bayeslet_core::mixture::FittedPopulation;
use bayeslet_core::wire::{self, Receiver, Record};
use statrs::distribution::{self, Continuous};

use crate::brief;
use crate::populations::{Population, Score};

/// Half nulls, and half uniform from -40 to 60.
const VERSION_1: &str = r#"{"format": "bayeslet-population", "version": 1, "scale": "linear", "method": "nuts", "units": 9,
    "edges": [-40, 0, 0, 60], "weights": [0.2, 0.5, 0.3], "near_zero": 0, "ln_sigma": null}"#;

fn score(saved: &Saved, estimates: &[f64], standard_errors: &[f64]) -> Fit {
    let family = Arc::new(Normal::new(estimates, standard_errors).unwrap());
    saved.score(saved.units(family).unwrap()).unwrap()
}

#[test]
fn a_file_of_version_1_scores_by_the_closed_form() {
    let saved = Saved::parse(VERSION_1).unwrap();
    assert_eq!(Saved::parse(&saved.to_json()).unwrap(), saved);
    let fit = score(&saved, &[2.5, 500.0], &[1.0, 1.0]);
    let density = 0.5 * distribution::Normal::standard().pdf(2.5) + 0.005;
    assert_abs_diff_eq!(fit.ln_densities().unwrap()[0], density.ln(), epsilon = 1e-9);
    let results = fit.results(0.95, Some(2.5)).unwrap();
    assert_abs_diff_eq!(results[0].p_above.unwrap(), 0.0025 / density, epsilon = 1e-9);
    assert_abs_diff_eq!(results[1].summary.mean, 500.0, epsilon = 1e-3);
    assert_eq!(fit.flags()[0].kind, FlagKind::FarUnit);
}

#[test]
fn other_files_and_other_units_are_refused() {
    let changed = |from, to| Saved::parse(&VERSION_1.replace(from, to));
    assert!(matches!(changed(": 1,", ": 2,"), Err(SavedError::Version(2))));
    assert!(matches!(changed("-population", "-sigma-prior"), Err(SavedError::Format(_))));
    for (from, to) in [("0.3]", "-0.3]"), ("0.3]", "0.3, 0.1]"), ("60", "-60"), ("linear", "log")] {
        assert!(matches!(changed(from, to), Err(SavedError::Impossible(_))), "{to}");
    }
    let counts = Arc::new(Poisson::new(&[1.0], &[1.0]).unwrap());
    assert!(matches!(
        Saved::parse(VERSION_1).unwrap().units(counts),
        Err(Error::OtherScale { .. })
    ));
}

#[test]
fn new_units_come_near_the_oracle_on_the_host_and_on_a_device() {
    for name in ["spike", "heavy-tailed"] {
        let [old, new] = [1, 2].map(|seed| Population::named(name).simulate(1500, seed));
        let saved = old.fit(&brief(Prior::Auto, 300, 1)).save().unwrap();
        let fit = score(&saved, &new.estimates, &new.standard_errors);
        assert!(Score::of(&new, &fit).error_ratio() < 1.05);

        let device = saved.for_device().unwrap();
        let mut receiver = Receiver::<{ FittedPopulation::MAX_BYTES }>::new();
        let mut frame = saved.to_frame().unwrap().into_iter();
        let received = frame.find_map(|byte| receiver.push(byte).map(wire::restore));
        assert_eq!(received, Some(Ok(device.clone())));
        let units =
            fit.units(0.9).unwrap().into_iter().zip(new.estimates.iter().zip(&new.standard_errors));
        let shifts = units.map(|(unit, (&estimate, &se))| {
            (f64::from(device.population().shrink(estimate as f32, se as f32, 0.9).unwrap().mean)
                - unit.mean)
                / se
        });
        let shift = (shifts.map(|shift| shift * shift).sum::<f64>() / 1500.0).sqrt();
        assert!(shift < 0.05, "{name}: {shift}");
    }
}
