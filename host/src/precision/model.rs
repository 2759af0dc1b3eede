//! A model's description of its own draws, and the answer that follows from them.

use bayeslet_core::precision::{self as core, Error as CoreError};
use rand_core::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{
    Analysis, Assessment, Error, Estimate, Limit, Method, Name, Options, Plots, tolerance,
};
use crate::Summary;
use crate::mcmc::{Draws, Trace};

/// What a model's draws stand for.
pub(crate) struct Description {
    /// The SDs to report, [`Name::Sigma`] first. The last is that of a new reading.
    pub sds: Vec<Quantity>,
    /// Absent where each specimen has its own.
    pub mu: Option<Mean>,
}

/// An SD to report.
pub(crate) struct Quantity {
    pub name: Name,
    /// The columns of SDs whose variances it sums. A negative SD stands for a negative variance.
    pub columns: Vec<usize>,
    pub has_mean: bool,
    /// About how many more readings give it one more degree of freedom.
    pub readings_per_degree: f64,
}

impl Quantity {
    fn signed(&self, draw: &[f64]) -> f64 {
        signed_root(self.columns.iter().map(|&column| draw[column] * draw[column].abs()).sum())
    }

    pub fn at(&self, draw: &[f64]) -> f64 {
        self.signed(draw).max(0.0)
    }
}

/// The SD that stands for a variance of either sign.
pub(crate) fn signed_root(variance: f64) -> f64 {
    variance.abs().sqrt().copysign(variance)
}

/// The column that holds mu − `origin`.
pub(crate) struct Mean {
    pub column: usize,
    pub origin: f64,
    pub has_mean: bool,
}

/// An answer with the draws behind it.
pub(crate) struct Sampled {
    pub analysis: Analysis,
    /// The draws of each summary, by its name in JSON, up to an offset.
    pub traces: Vec<(String, Trace)>,
    /// Whether mu is so nearly too near zero for a CV that other draws could decide otherwise.
    pub cv_is_marginal: bool,
}

impl Description {
    /// The answer from draws, for `count` readings.
    pub fn summarise(
        &self,
        draws: &Draws,
        method: Method,
        count: usize,
        options: &Options,
    ) -> Result<Sampled, Error> {
        let mu_at = |draw: &[f64]| self.mu.as_ref().map_or(0.0, |mu| mu.origin + draw[mu.column]);
        let most_not_positive = f64::min(0.01, 0.25 - 0.25 * options.level);
        let not_positive = draws.map(|draw| f64::from(mu_at(draw) <= 0.0)).mean();
        let has_cv = options.log || not_positive < most_not_positive;
        let cv_is_marginal = !options.log && (not_positive / most_not_positive).ln().abs() < 1.0;

        let (mut estimates, mut traces) = (Vec::new(), Vec::new());
        let mut summary = |name: String, trace: Trace, has_mean: bool| {
            let mean = has_mean.then(|| trace.mean());
            let summary = Summary { mean, ..trace.summary(options.level) };
            traces.push((name, trace));
            summary
        };
        for quantity @ Quantity { name, has_mean, .. } in &self.sds {
            let sd = draws.map(|draw| quantity.at(draw));
            let cv = (has_cv && !matches!(name, Name::Between(_)))
                .then(|| draws.map(|draw| cv(quantity.at(draw), mu_at(draw), options.log)));
            let assessment = match options.limit_on(name) {
                None => None,
                Some(Limit::Sd(bound)) => Some((&sd, bound)),
                Some(Limit::Cv(bound)) => Some((cv.as_ref().ok_or(CoreError::NoCv)?, bound)),
            }
            .map(|(trace, bound)| assess(trace, bound, quantity.readings_per_degree, options.level))
            .transpose()?;
            // The trace keeps its sign, so that a quantile near zero has its Monte Carlo error.
            let signed = summary(name.to_string(), draws.map(|draw| quantity.signed(draw)), false);
            let sd = Summary { mean: has_mean.then(|| sd.mean()), ..signed.map(|sd| sd.max(0.0)) };
            let cv = cv.map(|cv| {
                // As on the grid, a CV has a mean only where its far tail is out of reach.
                let greatest = cv.values().iter().copied().fold(0.0, f64::max);
                let cv = summary(name.cv(), cv, *has_mean);
                Summary { mean: cv.mean.filter(|_| greatest < 100.0 * cv.median), ..cv }
            });
            estimates.push(Estimate { name: name.clone(), summary: sd, cv, assessment });
        }

        let mut pairs = Vec::new();
        if let (Some(mean), Some(whole)) = (&self.mu, self.sds.last()) {
            let mu = summary(Name::Mu.to_string(), draws.trace(mean.column), mean.has_mean)
                .map(|offset| mean.origin + offset);
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(!options.seed);
            let next = draws.map(|draw| {
                let noise: f64 = StandardNormal.sample(&mut rng);
                let next = mu_at(draw) + whole.at(draw) * noise;
                if options.log { next.exp().min(f64::MAX) } else { next }
            });
            let mean = mu.mean.filter(|_| whole.has_mean && !options.log);
            let next = Summary { mean, ..summary(Name::Next.to_string(), next, false) };
            estimates.splice(1..1, [Estimate::new(Name::Mu, mu), Estimate::new(Name::Next, next)]);
            pairs = draws.iter().map(|draw| (mu_at(draw), whole.at(draw))).collect();
        }
        let mut analysis = Analysis::new(count, method, estimates);
        analysis.tolerance_range =
            (!pairs.is_empty()).then(|| tolerance::range(&pairs, options.log));
        analysis.plots =
            options.plots.then(|| Plots::of_draws(traces[0].1.values(), &pairs, options));
        Ok(Sampled { analysis, traces, cv_is_marginal })
    }
}

/// The CV in percent, held to what `f32` can say.
pub(crate) fn cv(sd: f64, mu: f64, log: bool) -> f64 {
    let ratio = if log { sd.powi(2).exp_m1().sqrt() } else { sd / mu };
    if ratio >= 0.0 { (100.0 * ratio).min(1e38) } else { 1e38 }
}

/// The verdict on whether the quantity drawn is within `bound`.
pub(crate) fn assess(
    trace: &Trace,
    bound: f64,
    readings_per_degree: f64,
    level: f64,
) -> Result<Assessment, CoreError> {
    let within = trace.values().iter().filter(|&&draw| draw <= bound).count() as f32
        / trace.values().len() as f32;
    let spread = trace.summary(core::Assessment::ONE_SD.into()).map(|value| value / bound);
    let [median, lower, upper] = [spread.median, spread.lower, spread.upper].map(|x| x as f32);
    let spread = core::Summary { mean: None, median, lower, upper };
    core::Assessment::new(within, level as f32, 1.0, &spread, readings_per_degree as f32)
        .map(Assessment::from)
}
