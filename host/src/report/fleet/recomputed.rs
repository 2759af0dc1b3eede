//! Devices' posteriors, worked out again from their frames.

use crate::fleet::{Recomputation, SeriesResult};
use crate::precision::Options;
use crate::report::account::Grid;
use crate::report::digits::{self, Rounded, significant};
use crate::report::{Account, Page};

/// A recomputation, with what was asked of it.
#[derive(Clone, Copy, Debug)]
pub struct Recomputed<'a> {
    /// The priors and the level.
    pub options: &'a Options,
    /// The answer.
    pub recomputation: &'a Recomputation,
}

impl Recomputed<'_> {
    /// A row for each series, with the host's SD beside the device's.
    pub fn account(&self) -> Account {
        let Recomputation { series, flags, converged } = self.recomputation;
        let mut account = Account::new(flags, *converged);
        account.answer.push(
            "Each SD is worked out by NUTS from the fullest frame of its series. A device's own \
             figure should agree, if it used the same priors and level."
                .into(),
        );
        let row = |one: &SeriesResult| {
            let sigma = one.analysis.as_ref().map(|analysis| Rounded::positive(&analysis.sigma));
            let (median, interval) =
                sigma.map(|sigma| (sigma.median.clone(), sigma.interval())).unwrap_or_default();
            let reported = one.reported.map(|report| {
                let [median, lower, upper] =
                    [report.sigma.median, report.sigma.lower, report.sigma.upper]
                        .map(|sd| significant(sd.into(), 3));
                format!("{median} ({lower} to {upper})")
            });
            let scale = if one.log { " (log)" } else { "" };
            [
                format!("{}{scale}", one.device),
                one.series.to_string(),
                one.n.to_string(),
                median,
                interval,
                reported.unwrap_or_default(),
            ]
        };
        let interval = format!("{} interval", digits::level(self.options.level));
        let head = ["Device", "series", "n", "SD", &interval, "the device's SD"];
        account.tables.push(Grid::new(head, series.iter().map(row)).without_empty_columns());
        let refusal = |one: &SeriesResult| {
            Some(format!("Device {}, series {}: {}.", one.device, one.series, one.error.as_ref()?))
        };
        account.notes.extend(series.iter().filter_map(refusal));
        account
    }

    /// The same as a page, with the priors.
    pub fn page(&self) -> Page {
        let mut page = Page::new("What do the devices' frames say?", self.account());
        page.record("Prior of the mean", &self.options.mu_prior);
        page.record("Prior of the SD", &self.options.sigma_prior);
        page.record("Level", digits::level(self.options.level));
        page
    }
}
