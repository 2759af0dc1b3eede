//! The self-test, the monitor, and what a frame says of them.

use crate::memory::{State, given, output};
use crate::model::{BayesletValue, step_of};
use crate::readings::BayesletReadings;
use crate::results::BayesletVerdict;
use crate::status::{BayesletStatus, Result};
use crate::watch::BayesletWatch;
use bayeslet_core::precision::{Conflict, Fault, Monitor, Outcome, SelfTest, Value, Verdict};
use bayeslet_core::wire::{Flags, Health};
use core::mem::MaybeUninit;

/// What is wrong with an input.
#[repr(u32)]
pub enum BayesletFault {
    None,
    /// Its SD is over the limit.
    Noisy,
    /// Its SD is under the floor.
    Quiet,
    /// It has repeated one value for longer than its noise allows.
    Stuck,
    /// A reading is at a rail, or beyond it.
    Railed,
    /// The greatest number of readings did not show that it meets the limits.
    Unproven,
}

impl From<Option<Fault>> for BayesletFault {
    fn from(fault: Option<Fault>) -> Self {
        match fault {
            None => Self::None,
            Some(Fault::Noisy) => Self::Noisy,
            Some(Fault::Quiet) => Self::Quiet,
            Some(Fault::Stuck) => Self::Stuck,
            Some(Fault::Railed) => Self::Railed,
            Some(_) => Self::Unproven,
        }
    }
}

/// What a self-test demands. All but the limit may be left at zero.
#[repr(C)]
pub struct BayesletCriteria {
    /// The greatest SD of one reading, before rounding.
    limit: f32,
    /// The least SD.
    floor: f32,
    /// The step that readings are rounded to: 1 for a converter's counts.
    step: f32,
    /// Unless they are equal, a reading at or beyond either rail fails.
    low_rail: f32,
    high_rail: f32,
    /// A wrong pass and a wrong fail each have a probability of at most 1 - level. Zero is 0.95.
    level: f32,
    /// With no verdict after so many readings, the test fails. Zero is 100,000, which is the most.
    most_readings: u32,
}

impl BayesletCriteria {
    fn to_core(&self) -> Result<SelfTest> {
        let mut test = SelfTest::new(self.limit);
        if let Some(step) = step_of(self.step)? {
            test = test.with_step(step);
        }
        if self.floor != 0.0 {
            test = test.with_floor(self.floor);
        }
        if self.low_rail != self.high_rail {
            test = test.with_rails(self.low_rail, self.high_rail);
        }
        if self.level != 0.0 {
            test = test.with_level(self.level);
        }
        if self.most_readings != 0 {
            test = test.with_most_readings(self.most_readings);
        }
        test.check()?;
        Ok(test)
    }
}

/// Where a self-test stands. While the verdict is undecided, it needs another reading.
#[repr(C)]
pub struct BayesletTestOutcome {
    verdict: BayesletVerdict,
    /// Why it failed.
    fault: BayesletFault,
}

impl From<Outcome> for BayesletTestOutcome {
    fn from(outcome: Outcome) -> Self {
        Self { verdict: outcome.verdict().into(), fault: outcome.fault().into() }
    }
}

/// A test of an input's noise that may be asked after every reading. The first verdict stands.
#[repr(C)]
pub struct BayesletSelfTest {
    opaque: MaybeUninit<[usize; 136]>,
}

// SAFETY: it is only opaque words.
unsafe impl State for BayesletSelfTest {
    type Value = SelfTest;
}

/// Starts a test.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_selftest_init(
    test: Option<&mut BayesletSelfTest>,
    criteria: Option<&BayesletCriteria>,
) -> BayesletStatus {
    State::init(test, || given(criteria)?.to_core())
}

/// Takes the next reading.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_selftest_push(
    test: Option<&mut BayesletSelfTest>,
    reading: BayesletValue,
    outcome: Option<&mut BayesletTestOutcome>,
) -> BayesletStatus {
    output(outcome, || Ok(State::get_mut(test)?.push(reading)?.into()))
}

/// Takes the next reading as an integer count.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_selftest_push_count(
    test: Option<&mut BayesletSelfTest>,
    count: i32,
    outcome: Option<&mut BayesletTestOutcome>,
) -> BayesletStatus {
    bayeslet_selftest_push(test, Value::from(count).into(), outcome)
}

/// Gives the readings that the test has used.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_selftest_readings(
    test: Option<&BayesletSelfTest>,
    readings: Option<&mut BayesletReadings>,
) -> BayesletStatus {
    State::init(readings, || Ok(*State::get(test)?.readings()))
}

/// Raises an alarm when the noise of a steady input rises over a limit, or the input sticks.
#[repr(C)]
pub struct BayesletMonitor {
    opaque: MaybeUninit<[usize; 24]>,
}

// SAFETY: it is only opaque words.
unsafe impl State for BayesletMonitor {
    type Value = Monitor;
}

/// Starts a monitor. `step` is what readings are rounded to, or 0 if they are not.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_monitor_init(
    monitor: Option<&mut BayesletMonitor>,
    limit: f32,
    step: f32,
) -> BayesletStatus {
    State::init(monitor, || {
        let exact = Monitor::new(limit);
        let monitor = step_of(step)?.map_or(exact, |step| exact.with_step(step));
        monitor.check()?;
        Ok(monitor)
    })
}

/// Takes the next reading, and gives the alarm that stands. It ends when the input has recovered.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_monitor_push(
    monitor: Option<&mut BayesletMonitor>,
    reading: BayesletValue,
    alarm: Option<&mut BayesletFault>,
) -> BayesletStatus {
    output(alarm, || {
        let monitor = State::get_mut(monitor)?;
        monitor.push(reading)?;
        Ok(monitor.alarm().into())
    })
}

/// Takes the next reading as an integer count.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_monitor_push_count(
    monitor: Option<&mut BayesletMonitor>,
    count: i32,
    alarm: Option<&mut BayesletFault>,
) -> BayesletStatus {
    bayeslet_monitor_push(monitor, Value::from(count).into(), alarm)
}

/// The verdict and the flags that a frame carries. Start from all zeros, and note what you have.
#[repr(C)]
pub struct BayesletHealth {
    /// 0 for none, or else 1 + a BayesletVerdict.
    verdict: u32,
    /// One bit for each doubt and fault, as the wire format gives them.
    flags: u32,
}

const VERDICTS: [Option<Verdict>; 4] =
    [None, Some(Verdict::Undecided), Some(Verdict::Pass), Some(Verdict::Fail)];

impl BayesletHealth {
    pub fn to_core(&self) -> Result<Health> {
        let verdict =
            *VERDICTS.get(self.verdict as usize).ok_or(BayesletStatus::InvalidArgument)?;
        Ok(Health { verdict, flags: Flags(self.flags) })
    }

    fn note(
        health: Option<&mut Self>,
        with: impl FnOnce(Health) -> Result<Health>,
    ) -> BayesletStatus {
        BayesletStatus::of(|| {
            let health = given(health)?;
            let Health { verdict, flags } = with(health.to_core()?)?;
            let verdict = VERDICTS.iter().position(|known| *known == verdict).unwrap_or(0) as u32;
            *health = Self { verdict, flags: flags.0 };
            Ok(())
        })
    }
}

/// Notes where a self-test stands.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_health_note_outcome(
    health: Option<&mut BayesletHealth>,
    test: Option<&BayesletSelfTest>,
) -> BayesletStatus {
    BayesletHealth::note(health, |health| Ok(health.with_outcome(State::get(test)?.outcome())))
}

/// Notes a monitor's alarm, if one stands. It overrules an earlier pass.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_health_note_alarm(
    health: Option<&mut BayesletHealth>,
    monitor: Option<&BayesletMonitor>,
) -> BayesletStatus {
    BayesletHealth::note(health, |health| Ok(health.with_alarm(State::get(monitor)?.alarm())))
}

/// Notes a watch's doubts.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_health_note_doubts(
    health: Option<&mut BayesletHealth>,
    watch: Option<&BayesletWatch>,
) -> BayesletStatus {
    BayesletHealth::note(health, |health| {
        Ok(health.with_doubts(State::get(watch)?.doubts(), Conflict::default()))
    })
}
