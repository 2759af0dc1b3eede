//! The instrument's state, and what each command does to it.

use crate::batch::Batch;
use crate::command::{Command, Design};
use crate::error::{Error, Result};
use crate::report;
use crate::series::Series;
use bayeslet_core::precision::{Limit, Model, Prior, Scale};
use bayeslet_core::wire::{self, Sender, SigmaPrior};
use defmt::info;

pub struct Instrument {
    series: Series,
    model: Model<'static>,
    /// A table that arrived as a frame. It stands in for the model's prior of sigma.
    table: Option<SigmaPrior>,
    limit: Option<Limit>,
    /// The exit status: 1 after a fit that did not converge, 2 after refused input.
    pub status: i32,
}

impl Instrument {
    pub fn new() -> Self {
        let series = Series::new(Sender::new(0, 0), Design::Repeats, Scale::Linear, None);
        Self { series, model: Model::new(), table: None, limit: None, status: 0 }
    }

    pub fn obey(&mut self, command: Command, batch: &mut Batch) -> Result {
        match command {
            Command::Nothing => {}
            Command::Reading(side, value) => {
                self.series.push(side, value)?;
                if !self.series.is_grouped() {
                    self.log_progress(self.series.count() - 1);
                }
            }
            Command::Next => {
                let before = self.series.count();
                self.series.end_group()?;
                self.log_progress(before);
            }
            Command::New { design, scale, step } => self.restart(design, scale, step),
            Command::MuPrior(prior) => self.model.mu = prior,
            Command::SigmaPrior(prior) => (self.model.sigma, self.table) = (prior, None),
            Command::Limit(limit) => self.limit = limit,
            Command::Report => self.report()?,
            Command::Id(device) => self.series.sender.device = device,
            Command::Send => self.send()?,
            Command::Save => self.save()?,
            Command::Bins { low, high, count } => batch.restart(low, high, count)?,
            Command::Unit { estimate, se } => batch.push(estimate, se)?,
            Command::Deconvolve => self.status = self.status.max((!batch.deconvolve()?).into()),
            Command::Exit => board::exit(self.status),
        }
        Ok(())
    }

    /// Takes a prior table or a saved state.
    #[inline(never)]
    pub fn load(&mut self, frame: &[u8]) -> Result {
        match wire::restore(frame) {
            Err(wire::Error::WrongKind) => {
                self.series = Series::restore(frame)?;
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
    fn restart(&mut self, design: Design, scale: Scale, step: Option<f32>) {
        let Sender { device, series, .. } = self.series.sender;
        self.series = Series::new(Sender::new(device, series.wrapping_add(1)), design, scale, step);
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

    #[inline(never)]
    fn report(&self) -> Result {
        report::full(&self.model()?, &self.series.completed()?, self.limit)
    }

    #[inline(never)]
    fn send(&mut self) -> Result {
        let series = self.series.completed()?;
        let brief = report::brief(&self.model()?, &series);
        Ok(self.series.sender.send(series.digest(), brief, board::write_byte)?)
    }

    /// The emulator forgets its flash, so the other end of the UART keeps the page.
    #[inline(never)]
    fn save(&self) -> Result {
        wire::write_frame(&self.series.save()?, board::write_byte);
        Ok(())
    }
}
