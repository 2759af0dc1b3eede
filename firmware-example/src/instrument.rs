//! The instrument's state, and what each command does to it.

use crate::batch::Batch;
use crate::command::Command;
use crate::error::{Error, Result};
use crate::health::Guard;
use crate::report;
use bayeslet_core::precision::{
    Grouping, Limit, Model, Monitor, Prior, Scale, SelfTest, Series, Side, Value,
};
use bayeslet_core::wire::{self, Record, Sender, SigmaPrior};
use defmt::info;

/// What a real instrument would write to a page of flash: the sender, and then the series.
pub const PAGE_BYTES: usize = Sender::MAX_BYTES + <Series>::MAX_BYTES;

pub struct Instrument {
    sender: Sender,
    series: Series,
    model: Model<'static>,
    /// A table that arrived as a frame. It stands in for the model's prior of sigma.
    table: Option<SigmaPrior>,
    limit: Option<Limit>,
    is_independent: bool,
    guard: Guard,
    /// The exit status: 1 after a fit that did not converge, 2 after refused input.
    pub status: i32,
}

impl Instrument {
    pub fn new() -> Self {
        let series = Series::new(Grouping::Repeats, Scale::Linear, None);
        Self {
            sender: Sender::new(0, 0),
            series,
            model: Model::new(),
            table: None,
            limit: None,
            is_independent: false,
            guard: Guard::Off,
            status: 0,
        }
    }

    pub fn obey(&mut self, command: Command, batch: &mut Batch) -> Result {
        match command {
            Command::Nothing => {}
            Command::Reading(side, value) => {
                self.series.push(side, value)?;
                if self.is_independent {
                    self.series.forget_order();
                }
                if side == Side::At {
                    self.guard.push(value, self.series.count())?;
                }
                if self.series.grouping() == Grouping::Repeats {
                    self.log_progress(self.series.count() - 1);
                }
            }
            Command::Next if self.series.grouping() == Grouping::Repeats => {
                return Err(Error("`next` needs `new specimens` or `new runs` first"));
            }
            Command::Next => {
                let before = self.series.count();
                self.series.end_group()?;
                self.log_progress(before);
            }
            Command::New { grouping, scale, step } => self.restart(grouping, scale, step),
            Command::MuPrior(prior) => self.model.mu = prior,
            Command::SigmaPrior(prior) => (self.model.sigma, self.table) = (prior, None),
            Command::Limit(limit) => self.limit = limit,
            Command::Independent(is_independent) => self.is_independent = is_independent,
            Command::SelfTest { limit, floor, rails } => self.start_test(limit, floor, rails)?,
            Command::Stability => report::stability(self.series.watch().readings())?,
            Command::Report => self.report()?,
            Command::Id(device) => self.sender.device = device,
            Command::Send => self.send()?,
            Command::Save => self.save()?,
            Command::Bins { low, high, count } => batch.restart(low, high, count)?,
            Command::Unit { estimate, se } => batch.push(estimate, se)?,
            Command::Deconvolve => self.status = self.status.max((!batch.deconvolve()?).into()),
            Command::Shrink { estimate, se } => batch.shrink(estimate, se)?,
            Command::SaveBatch => batch.save()?,
            Command::Exit => board::exit(self.status),
        }
        Ok(())
    }

    /// Takes a prior table or a saved state.
    #[inline(never)]
    pub fn load(&mut self, frame: &[u8]) -> Result {
        match wire::restore(frame) {
            Err(wire::Error::WrongKind) => {
                let rest = frame.get(Sender::MAX_BYTES..).unwrap_or_default();
                (self.sender, self.series) = (wire::restore(frame)?, Series::restore(rest)?);
                info!("restored the saved state");
            }
            table => {
                self.table = Some(table?);
                info!("loaded a prior table");
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn restart(&mut self, grouping: Grouping, scale: Scale, step: Option<f32>) {
        self.sender = Sender::new(self.sender.device, self.sender.series.wrapping_add(1));
        self.series = Series::new(grouping, scale, step);
        self.guard = Guard::Off;
    }

    #[inline(never)]
    fn start_test(
        &mut self,
        limit: f32,
        floor: Option<f32>,
        rails: Option<(Value, Value)>,
    ) -> Result {
        if (self.series.grouping(), self.series.scale()) != (Grouping::Repeats, Scale::Linear) {
            return Err(Error("a self-test is of plain repeats, on the linear scale"));
        }
        let (mut test, mut monitor) = (SelfTest::new(limit), Monitor::new(limit));
        if let Some(step) = self.series.step() {
            (test, monitor) = (test.with_step(step), monitor.with_step(step));
        }
        test = floor.map_or(test, |floor| test.with_floor(floor));
        test = rails.map_or(test, |(low, high)| test.with_rails(low, high));
        test.check()?;
        self.guard = Guard::Testing(test, monitor);
        Ok(())
    }

    fn model(&self) -> Result<Model<'_>> {
        match &self.table {
            None => Ok(self.model),
            Some(table) if table.scale() == self.series.scale() => {
                Ok(self.model.with_sigma(Prior::Table(table.table())))
            }
            Some(_) => {
                Err(Error("only one of the prior table and the readings is on the log scale"))
            }
        }
    }

    /// Logs sigma whenever the count's first digit changes: at 1, 2, ... 10, 20, ... 100, 200, ...
    fn log_progress(&self, count_before: u32) {
        let count = self.series.count();
        let unit = 10_u32.pow(count.checked_ilog10().unwrap_or(0));
        if count / unit > count_before / unit
            && let Ok(model) = self.model()
        {
            report::progress(&model, &self.series);
        }
    }

    /// A copy with no group under way, so that a report leaves no reading out.
    fn completed(&self) -> Result<Series> {
        let mut series = self.series.clone();
        series.end_group()?;
        if self.is_independent {
            series.forget_order();
        }
        Ok(series)
    }

    #[inline(never)]
    fn report(&self) -> Result {
        report::full(&self.model()?, &self.completed()?, self.limit)
    }

    #[inline(never)]
    fn send(&mut self) -> Result {
        let series = self.completed()?;
        let brief = report::brief(&self.model()?, &series);
        let health = self.guard.health(report::health(&self.model()?, &series, self.limit));
        Ok(self.sender.send_with(&series, brief, health, board::write_byte)?)
    }

    /// The emulator forgets its flash, so the other end of the UART keeps the page.
    #[inline(never)]
    fn save(&self) -> Result {
        let mut page = [0xff; PAGE_BYTES];
        wire::save(&self.sender, &mut page)?;
        self.series.save(&mut page[Sender::MAX_BYTES..])?;
        wire::write_frame(&page, board::write_byte);
        Ok(())
    }
}
