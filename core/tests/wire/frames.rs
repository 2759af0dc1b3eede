//! Frames on a noisy line, and what they carry.

use approx::assert_relative_eq;
use bayeslet_core::precision::{Intervals, Model, Readings, Runs, Scale, Specimens, Table};
use bayeslet_core::wire::{self, Brief, Digest, Error, Record, Sender, SigmaPrior, Telemetry};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{framed, received, saved};

fn readings(values: &[f32]) -> Readings {
    let mut readings = Readings::new();
    values.iter().for_each(|&value| readings.push(value).unwrap());
    readings
}

/// The frame of the potassium example.
fn potassium(sender: &mut Sender) -> Vec<u8> {
    let readings = readings(&[4.0, 3.9, 4.0, 4.0, 4.7, 4.2]);
    let report = Model::new().posterior(&readings).unwrap().report(0.95).unwrap();
    let mut frame = Vec::new();
    sender.send(&readings, Some(Brief::new(&report, 0.95)), |byte| frame.push(byte)).unwrap();
    frame
}

fn sequences(stream: &[u8]) -> Vec<u32> {
    let records = received::<{ Telemetry::MAX_BYTES }>(stream);
    let frames = records.iter().filter_map(|record| wire::restore::<Telemetry>(record).ok());
    frames.map(|frame| frame.sender.sequence).collect()
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn postcard_and_the_receiver_read_any_frame(
        runs in prop::collection::vec(prop_oneof![0..4_usize, 252..257_usize, 507..510_usize], 1..4),
    ) {
        let record = runs.iter().map(|&run| vec![7_u8; run]).collect::<Vec<_>>().join(&0);
        let frame = framed(&record);
        prop_assert!(!frame[1..frame.len() - 1].contains(&0));
        prop_assert_eq!(received::<2048>(&frame), [&record[..]]);

        let mut frame = framed(postcard::to_slice(&record[..], &mut [0; 2048]).unwrap());
        prop_assert_eq!(postcard::from_bytes_cobs::<&[u8]>(&mut frame[1..]).unwrap(), record);
    }

    #[test]
    fn no_noise_costs_the_next_frame(noise in prop::collection::vec(any::<u8>(), 0..600)) {
        let mut sender = Sender::new(1, 0);
        let stream = [&noise[..], &potassium(&mut sender), &noise, &potassium(&mut sender)].concat();
        prop_assert_eq!(sequences(&stream), [0, 1]);
    }
}

#[test]
fn a_frame_is_about_64_bytes() {
    assert_eq!(potassium(&mut Sender::new(1042, 0)).len(), 66);
    let mut fullest = Sender { device: u32::MAX, series: u32::MAX, sequence: u32::MAX };
    assert!(potassium(&mut fullest).len() <= Telemetry::MAX_FRAME_BYTES);
    assert_eq!(fullest.sequence, 0);
}

#[test]
fn a_flipped_bit_costs_at_most_its_own_frame() {
    let mut sender = Sender::new(1, 0);
    let [before, frame, after] = [(); 3].map(|()| potassium(&mut sender));
    for bit in 0..8 * frame.len() {
        let mut frame = frame.clone();
        frame[bit / 8] ^= 1 << (bit % 8);
        let got = sequences(&[&before[..], &frame, &after].concat());
        assert!(got == [0, 2] || got == [0, 1, 2], "bit {bit}");
    }
}

#[test]
fn the_longest_prior_fits_the_default_receiver() {
    let values: Vec<f32> = (0..65).map(|at| -0.37 * (at as f32 - 30.1).abs()).collect();
    let table = |ln_density| Table { first: -5.1, step: 0.1, ln_density };
    let prior = SigmaPrior::new(Scale::Linear, table(&values[..64])).unwrap();
    let frame = framed(&saved(&prior));
    assert_eq!(wire::restore(&received::<{ SigmaPrior::MAX_BYTES }>(&frame)[0]), Ok(prior));
    assert_eq!(wire::restore::<SigmaPrior>(&received::<64>(&frame)[0]), Err(Error::Truncated));
    for impossible in [&values[..], &values[..9], &[0.0, f32::NAN, 0.0]] {
        assert_eq!(SigmaPrior::new(Scale::Linear, table(impossible)), Err(Error::Invalid));
    }
}

#[test]
fn rounded_readings_send_their_step_and_their_censored_count() {
    let mut intervals = Intervals::<8>::on(Scale::Linear).with_step(0.5);
    [3.0, 4.0, 5.0].into_iter().for_each(|reading| intervals.push(reading).unwrap());
    intervals.push_above(9.0).unwrap();
    let digest = Digest::from(&intervals);
    assert_eq!((digest.count, digest.censored, digest.degrees_of_freedom), (4, 1, 2));
    assert_eq!(digest.step, Some(0.5));
    assert_relative_eq!(digest.sd, 1.0, epsilon = 1e-6);
    assert_relative_eq!(digest.mean.unwrap().to_f32(), 4.0, epsilon = 1e-6);
}

#[test]
fn specimens_and_runs_send_their_pooled_sd() {
    let (mut specimens, mut runs) = (Specimens::on(Scale::Linear), Runs::<4>::on(Scale::Linear));
    for group in [readings(&[4.0, 6.0]), readings(&[10.0, 12.0, 14.0])] {
        specimens.add(&group).unwrap();
        runs.add(&group).unwrap();
    }
    for digest in [Digest::from(&specimens), Digest::from(&runs)] {
        assert_eq!((digest.count, digest.degrees_of_freedom, digest.mean), (5, 3, None));
        assert_relative_eq!(digest.sd, (10.0_f32 / 3.0).sqrt(), epsilon = 1e-6);
    }
}

#[test]
fn an_impossible_digest_is_not_sent() {
    let (mut sender, sound) = (Sender::new(1, 0), Digest::from(&readings(&[4.0, 6.0])));
    for digest in [
        Digest { sd: f32::NAN, ..sound },
        Digest { step: Some(0.0), ..sound },
        Digest { degrees_of_freedom: 2, ..sound },
        Digest { censored: 3, ..sound },
    ] {
        assert_eq!(sender.send(digest, None, |_| unreachable!()), Err(Error::Invalid));
    }
    assert_eq!(sender.sequence, 0);
    assert_eq!(sender.send(&Readings::new(), None, |_| {}), Ok(()));
}
