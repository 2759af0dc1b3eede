//! A device's precision, for people.

mod figures;
mod words;

use super::account::Grid;
use super::digits::{self, count, given};
use super::{Account, Page};
use crate::input::{Reading, Readings};
use crate::precision::{Analysis, Engine, Estimate, Limit, Method, Name, Options, Prior, Verdict};

/// The verdicts from worst to best, with their words.
pub(super) const VERDICTS: [(Verdict, &str); 3] =
    [(Verdict::Fail, "FAIL"), (Verdict::Undecided, "UNDECIDED"), (Verdict::Pass, "PASS")];
/// The most readings that a page lists.
const MOST_LISTED: usize = 100_000;

pub(super) fn verdict_word(verdict: Verdict) -> &'static str {
    VERDICTS.iter().find(|known| known.0 == verdict).map_or("", |known| known.1)
}

/// What the groups of the readings are.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Repeats,
    Specimens,
    Runs,
    Sites,
    Gauge,
}

/// An analysis of precision, with what it was made from.
#[derive(Clone, Copy, Debug)]
pub struct Precision<'a> {
    /// The readings. Their groups are runs if the analysis has runs, and else specimens.
    pub readings: &'a Readings,
    /// The model and the questions.
    pub options: &'a Options,
    /// The answer. The page shows its posterior only if [`Options::plots`] was set.
    pub analysis: &'a Analysis,
}

impl Precision<'_> {
    /// The answer in words.
    pub fn account(&self) -> Account {
        let mut account = self.verdicts("", None);
        self.add_estimates(&mut account);
        self.add_verification(&mut account);
        account
    }

    /// The answer with its figures: the readings, sigma, mu, both together, and possible futures.
    pub fn page(&self) -> Page {
        self.page_of(self.account())
    }

    pub(super) fn page_of(&self, account: Account) -> Page {
        let Self { readings, options, analysis } = *self;
        let mut page = Page::new("How precise is this device?", account);
        page.figures = figures::all(self);
        page.appendix.extend(self.listing().map(|table| ("Readings".into(), table)));

        page.record("Data", self.data());
        if readings.values.len() > MOST_LISTED {
            page.record("Readings", "too many to list: keep the input with this page");
        }
        if let Some(column) = &readings.column {
            page.record("Column", column);
        }
        page.record("Model", self.model());
        let prior = |prior: &Prior, default: &str| match prior {
            Prior::Reference => format!("default: {default}"),
            given => given.to_string(),
        };
        if analysis.mu.is_some() {
            page.record("Prior of mu", prior(&options.mu_prior, "flat"));
        }
        let scale_free = if options.resolution.is_some() {
            "sigma / (sigma² + step² / 12)"
        } else {
            "1 / sigma"
        };
        page.record("Prior of sigma", prior(&options.sigma_prior, scale_free));
        for (what, limit) in [
            ("Limit", options.limit),
            ("Within-lab limit", options.within_lab_limit),
            ("Reproducibility limit", options.reproducibility_limit),
        ] {
            if let Some(limit) = limit {
                page.record(what, format!("{} of {}", limited(limit), self.bound(limit)));
            }
        }
        page.record("Level", digits::level(options.level));
        page.record("Engine", self.engine());
        page
    }

    fn kind(&self) -> Kind {
        match self.totals().next().map(|total| &total.name) {
            Some(Name::WithinLab) => Kind::Runs,
            Some(Name::Reproducibility) => Kind::Sites,
            Some(_) => Kind::Gauge,
            None if self.readings.groups.is_some() => Kind::Specimens,
            None => Kind::Repeats,
        }
    }

    /// The SDs that add effects to the repeatability, the widest last.
    fn totals(&self) -> impl Iterator<Item = &Estimate> {
        let is_total =
            |name: &Name| name.is_sd() && !matches!(name, Name::Sigma | Name::Between(_));
        self.analysis.estimates.iter().filter(move |estimate| is_total(&estimate.name))
    }

    /// Such as `within-lab CV`, where `measure` is `CV`.
    pub(super) fn called(&self, name: &Name, measure: &str) -> String {
        match name {
            Name::Sigma if self.totals().next().is_none() => measure.to_owned(),
            Name::Sigma => format!("repeatability {measure}"),
            Name::Between(both) if both.contains(':') => format!("{both} {measure}"),
            Name::Between(factor) => format!("between-{factor} {measure}"),
            _ => format!("{} {measure}", name.to_string().replace('_', "-")),
        }
    }

    /// Such as `25 readings in 5 runs`.
    pub(super) fn data(&self) -> String {
        let readings = count(self.analysis.n, "reading");
        let groups = self.readings.groups.as_ref().map_or(0, |groups| groups.names.len());
        match self.kind() {
            Kind::Runs => format!("{readings} in {}", count(groups, "run")),
            Kind::Sites => format!("{readings} at {}", count(groups, "site")),
            Kind::Specimens => format!("{readings} of {}", count(groups, "specimen")),
            Kind::Repeats | Kind::Gauge => readings,
        }
    }

    fn model(&self) -> String {
        let mut model =
            if self.options.log { "the logarithms of readings" } else { "readings" }.to_owned();
        model += match self.kind() {
            Kind::Repeats => " are normal, with mean mu and SD sigma",
            Kind::Specimens => " are normal around the mean of their specimen",
            _ => " are normal with SD sigma, and each factor adds a normal effect",
        };
        if self.analysis.effective_n.is_some_and(|worth| worth < self.analysis.n as f64) {
            model +=
                "; they count for fewer if their noise is filtered, wanders or has heavy tails";
        }
        if let Some(step) = self.options.resolution {
            model += &format!("; they are rounded to steps of {}", given(step));
        }
        match self
            .readings
            .values
            .iter()
            .filter(|value| !matches!(value, Reading::Value(_)))
            .count()
        {
            0 => model,
            censored => format!("{model}; {censored} known only by a bound"),
        }
    }

    fn engine(&self) -> String {
        match (self.analysis.engine, self.options.engine) {
            (Method::Importance, _) => "importance sampling, in f64".into(),
            (Method::Nuts, _) => "NUTS, in f64".into(),
            (Method::Core, Engine::Grid { mu, sigma }) => format!(
                "the f32 core, on mu {}:{}:{} and sigma {}:{}:{}",
                mu.low, mu.high, mu.points, sigma.low, sigma.high, sigma.points
            ),
            (Method::Core, _) => "the f32 core".into(),
        }
    }

    /// The readings themselves, ten to a row or group by group.
    fn listing(&self) -> Option<Grid> {
        let values = Some(&self.readings.values)
            .filter(|values| (1..=MOST_LISTED).contains(&values.len()))?;
        // As on the display: 4.0 beside 3.9.
        let decimals = |reading: &Reading| Some(given(reading.number()).split_once('.')?.1.len());
        let most = values.iter().filter_map(decimals).max().unwrap_or(0);
        let write = |reading: &Reading| match *reading {
            Reading::Value(value) if most <= 8 && !given(value).contains('e') => {
                format!("{value:.most$}")
            }
            Reading::Value(value) => given(value),
            Reading::Below(bound) => format!("<{}", given(bound)),
            Reading::Above(bound) => format!(">{}", given(bound)),
        };
        let Some(groups) = &self.readings.groups else {
            let row = |(at, ten): (usize, &[Reading])| {
                let cells: Vec<String> = ten.iter().map(write).collect();
                [format!("{} to {}", 10 * at + 1, 10 * at + ten.len()), cells.join(", ")]
            };
            return Some(Grid::new(["Number", "readings"], values.chunks(10).enumerate().map(row)));
        };
        let mut members = vec![Vec::new(); groups.names.len()];
        values
            .iter()
            .zip(&groups.of_row)
            .for_each(|(value, &of)| members[of as usize].push(write(value)));
        let rows =
            groups.names.iter().zip(members).map(|(name, own)| [name.clone(), own.join(", ")]);
        let what = if self.kind() == Kind::Runs { "Run" } else { "Specimen" };
        Some(Grid::new([what, "readings"], rows))
    }

    /// The readings' unit with a space before it, or nothing.
    pub(super) fn unit(&self) -> String {
        self.readings.unit().map_or_else(String::new, |unit| format!(" {unit}"))
    }

    /// The same for mu and sigma, which have none on the log scale.
    pub(super) fn model_unit(&self) -> String {
        if self.options.log { String::new() } else { self.unit() }
    }

    pub(super) fn bound(&self, limit: Limit) -> String {
        match limit {
            Limit::Sd(sd) => given(sd) + &self.model_unit(),
            Limit::Cv(percent) => given(percent) + "%",
        }
    }
}

fn limited(limit: Limit) -> &'static str {
    match limit {
        Limit::Sd(_) => "SD",
        Limit::Cv(_) => "CV",
    }
}
