//! A fleet of devices, for people.

mod figures;
mod recomputed;

pub use recomputed::Recomputed;

use super::account::Grid;
use super::digits::{self, Rounded, chance, count, given, significant};
use super::precision::verdict_word;
use super::{Account, Page};
use crate::fleet::{Analysis, DeviceResult, Options, Scale};
use crate::precision::Verdict;

/// The most devices that are listed.
const LISTED: usize = 1000;

/// An analysis of a fleet, with what was asked of it.
#[derive(Clone, Copy, Debug)]
pub struct Devices<'a> {
    /// The questions.
    pub options: &'a Options,
    /// The answer.
    pub analysis: &'a Analysis,
}

impl Devices<'_> {
    /// The answer in words, with the devices that scatter most.
    pub fn account(&self) -> Account {
        let mut account = self.overall();
        // A small fleet whole; of a large one, those over the limit, or the worst ten.
        let most = if self.analysis.devices.len() <= 20 {
            20
        } else {
            let failed =
                self.analysis.devices.iter().filter(|device| device.verdict == Some(Verdict::Fail));
            (self.analysis.over_limit.len() + failed.count()).clamp(10, LISTED)
        };
        let (heading, table) = self.listing(most);
        account.tables.push(table);
        account
            .notes
            .push(format!("{heading}. Each SD is shrunk towards the fleet; the raw SD is not."));
        account
    }

    /// The answer with its figures, and a longer list of devices.
    pub fn page(&self) -> Page {
        let Self { options, analysis } = *self;
        let mut page = Page::new("How precise are these devices?", self.overall());
        let ranked = self.ranked();
        page.figures.push(figures::population(self));
        page.figures.push(figures::devices(self, &ranked));
        page.figures.extend(figures::shrinkage(&ranked));
        page.appendix.push(self.listing(LISTED));

        let readings = analysis.devices.iter().map(|device| device.n as usize).sum();
        let (devices, checks) = (count(analysis.devices.len(), "device"), analysis.diagnostics);
        page.record("Data", format!("{} from {devices}", count(readings, "reading")));
        let what =
            if analysis.scale == Scale::Log { "the logarithms of readings" } else { "readings" };
        page.record(
            "Model",
            format!(
                "{what} are normal, with one SD for each device; the SDs come from one population"
            ),
        );
        page.record("Prior", "gp: a smooth density of ln SD");
        if let Some(limit) = options.limit {
            page.record("Limit", format!("{} of {}", self.sd_name(), given(limit)));
        }
        page.record("Level", digits::level(options.level));
        page.record(
            "Method",
            format!(
                "NUTS; R-hat {:.3}, effective sample size {:.0}",
                checks.max_rhat, checks.min_ess_bulk
            ),
        );
        page
    }

    fn overall(&self) -> Account {
        let Self { options, analysis } = *self;
        let mut account = Account::new(&analysis.flags, analysis.converged);
        let (devices, sd) = (count(analysis.devices.len(), "device"), self.sd_name());
        if let Some(limit) = options.limit {
            let over = analysis.over_limit.len();
            account.answer.push(format!(
                "{} of {devices} {} probably over the limit of {} on the {sd}.",
                if over == 0 { "None".into() } else { over.to_string() },
                if over > 1 { "are" } else { "is" },
                given(limit),
            ));
        }
        let population = Rounded::positive(&analysis.population);
        account.answer.push(format!(
            "A typical device's readings scatter by about {} ({sd}). From {devices}, a new one's \
             figure is between {} and {} with {} probability.",
            population.median,
            population.lower,
            population.upper,
            digits::level(options.level),
        ));
        let share = analysis.share_over_limit.map(|share| Rounded::share(&share));
        let rows = [
            Some((format!("{sd} of a new device"), population)),
            share.map(|share| ("share over the limit".into(), share)),
        ];
        account.tables.push(Grid::of_estimates("Fleet", options.level, rows.into_iter().flatten()));
        account
    }

    /// The devices: those that failed by their own account, then the most likely over the limit, and
    /// then those with the greatest SD.
    fn ranked(&self) -> Vec<&DeviceResult> {
        let mut ranked: Vec<&DeviceResult> = self.analysis.devices.iter().collect();
        let risk = |device: &DeviceResult| device.p_over_limit.filter(|&p| p > 0.5).unwrap_or(0.0);
        ranked.sort_by(|a, b| {
            let has_failed = |device: &DeviceResult| device.verdict == Some(Verdict::Fail);
            has_failed(b)
                .cmp(&has_failed(a))
                .then(risk(b).total_cmp(&risk(a)))
                .then(b.sigma.median.total_cmp(&a.sigma.median))
        });
        ranked
    }

    /// The first `most` devices by rank, and a heading for them.
    fn listing(&self, most: usize) -> (String, Grid) {
        let row = |device: &DeviceResult| {
            let sigma = Rounded::positive(&device.sigma);
            let raw = device.sd.map(|sd| significant(sd, 3)).unwrap_or_default();
            let over = device.p_over_limit.map(chance).unwrap_or_default();
            [
                device.id.clone(),
                device.n.to_string(),
                raw,
                sigma.median.clone(),
                sigma.interval(),
                over,
                said(device),
            ]
        };
        let interval = format!("{} interval", digits::level(self.options.level));
        let head = ["Device", "n", "raw SD", "SD", &interval, "over the limit", "it says"];
        let heading = match self.analysis.devices.len() {
            all if all <= most => "Every device, from the one that scatters most".into(),
            _ => format!("The {} that scatter most", count(most, "device")),
        };
        (
            heading,
            Grid::new(head, self.ranked().into_iter().take(most).map(row)).without_empty_columns(),
        )
    }

    fn sd_name(&self) -> &'static str {
        if self.analysis.scale == Scale::Log { "SD of ln(reading)" } else { "SD" }
    }
}

/// A device's own verdict and flags.
fn said(device: &DeviceResult) -> String {
    let words = device.verdict.map(verdict_word).into_iter().chain(device.flags.iter().copied());
    words.collect::<Vec<_>>().join(", ")
}
