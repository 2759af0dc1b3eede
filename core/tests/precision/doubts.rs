//! Flags fire on faulty readings, and seldom on clean ones.

use bayeslet_core::precision::{Doubts, Model, Prior, Scale, Value, Watch};

use crate::inexact::Display;
use crate::*;

/// The doubts about what a display shows of these values. `told` is whether the watch knows its step.
fn doubts(values: &[f64], display: Display, told: bool) -> Doubts {
    let mut watch = Watch::on(Scale::Linear);
    if told && display.step > 0.0 {
        watch = watch.with_step(display.step as f32);
    }
    for (low, high) in values.iter().map(|&value| display.interval(value)) {
        if (high - low).is_finite() {
            watch.push(Value::from_f64(0.5 * (low + high))).unwrap();
        } else {
            watch.push_censored();
        }
    }
    if display.range.0.is_infinite() {
        return watch.doubts();
    }
    let summary = display.summary(values);
    Model::new()
        .posterior(&summary)
        .map_or(Doubts::default(), |posterior| watch.doubts_under(&posterior.joint()))
}

const EXACT: Display = Display::rounding(0.0);
const CENSORED: Display = Display { range: (0.0, f64::INFINITY), ..EXACT };

/// The greatest rates of (outlier, drift, coarse resolution, prior conflict) over sample sizes.
fn false_alarms(display: Display, told: bool, samples: u64) -> [f64; 4] {
    let model =
        Model::new().with_mu(Prior::normal(0.0, 3.0)).with_sigma(Prior::log_normal(1.0, 0.5));
    let mut worst = [0.0f64; 4];
    for n in [3, 4, 6, 10, 30, 100, 1000] {
        let mut counts = [0.0; 4];
        for seed in 0..samples {
            let z = normals(!seed, 2, 0.0, 1.0);
            let mean = if display.range.0.is_finite() { 0.0 } else { 3.0 * z[0] };
            let Doubts { outlier, drift, coarse_resolution, .. } =
                doubts(&normals(seed, n, mean, 1.0), display, told);
            let from_priors = normals(seed, n.min(100), 3.0 * z[0], (0.5 * z[1]).exp());
            let conflict = model
                .conflict(&display.summary(&from_priors))
                .is_ok_and(|conflict| conflict.mu || conflict.sigma);
            for (count, fired) in counts.iter_mut().zip([
                outlier.is_some(),
                drift,
                coarse_resolution.is_some(),
                conflict,
            ]) {
                *count += f64::from(fired);
            }
        }
        worst = std::array::from_fn(|flag| worst[flag].max(counts[flag] / samples as f64));
    }
    worst
}

const CLEAN: [(&str, Display, bool); 6] = [
    ("exact", EXACT, true),
    ("step sigma / 20, not given", Display::rounding(0.05), false),
    ("step sigma", Display::rounding(1.0), true),
    ("step 3 sigma", Display::rounding(3.0), true),
    ("step 6 sigma", Display::rounding(6.0), true),
    ("half censored", CENSORED, true),
];

#[test]
fn clean_samples_are_seldom_flagged() {
    for (name, display, told) in CLEAN {
        let rates = false_alarms(display, told, 300);
        assert!(rates.iter().all(|&rate| rate <= 0.05), "{name}: {rates:?}");
    }
}

#[test]
#[ignore = "the long form"]
fn table_of_false_alarms() {
    for (name, display, told) in CLEAN {
        let rates = false_alarms(display, told, 5000);
        println!("| {name} | {} |", rates.map(|rate| format!("{:.1}", 100.0 * rate)).join(" | "));
        assert!(rates.iter().all(|&rate| rate <= 0.05), "{name}");
    }
}

#[test]
fn a_blunder_is_named() {
    for display in [EXACT, Display::rounding(1.0), CENSORED] {
        let mut values = normals(1, 30, 1.0, 1.0);
        values[7] = 12.0;
        let found = doubts(&values, display, true);
        assert_eq!((found.outlier.map(Value::to_f32), found.drift), (Some(12.0), false));
    }
    let mut watch = Watch::on(Scale::Linear);
    for (specimen, pair) in normals(2, 40, 0.0, 0.1).chunks(2).enumerate() {
        let blunder = if specimen == 4 { 3.0 } else { 0.0 };
        watch.push((100.0 * specimen as f64 + pair[0]) as f32).unwrap();
        watch.push((100.0 * specimen as f64 + pair[1] + blunder) as f32).unwrap();
        watch.end_group().unwrap();
    }
    assert!(watch.doubts().outlier.is_some_and(|reading| (reading.to_f32() - 401.5).abs() < 2.0));
}

#[test]
fn a_trend_is_drift_and_so_is_correlation_among_few_readings() {
    let noise = normals(3, 60, 0.0, 1.0);
    let trend: Vec<f64> =
        (0..).zip(&noise).map(|(at, noise)| 0.04 * f64::from(at) + noise).collect();
    let smoothed: Vec<f64> = noise.windows(8).map(|window| window.iter().sum()).collect();
    for values in [&trend[..], &smoothed[..19], &[1.0, 2.1, 2.9, 4.2, 5.0, 5.8]] {
        assert!(doubts(values, EXACT, true).drift);
    }
    // From 20 readings on, the intervals allow for a filter.
    assert!(matches!(
        doubts(&smoothed, EXACT, true),
        Doubts { correlated: true, drift: false, .. }
    ));
    assert_eq!(doubts(&noise, EXACT, true), Doubts::default());
}

#[test]
fn few_values_ask_for_the_step() {
    let (display, values) = (Display::rounding(0.1), [4.0, 4.0, 4.0, 4.1, 4.0, 4.0]);
    let untold = doubts(&values, display, false);
    assert!(
        untold.coarse_resolution.is_some_and(|step| (step - 0.1).abs() < 1e-6)
            && untold.outlier.is_none()
    );
    for values in [values, POTASSIUM] {
        assert_eq!(doubts(&values, display, true), Doubts::default());
    }
    let still = doubts(&[4.0; 6], display, true);
    assert!(matches!(still, Doubts { constant: true, coarse_resolution: None, outlier: None, .. }));
    assert_eq!(doubts(&POTASSIUM, display, false), Doubts::default());
}
