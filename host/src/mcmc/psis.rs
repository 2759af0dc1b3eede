//! Pareto-smoothed importance sampling (Vehtari, Simpson, Gelman, Yao and Gabry, 2024).

/// Importance weights whose largest are replaced by the quantiles of a fitted Pareto tail.
#[derive(Clone, Debug, PartialEq)]
pub struct ImportanceWeights {
    /// The smoothed weights, which sum to 1.
    pub weights: Vec<f64>,
    /// The shape of the tail. Above 0.7 the weights cannot be trusted. It is infinite when too
    /// few weights stand out to fit a tail.
    pub k_hat: f64,
}

impl ImportanceWeights {
    /// Smooths the ratios target / proposal of independent draws, given as logarithms.
    /// A ratio that is not finite counts as zero; if all are, there are no weights.
    pub fn smooth(ln_ratios: &[f64]) -> Option<Self> {
        let top = ln_ratios.iter().copied().filter(|ln| ln.is_finite()).reduce(f64::max)?;
        let relative = |ln: &f64| if ln.is_finite() { (ln - top).exp() } else { 0.0 };
        let mut weights: Vec<f64> = ln_ratios.iter().map(relative).collect();

        let mut order: Vec<usize> = (0..weights.len()).collect();
        order.sort_by(|&a, &b| weights[a].total_cmp(&weights[b]));
        let count = weights.len() as f64;
        let tail_len = (count / 5.0).min(3.0 * count.sqrt()).ceil() as usize;
        let cutoff =
            weights[order[order.len().saturating_sub(tail_len + 1)]].max(f64::MIN_POSITIVE);
        let tail = &order[order.partition_point(|&index| weights[index] <= cutoff)..];

        let excess: Vec<f64> = tail.iter().map(|&index| weights[index] - cutoff).collect();
        let fit = Pareto::fit(&excess);
        if let Some(pareto) = &fit {
            for (rank, &index) in tail.iter().enumerate() {
                let p = (rank as f64 + 0.5) / tail.len() as f64;
                weights[index] = (cutoff + pareto.quantile(p)).min(1.0);
            }
        }
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        Some(Self { weights, k_hat: fit.map_or(f64::INFINITY, |pareto| pareto.shape) })
    }

    /// How many independent draws from the target the weighted draws are worth.
    pub fn ess(&self) -> f64 {
        1.0 / self.weights.iter().map(|weight| weight * weight).sum::<f64>()
    }
}

/// A generalised Pareto distribution from zero.
struct Pareto {
    shape: f64,
    scale: f64,
}

impl Pareto {
    /// Zhang and Stephens' (2009) estimate from sorted values: the posterior mean, on a grid, of
    /// b = -shape / scale.
    fn fit(sorted: &[f64]) -> Option<Self> {
        if sorted.len() < 5 {
            return None;
        }
        let count = sorted.len() as f64;
        let (quartile, largest) = (sorted[(sorted.len() + 2) / 4 - 1], sorted[sorted.len() - 1]);
        let shape_at = |b: f64| sorted.iter().map(|x| (-b * x).ln_1p()).sum::<f64>() / count;
        let nodes = 30 + sorted.len().isqrt();
        let profile: Vec<(f64, f64)> = (0..nodes)
            .map(|node| {
                let spread = 1.0 - (nodes as f64 / (node as f64 + 0.5)).sqrt();
                let b = 1.0 / largest + spread / (3.0 * quartile);
                let shape = shape_at(b);
                (b, count * ((-b / shape).ln() - shape - 1.0))
            })
            .collect();
        let top = profile.iter().map(|node| node.1).fold(f64::NEG_INFINITY, f64::max);
        let (moment, mass) =
            profile.iter().fold((0.0, 0.0), |(moment, mass), (b, ln_likelihood)| {
                let weight = (ln_likelihood - top).exp();
                (moment + b * weight, mass + weight)
            });
        let b = moment / mass;
        let shape = shape_at(b);
        // A prior worth ten values draws the shape towards 0.5.
        let pareto = Self { shape: (count * shape + 5.0) / (count + 10.0), scale: -shape / b };
        (pareto.shape.is_finite() && pareto.scale > 0.0).then_some(pareto)
    }

    fn quantile(&self, p: f64) -> f64 {
        self.scale * (-self.shape * (-p).ln_1p()).exp_m1() / self.shape
    }
}
