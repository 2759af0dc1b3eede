//! A log of readings, replayed through the device's own self-test or monitor.

use bayeslet_core::precision::{Error as CoreError, Fault, Monitor, Outcome, SelfTest, Value};
use serde::{Serialize, Serializer};

use super::{Error, Verdict, order};
use crate::input::Reading;
use crate::{Flag, FlagKind};

/// Where a self-test ended. It serialises to the command line's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tested {
    /// Undecided if the readings ran out first.
    pub verdict: Verdict,
    /// Why, in plain words.
    pub reason: &'static str,
    /// Why it failed, if it did.
    #[serde(serialize_with = "name_or_null")]
    pub fault: Option<Fault>,
    /// How many readings it used.
    pub n: usize,
    /// Their sample SD.
    pub sd: Option<f64>,
    /// Reasons to doubt the answer.
    pub flags: Vec<Flag>,
}

/// What a monitor raised. It serialises to the command line's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Monitored {
    /// How many readings there are.
    pub n: usize,
    /// The alarms, in their order.
    pub alarms: Vec<Alarm>,
    /// Reasons to doubt the answer.
    pub flags: Vec<Flag>,
}

/// One alarm of a monitor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Alarm {
    /// The reading that raised it, counted from 1.
    pub reading: usize,
    /// That reading's line. The library gives the same number; the command line gives the file's.
    pub line: u64,
    /// What was wrong.
    #[serde(serialize_with = "name")]
    pub kind: Fault,
    /// The reading with which it ended, if it did.
    pub until: Option<usize>,
}

fn name<S: Serializer>(fault: &Fault, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(fault.name())
}

fn name_or_null<S: Serializer>(fault: &Option<Fault>, to: S) -> Result<S::Ok, S::Error> {
    fault.map(Fault::name).serialize(to)
}

/// Feeds a self-test, up to its first verdict. A bound such as `>500` is a reading at a rail.
///
/// ```
/// use bayeslet::input::Reading;
/// use bayeslet::precision::{self, Fault, SelfTest};
///
/// let tested = precision::self_test(&[Reading::Value(512.0); 40], SelfTest::new(4.0))?;
/// assert_eq!((tested.fault, tested.n), (Some(Fault::Stuck), 16));
/// # Ok::<(), precision::Error>(())
/// ```
pub fn self_test(readings: &[Reading], mut test: SelfTest) -> Result<Tested, Error> {
    test.check()?;
    let (mut outcome, mut n) = (Outcome::GoOn, 0);
    while let (Outcome::GoOn, Some(&reading)) = (outcome, readings.get(n)) {
        outcome = match reading {
            Reading::Value(_) => push(n, reading, |value| test.push(value))?,
            Reading::Below(_) | Reading::Above(_) => Outcome::Fail(Fault::Railed),
        };
        n += 1;
    }
    Ok(Tested {
        verdict: outcome.verdict().into(),
        reason: outcome.reason(),
        fault: outcome.fault(),
        n,
        sd: test.readings().sd().map(f64::from),
        flags: sorted(readings),
    })
}

/// Feeds a monitor all the readings. A bound such as `>500` counts as its number.
pub fn monitor(readings: &[Reading], mut monitor: Monitor) -> Result<Monitored, Error> {
    monitor.check()?;
    let mut alarms: Vec<Alarm> = Vec::new();
    for (index, &reading) in readings.iter().enumerate() {
        let raised = push(index, reading, |value| monitor.push(value))?;
        if let Some(last) = alarms.last_mut().filter(|last| monitor.alarm() != Some(last.kind)) {
            last.until.get_or_insert(index + 1);
        }
        let (reading, line) = (index + 1, index as u64 + 1);
        alarms.extend(raised.map(|kind| Alarm { reading, line, kind, until: None }));
    }
    Ok(Monitored { n: readings.len(), alarms, flags: sorted(readings) })
}

fn push<T>(
    index: usize,
    reading: Reading,
    push: impl FnOnce(Value) -> Result<T, CoreError>,
) -> Result<T, Error> {
    let value = reading.number();
    push(Value::from_f64(value)).map_err(|cause| Error::Reading { index, value, cause })
}

fn sorted(readings: &[Reading]) -> Vec<Flag> {
    let message = "The readings rise or fall throughout. If they were sorted, this answer means nothing: \
                   it needs them in the order that they were taken.";
    order::is_sorted(readings).then(|| Flag::new(FlagKind::Sorted, message)).into_iter().collect()
}
