//! Readings with the factors that they were taken under.

use super::Error;
use crate::input::{Groups, Reading, Readings};
use crate::precision::nuts::{exact_groups, origin};
use crate::precision::{self, Effect, Sample, Structure};

/// The most nested factors.
pub(super) const MOST_FACTORS: usize = 8;

/// How readings were taken. `F` is a [`Factor`], or in a [`Layout`](super::Layout) a column's name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Design<F = Factor> {
    /// Repeats of one quantity.
    #[default]
    Repeats,
    /// Specimens, which these factors label together. Each has its own mean.
    Specimens(Vec<F>),
    /// One material under factors that each lie within the one before. Labels may restart there.
    Nested {
        /// Sites or laboratories, outermost.
        site: Option<F>,
        /// The factors within a laboratory, such as days and then runs.
        runs: Vec<F>,
    },
    /// Parts, each measured by several operators.
    Gauge {
        /// The parts.
        part: F,
        /// The operators.
        operator: F,
    },
}

impl<F> Design<F> {
    /// Nested factors within one laboratory, outermost first.
    pub fn runs(factors: impl IntoIterator<Item = F>) -> Self {
        Self::Nested { site: None, runs: factors.into_iter().collect() }
    }

    /// Its factors, outermost first.
    pub fn factors(&self) -> Vec<&F> {
        match self {
            Self::Repeats => Vec::new(),
            Self::Specimens(factors) => factors.iter().collect(),
            Self::Nested { site, runs } => site.iter().chain(runs).collect(),
            Self::Gauge { part, operator } => vec![part, operator],
        }
    }

    /// The same design with each factor changed, in their order.
    pub fn map<T>(&self, mut change: impl FnMut(&F) -> T) -> Design<T> {
        match self {
            Self::Repeats => Design::Repeats,
            Self::Specimens(factors) => Design::Specimens(factors.iter().map(change).collect()),
            Self::Nested { site, runs } => Design::Nested {
                site: site.as_ref().map(&mut change),
                runs: runs.iter().map(change).collect(),
            },
            Self::Gauge { part, operator } => {
                Design::Gauge { part: change(part), operator: change(operator) }
            }
        }
    }
}

/// A label for each reading.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Factor {
    name: String,
    levels: Groups,
}

impl Factor {
    /// The factor `name`, with each reading's label in turn.
    pub fn new(name: impl Into<String>, labels: impl IntoIterator<Item: ToString>) -> Self {
        Self::by_key(name.into(), labels.into_iter().map(|label| label.to_string()), String::clone)
    }

    /// The factor `name`, with the labels that a table's column gave.
    pub fn of_groups(name: impl Into<String>, levels: Groups) -> Self {
        Self::at(&name.into(), &levels, 0..levels.of_row.len())
    }

    /// The same, for levels that are already numbered in order of first appearance.
    pub(super) fn numbered(name: &str, levels: Groups) -> Self {
        Self { name: name.into(), levels }
    }

    /// The same labels, for the readings at these places.
    pub(super) fn at(name: &str, levels: &Groups, places: impl Iterator<Item = usize>) -> Self {
        let keys = places.map(|place| levels.of_row[place]);
        Self::by_key(name.into(), keys, |&key| levels.names[key as usize].clone())
    }

    fn by_key<K: std::hash::Hash + Eq>(
        name: String,
        keys: impl Iterator<Item = K>,
        label: impl Fn(&K) -> String,
    ) -> Self {
        let (mut names, mut indices) = (Vec::new(), std::collections::HashMap::new());
        let index = |key| {
            *indices.entry(key).or_insert_with_key(|key| {
                names.push(label(key));
                names.len() as u32 - 1
            })
        };
        let of_row = keys.map(index).collect();
        Self { name, levels: Groups { names, of_row } }
    }

    /// Its name, such as `day`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its labels in order of first appearance, and which of them each reading has.
    pub fn levels(&self) -> &Groups {
        &self.levels
    }
}

/// The readings of one analyte or channel, and how they were taken.
#[derive(Clone, Debug, PartialEq)]
pub struct Study {
    pub(super) id: String,
    /// The studies of a batch that share this are samples of one verification.
    pub(super) analyte: String,
    /// Their groups are the cells: the readings that share every label of the design.
    pub(super) readings: Readings,
    pub(super) design: Design,
    pub(super) others: Vec<Factor>,
    /// Whether the readings are stand-ins, with the count, the mean and the SD of the real ones.
    pub(super) is_summarised: bool,
    /// The table's row of each reading, unless that is the reading's own place.
    pub(super) rows: Option<Vec<u32>>,
}

impl Study {
    /// Readings in the order that they were taken. Each factor must label every one.
    pub fn new(readings: Vec<Reading>, design: Design) -> Result<Self, Error> {
        let readings = Readings { column: None, values: readings, groups: None, skipped: 0 };
        design.factors().into_iter().try_for_each(|factor| labels_all(factor, &readings))?;
        Ok(Self::labelled(readings, design))
    }

    pub(super) fn labelled(mut readings: Readings, design: Design) -> Self {
        readings.groups = tiers(&design).pop();
        let design = if readings.groups.is_some() { design } else { Design::Repeats };
        let (id, analyte, others) = Default::default();
        Self { id, analyte, readings, design, others, is_summarised: false, rows: None }
    }

    /// Names it among the studies of a batch.
    #[must_use]
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { id: id.into(), ..self }
    }

    /// Adds a label that is no part of the design, and so must not explain the scatter.
    pub fn with_other(mut self, label: Factor) -> Result<Self, Error> {
        labels_all(&label, &self.readings)?;
        self.others.push(label);
        Ok(self)
    }

    /// The other label that most clearly explains the scatter, if any does, and the share of the
    /// variance that it explains. [`analyse`](super::analyse) refuses such a study.
    pub fn forgotten_factor(&self, log: bool) -> Option<(String, f64)> {
        super::forgotten::factor(self, log).map(|found| (found.name, found.share))
    }

    /// Its name in a batch, or nothing.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The readings, grouped by all the factors together.
    pub fn readings(&self) -> &Readings {
        &self.readings
    }

    /// How they were taken.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// Whether it was read from rows of n, mean and SD. Its readings then only stand in for those.
    pub fn is_summarised(&self) -> bool {
        self.is_summarised
    }

    /// The row of the table that a reading came from.
    pub fn row_of(&self, reading: usize) -> usize {
        self.rows.as_ref().map_or(reading, |rows| rows[reading] as usize)
    }

    /// The readings as a device takes them, which knows of one factor: the innermost.
    pub fn sample(&self) -> Sample<'_> {
        let design = match (&self.design, &self.readings.groups) {
            (_, None) => precision::Design::Repeats,
            (Design::Nested { .. }, Some(cells)) => precision::Design::Runs(&cells.of_row),
            (_, Some(cells)) => precision::Design::Specimens(&cells.of_row),
        };
        Sample { readings: &self.readings.values, design }
    }

    /// The cells under these effects, each given by its name and its levels, if none is censored.
    pub(super) fn structure(&self, effects: &[(&str, &Groups)], log: bool) -> Option<Structure> {
        let (sample, cells) = (self.sample(), self.readings.groups.as_ref()?);
        let effect = |&(name, levels): &(&str, &Groups)| Effect::new(name, around(cells, levels));
        Some(Structure {
            origin: origin(&sample, log),
            cells: exact_groups(&sample, log)?,
            effects: effects.iter().map(effect).collect(),
            is_crossed: matches!(self.design, Design::Gauge { .. }),
        })
    }
}

fn labels_all(factor: &Factor, readings: &Readings) -> Result<(), precision::Error> {
    let (readings, labels) = (readings.values.len(), factor.levels.of_row.len());
    if readings == labels { Ok(()) } else { Err(precision::Error::Labels { readings, labels }) }
}

/// The levels of each factor together with those before it.
pub(super) fn tiers(design: &Design) -> Vec<Groups> {
    let mut tiers = Vec::<Groups>::new();
    for Factor { levels, .. } in design.factors() {
        tiers.push(tiers.last().map_or_else(|| levels.clone(), |outer| outer.join(levels)));
    }
    tiers
}

/// For each group of `inner`, the group of `outer` that it lies in.
pub(super) fn around(inner: &Groups, outer: &Groups) -> Vec<u32> {
    let mut around = vec![0; inner.names.len()];
    inner.of_row.iter().zip(&outer.of_row).for_each(|(&own, &outer)| around[own as usize] = outer);
    around
}
