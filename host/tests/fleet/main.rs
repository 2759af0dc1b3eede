//! Fleets: the targets, awkward data, captures and prior tables.

mod simulation;

use approx::assert_relative_eq;
use bayeslet::fleet::{
    self, Capture, Device, Error, Fleet, Options, PriorTable, Scale, TableError,
};
use bayeslet::{FlagKind, precision};
use bayeslet_core::precision::{Prior, Readings, Table};
use bayeslet_core::wire::Sender;
use simulation::{Random, Score, TYPICAL, Trials, analyse};

#[test]
fn four_hundred_devices_teach_each_other_and_the_next() {
    for seed in 1..=3 {
        let mut random = Random::new(seed);
        let sigmas = random.sigmas(400);
        let analysis = analyse(random.devices(&sigmas, 4), &Options::default());
        let score = Score::of(&analysis, &sigmas);
        assert!(analysis.converged);
        assert!(score.raw_error >= 3.0 * score.shrunk_error);
        assert!(score.coverage >= 0.92, "{}", score.coverage);

        let prior = analysis.prior().unwrap().prior(Scale::Linear).unwrap();
        let four = Trials::new(&mut random, prior, 1.0, 4);
        let eight = Trials::new(&mut random, Prior::Reference, 1.0, 8);
        assert!(four.width() <= eight.width() && four.ratio() <= eight.ratio());
        let broken = Trials::new(&mut random, prior, 30.0, 12);
        assert!(broken.above(5.0) >= 0.99 && broken.coverage() >= 0.92);
    }
}

#[test]
fn awkward_devices_get_sound_answers() {
    let mut random = Random::new(4);
    let sigmas = random.sigmas(40);
    let mut devices = vec![
        Device::new("one reading", 1, 0.0),
        Device::new("identical", 4, 0.0),
        Device::new("a million readings", 1_000_001, 0.12),
        Device::new("broken", 12, 1e5),
    ];
    devices.extend(random.devices(&sigmas, 4));
    devices.push(random.rounding_device(40, TYPICAL, 4, 1.0));
    let analysis = analyse(devices, &Options { limit: Some(1.0), ..Options::default() });
    let sigma = |at: usize| analysis.devices[at].sigma;
    assert_relative_eq!(sigma(0).median, analysis.population.median, max_relative = 0.01);
    assert!(sigma(1).lower > 0.0 && sigma(1).median < TYPICAL);
    assert_relative_eq!((sigma(2).upper / 0.12).ln(), 1.96 / 2e6_f64.sqrt(), max_relative = 0.01);
    assert!(sigma(3).lower < 1e5 && 1e5 < sigma(3).upper);
    assert_eq!(analysis.over_limit, ["broken"]);
    assert!(analysis.flags.iter().any(|flag| flag.kind == FlagKind::CoarseResolution));
}

#[test]
fn a_small_fleet_says_so_in_any_unit() {
    let [small, large] = [1e-12, 1e14].map(|unit| {
        let sds = [("a", 1.0), ("b", 1.4), ("c", 0.6)];
        analyse(sds.map(|(id, sd)| Device::new(id, 5, sd * unit)).into(), &Options::default())
    });
    assert_eq!(small.flags[0].kind, FlagKind::SmallFleet);
    assert!(matches!(small.prior(), Err(Error::TooSmall(3))));
    let ratio = large.devices[1].sigma.median / small.devices[1].sigma.median;
    assert_relative_eq!(ratio, 1e26, max_relative = 0.03);
}

#[test]
fn a_capture_counts_each_reading_once_and_each_loss() {
    let mut line = b"booting".to_vec();
    for (series, sequence, n) in [(0, 0, 2), (0, 1, 4), (0, 4, 6), (0, 2, 5), (0, 2, 5), (1, 0, 3)]
    {
        let readings = Readings::from_summary(n, 4.0, 0.3).unwrap();
        let mut sender = Sender { device: 9, series, sequence };
        sender.send(&readings, None, |byte| line.push(byte)).unwrap();
    }
    let capture = Capture::parse(&line);
    assert_eq!((capture.frames, capture.repeated, capture.lost, capture.damaged), (6, 4, 1, 1));
    let fleet = Fleet::from_capture(&capture).unwrap();
    assert_eq!((fleet.devices()[0].n, fleet.devices()[0].degrees_of_freedom), (9, 7));

    let again = fleet::recompute(&capture.devices[0].series[0], &precision::Options::default());
    // The median of chi-square with 5 degrees of freedom is 4.3515.
    let median = 0.3 * (5.0 / 4.3515_f64).sqrt();
    assert_relative_eq!(again.unwrap().sigma.median, median, max_relative = 0.03);

    Sender::new(8, 0).send(&Readings::on(Scale::Log), None, |byte| line.push(byte)).unwrap();
    let mixed = Fleet::from_capture(&Capture::parse(&line));
    assert!(matches!(mixed, Err(Error::MixedScales { linear: 2, log: 1 })));
}

#[test]
fn a_prior_file_of_version_1_opens_and_a_later_one_is_refused() {
    let text = r#"{"format": "bayeslet-sigma-prior", "version": 1, "scale": "log",
        "first": -3, "step": 0.5, "ln_density": [-2, 0, -1]}"#;
    let prior = PriorTable::parse(text).unwrap();
    assert_eq!(prior.table(), Table { first: -3.0, step: 0.5, ln_density: &[-2.0, 0.0, -1.0] });
    assert_eq!(PriorTable::parse(&prior.to_json()).unwrap(), prior);
    assert!(matches!(prior.prior(Scale::Linear), Err(TableError::Scale { .. })));
    let changed = |from, to| PriorTable::parse(&text.replace(from, to));
    assert!(matches!(changed(": 1,", ": 2,"), Err(TableError::Version(2))));
    assert!(matches!(changed("-1]", "1]"), Err(TableError::Impossible)));
}
