//! The whole loop: devices send frames, the host learns their prior, and a new device loads it.

use crate::session::{accepted, assert_close, figures, run};
use bayeslet::fleet::{Capture, Fleet, Options};
use bayeslet_tests::Board;
use rand_distr::{Distribution, LogNormal, Normal};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::SeedableRng;

const DEVICES: usize = 60;
const TYPICAL_SIGMA: f64 = 0.1;

#[test]
fn a_fleet_teaches_a_new_device_its_prior() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut line = b"noise before the first frame".to_vec();
    for (id, board) in (0..DEVICES).zip(Board::ALL.into_iter().cycle()) {
        let sigma = LogNormal::new(TYPICAL_SIGMA.ln(), 0.2).unwrap().sample(&mut rng);
        let mut readings = Normal::new(4.0, sigma).unwrap().sample_iter(&mut rng);
        let mut three = || readings.by_ref().take(3).map(|x| format!("{x}\n")).collect::<String>();
        line.extend(accepted(board, format!("id {id}\n{}send\n{}send", three(), three())).uart);
    }

    let capture = Capture::parse(&line);
    assert_eq!(
        (capture.devices.len(), capture.frames as usize, capture.lost),
        (DEVICES, 2 * DEVICES, 0)
    );
    let analysis =
        Fleet::from_capture(&capture).unwrap().analyse(&Options::default(), &|_| {}).unwrap();
    assert!(analysis.devices.iter().all(|device| device.n == 6), "each reading counts once");
    assert_close(&[analysis.population.median], &[TYPICAL_SIGMA], 0.015, "the fleet's sigma");
    let prior = analysis.prior().unwrap().to_frame();

    // Readings with an SD of 0.1, and a dozen that are thirty times worse.
    let four = "3.88\n3.96\n4.04\n4.12\nreport";
    let eight = "3.85\n3.91\n3.95\n3.98\n4.02\n4.05\n4.09\n4.15\nreport";
    let broken = "1\n7\n".repeat(6) + "report";
    for board in Board::ALL {
        let sigma = |prior: &[u8], input: &str| {
            figures(&accepted(board, [prior, input.as_bytes()].concat()).log, "sigma:")
        };
        let (taught, alone) = (sigma(&prior, four), sigma(&[], eight));
        assert!(taught[2] - taught[1] < alone[2] - alone[1], "{taught:?} beside {alone:?}");
        assert!((taught[1]..taught[2]).contains(&TYPICAL_SIGMA), "{taught:?}");
        assert!(sigma(&prior, &broken)[1] > 15.0 * TYPICAL_SIGMA);
    }
    let on_logs = run(Board::M4f, [&prior, &b"new log\n"[..], four.as_bytes()].concat());
    assert!(on_logs.log.last().unwrap().contains("log scale"), "{:#?}", on_logs.log);
}
