//! Filtered, heavy-tailed noise as a model of the readings themselves, to check the core's octaves.
//!
//! Each reading follows from the two before it, plus a shock from Student's t. The coordinates are
//! ln sigma, mu, the two partial correlations, and the tails.

use statrs::function::gamma::{digamma, ln_gamma};

use super::dual::Dual;
use super::{Model, Moments};
use crate::mcmc::LogDensity;
use crate::precision::Name;
use crate::precision::model::{Description, Mean, Quantity};

const LN_SIGMA: usize = 0;
const MU: usize = 1;
/// Its slope is written out, so it needs no slot in a [`Dual`].
const TAILS: usize = 4;

#[derive(Clone, Debug)]
pub(in crate::precision) struct Serial {
    /// The readings, less their mean and over their SD.
    scores: Vec<f64>,
    mean: f64,
    sd: f64,
    /// About the posterior SD of each coordinate, so that chains start near the bulk.
    stride: f64,
    /// The sample's own partial correlations, as atanh.
    start: [f64; 2],
}

impl Serial {
    /// Of three or more readings that are not all the same.
    pub fn new(values: &[f64]) -> Self {
        let Moments { count, mean, squares } = values.iter().copied().collect();
        let sd = (squares / count).sqrt();
        let scores: Vec<f64> = values.iter().map(|value| (value - mean) / sd).collect();
        let lagged =
            |lag: usize| scores.iter().zip(&scores[lag..]).map(|(a, b)| a * b).sum::<f64>() / count;
        let second = (lagged(2) - lagged(1).powi(2)) / (1.0 - lagged(1).powi(2));
        Self {
            start: [lagged(1).atanh(), second.atanh()],
            scores,
            mean,
            sd,
            stride: count.powf(-0.5),
        }
    }

    /// Sigma, mu and the partial correlations, for the scores.
    fn parameters(&self, position: &[f64]) -> [Dual; 4] {
        let free = |slot: usize| Dual::coordinate(position[slot], slot) * self.stride;
        let partial = |lag: usize| {
            let z = free(2 + lag) + self.start[lag];
            z.chain(z.value.tanh(), 1.0 - z.value.tanh().powi(2))
        };
        let (sigma, first, second) = (free(LN_SIGMA).exp(), partial(0), partial(1));
        [sigma, free(MU) * sigma * (self.start[0] + self.start[1]).exp(), first, second]
    }
}

impl Model for Serial {
    fn describe(&self) -> Description {
        let sigma = Quantity {
            name: Name::Sigma,
            columns: vec![LN_SIGMA],
            has_mean: true,
            readings_per_degree: 1.0,
        };
        Description {
            sds: vec![sigma],
            mu: Some(Mean { column: MU, origin: self.mean, has_mean: true }),
        }
    }
}

impl LogDensity for Serial {
    fn centre(&self) -> Vec<f64> {
        vec![0.0; 5]
    }

    fn ln_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        let [sigma, mu, first, second] = self.parameters(position);
        let fresh = [first, second].map(|partial| -partial.squared() + 1.0);
        // Flat in mu and ln sigma; each partial correlation has the density 1 − r², which keeps it off 1.
        let mut total = sigma.ln() + (fresh[0] * fresh[1]).ln() * 2.0;
        // The first two readings come from the stationary distribution, taken as normal.
        let centred = |at: usize| -mu + self.scores[at];
        let early = [
            (centred(0), sigma.squared()),
            (centred(1) - first * centred(0), sigma.squared() * fresh[0]),
        ];
        total += early
            .map(|(shock, variance)| Moments::of(0.0).ln_likelihood(shock, variance))
            .into_iter()
            .sum::<Dual>();

        // The degrees of freedom are 4 + a lognormal about 20, so that the kurtosis is finite.
        let (tails, weights) = (position[TAILS], [first - first * second, second]);
        let above = (3.0 + 1.5 * tails).exp();
        let level = mu * (-weights[0] - weights[1] + 1.0);
        let ln_spread = (sigma.squared() * fresh[0] * fresh[1]).ln();
        let (degrees, per_spread) = (4.0 + above, (-ln_spread.value).exp() / (2.0 + above));
        let (mut logs, mut shares, mut pulls) = (0.0, 0.0, [0.0; 3]);
        for &[older, old, now] in self.scores.array_windows() {
            let shock = now - level.value - weights[0].value * old - weights[1].value * older;
            let excess = shock * shock * per_spread;
            let pull = shock * per_spread / (1.0 + excess);
            (logs, shares) = (logs + excess.ln_1p(), shares + pull * shock);
            pulls = [pulls[0] + pull, pulls[1] + pull * old, pulls[2] + pull * older];
        }
        let (count, power) = (self.scores.len() as f64 - 2.0, 0.5 * (degrees + 1.0));
        let norm = ln_gamma(power) - ln_gamma(0.5 * degrees) - 0.5 * (degrees - 2.0).ln();
        total += ln_spread.chain(
            count * (norm - 0.5 * ln_spread.value) - power * logs,
            power * shares - 0.5 * count,
        );
        for (term, pull) in [level, weights[0], weights[1]].into_iter().zip(pulls) {
            total += term.chain(0.0, 2.0 * power * pull);
        }
        let of_norm = 0.5 * (digamma(power) - digamma(0.5 * degrees) - 1.0 / (degrees - 2.0));
        let of_degrees = count * of_norm - 0.5 * logs + power * shares / (degrees - 2.0);
        gradient[..TAILS].copy_from_slice(&total.gradient[..TAILS]);
        gradient[TAILS] = 1.5 * above * of_degrees - tails;
        total.value - 0.5 * tails * tails
    }

    fn record(&mut self, position: &[f64], quantities: &mut Vec<f64>) {
        let [sigma, mu, ..] = self.parameters(position);
        quantities.extend([sigma.value * self.sd, mu.value * self.sd]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_is_that_of_the_density() {
        let values: Vec<f64> =
            (0..40).map(|at| (f64::from(at) * 0.7).sin() + f64::from(at * at % 7)).collect();
        let (mut model, position, mut gradient) =
            (Serial::new(&values), [0.3, -1.1, 0.8, -0.4, -0.9], [0.0; 5]);
        model.ln_density(&position, &mut gradient);
        for (slot, slope) in gradient.into_iter().enumerate() {
            let [below, above] = [-1e-5, 1e-5].map(|step| {
                let mut moved = position;
                moved[slot] += step;
                model.ln_density(&moved, &mut [0.0; 5])
            });
            approx::assert_relative_eq!(slope, (above - below) / 2e-5, epsilon = 1e-6);
        }
    }
}
