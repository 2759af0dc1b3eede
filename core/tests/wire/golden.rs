//! Bytes that every later release must read. Never change them; add those of a new version.
//!
//! They were put together from `docs/wire-format.md` with Python's `struct`, `zlib` and `cobs`.

use std::fmt::Debug;

use bayeslet_core::mixture::{Bins, FittedPopulation, Part, Population, Stream};
use bayeslet_core::precision::{
    Fault, Grouping, Intervals, Model, Outcome, Plain, Readings, Runs, Scale, Series, Specimens,
    Table, Watch, Worth,
};
use bayeslet_core::wire::{
    self, Brief, Digest, Error, Estimate, Health, Record, Sender, SigmaPrior, Telemetry,
};

use crate::{framed, received, saved};

const READINGS_1: &str = "\
    01 01 1e 00 00 00 80 40 00 00 00 00 00 02 00 00 80 3f 00 00 00 00 00 00 \
    00 3f 00 00 00 3f 00 00 00 00 02 9a 78 fb";
const INTERVALS_1: &str = "\
    01 02 5c 00 00 00 80 40 00 00 00 00 00 01 00 00 00 3f 04 00 00 00 00 00 \
    00 00 00 00 ca f2 49 71 00 00 00 00 00 00 00 00 ca f2 49 71 00 00 00 00 \
    00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 03 00 00 80 \
    be 00 00 80 3e 02 00 00 40 3f 00 00 a0 3f 01 00 00 80 ff 00 00 00 c0 01 \
    eb d9 d5 47";
const SPECIMENS_1: &str = "\
    01 03 26 00 00 01 00 00 80 3f 02 01 00 00 00 3f 00 00 00 3f 00 00 00 00 \
    00 00 80 3f 00 00 80 3f 00 00 00 00 00 00 01 00 00 00 47 37 b8 fc";
const RUNS: &str = "\
    01 04 42 00 00 00 80 40 00 00 00 00 00 00 00 04 02 00 00 00 3f 00 00 80 \
    3f 00 00 00 00 ca f2 49 71 00 00 00 00 00 00 00 00 00 00 00 00 00 00 01 \
    02 02 00 00 40 40 00 00 00 00 00 00 80 3e 00 00 00 3f 00 00 00 00 b1 52 \
    62 27";
const WATCH_1: &str = "\
    01 05 a7 00 00 00 00 80 40 00 00 00 00 00 02 00 00 80 3f 00 00 00 00 00 \
    00 00 3f 00 00 00 3f 00 00 00 00 00 00 80 40 00 00 00 00 00 00 c0 40 00 \
    00 00 00 00 00 c0 40 00 00 00 00 00 00 80 40 00 00 00 00 00 00 80 3f 00 \
    00 00 00 00 00 80 3f 00 00 00 00 00 00 80 3f 00 00 00 00 00 00 80 3f 00 \
    00 00 00 00 00 00 3f 00 00 80 3f 00 00 00 00 00 00 80 3f 00 00 00 00 00 \
    00 00 40 00 01 00 00 00 00 ca f2 49 71 00 00 00 00 00 00 00 00 ca f2 49 \
    71 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 80 3f 00 00 00 00 00 \
    00 00 00 fa f5 e6 99";
const SENDER: &str = "01 06 05 00 92 08 07 ac 02 1e fe a4 e2";
const TELEMETRY_1: &str = "\
    00 04 01 07 35 06 92 08 07 ac 02 02 02 03 01 01 01 03 a0 40 01 01 01 01 \
    01 01 02 40 06 01 33 33 73 3f 01 03 40 40 01 03 80 3f 01 04 80 42 01 01 \
    03 a0 40 01 03 50 c1 01 07 b8 41 22 64 37 82 00";
const PRIOR: &str = "\
    00 04 01 08 16 02 01 01 03 40 c0 01 01 03 3f 03 01 01 02 c0 01 01 01 01 \
    01 07 80 bf e4 11 78 7d 00";
const READINGS: &str = "\
    02 01 44 00 00 00 80 40 00 00 00 00 00 02 00 00 80 3f 00 00 00 00 00 00 \
    00 3f 00 00 00 3f 00 00 00 00 02 00 00 00 3f 00 00 80 3e 00 00 00 00 02 \
    00 00 80 3f 00 00 80 3f 00 00 00 00 00 00 00 3f 00 00 00 00 00 00 00 00 \
    8e 0f 16 a6";
const INTERVALS: &str = "\
    02 02 97 00 00 00 80 40 00 00 00 00 00 01 00 00 00 3f 02 00 00 00 00 00 \
    00 00 00 00 ca f2 49 71 00 00 00 00 00 00 00 00 ca f2 49 71 00 00 00 00 \
    00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 02 00 00 80 \
    be 00 00 80 3e 01 00 00 80 ff 00 00 00 c0 01 00 00 80 40 00 00 00 00 00 \
    02 00 00 80 bf 00 00 00 00 00 00 00 3f 00 00 00 3f 00 00 00 00 02 00 00 \
    00 3f 00 00 80 3e 00 00 00 00 02 00 00 80 bf 00 00 80 3f 00 00 00 00 00 \
    00 00 bf 00 00 00 00 00 00 00 00 1c 7d 4c e4";
const WATCH: &str = "\
    02 05 4c 01 00 00 00 80 40 00 00 00 00 00 02 00 00 80 3f 00 00 00 00 00 \
    00 00 3f 00 00 00 3f 00 00 00 00 02 00 00 00 3f 00 00 80 3e 00 00 00 00 \
    02 00 00 80 3f 00 00 80 3f 00 00 00 00 00 00 00 3f 00 00 00 00 00 00 00 \
    00 00 00 80 40 00 00 00 00 00 00 c0 40 00 00 00 00 00 00 c0 40 00 00 00 \
    00 00 00 80 40 00 00 00 00 00 00 80 3f 00 00 00 00 00 00 80 3f 00 00 00 \
    00 00 00 80 3f 00 00 00 00 00 00 80 3f 00 00 00 00 00 00 00 3f 00 00 80 \
    3f 00 00 00 00 00 00 80 3f 00 00 00 00 00 00 00 40 00 01 00 00 00 00 ca \
    f2 49 71 00 00 00 00 00 00 00 00 ca f2 49 71 00 00 00 00 00 00 00 00 00 \
    00 00 00 00 00 00 00 80 3f 00 00 00 00 00 00 00 00 00 00 80 3f 00 00 00 \
    00 00 00 00 00 00 00 00 00 00 00 ca f2 49 71 00 00 00 00 00 00 00 00 02 \
    00 00 80 40 00 00 00 00 00 00 c0 40 00 00 00 00 00 00 00 00 00 00 00 00 \
    00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 \
    00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 \
    00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 \
    72 06 ca 92";
const TELEMETRY: &str = "\
    00 04 02 07 3a 06 92 08 07 ac 02 02 02 03 01 01 01 03 a0 40 01 01 01 01 \
    01 01 02 40 01 06 01 33 33 73 3f 01 03 40 40 01 03 80 3f 01 04 80 42 01 \
    01 03 a0 40 01 03 50 c1 01 0b b8 41 01 01 80 02 d3 be a7 06 00";
const SPECIMENS: &str = "\
    02 03 26 00 00 01 00 00 80 3f 02 01 00 00 00 3f 00 00 00 3f 00 00 00 00 \
    00 00 80 3f 00 00 80 3f 00 00 00 00 00 00 01 00 00 00 34 bc 83 c4";
const POPULATION: &str = "\
    02 0c 1d 00 00 00 00 3f 02 00 00 40 40 00 00 00 00 00 00 00 00 00 00 80 \
    3f 00 00 00 40 00 00 80 3e 8b 9b 06 9a";
const STREAM: &str = "\
    02 0d 33 00 00 00 00 00 00 00 80 3f 04 02 00 00 00 00 00 00 00 00 00 00 \
    00 00 00 00 00 00 00 00 00 00 00 00 00 00 01 a0 80 80 0c 00 00 00 40 00 \
    00 80 3f 00 00 80 3f 8d 50 f7 ef";
const PATTERNS: &str = "\
    02 03 2d 00 00 01 00 00 80 3f 03 02 ca f2 49 71 00 00 00 00 00 00 00 00 \
    00 00 80 3f 00 00 00 40 00 00 00 00 00 00 00 00 00 00 01 03 00 00 00 00 \
    01 85 c5 a5 35";
const LATER: &str = "03 01 03 00 01 02 03 99 35 85 8a";

fn bytes(hex: &str) -> Vec<u8> {
    hex.split_whitespace().map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect()
}

fn holds<T: Record + PartialEq + Debug>(golden: &str, value: &T) {
    assert_eq!(&wire::restore::<T>(&bytes(golden)).unwrap(), value);
    assert_eq!(saved(value), bytes(golden));
}

fn pair(first: f32, second: f32) -> Readings {
    let mut readings = Readings::new();
    readings.push(first).unwrap();
    readings.push(second).unwrap();
    readings
}

#[test]
fn readings() {
    holds(READINGS, &pair(4.0, 6.0));
    holds(READINGS_1, pair(4.0, 6.0).plain());
    assert_eq!(wire::restore::<Plain>(&bytes(READINGS)).as_ref(), Ok(pair(4.0, 6.0).plain()));
}

#[test]
fn readings_of_version_1_are_independent_until_later_ones_show_otherwise() {
    let mut expected = pair(4.0, 6.0);
    expected.forget_order();
    assert_eq!(wire::restore(&bytes(READINGS_1)), Ok(expected));

    let mut readings: Readings =
        wire::restore(&saved(&Plain::from_summary(500, 4.0, 1.0).unwrap())).unwrap();
    assert_eq!(readings.worth(), Worth::independent(500));
    (0..500).for_each(|at| readings.push(4.0 + 1.4 * (at as f32 / 9.0).sin()).unwrap());
    assert!(readings.count() == 1000 && readings.worth().correlated);
}

#[test]
fn intervals() {
    let mut intervals = Intervals::<8>::on(Scale::Linear).with_step(0.5);
    let mut old = intervals.clone();
    intervals.push(4.0).unwrap();
    intervals.push_below(2.0).unwrap();
    holds(INTERVALS, &intervals);

    for reading in [4.0, 5.0, 4.0] {
        old.push(reading).unwrap();
    }
    old.push_below(2.0).unwrap();
    let restored: Intervals<8> = wire::restore(&bytes(INTERVALS_1)).unwrap();
    let report =
        |intervals| Model::new().posterior::<Intervals<8>>(intervals).unwrap().report(0.95);
    assert_eq!((Digest::from(&restored), report(&restored)), (Digest::from(&old), report(&old)));
    // Every field of the old record is kept.
    let fields = bytes(INTERVALS_1).len() - 4;
    assert_eq!(saved(&restored)[4..fields], bytes(INTERVALS_1)[4..fields]);
}

#[test]
fn specimens() {
    let mut specimens = Specimens::on(Scale::Linear).with_step(1.0);
    specimens.add(&pair(4.0, 6.0)).unwrap();
    holds(SPECIMENS, &specimens);
    assert_eq!(wire::restore(&bytes(SPECIMENS_1)), Ok(specimens));
}

#[test]
fn runs() {
    let mut runs = Runs::<8>::on(Scale::Linear);
    runs.add(&pair(4.0, 6.0)).unwrap();
    runs.add(&pair(8.0, 10.0)).unwrap();
    holds(RUNS, &runs);
}

#[test]
fn watch() {
    let mut watch = Watch::on(Scale::Linear);
    watch.push(4.0).unwrap();
    watch.push(6.0).unwrap();
    watch.push_censored();
    holds(WATCH, &watch);

    let mut restored: Watch = wire::restore(&bytes(WATCH_1)).unwrap();
    for reading in [7.0, 9.0, 10.0, 12.0, 13.0] {
        restored.push(reading).unwrap();
        watch.push(reading).unwrap();
    }
    assert!(restored.is_censored() && restored.doubts().drift);
    assert_eq!(
        (restored.doubts(), restored.readings().plain()),
        (watch.doubts(), watch.readings().plain())
    );
}

#[test]
fn a_page_of_version_1() {
    let erased = |length| vec![0xff; length];
    let page = [bytes(WATCH_1), erased(60), bytes(RUNS), erased(400)].concat();
    let series = <Series>::restore(&page).unwrap();
    assert_eq!((series.grouping(), series.count()), (Grouping::Runs, 4));
    let page = [bytes(WATCH_1), erased(60), bytes(READINGS_1), erased(400)].concat();
    assert_eq!(<Series>::restore(&page).unwrap().watch().readings().sd(), Some(2.0_f32.sqrt()));
}

#[test]
fn sender_and_telemetry() {
    let mut sender = Sender { device: 1042, series: 7, sequence: 300 };
    holds(SENDER, &sender);

    let sigma = Estimate { median: 3.0, lower: 1.0, upper: 64.0 };
    let mu = Some(Estimate { median: 5.0, lower: -13.0, upper: 23.0 });
    let report = Some(Brief { level: 0.95, sigma, mu });
    let readings = Readings::from_summary(2, 5.0, 2.0).unwrap();
    let health = Health::UNKNOWN.with_outcome(Outcome::Fail(Fault::Stuck));
    let (expected, mut line) =
        (Telemetry { sender, digest: (&readings).into(), report, health }, vec![]);
    sender.send_with(&readings, report, health, |byte| line.push(byte)).unwrap();
    assert_eq!(health.flags.names().collect::<Vec<_>>(), ["stuck"]);
    let old = Telemetry { health: Health::UNKNOWN, ..expected };
    assert_eq!(wire::restore(&received::<99>(&bytes(TELEMETRY_1))[0]), Ok(old));
    assert_eq!(line, bytes(TELEMETRY));
    assert_eq!(wire::restore(&received::<99>(&bytes(TELEMETRY))[0]), Ok(expected));
}

#[test]
fn specimens_with_a_pattern() {
    let (mut specimens, mut steady) = (Specimens::on(Scale::Linear).with_step(1.0), pair(4.0, 4.0));
    steady.push(4.0).unwrap();
    specimens.add(&steady).unwrap();
    holds(PATTERNS, &specimens);
}

#[test]
fn population_and_stream() {
    let parts =
        [Part { weight: 3.0, center: 0.0, sd: 0.0 }, Part { weight: 1.0, center: 2.0, sd: 0.25 }];
    holds(
        POPULATION,
        &FittedPopulation::new(Population { parts: &parts, near_zero: 0.5 }).unwrap(),
    );
    let mut stream = <Stream>::new(Bins::new(0.0, 4.0, 4).unwrap());
    (0..2).for_each(|_| stream.push(1.0, 1.0).unwrap());
    holds(STREAM, &stream);
}

#[test]
fn prior() {
    let table = Table { first: -3.0, step: 0.5, ln_density: &[-2.0, 0.0, -1.0] };
    let prior = SigmaPrior::new(Scale::Log, table).unwrap();
    assert_eq!(framed(&saved(&prior)), bytes(PRIOR));
    assert_eq!(wire::restore(&received::<99>(&bytes(PRIOR))[0]), Ok(prior));
}

#[test]
fn a_later_version_has_its_own_error() {
    assert_eq!(wire::restore::<Readings>(&bytes(LATER)), Err(Error::LaterVersion));
    assert_eq!(wire::restore::<Watch>(&bytes(LATER)), Err(Error::LaterVersion));
}
