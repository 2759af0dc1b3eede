//! The bins that a population's weights lie on.

use super::Error;

/// Adjoining bins on the line. A population is uniform within each. One may be an atom at zero,
/// which has no width.
#[derive(Clone, Debug, PartialEq)]
pub struct Bins {
    edges: Vec<f64>,
    equal: bool,
    null: Option<Null>,
}

/// An atom at zero, and the bins as they were without it.
#[derive(Clone, Debug, PartialEq)]
struct Null {
    column: usize,
    plain: Box<Bins>,
}

impl Bins {
    /// The most bins, or columns of a matrix, that a problem may have.
    pub const LIMIT: usize = 5_000;

    /// `count` equal bins between the outer edges `low` and `high`.
    pub fn equal(low: f64, high: f64, count: usize) -> Result<Self, Error> {
        check_count(count)?;
        let width = (high - low) / count as f64;
        let inner = (1..count).map(|edge| low + edge as f64 * width);
        let edges = [low].into_iter().chain(inner).chain([high]).collect();
        Ok(Self { equal: true, ..Self::from_edges(edges)? })
    }

    /// The bins between increasing edges.
    pub fn from_edges(edges: Vec<f64>) -> Result<Self, Error> {
        check_count(edges.len().saturating_sub(1))?;
        let is_bad = |&edge: &usize| {
            !(edges[edge] - edges[0]).is_finite() || edge > 0 && edges[edge] <= edges[edge - 1]
        };
        match (0..edges.len()).find(is_bad) {
            Some(edge) => Err(Error::BinEdge { edge }),
            None => Ok(Self { edges, equal: false, null: None }),
        }
    }

    /// These bins with an atom at zero, if they hold zero. The bin around it is cut in two.
    pub fn with_null(&self) -> Option<Self> {
        if self.null.is_some() {
            return Some(self.clone());
        }
        (self.low()..self.high()).contains(&0.0).then(|| {
            let side = |keep: fn(&f64) -> bool| self.edges.iter().copied().filter(keep);
            let edges =
                side(|&edge| edge < 0.0).chain([0.0; 2]).chain(side(|&edge| edge > 0.0)).collect();
            let null =
                Null { column: side(|&edge| edge < 0.0).count(), plain: Box::new(self.clone()) };
            Self { edges, equal: false, null: Some(null) }
        })
    }

    /// Which bin is the atom at zero, if one is.
    pub fn null(&self) -> Option<usize> {
        self.null.as_ref().map(|null| null.column)
    }

    /// The bins as they were before [`with_null`](Self::with_null).
    pub fn plain(&self) -> &Self {
        self.null.as_ref().map_or(self, |null| &null.plain)
    }

    /// Sets of weights on these bins as weights on the plain ones, where the atom counts in the
    /// bin that holds zero.
    pub(crate) fn fold(&self, populations: &[f64]) -> Vec<f64> {
        let first = self.plain().nearest(0.0);
        let end = first + 1 + self.count() - self.plain().count();
        let mut folded = Vec::with_capacity(populations.len());
        for weights in populations.chunks_exact(self.count()) {
            folded.extend_from_slice(&weights[..first]);
            folded.push(weights[first..end].iter().sum());
            folded.extend_from_slice(&weights[end..]);
        }
        folded
    }

    pub(crate) fn check_within(&self, (low, high): (f64, f64)) -> Result<(), Error> {
        if low <= self.low() && self.high() <= high {
            Ok(())
        } else {
            Err(Error::BinRange { low, high })
        }
    }

    /// The number of bins.
    pub fn count(&self) -> usize {
        self.edges.len() - 1
    }

    /// The edges, one more than the bins.
    pub fn edges(&self) -> &[f64] {
        &self.edges
    }

    /// The first edge.
    pub fn low(&self) -> f64 {
        self.edges[0]
    }

    /// The last edge.
    pub fn high(&self) -> f64 {
        self.edges[self.count()]
    }

    /// The middle of each bin.
    pub fn centers(&self) -> Vec<f64> {
        self.edges.windows(2).map(|bin| bin[0].midpoint(bin[1])).collect()
    }

    /// The width of each bin.
    pub fn widths(&self) -> Vec<f64> {
        self.edges.windows(2).map(|bin| bin[1] - bin[0]).collect()
    }

    /// The bin that holds `value`, or the end bin on its side.
    pub(crate) fn nearest(&self, value: f64) -> usize {
        self.edges[1..self.count()].partition_point(|&edge| edge <= value)
    }

    /// The width that all bins share, if they were made by [`equal`](Self::equal).
    pub fn common_width(&self) -> Option<f64> {
        self.equal.then(|| (self.high() - self.low()) / self.count() as f64)
    }
}

pub(super) fn check_count(count: usize) -> Result<(), Error> {
    if (1..=Bins::LIMIT).contains(&count) { Ok(()) } else { Err(Error::BinCount { count }) }
}
