//! Bad input gets an error that names its cause, and changes nothing.

use bayeslet_core::precision::{
    Error, Intervals, Limit, Model, Prior, Readings, Runs, Scale, Specimens, Table, Watch,
};

use crate::*;

#[test]
fn bad_readings_leave_every_summary_as_it_was() {
    let bad = [
        (Scale::Linear, f32::NAN, Error::NotFinite),
        (Scale::Linear, f32::INFINITY, Error::NotFinite),
        (Scale::Log, f32::NEG_INFINITY, Error::NotFinite),
        (Scale::Log, 0.0, Error::NotPositive),
        (Scale::Log, -1.0, Error::NotPositive),
    ];
    for (scale, value, error) in bad {
        for earlier in [&[][..], &POTASSIUM] {
            let mut summary = readings_on(scale, earlier);
            let (mut intervals, mut watch) = (Intervals::<4>::from(summary), Watch::on(scale));
            earlier.iter().for_each(|&value| watch.push(value as f32).unwrap());
            let before = (summary, intervals.clone(), watch);
            let refusals = [
                summary.push(value),
                intervals.push(value),
                intervals.push_below(value),
                intervals.push_above(value),
                watch.push(value),
            ];
            assert_eq!(refusals, [Err(error); 5]);
            assert_eq!((summary, intervals, watch), before);
        }
    }
    assert_eq!(readings(&[3e38]).push(-3e38), Err(Error::OutOfRange));
    assert_eq!(Intervals::<4>::on(Scale::Linear).with_step(0.0).push(1.0), Err(Error::InvalidStep));
    assert_eq!(Readings::new().merge(&Readings::on(Scale::Log)), Err(Error::Mismatch));
}

#[test]
fn data_that_cannot_bound_sigma() {
    let firm = Model::new().with_mu(Prior::normal(4.0, 1.0)).with_sigma(Prior::gamma(2.0, 0.5));
    assert_eq!(firm.posterior(&readings(&[])).err(), Some(Error::TooFewReadings));
    assert_eq!(Model::new().posterior(&readings(&[4.0])).err(), Some(Error::TooFewReadings));
    let mut censored = Intervals::<4>::on(Scale::Linear);
    censored.push_below(0.1).and(censored.push_below(0.1)).and(censored.push_above(5.0)).unwrap();
    for model in [Model::new(), firm] {
        assert_eq!(model.posterior(&readings(&[4.1; 6])).err(), Some(Error::IdenticalReadings));
        assert_eq!(
            model.posterior(&Intervals::<0>::from(readings(&[4.1; 6]))).err(),
            Some(Error::IdenticalReadings)
        );
        assert_eq!(model.posterior(&censored).err(), Some(Error::AllCensored));
    }
    censored.push(1.0).unwrap();
    assert_eq!(Model::new().posterior(&censored).err(), Some(Error::AllCensored));
    assert!(firm.posterior(&censored).is_ok());

    let (mut specimens, mut runs) = (Specimens::on(Scale::Linear), Runs::<1>::on(Scale::Linear));
    specimens.add(&readings(&[1.0])).unwrap();
    assert_eq!(Model::new().posterior(&specimens).err(), Some(Error::TooFewReadings));
    runs.add(&readings(&POTASSIUM)).unwrap();
    assert_eq!(Model::new().posterior(&runs).err(), Some(Error::TooFewRuns));
}

#[test]
fn a_full_summary_refuses_and_stays_as_it_was() {
    let (mut intervals, mut runs) =
        (Intervals::<2>::on(Scale::Linear), Runs::<1>::on(Scale::Linear));
    intervals
        .push_below(1.0)
        .and(intervals.push_below(2.0))
        .and(runs.add(&readings(&POTASSIUM)))
        .unwrap();
    let before = (intervals.clone(), runs.clone());
    assert_eq!(intervals.push_below(3.0), Err(Error::NoRoom));
    assert_eq!(runs.add(&readings(&[4.0, 4.1])), Err(Error::NoRoom));
    assert_eq!((intervals, runs), before);
}

#[test]
fn impossible_priors_levels_and_limits() {
    let summary = readings(&POTASSIUM);
    let table = |ln_density| Prior::Table(Table { first: 0.0, step: 0.1, ln_density });
    let priors = [
        Prior::normal(f32::NAN, 1.0),
        Prior::normal(1.0, 0.0),
        Prior::gamma(-2.0, -0.5),
        Prior::gamma(2.0, f32::INFINITY),
        Prior::log_normal(0.0, 1.0),
        Prior::log_normal(1.0, -1.0),
        Prior::half_normal(-1.0),
        table(&[]),
        table(&[0.0, 1.0, 2.0]),
        table(&[0.0, 1.0, f32::NAN, 1.0, 0.0]),
    ];
    for prior in priors {
        assert_eq!(
            Model::new().with_sigma(prior).posterior(&summary).err(),
            Some(Error::InvalidPrior)
        );
        assert_eq!(
            Model::new().with_mu(prior).posterior(&summary).err(),
            Some(Error::InvalidPrior)
        );
    }
    assert_eq!(
        Model::new().with_mu(Prior::gamma(2.0, 2.0)).posterior(&summary).err(),
        Some(Error::UnsupportedPrior)
    );
    let posterior = Model::new().posterior(&summary).unwrap();
    for bad in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert_eq!(posterior.report(bad), Err(Error::InvalidLevel));
        assert_eq!(posterior.assess(Limit::Sd(bad), 0.95), Err(Error::InvalidLimit));
    }
    let about_zero = readings(&[-0.1, 0.3, 0.1]);
    assert_eq!(
        Model::new().posterior(&about_zero).unwrap().assess(Limit::Cv(5.0), 0.95),
        Err(Error::NoCv)
    );
}
