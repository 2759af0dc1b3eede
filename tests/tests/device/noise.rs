//! The firmware on filtered noise: its intervals, its self-test and monitor, and what its frames say.

use crate::precision::{DEFAULT, exact, on_all_boards};
use crate::session::{accepted, figures};
use bayeslet::fleet::Capture;
use bayeslet::precision::{self, Monitor, Options, Sample, SelfTest, StabilityOptions};
use bayeslet_tests::Board;
use rand_distr::{Distribution, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::SeedableRng;

/// A converter's counts behind a moving average, with an SD of 4.
fn counts(count: usize, length: usize) -> Vec<f64> {
    let shocks = StandardNormal.sample_iter(Xoshiro256PlusPlus::seed_from_u64(1));
    let shocks: Vec<f64> = shocks.take(count + length - 1).collect();
    let mean = |window: &[f64]| 4.0 * window.iter().sum::<f64>() / (length as f64).sqrt();
    shocks.windows(length).map(|window| (2048.0 + mean(window)).round()).collect()
}

fn lines(values: &[f64]) -> String {
    values.iter().map(|value| format!("{value}\n")).collect()
}

#[test]
fn filtered_counts_get_the_intervals_of_the_host() {
    let readings = exact(counts(300, 8));
    for resolution in [None, Some(1.0)] {
        let options = Options { resolution, ..Options::default() };
        for outcome in on_all_boards(&Sample::repeats(&readings), DEFAULT, options) {
            assert!(outcome.log.iter().any(|line| line.starts_with("warning: correlated")));
        }
    }
    let log = accepted(Board::M0, lines(&counts(300, 8)) + "noise independent\nreport").log;
    assert!(log.iter().any(|line| line.starts_with("warning: drift")), "{log:#?}");
}

#[test]
fn a_self_test_hands_over_to_a_monitor_whose_alarm_reaches_the_frame() {
    let values = [counts(200, 1), vec![2048.0; 40]].concat();
    let readings = exact(values.iter().copied());
    let tested = precision::self_test(&readings, SelfTest::new(8.0).with_step(1.0)).unwrap();
    let monitored =
        precision::monitor(&readings[tested.n..], Monitor::new(8.0).with_step(1.0)).unwrap();
    for board in Board::ALL {
        let outcome =
            accepted(board, format!("new step 1\nselftest 8 rails 0 4095\n{}send", lines(&values)));
        assert_eq!(figures(&outcome.log, "self-test: pass after"), [tested.n as f64]);
        let alarm = tested.n + monitored.alarms[0].reading;
        assert_eq!(figures(&outcome.log, "warning: alarm at reading"), [alarm as f64]);
        let health = Capture::parse(&outcome.uart).devices[0].health;
        assert!(health.flags.names().any(|name| name == "stuck"), "{health:?}");
    }
}

#[test]
fn the_allan_deviations_are_those_of_the_host() {
    let values = counts(300, 4);
    let host =
        precision::stability(&exact(values.iter().copied()), &StabilityOptions::default()).unwrap();
    let log = accepted(Board::M0, lines(&values) + "stability").log;
    assert!((figures(&log, "means of 16:")[0] / host.averages[4].classical - 1.0).abs() < 1e-3);
    assert_eq!(figures(&log, "best to average"), [f64::from(host.best_readings)]);
}
