//! Rounded and censored readings against quadrature of their exact likelihood.

use std::collections::BTreeMap;

use bayeslet_core::precision::{Intervals, Model, Prior, Scale, Value};

use crate::quadrature::{Quadrature, ln_between, normal_cdf};
use crate::*;

/// What an instrument shows of its true values.
#[derive(Clone, Copy, Debug)]
pub struct Display {
    pub scale: Scale,
    pub step: f64,
    pub range: (f64, f64),
}

impl Display {
    pub const fn rounding(step: f64) -> Self {
        Self { scale: Scale::Linear, step, range: (f64::NEG_INFINITY, f64::INFINITY) }
    }

    /// As independent readings, for which the quadrature holds.
    pub fn summary(&self, values: &[f64]) -> Intervals {
        let mut summary = Intervals::on(self.scale);
        if self.step > 0.0 {
            summary = summary.with_step(self.step as f32);
        }
        for &value in values {
            let pushed = match self.interval(value) {
                (f64::NEG_INFINITY, limit) => summary.push_below(Value::from_f64(limit)),
                (limit, f64::INFINITY) => summary.push_above(Value::from_f64(limit)),
                (low, high) => summary.push(Value::from_f64(0.5 * (low + high))),
            };
            pushed.unwrap();
        }
        summary.forget_order();
        summary
    }

    pub fn interval(&self, value: f64) -> (f64, f64) {
        if value < self.range.0 {
            (f64::NEG_INFINITY, self.range.0)
        } else if value > self.range.1 {
            (self.range.1, f64::INFINITY)
        } else {
            let shown =
                if self.step > 0.0 { (value / self.step).round() * self.step } else { value };
            (shown - 0.5 * self.step, shown + 0.5 * self.step)
        }
    }

    fn check(
        &self,
        what: &str,
        values: &[f64],
        model: Model,
        ln_prior: Option<fn(f64, f64) -> f64>,
    ) {
        let log = self.scale == Scale::Log;
        let scaled = |value: f64| if log { value.max(0.0).ln() } else { value };
        let (mut cells, mut exact, mut midpoints) = (BTreeMap::new(), Vec::new(), Vec::new());
        for (low, high) in values
            .iter()
            .map(|&value| self.interval(value))
            .map(|ends| (scaled(ends.0), scaled(ends.1)))
        {
            midpoints.extend((high - low).is_finite().then_some(0.5 * (low + high)));
            match high - low {
                0.0 => exact.push(low),
                _ => *cells.entry((low.to_bits(), high.to_bits())).or_insert(0.0) += 1.0,
            }
        }
        let cells: Vec<_> = cells
            .iter()
            .map(|(ends, count)| (f64::from_bits(ends.0), f64::from_bits(ends.1), *count))
            .collect();
        let (n, (mean, sd)) =
            (exact.len() as f64, if exact.is_empty() { (0.0, 0.0) } else { mean_and_sd(&exact) });
        let (centre, spread) = mean_and_sd(&midpoints);
        let step = if log { self.step / centre.exp() } else { self.step };
        let quadrature = Quadrature::new(centre, spread.max(0.2 * step), |mu, sigma| {
            let of_cells = cells.iter().map(|(low, high, count)| {
                count * ln_between((low - mu) / sigma, (high - mu) / sigma)
            });
            let squares = (n - 1.0).max(0.0) * sd * sd + n * (mu - mean).powi(2);
            let prior = ln_prior
                .map_or((sigma / (sigma * sigma + step * step / 12.0)).ln(), |prior| {
                    prior(mu, sigma)
                });
            of_cells.sum::<f64>() - n * sigma.ln() - squares / (2.0 * sigma * sigma) + prior
        });
        let summary = self.summary(values);
        let posterior = model.posterior(&summary).unwrap();
        let what = format!("{what}, n = {}", values.len());
        quadrature.assert_matches(&what, &posterior, scaled(posterior.origin().to_f64()), 0.01);
    }
}

#[test]
fn steps_from_ten_sigma_to_a_fortieth() {
    for step in [10.0, 3.0, 1.0, 0.4, 0.3, 0.025] {
        for n in [2, 6, 100, 100_000] {
            // At the coarsest step the means lie well inside a cell, and near its edge.
            for &mean in if step > 2.0 { &[100.4, 104.0][..] } else { &[100.4][..] } {
                let values = normals(n as u64, n, mean, 1.0);
                Display::rounding(step).check(
                    &format!("step {step}, mean {mean}"),
                    &values,
                    Model::new(),
                    None,
                );
            }
        }
    }
}

#[test]
fn rounding_on_the_log_scale() {
    for (median, sigma, n) in [
        (4.0, 0.07, 6),
        (0.3, 1.0, 30),
        (10.0, 0.1, 100_000),
        (3.0, 0.1, 100_000),
        (0.4, 0.8, 20_000),
    ] {
        let values: Vec<f64> =
            normals(7, n, f64::ln(median), sigma).into_iter().map(f64::exp).collect();
        let display = Display { scale: Scale::Log, ..Display::rounding(0.1) };
        display.check(&format!("log scale, median {median}"), &values, Model::new(), None);
    }
}

#[test]
fn censoring_light_and_heavy() {
    let cases =
        [(8, -0.3, 9.0), (25, 0.0, 1.5), (200, 1.3, 9.0), (2000, 2.3, 9.0), (100_000, -1.0, 1.0)];
    for (n, low, high) in cases {
        for step in [0.0, 0.5] {
            let display = Display { range: (low, high), ..Display::rounding(step) };
            display.check(
                &format!("censored below {low}, step {step}"),
                &normals(8, n, 0.0, 1.0),
                Model::new(),
                None,
            );
        }
        let values: Vec<f64> = normals(8, n, 0.0, 1.0).into_iter().map(f64::exp).collect();
        let display =
            Display { scale: Scale::Log, step: 0.0, range: (f64::exp(low), f64::exp(high)) };
        display.check(&format!("log scale, censored below {low}"), &values, Model::new(), None);
    }
}

#[test]
fn a_far_reading_or_a_firm_prior_keeps_cells_exact() {
    let mut values = normals(9, 1000, 0.0, 0.3);
    values[0] = 80.0;
    Display::rounding(1.0).check("far reading", &values, Model::new(), None);

    let model =
        Model::new().with_mu(Prior::normal(4.45, 0.6)).with_sigma(Prior::log_normal(0.01, 0.1));
    let prior = |mu: f64, sigma: f64| {
        -0.5 * ((mu - 4.45) / 0.6).powi(2) - sigma.ln() - 0.5 * ((sigma / 0.01).ln() / 0.1).powi(2)
    };
    Display::rounding(0.1).check("firm prior", &POTASSIUM, model, Some(prior));
}

#[test]
fn billions_of_rounded_readings() {
    for (sigma, rail) in
        [(0.2, f64::INFINITY), (0.7, f64::INFINITY), (1.5, 2.5), (2.7, f64::INFINITY)]
    {
        // Each cell gets its expected count, by doubling, so the posterior is centred on the truth.
        let (total, mu) = (2e9, 0.3);
        let below = |edge: f64| normal_cdf((edge - mu) / sigma);
        let mut all = <Intervals>::on(Scale::Linear).with_step(1.0);
        let mut information = 0.0;
        for shown in (-20..=20).filter(|&shown| f64::from(shown) < rail + 1.0) {
            let low = f64::from(shown) - 0.5;
            let high = if low == rail { 1e3 } else { low + 1.0 };
            let chance = below(high) - below(low);
            let (mut count, mut some) =
                ((total * chance).round() as u32, <Intervals>::on(Scale::Linear).with_step(1.0));
            if low == rail { some.push_above(low as f32) } else { some.push(shown) }.unwrap();
            let slope =
                |edge: f64| (edge - mu) / sigma * (-0.5 * ((edge - mu) / sigma).powi(2)).exp();
            information += if count > 0 {
                (slope(high) - slope(low)).powi(2) / std::f64::consts::TAU / chance
            } else {
                0.0
            };
            while count > 0 {
                if count & 1 == 1 {
                    all.merge(&some).unwrap();
                }
                some.merge(&some.clone()).unwrap();
                count >>= 1;
            }
        }
        all.forget_order();
        let report = Model::new()
            .posterior(&all)
            .unwrap_or_else(|error| panic!("sigma {sigma}: {error}"))
            .report(0.95)
            .unwrap();
        // The SD of ln sigma if mu were known, which is a lower bound.
        let (least, [lower, median, upper]) =
            ((total * information).powf(-0.5), quantiles(report.sigma).map(f64::ln));
        let width = (upper - lower) / (3.92 * least);
        assert!(
            (0.97..if sigma < 0.5 { 20.0 } else { 1.1 }).contains(&width),
            "sigma {sigma}: {width} of the least width"
        );
        assert!((median - sigma.ln()).abs() < 0.25 * (upper - lower), "sigma {sigma}: {report:?}");
        assert!(
            (f64::from(report.mu.unwrap().median) - mu).abs() < 1e-4,
            "sigma {sigma}: {report:?}"
        );
    }
}
