//! The bins that a population's weights lie on.

use super::Error;

/// Adjoining bins on the line. A population is uniform within each.
#[derive(Clone, Debug, PartialEq)]
pub struct Bins {
    edges: Vec<f64>,
    equal: bool,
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
            None => Ok(Self { edges, equal: false }),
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
