//! Families that are made of another.

use std::sync::Arc;

use super::{Family, Link, Sketch};
use crate::mixture::Population;

/// Positive true values, whose logarithms have the likelihoods of the family within.
#[derive(Clone, Debug)]
pub struct Logged(pub Arc<dyn Family>);

impl Family for Logged {
    fn describe(&self) -> String {
        format!("on the log scale, {}", self.0.describe())
    }

    fn units(&self) -> usize {
        self.0.units()
    }

    fn ln_at(&self, unit: usize, value: f64) -> f64 {
        // The second term makes it the density of the estimate, and not of its logarithm.
        self.0.ln_at(unit, value.ln()) - self.0.sketch(unit).centre
    }

    fn sketch(&self, unit: usize) -> Sketch {
        self.0.sketch(unit)
    }

    fn window(&self, unit: usize, fall: f64) -> (f64, f64) {
        let (low, high) = self.0.window(unit, fall);
        (low.exp(), high.exp())
    }

    fn link(&self) -> Link {
        Link::Log
    }

    fn sigmas(&self) -> Option<(&Population<'static>, bool)> {
        self.0.sigmas()
    }
}

/// Some of a family's units, in any order.
#[derive(Debug)]
pub(crate) struct Chosen {
    pub family: Arc<dyn Family>,
    pub units: Vec<usize>,
}

impl Family for Chosen {
    fn describe(&self) -> String {
        self.family.describe()
    }

    fn units(&self) -> usize {
        self.units.len()
    }

    fn ln_at(&self, unit: usize, value: f64) -> f64 {
        self.family.ln_at(self.units[unit], value)
    }

    fn sketch(&self, unit: usize) -> Sketch {
        self.family.sketch(self.units[unit])
    }

    fn window(&self, unit: usize, fall: f64) -> (f64, f64) {
        self.family.window(self.units[unit], fall)
    }

    fn link(&self) -> Link {
        self.family.link()
    }

    fn estimate(&self, unit: usize) -> f64 {
        self.family.estimate(self.units[unit])
    }

    fn is_normal(&self) -> bool {
        self.family.is_normal()
    }

    fn sigmas(&self) -> Option<(&Population<'static>, bool)> {
        self.family.sigmas()
    }
}
