//! The NPMLE with each atom spread out, as the device spreads them.
//!
//! The NPMLE's few atoms give good means, but intervals that are far too narrow. So intervals come
//! from a population with a normal in place of each atom, as wide as the data leave its place open.

use bayeslet_core::math::normal;
use bayeslet_core::mixture::{Part, Smoothing};

use super::{Bins, Error, Likelihoods, Link, Population, Sketch};

/// A part asks for this many bins in each of its SDs, up to this many SDs from its centre.
const STEPS: (i32, i32) = (2, 5);
const MOST_BINS: usize = 1000;
/// The most units that say how precise those near an atom are.
const SAMPLE: usize = 20_000;

impl Likelihoods {
    /// The distance from zero within which these units cannot tell values from exact nulls.
    pub(crate) fn near_zero(&self) -> f64 {
        match self.origin() {
            Some((family, _)) if family.link() == Link::Linear => {
                Smoothing::new(self.weighted_sketches()).near_zero()
            }
            _ => 0.0,
        }
    }

    fn weighted_sketches(&self) -> impl Iterator<Item = [f64; 3]> {
        (0..self.units()).filter_map(|unit| {
            let Sketch { centre, scale } = self.origin()?.0.sketch(unit);
            Some([self.weight(unit), centre, scale])
        })
    }

    /// The population of these `weights`, blurred on bins of its own.
    pub(crate) fn blurred(&self, weights: &[f64]) -> Result<Population<'static>, Error> {
        let (family, bins) = self.origin().ok_or(Error::NeedsMeasurements)?;
        let link = family.link();
        let (units, smoothing) =
            (self.weighted_sketches(), Smoothing::new(self.weighted_sketches()));
        let sample: Vec<[f64; 3]> =
            units.filter(|unit| unit[0] > 0.0).step_by(self.units().div_ceil(SAMPLE)).collect();
        let atom = |(low, high, weight): (f64, f64, f64)| {
            let [below, above] = [0.25, 0.75].map(|way| link.place(low + way * (high - low)));
            [weight, below.midpoint(above), 2.0 * (above - below)]
        };
        let atoms = Population::over(bins, weights);
        let mut parts: Vec<Part<f64>> =
            smoothing.parts(atoms.blocks().map(atom), sample.iter().copied()).collect();
        if link != Link::Linear {
            // The last part is for a unit unlike all these, and on this scale it would swamp the mean.
            parts.pop();
        }

        let edges = edges_for(&parts, link);
        let below = |&edge: &f64| -> f64 {
            parts
                .iter()
                .map(|part| part.weight * normal::cdf((link.place(edge) - part.center) / part.sd))
                .sum()
        };
        let below: Vec<f64> = edges.iter().map(below).collect();
        // A little weight everywhere lets a unit between the atoms keep its own place.
        let weights = below.windows(2).map(|pair| (pair[1] - pair[0]).max(1e-12)).collect();
        Population::new(Bins::from_edges(edges)?, weights)
    }
}

/// Edges that resolve every part.
fn edges_for(parts: &[Part<f64>], link: Link) -> Vec<f64> {
    let marks = |part: &Part<f64>| {
        let (centre, step) =
            (part.center, (part.sd / f64::from(STEPS.0)).max(1e-14 * part.center.abs()));
        (-STEPS.0 * STEPS.1..=STEPS.0 * STEPS.1)
            .map(move |mark| (centre + f64::from(mark) * step, step))
    };
    let mut marks: Vec<(f64, f64)> = parts.iter().flat_map(marks).collect();
    marks.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut least_gap = 0.7;
    while least_gap < 1.0 || marks.len() > MOST_BINS {
        marks.dedup_by(|(place, step), (last, _)| *place - *last < least_gap * *step);
        least_gap *= 1.5;
    }
    let mut edges: Vec<f64> = marks.iter().map(|mark| link.back(mark.0)).collect();
    edges.dedup();
    edges
}
