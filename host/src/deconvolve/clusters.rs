//! The rows of a large matrix as a few hundred weighted means of similar rows.
//!
//! With each row scaled so that the NPMLE fits it with 1, every (L x)ᵢ is near 1 throughout the
//! posterior. A cluster's mean row then keeps the first-order term of its log-likelihood exactly,
//! and loses only the cluster's own share of the second. Rows that few bins explain have large
//! scaled entries, so they end up alone.

use std::collections::BinaryHeap;

use faer::{Col, ColRef, Mat};

use super::rows::{Row, Rows};
use crate::mixture::{Error, Likelihoods, NpmleOptions};

const CLUSTERS: f64 = 500.0;

/// Rows with nearly the same log-likelihood, in `fineness`² times as many clusters as usual, or
/// `None` if that would save little.
pub(super) fn merge(likelihoods: &Likelihoods, fineness: f64) -> Result<Option<Rows>, Error> {
    let most = (CLUSTERS * fineness * fineness) as usize;
    if likelihoods.units() < 2 * most {
        return Ok(None);
    }
    let points = Points::new(likelihoods)?;
    let all = (0..likelihoods.units()).filter(|&unit| points.weights[unit] > 0.0).collect();
    let mut clusters = vec![points.cluster(all)];
    // Floats that are not negative sort as their bits do.
    let mut loosest = BinaryHeap::from([(clusters[0].scatter.to_bits(), 0)]);
    while clusters.len() < most
        && let Some((_, at)) = loosest.pop()
    {
        if let Some([near, far]) = points.split(&clusters[at]) {
            loosest.extend([(near.scatter.to_bits(), at), (far.scatter.to_bits(), clusters.len())]);
            clusters[at] = near;
            clusters.push(far);
        }
    }

    let unscaled = |cluster: &Cluster| -> Vec<f64> {
        cluster.mean.iter().zip(&points.scales).map(|(entry, scale)| entry / scale).collect()
    };
    let means =
        Likelihoods::matrix(clusters.iter().flat_map(unscaled).collect(), likelihoods.columns())?;
    Ok(Some(Rows::new(Row::all(&means, |at| clusters[at].weight)?, likelihoods.columns())))
}

/// The rows, scaled so that distance measures how far apart the posterior can move their fits.
struct Points {
    /// A unit in each column.
    entries: Mat<f64>,
    weights: Vec<f64>,
    /// About the standard deviation of each bin's weight, given the others.
    scales: Vec<f64>,
}

struct Cluster {
    units: Vec<usize>,
    weight: f64,
    mean: Col<f64>,
    /// The weighted sum of squared distances from the mean.
    scatter: f64,
    /// The unit that adds most to the scatter.
    outlier: usize,
}

impl Points {
    fn new(likelihoods: &Likelihoods) -> Result<Self, Error> {
        let best = likelihoods.npmle(&NpmleOptions::default())?.weights;
        let weights: Vec<f64> =
            (0..likelihoods.units()).map(|unit| Row::weight_of(likelihoods, unit)).collect();
        let mut entries = Mat::zeros(best.len(), weights.len());
        let mut information = vec![weights.iter().sum::<f64>(); best.len()];
        for (unit, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
            let row = entries.col_as_slice_mut(unit);
            likelihoods.fill_rows(unit, row, &mut [0.0]);
            let fit =
                f64::max(ColRef::from_slice(row).transpose() * ColRef::from_slice(&best), 1e-100);
            for (entry, information) in row.iter_mut().zip(&mut information) {
                *entry /= fit;
                *information += weight * *entry * *entry;
            }
        }
        let scales: Vec<f64> = information.iter().map(|each| each.sqrt().recip()).collect();
        Ok(Self { entries: ColRef::from_slice(&scales).as_diagonal() * entries, weights, scales })
    }

    fn cluster(&self, units: Vec<usize>) -> Cluster {
        let weight: f64 = units.iter().map(|&unit| self.weights[unit]).sum();
        let mut mean = vec![0.0; self.scales.len()];
        for &unit in &units {
            let share = self.weights[unit] / weight;
            mean.iter_mut()
                .zip(self.entries.col_as_slice(unit))
                .for_each(|(mean, entry)| *mean += share * entry);
        }
        let (mut scatter, mut worst) = (0.0, (0.0, units[0]));
        for &unit in &units {
            let offsets =
                self.entries.col_as_slice(unit).iter().zip(&mean).map(|(entry, mean)| entry - mean);
            let part = self.weights[unit] * offsets.map(|offset| offset * offset).sum::<f64>();
            scatter += part;
            if part > worst.0 {
                worst = (part, unit);
            }
        }
        Cluster {
            units,
            weight,
            mean: ColRef::from_slice(&mean).to_owned(),
            scatter,
            outlier: worst.1,
        }
    }

    /// Cuts a cluster through its mean, across the direction of its outlier.
    fn split(&self, cluster: &Cluster) -> Option<[Cluster; 2]> {
        let direction = self.entries.col(cluster.outlier) - &cluster.mean;
        let middle: f64 = direction.transpose() * &cluster.mean;
        let is_near = |&&unit: &&usize| direction.transpose() * self.entries.col(unit) <= middle;
        let (near, far): (Vec<usize>, Vec<usize>) = cluster.units.iter().partition(is_near);
        (!near.is_empty() && !far.is_empty()).then(|| [near, far].map(|units| self.cluster(units)))
    }
}
