//! Save, reset, restore and continue.

use std::fmt::Debug;

use bayeslet_core::precision::{Intervals, Plain, Readings, Runs, Scale, Specimens, Watch};
use bayeslet_core::wire::{self, Error, Record, Sender};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::saved;

/// The bytes of one level of the cascade, which a short series leaves out.
const OCTAVE: usize = 12;

/// Feeds two copies, one of which goes through a reset after every step.
fn survives<T: Record + Clone + Debug>(empty: T, steps: usize, feed: impl Fn(&mut T, usize)) {
    let (mut unbroken, mut reset) = (empty.clone(), empty);
    for step in 0..steps {
        reset = wire::restore(&saved(&reset)).unwrap();
        feed(&mut unbroken, step);
        feed(&mut reset, step);
    }
    // `Debug` prints every field, and tells apart any two floats that differ.
    assert_eq!(format!("{reset:?}"), format!("{unbroken:?}"));
    refuses_damage::<T>(&saved(&reset));
}

fn refuses_damage<T: Record + Debug>(record: &[u8]) {
    for length in 0..record.len() {
        assert_eq!(wire::restore::<T>(&record[..length]).unwrap_err(), Error::Truncated);
    }
    // Alone, and at the start of a flash page, where a longer length finds bytes to read.
    for padding in [0, 1024] {
        let mut page = [record, &vec![0xff; padding]].concat();
        assert!(wire::restore::<T>(&page).is_ok());
        for bit in 0..8 * record.len() {
            page[bit / 8] ^= 1 << (bit % 8);
            let error = wire::restore::<T>(&page).unwrap_err();
            assert!(matches!(error, Error::Corrupt | Error::Truncated), "bit {bit}: {error}");
            page[bit / 8] ^= 1 << (bit % 8);
        }
    }
}

fn group(scale: Scale, values: &[f32]) -> Readings {
    let mut readings = Readings::on(scale);
    values.iter().for_each(|&value| readings.push(value).unwrap());
    readings
}

proptest! {
    #![proptest_config(Config {
        cases: 16,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn every_summary_goes_on_as_if_unbroken_and_refuses_damage(
        values in prop::collection::vec(1000.0_f32..1010.0, 300..400),
        scale in prop::sample::select(&[Scale::Linear, Scale::Log]),
    ) {
        let (count, shown) = (values.len(), |at: usize| (values[at] * 10.0).round() / 10.0);
        let some = |at: usize| group(scale, &values[5 * at..][..2 + at % 4]);
        survives(Readings::on(scale), count, |state, at| state.push(values[at]).unwrap());
        survives(Intervals::<16>::on(scale).with_step(0.1), count, |state, at| match at % 50 {
            7 => state.push_below(1000.0).unwrap(),
            _ => state.push(shown(at)).unwrap(),
        });
        let specimens = Specimens::on(scale).with_step(0.01);
        survives(specimens, count / 5, |state, at| state.add(&some(at)).unwrap());
        survives(Runs::<4>::on(scale), count / 5, |state, at| state.add(&some(at)).unwrap());
        survives(Watch::on(scale), count, |state, at| match at % 100 {
            99 => _ = state.end_group().unwrap(),
            _ => state.push(shown(at)).unwrap(),
        });
    }
}

#[test]
fn the_fullest_states_fit_their_buffers() {
    let plain = Plain::from_summary(u32::MAX, 4.0, 1.0).unwrap();
    assert_eq!(saved(&plain).len(), Plain::MAX_BYTES);
    let mut full = group(Scale::Linear, &[4.0, 6.0]);
    (0..30).for_each(|_| full.merge(&full.clone()).unwrap());
    assert_eq!(saved(&full).len(), Readings::MAX_BYTES);
    assert!(size_of::<Readings>() <= 512);
    let sender = Sender { device: u32::MAX, series: u32::MAX, sequence: u32::MAX };
    assert_eq!(saved(&sender).len(), Sender::MAX_BYTES);

    // Each count takes one byte here, and may take four more.
    let room = |counts: usize, record: Vec<u8>| record.len() + 4 * counts;
    let mut specimens = Specimens::on(Scale::Linear).with_step(1.0);
    for far in 1..=30u8 {
        specimens.add(&group(Scale::Linear, &[0.0, 0.0, far.into()])).unwrap();
    }
    assert_eq!(room(8 + 24, saved(&specimens)), Specimens::MAX_BYTES);
    let mut intervals = Intervals::<1>::on(Scale::Linear).with_step(1.0);
    intervals.push(4.0).unwrap();
    assert_eq!(room(6, saved(&intervals)) + 32 * OCTAVE, Intervals::<1>::MAX_BYTES);
    let mut runs = Runs::<1>::on(Scale::Linear).with_step(1.0);
    runs.add(&group(Scale::Linear, &[4.0, 6.0])).unwrap();
    assert_eq!(room(11, saved(&runs)), Runs::<1>::MAX_BYTES);
    assert!(
        room(11, saved(&Watch::on(Scale::Log).with_step(1.0))) + 32 * OCTAVE <= Watch::MAX_BYTES
    );
}

#[test]
fn a_short_buffer_is_refused() {
    let readings = group(Scale::Linear, &[4.0, 6.0]);
    for length in 0..saved(&readings).len() {
        assert_eq!(wire::save(&readings, &mut vec![0; length]), Err(Error::NoRoom));
    }
}

#[test]
fn erased_memory_holds_no_state() {
    for byte in [0, 0xff] {
        assert_eq!(wire::restore::<Readings>(&[byte; 256]), Err(Error::Corrupt));
    }
}

#[test]
fn a_state_of_another_kind_is_refused() {
    let record = saved(&Readings::new());
    assert_eq!(wire::restore::<Specimens>(&record), Err(Error::WrongKind));
    assert_eq!(wire::restore::<Intervals>(&record), Err(Error::WrongKind));
    assert_eq!(wire::restore::<Readings>(&saved(&Watch::on(Scale::Log))), Err(Error::WrongKind));
}

#[test]
fn cells_move_to_any_summary_that_has_room() {
    let mut intervals = Intervals::<4>::on(Scale::Linear).with_step(1.0);
    (1..=3).for_each(|reading| intervals.push(reading).unwrap());
    let record = saved(&intervals);
    assert_eq!(saved(&wire::restore::<Intervals<32>>(&record).unwrap()), record);
    assert_eq!(wire::restore::<Intervals<2>>(&record), Err(Error::Invalid));
}
