//! A device's precision, for people.

mod figures;
mod words;

use super::account::Grid;
use super::digits::{self, count, given};
use super::{Account, Page};
use crate::input::{Reading, Readings};
use crate::precision::{Analysis, Engine, Limit, Method, Name, Options, Prior};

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
        words::account(self)
    }

    /// The answer with its figures: the readings, sigma, mu, both together, and possible futures.
    pub fn page(&self) -> Page {
        let Self { readings, options, analysis } = *self;
        let mut page = Page::new("How precise is this device?", self.account());
        page.figures = figures::all(self);
        page.appendix.extend(self.listing().map(|table| ("Readings".into(), table)));

        page.record("Data", self.data());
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
        for (what, limit) in
            [("Limit", options.limit), ("Within-lab limit", options.within_lab_limit)]
        {
            if let Some(limit) = limit {
                page.record(what, format!("{} of {}", limited(limit), self.bound(limit)));
            }
        }
        page.record("Level", digits::level(options.level));
        page.record("Engine", self.engine());
        page
    }

    /// Such as `within-lab CV`, where `measure` is `CV`.
    fn called(&self, name: &Name, measure: &str) -> String {
        match name {
            Name::Sigma if self.analysis.runs.is_none() => measure.to_owned(),
            Name::Sigma => format!("repeatability {measure}"),
            _ => format!("{} {measure}", name.to_string().replace('_', "-")),
        }
    }

    /// Such as `25 readings in 5 runs`.
    fn data(&self) -> String {
        let readings = count(self.analysis.n, "reading");
        match (&self.readings.groups, &self.analysis.runs) {
            (Some(runs), Some(_)) => format!("{readings} in {}", count(runs.names.len(), "run")),
            (Some(groups), None) => {
                format!("{readings} of {}", count(groups.names.len(), "specimen"))
            }
            (None, _) => readings,
        }
    }

    fn model(&self) -> String {
        let mut model =
            if self.options.log { "the logarithms of readings" } else { "readings" }.to_owned();
        model += match (&self.readings.groups, &self.analysis.runs) {
            (Some(_), Some(_)) => {
                " are normal around the mean of their run, and run means around mu"
            }
            (Some(_), None) => " are normal around the mean of their specimen, with one SD, sigma",
            (None, _) => " are normal, with mean mu and SD sigma",
        };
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
            (Method::Nuts, _) => "NUTS, in f64".into(),
            (Method::Core, Engine::Grid { mu, sigma }) => format!(
                "the f32 core, on mu {}:{}:{} and sigma {}:{}:{}",
                mu.low, mu.high, mu.points, sigma.low, sigma.high, sigma.points
            ),
            (Method::Core, _) => "the f32 core".into(),
        }
    }

    /// The readings themselves, ten to a row, if they fit on a page.
    fn listing(&self) -> Option<Grid> {
        const MOST: usize = 200;
        let values =
            Some(&self.readings.values).filter(|values| (1..=MOST).contains(&values.len()))?;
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
        let row = |(group, name): (u32, &String)| {
            let members = values.iter().zip(&groups.of_row).filter(|&(_, &of)| of == group);
            [name.clone(), members.map(|(value, _)| write(value)).collect::<Vec<_>>().join(", ")]
        };
        let what = if self.analysis.runs.is_some() { "Run" } else { "Specimen" };
        Some(Grid::new([what, "readings"], (0..).zip(&groups.names).map(row)))
    }

    /// The readings' unit with a space before it, or nothing.
    fn unit(&self) -> String {
        self.readings.unit().map_or_else(String::new, |unit| format!(" {unit}"))
    }

    /// The same for mu and sigma, which have none on the log scale.
    fn model_unit(&self) -> String {
        if self.options.log { String::new() } else { self.unit() }
    }

    fn bound(&self, limit: Limit) -> String {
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
