//! The self-test and the monitor, asked after every reading. And what `assess` adds to a posterior.

use bayeslet_core::precision::{
    Error, Fault, Limit, Model, Monitor, Outcome, Prior, SelfTest, Verdict,
};

use crate::noise::Noise::{self, *};
use crate::noise::WHITE;
use crate::*;

fn replay(mut test: SelfTest, readings: impl IntoIterator<Item = f64>) -> (Outcome, u32) {
    for reading in readings {
        if test.push(Value::from_f64(reading)).unwrap() != Outcome::GoOn {
            break;
        }
    }
    (test.outcome(), test.readings().count())
}

/// The percentages that pass and that fail within 1,000 readings, and the mean number used.
fn rates(test: SelfTest, noise: Noise, shown: impl Fn(f64) -> f64, devices: u64) -> [f64; 3] {
    let mut sums = [0.0; 3];
    for seed in 0..devices {
        let (outcome, used) = replay(test, noise.series(seed, 1000).into_iter().map(&shown));
        sums[0] += 100.0 * f64::from(outcome == Outcome::Pass);
        sums[1] += 100.0 * f64::from(outcome.fault().is_some());
        sums[2] += f64::from(used);
    }
    sums.map(|sum| sum / devices as f64)
}

fn errors_at_the_limit(devices: u64) {
    let normal = [WHITE, Lag(0.5), Lag(0.9), Lag(0.98), Lag(-0.6), Boxcar(4), Boxcar(16), Sinc3];
    let others = [Student5, Laplace, Wander(0.3, 0.97)];
    for (noise, most) in
        normal.map(|noise| (noise, 5.0)).into_iter().chain(others.map(|noise| (noise, 10.0)))
    {
        let [passed, failed, _] = rates(SelfTest::new(1.0), noise, |x| x, devices);
        println!("| {noise:?} | {passed:.1} | {failed:.1} |");
        assert!(passed <= most && failed <= most, "{noise:?}");
    }
}

#[test]
fn a_device_at_the_limit_seldom_gets_a_verdict() {
    errors_at_the_limit(600);
}

#[test]
#[ignore = "the long form"]
fn table_of_self_tests() {
    errors_at_the_limit(5000);
    for noise in [WHITE, Sinc3, Lag(0.9)] {
        let row = [0.1, 0.5, 0.7, 2.0].map(|sd| rates(SelfTest::new(1.0), noise, |x| sd * x, 5000));
        println!("| {noise:?} | {row:.1?} |");
    }
}

#[test]
fn clear_cases_are_decided_soon() {
    for (sd, verdict, most) in
        [(1e-6, 0, 30.0), (0.5, 0, 30.0), (0.7, 0, 60.0), (2.0, 1, 12.0), (1e20, 1, 4.0)]
    {
        let found = rates(SelfTest::new(3.0), WHITE, |x| 1e3 + 3.0 * sd * x, 2000);
        assert!(found[verdict] >= 99.5 && found[2] <= most, "{sd}: {found:?}");
    }
    assert!(rates(SelfTest::new(1.0), Boxcar(16), |x| 2.0 * x, 300)[0] <= 1.0);
}

#[test]
fn the_level_and_the_display_step_are_honoured() {
    let [passed, failed, _] = rates(SelfTest::new(1.0).with_level(0.999), WHITE, |x| x, 1000);
    assert!(passed <= 0.1 && failed <= 0.1);
    for (step, phase) in [(0.5, 0.1), (1.0, 0.0), (2.0, 0.0), (2.0, 0.5), (4.0, 0.0), (4.0, 0.5)] {
        let test = SelfTest::new(1.0).with_step(step as f32);
        let shown = |sd: f64| move |x: f64| (sd * x / step + phase).round() * step;
        for noise in [WHITE, Sinc3] {
            let [passed, failed, _] = rates(test, noise, shown(1.0), 300);
            assert!(
                passed <= 5.0 && failed <= 5.0,
                "{noise:?}, step {step} at {phase}: {passed} {failed}"
            );
        }
        assert!(rates(test, WHITE, shown(3.0), 100)[1] == 100.0);
        assert!(phase > 0.2 || rates(test, WHITE, shown(0.4), 100)[0] >= 95.0, "step {step}");
    }
}

#[test]
fn a_dead_a_railed_and_a_quiet_input_fail() {
    let adc = SelfTest::new(2.0).with_step(1.0);
    for test in [adc, SelfTest::new(2.0), SelfTest::new(1e9).with_step(1.0)] {
        assert_eq!(replay(test, [512.0; 99]), (Outcome::Fail(Fault::Stuck), 16));
    }
    let dying = [511.0, 513.0, 512.0, 514.0].into_iter().chain([512.0; 999]);
    assert_eq!(replay(adc, dying).0, Outcome::Fail(Fault::Stuck));
    // A display that is coarse beside the limit may rightly stand still.
    assert_eq!(replay(SelfTest::new(1.0).with_step(1.0), [512.0; 99]).0, Outcome::Pass);
    assert_eq!(
        replay(adc.with_rails(0, 4095), [4093.0, 4095.0]),
        (Outcome::Fail(Fault::Railed), 2)
    );

    let floored = SelfTest::new(4.0).with_floor(1.0);
    assert_eq!(replay(floored, normals(1, 999, 0.0, 0.4)).0, Outcome::Fail(Fault::Quiet));
    assert!(rates(floored, WHITE, |x| 2.0 * x, 300)[0] >= 99.0);
    assert!(rates(floored, WHITE, |x| x, 300)[..2].iter().all(|&rate| rate <= 5.0));
    let short = SelfTest::new(1.0).with_most_readings(50);
    assert_eq!(replay(short, normals(1, 999, 0.0, 1.0)), (Outcome::Fail(Fault::Unproven), 50));
}

#[test]
fn bad_settings_and_readings_are_refused_and_change_nothing() {
    let good = SelfTest::new(1.0);
    for (mut test, error) in [
        (SelfTest::new(0.0), Error::InvalidLimit),
        (good.with_step(-1.0), Error::InvalidStep),
        (good.with_level(1.0), Error::InvalidLevel),
        (good.with_floor(1.0), Error::InvalidTest),
        (good.with_rails(5, 5), Error::InvalidTest),
        (good.with_most_readings(0), Error::InvalidTest),
    ] {
        assert_eq!(test.push(1), Err(error));
    }
    let (mut test, mut monitor) = (good, Monitor::new(1.0));
    assert_eq!((test.push(f32::NAN), test), (Err(Error::NotFinite), good));
    assert_eq!((monitor.push(f32::INFINITY), monitor), (Err(Error::NotFinite), Monitor::new(1.0)));
    assert_eq!(Monitor::new(f32::NAN).push(1), Err(Error::InvalidLimit));
}

fn alarms(monitor: &mut Monitor, readings: impl IntoIterator<Item = f64>) -> Vec<(usize, Fault)> {
    let raised =
        |(at, reading)| monitor.push(Value::from_f64(reading)).unwrap().map(|fault| (at, fault));
    (1..).zip(readings).filter_map(raised).collect()
}

fn monitors(readings: usize, changes: u64) {
    for noise in
        [WHITE, Lag(0.9), Boxcar(16), Sinc3, Student5, Wander(0.3, 0.97), Spikes(0.02, 5.0)]
    {
        let scaled =
            |seed, count, sd: f64| noise.series(seed, count).into_iter().map(move |x| 5e5 + sd * x);
        // A thousand devices start up, since that is when a monitor knows least.
        let quiet = |seed| alarms(&mut Monitor::new(1.0), scaled(seed, readings / 1000, 0.7)).len();
        let false_alarms: usize = (0..1000).map(quiet).sum();
        let delay = |seed| {
            let mut monitor = Monitor::new(1.0);
            alarms(&mut monitor, scaled(seed, 3000, 0.7));
            alarms(&mut monitor, scaled(!seed, 2000, 2.0))[0].0 as f64
        };
        let delay = (0..changes).map(delay).sum::<f64>() / changes as f64;
        println!("| {noise:?} | {false_alarms} | {delay:.0} |");
        assert!(false_alarms * 1_000_000 < readings, "{noise:?}");
        assert!(delay <= 50.0 || matches!(noise, Spikes(..)), "{noise:?}");
    }
}

#[test]
fn the_monitor_is_quick_and_seldom_wrong() {
    monitors(2_000_000, 200);
}

#[test]
#[ignore = "the long form"]
fn table_of_monitors() {
    monitors(50_000_000, 2000);
}

#[test]
fn the_monitor_sees_a_stuck_input_and_recovers() {
    for sd in [0.35, 1.0, 5.0] {
        let mut monitor = Monitor::new(8.0).with_step(1.0);
        let counts = |seed, count| normals(seed, count, 2048.0, sd).into_iter().map(f64::round);
        assert_eq!(alarms(&mut monitor, counts(1, 300_000)), []);
        let stuck = alarms(&mut monitor, [2048.0; 1000]);
        assert!(matches!(stuck[..], [(..400, Fault::Stuck)]), "{sd}: {stuck:?}");
        let noisy = alarms(&mut monitor, normals(2, 500, 2048.0, 30.0));
        assert!(matches!(noisy[..], [(..30, Fault::Noisy)]), "{sd}: {noisy:?}");
        assert_eq!((alarms(&mut monitor, counts(3, 400)), monitor.alarm()), (vec![], None));
    }
}

#[test]
fn a_glitch_and_a_slow_drift_raise_nothing_and_a_jump_is_forgiven() {
    let mut values: Vec<_> =
        (0..).zip(normals(1, 20_000, 0.0, 0.7)).map(|(at, x)| x + f64::from(at) / 500.0).collect();
    (1..20).for_each(|at| values[1000 * at] = 1e7);
    let mut monitor = Monitor::new(1.0);
    assert_eq!(alarms(&mut monitor, values), []);
    alarms(&mut monitor, normals(2, 1000, 1e9, 0.7));
    assert_eq!(monitor.alarm(), None);
    assert!(!alarms(&mut monitor, normals(3, 100, 1e9, 2.0)).is_empty());
}

#[test]
fn no_pass_rests_on_a_prior_that_the_readings_contradict() {
    let model = Model::new().with_sigma(Prior::gamma(2.0, 0.5));
    for (count, sd, limit, verdict) in [
        (4, 30.0, 20.0, Verdict::Undecided),
        (15, 30.0, 20.0, Verdict::Fail),
        (200, 20.0, 20.0, Verdict::Undecided),
        (15, 9.0, 20.0, Verdict::Pass),
        // Here the prior is not contradicted, and it rightly decides.
        (2, 1.0, 3.0, Verdict::Pass),
    ] {
        let readings = Readings::from_summary(count, 0.0, sd).unwrap();
        let assessment =
            model.posterior(&readings).unwrap().assess(Limit::Sd(limit), 0.95).unwrap();
        assert_eq!(assessment.verdict, verdict, "{count} readings with SD {sd}");
    }
}
