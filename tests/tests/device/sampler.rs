//! The RTIC example: an interrupt pushes blocks while a task works on its snapshot.

#[path = "../../../firmware-example/rtic/src/adc.rs"]
#[allow(dead_code, reason = "the firmware uses the rest")]
mod adc;

use crate::session::{all_figures, assert_close, figures};
use adc::{Adc, NAMES, NOISY_FROM, STUCK_FROM};
use bayeslet_tests::{Emulator, Fault, build};
use std::time::Duration;

fn mean_and_sd(counts: &[f64]) -> (f64, f64) {
    let mean = counts.iter().sum::<f64>() / counts.len() as f64;
    let squares = counts.iter().map(|count| (count - mean).powi(2)).sum::<f64>();
    (mean, (squares / (counts.len() - 1) as f64).sqrt())
}

#[test]
fn three_inputs_are_tested_summarised_and_watched() {
    let image = build::sampler().unwrap();
    assert_eq!(image.evidence_of(Fault::Allocator), [""; 0]);
    assert_eq!(image.evidence_of(Fault::DoublePrecision), [""; 0]);
    // At 64 ns an instruction, as on a 16 MHz part, a report outlasts the time between two blocks.
    let outcome = Emulator::new(&image)
        .time_limit(Duration::from_secs(60))
        .nanoseconds_per_instruction(64)
        .run([])
        .unwrap();
    let log = &outcome.log;
    assert_eq!(outcome.status, 0, "{log:#?}");

    let mut adc = Adc::new();
    let conversions: Vec<_> = (0..12_000).map(|_| adc.convert()).collect();
    let tested: f64 =
        NAMES.iter().map(|name| figures(log, &format!("self-test of {name}"))[0]).sum();
    for (input, name) in NAMES.into_iter().enumerate() {
        let windows = all_figures(log, &format!("{name}:"));
        assert_eq!(windows.len(), 4, "{log:#?}");
        let mut next = tested as usize;
        for window in windows {
            let [count, first] = [window[0], window[1]].map(|figure| figure as usize);
            assert_eq!((first, count), (next, 2048), "no reading is lost or counted twice");
            next += count;
            let counts: Vec<_> =
                conversions[first..next].iter().map(|row| row[input].into()).collect();
            let (mean, sd) = mean_and_sd(&counts);
            // At these counts an f32 has steps of a half.
            assert_close(&window[5..], &[mean], 0.5, name);
            assert_close(&window[2..], &[sd], 0.01 * sd, name);
            assert!(window[3] < sd && sd < window[4], "{name}: {window:?}");
        }
    }

    let alarms: Vec<_> = log.iter().filter(|line| line.starts_with("warning")).collect();
    assert_eq!(alarms.len(), 2, "{log:#?}");
    for (name, onset, cause) in
        [("thermistor", NOISY_FROM, "over the limit"), ("supply", STUCK_FROM, "stuck")]
    {
        let delay = figures(log, &format!("warning: {name}: alarm at"))[0] - f64::from(onset);
        assert!((0.0..100.0).contains(&delay), "{log:#?}");
        assert!(alarms.iter().any(|line| line.contains(name) && line.contains(cause)));
    }
    let meanwhile = all_figures(log, "meanwhile");
    assert!(
        meanwhile.iter().all(|pushed| pushed[0] > 0.0),
        "the task was not interrupted: {log:#?}"
    );
}
