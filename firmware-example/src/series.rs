//! The readings so far, as the running summary that suits them.

use crate::command::{Design, Side};
use crate::error::{Error, Result};
use bayeslet_core::precision::{Intervals, Readings, Runs, Scale, Specimens, Value, Watch};
use bayeslet_core::wire::{self, Digest, Record, Sender};

const WATCH_AT: usize = Sender::MAX_BYTES;
const SUMMARY_AT: usize = WATCH_AT + Watch::MAX_BYTES;
/// The saved state: three records, each at a fixed place. `Intervals` is the largest summary.
pub const PAGE_BYTES: usize = SUMMARY_AT + <Intervals>::MAX_BYTES;

#[derive(Clone)]
pub enum Summary {
    Exact(Readings),
    Inexact(Intervals),
    Specimens(Specimens),
    Runs(Runs),
}

/// Evaluates an expression on a series' running summary, whichever type that has.
macro_rules! with_data {
    ($series:expr, |$data:ident| $expression:expr) => {
        match &$series.summary {
            $crate::series::Summary::Exact($data) => $expression,
            $crate::series::Summary::Inexact($data) => $expression,
            $crate::series::Summary::Specimens($data) => $expression,
            $crate::series::Summary::Runs($data) => $expression,
        }
    };
}
pub(crate) use with_data;

#[derive(Clone)]
pub struct Series {
    pub sender: Sender,
    /// It also holds the specimen or run that is under way.
    pub watch: Watch,
    pub summary: Summary,
}

impl Series {
    pub fn new(sender: Sender, design: Design, scale: Scale, step: Option<f32>) -> Self {
        let summary = match (design, step) {
            (Design::Repeats, None) => Summary::Exact(Readings::on(scale)),
            (Design::Repeats, Some(step)) => Summary::Inexact(Intervals::on(scale).with_step(step)),
            (Design::Specimens, None) => Summary::Specimens(Specimens::on(scale)),
            (Design::Specimens, Some(step)) => {
                Summary::Specimens(Specimens::on(scale).with_step(step))
            }
            (Design::Runs, None) => Summary::Runs(Runs::on(scale)),
            (Design::Runs, Some(step)) => Summary::Runs(Runs::on(scale).with_step(step)),
        };
        let watch = step.map_or(Watch::on(scale), |step| Watch::on(scale).with_step(step));
        Self { sender, watch, summary }
    }

    pub fn scale(&self) -> Scale {
        self.watch.readings().scale()
    }

    pub fn is_grouped(&self) -> bool {
        matches!(self.summary, Summary::Specimens(_) | Summary::Runs(_))
    }

    /// The readings in the summary, without those of a group that is under way.
    pub fn count(&self) -> u32 {
        with_data!(self, |data| data.count())
    }

    #[inline(never)]
    pub fn push(&mut self, side: Side, value: Value) -> Result {
        let mut watch = self.watch;
        // On the log scale a displayed zero is censored too, below half a step.
        let is_inexact_zero = matches!(self.summary, Summary::Inexact(_))
            && self.scale() == Scale::Log
            && value.to_f32() == 0.0;
        if side == Side::At && !is_inexact_zero {
            watch.push(value)?
        } else {
            watch.push_censored()
        }
        match &mut self.summary {
            Summary::Exact(readings) if side == Side::At => readings.push(value)?,
            Summary::Exact(readings) => {
                let mut intervals = Intervals::from(*readings);
                push_interval(&mut intervals, side, value)?;
                self.summary = Summary::Inexact(intervals);
            }
            Summary::Inexact(intervals) => push_interval(intervals, side, value)?,
            _ if side == Side::At => {}
            _ => return Err(Error("specimens and runs take no censored readings")),
        }
        self.watch = watch;
        Ok(())
    }

    /// Ends the specimen or run that is under way.
    pub fn end_group(&mut self) -> Result {
        let mut watch = self.watch;
        match &mut self.summary {
            Summary::Exact(_) | Summary::Inexact(_) => {
                return Err(Error("`next` needs `new specimens` or `new runs` first"));
            }
            _ if watch.readings().count() == 0 => {}
            Summary::Specimens(specimens) => specimens.add(&watch.end_group()?)?,
            Summary::Runs(runs) => runs.add(&watch.end_group()?)?,
        }
        self.watch = watch;
        Ok(())
    }

    /// A copy with no group under way, so that a report leaves no reading out.
    pub fn completed(&self) -> Result<Self> {
        let mut copy = self.clone();
        if copy.is_grouped() {
            copy.end_group()?;
        }
        Ok(copy)
    }

    pub fn digest(&self) -> Digest {
        with_data!(self, |data| data.into())
    }

    /// What a real instrument would write to a page of flash.
    pub fn save(&self) -> Result<[u8; PAGE_BYTES]> {
        let mut page = [0xff; PAGE_BYTES];
        wire::save(&self.sender, &mut page)?;
        wire::save(&self.watch, &mut page[WATCH_AT..])?;
        let rest = &mut page[SUMMARY_AT..];
        with_data!(self, |data| wire::save(data, rest))?;
        Ok(page)
    }

    pub fn restore(page: &[u8]) -> Result<Self> {
        let from = |start: usize| page.get(start..).unwrap_or_default();
        let (sender, watch) = (wire::restore(page)?, wire::restore(from(WATCH_AT))?);
        let rest = from(SUMMARY_AT);
        // A damaged record gives the same error, whichever kind is asked for.
        let summary = wire::restore(rest)
            .map(Summary::Exact)
            .or_else(|_| wire::restore(rest).map(Summary::Inexact))
            .or_else(|_| wire::restore(rest).map(Summary::Specimens))
            .or_else(|_| wire::restore(rest).map(Summary::Runs))?;
        Ok(Self { sender, watch, summary })
    }
}

fn push_interval(intervals: &mut Intervals, side: Side, value: Value) -> Result {
    Ok(match side {
        Side::At => intervals.push(value),
        Side::Below => intervals.push_below(value),
        Side::Above => intervals.push_above(value),
    }?)
}
