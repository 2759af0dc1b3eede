//! From draws to the answer.

use bayeslet_core::precision::{self as core, Error as CoreError};
use rand_core::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::density::Density;
use crate::Summary;
use crate::mcmc::{Run, Trace};
use crate::precision::{
    Analysis, Assessment, Components, Error, Limit, Method, Options, Plots, Prior, tolerance,
};

/// The Monte Carlo standard errors of the quantiles of each summary, by its name in the JSON.
pub(crate) type MonteCarloErrors = Vec<(&'static str, Summary)>;

pub(super) fn analysis(
    run: &Run,
    density: &Density,
    count: usize,
    options: &Options,
) -> Result<(Analysis, MonteCarloErrors), Error> {
    let (draws, origin, tail) = (&run.draws, density.origin, 0.5 - 0.5 * options.level);
    let (sigma_has_mean, whole_has_mean) = density.have_means();
    let mut errors = MonteCarloErrors::new();
    let mut summary = |name: &'static str, trace: &Trace, has_mean: bool| {
        let [lower, median, upper] = [tail, 0.5, 1.0 - tail].map(|p| trace.mcse_quantile(p));
        errors.push((name, Summary { mean: None, median, lower, upper }));
        Summary { mean: has_mean.then(|| trace.mean()), ..trace.summary(options.level) }
    };
    let whole = |draw: &[f64]| draw.get(2).map_or(draw[0], |between| between.hypot(draw[0]));
    let has_mu = draws.width() > 1;
    let not_positive =
        if has_mu { draws.map(|draw| f64::from(origin + draw[1] <= 0.0)).mean() } else { 1.0 };
    let cv = |sd: &dyn Fn(&[f64]) -> f64| {
        (options.log || not_positive < f64::min(0.01, 0.5 * tail)).then(|| {
            draws.map(|draw| {
                let ratio = if options.log {
                    sd(draw).powi(2).exp_m1().sqrt()
                } else {
                    sd(draw) / (origin + draw[1])
                };
                if ratio > 0.0 { (100.0 * ratio).min(1e38) } else { 1e38 }
            })
        })
    };
    // As on the grid, a CV's mean is given only where the tail in which it has none is out of reach.
    let settled = |cv: &Trace| cv.quantile(1.0) < 100.0 * cv.quantile(0.5);

    let (sigma, sigma_cv) = (draws.trace(0), cv(&|draw| draw[0]));
    let mut analysis = Analysis::new(count, Method::Nuts, summary("sigma", &sigma, sigma_has_mean));
    analysis.cv = sigma_cv.as_ref().map(|cv| summary("cv", cv, sigma_has_mean && settled(cv)));
    let per_degree = density.readings_per_degree(false);
    analysis.assessment = assess(options.limit, &sigma, sigma_cv.as_ref(), per_degree, options)?;

    let mut pairs = Vec::new();
    if has_mu {
        let mu_has_mean = whole_has_mean || options.mu_prior != Prior::Reference;
        analysis.mu = Some(summary("mu", &draws.trace(1), mu_has_mean).map(|mu| origin + mu));
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(!options.seed);
        let next = draws.map(|draw| {
            let noise: f64 = StandardNormal.sample(&mut rng);
            let next = origin + draw[1] + whole(draw) * noise;
            if options.log { next.exp().min(f64::MAX) } else { next }
        });
        analysis.next = Some(summary("next", &next, false));
        if let (Some(next), Some(mu)) = (&mut analysis.next, analysis.mu) {
            next.mean = mu.mean.filter(|_| whole_has_mean && !options.log);
        }
        pairs = draws.iter().map(|draw| (origin + draw[1], whole(draw))).collect();
        analysis.tolerance_range = Some(tolerance::range(&pairs, options.log));
    }
    if draws.width() > 2 {
        let (within_lab, cv, per_degree) =
            (draws.map(whole), cv(&whole), density.readings_per_degree(true));
        analysis.runs = Some(Components {
            between_run: summary("between_run", &draws.trace(2), whole_has_mean),
            within_lab: summary("within_lab", &within_lab, whole_has_mean),
            within_lab_cv: cv
                .as_ref()
                .map(|cv| summary("within_lab_cv", cv, whole_has_mean && settled(cv))),
            within_lab_assessment: assess(
                options.within_lab_limit,
                &within_lab,
                cv.as_ref(),
                per_degree,
                options,
            )?,
            anova: None,
        });
    }
    analysis.plots = options.plots.then(|| Plots::of_draws(sigma.values(), &pairs, options));
    (analysis.diagnostics, analysis.flags) = (Some(run.diagnostics), run.diagnostics.flags());
    Ok((analysis, errors))
}

fn assess(
    limit: Option<Limit>,
    sd: &Trace,
    cv: Option<&Trace>,
    readings_per_degree: f64,
    options: &Options,
) -> Result<Option<Assessment>, CoreError> {
    let (trace, bound) = match limit {
        None => return Ok(None),
        Some(Limit::Sd(bound)) => (sd, bound),
        Some(Limit::Cv(bound)) => (cv.ok_or(CoreError::NoCv)?, bound),
    };
    let within = trace.values().iter().filter(|&&draw| draw <= bound).count() as f32
        / trace.values().len() as f32;
    let spread = trace.summary(core::Assessment::ONE_SD.into()).map(|value| value / bound);
    let spread = core::Summary {
        mean: None,
        median: spread.median as f32,
        lower: spread.lower as f32,
        upper: spread.upper as f32,
    };
    let assessment = core::Assessment::new(
        within,
        options.level as f32,
        1.0,
        &spread,
        readings_per_degree as f32,
    )?;
    Ok(Some(assessment.into()))
}
