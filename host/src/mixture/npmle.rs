//! The nonparametric maximum-likelihood estimate of the population.

use bayeslet_core::math::Real;
use bayeslet_core::mixture::kernel::group;
use bayeslet_core::mixture::{Group, Outcome, Settings, Solver, State};

use super::likelihoods::check_length;
use super::problem::Problem;
use super::{Error, Likelihoods, Measurements, Status, narrowed};

const EXACT: Settings<f64> = Settings { tolerance: 5e-11, max_iterations: 1_000 };
const GROUPED: Settings<f64> = Settings { tolerance: 1e-7, max_iterations: 60 };

/// Which arithmetic runs the solver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// `f64`, on vector kernels and threads.
    #[default]
    Host,
    /// The device's own `f32` code.
    Core,
}

/// How [`Likelihoods::npmle`] runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NpmleOptions {
    /// The arithmetic.
    pub engine: Engine,
    /// Bin weights to start from.
    pub start: Option<Vec<f64>>,
}

/// The population that makes the data most likely.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Npmle {
    /// The weight of each bin. They sum to 1, and most are 0.
    pub weights: Vec<f64>,
    /// Σᵢ wᵢ ln (L x)ᵢ.
    pub log_likelihood: f64,
    /// The KKT gap over all bins and units: at most 5 × 10⁻¹¹ if the host converged, and 10⁻⁵ if
    /// the core did. See [`Outcome`] for weights that stop far short.
    pub kkt_gap: f64,
    /// How the solver ended.
    pub status: Status,
    /// The passes over the data.
    pub iterations: u32,
}

impl Npmle {
    /// Whether the KKT gap is within the engine's tolerance.
    pub fn converged(&self) -> bool {
        self.status == Status::Converged
    }
}

impl Likelihoods {
    /// Finds the NPMLE, on the current `rayon` pool. The number of threads does not change it.
    pub fn npmle(&self, options: &NpmleOptions) -> Result<Npmle, Error> {
        let start = options.start.as_deref();
        if let Some(start) = start {
            check_length("weights to start from", self.columns(), start.len())?;
        }
        let (weights, outcome) = match options.engine {
            Engine::Host => with_solver(self.columns(), |solver| self.solve(solver, start))?,
            Engine::Core => narrowed::solve(self, start)?,
        };
        let Outcome { log_likelihood, kkt_gap, status, iterations } = outcome;
        Ok(Npmle { weights, log_likelihood, kkt_gap, status, iterations })
    }

    fn solve(
        &self,
        solver: &mut Solver<'_, f64>,
        start: Option<&[f64]>,
    ) -> Result<Outcome<f64>, Error> {
        let shape = (self.units(), self.columns());
        let histogram = self.measurements().filter(|_| start.is_none()).map(histogram);
        let first = start.or(histogram.as_deref());
        solver.begin(shape, self.total_weight(), first, GROUPED).map_err(|_| Error::Population)?;
        let solve_groups = || {
            let groups = if start.is_none() { self.grouped() } else { None };
            groups.map(|groups| run(solver, &Problem::new(&groups)))
        };
        let (_, problem) = rayon::join(solve_groups, || Problem::new(self));
        solver.resume(EXACT);
        Ok(run(solver, &problem))
    }

    /// Far fewer, weighted units with nearly the same NPMLE, if there are such.
    fn grouped(&self) -> Option<Self> {
        let (data, units) = (self.measurements()?, self.units());
        let (low, span) = (data.bins.low(), data.bins.high() - data.bins.low());
        // The search on groups takes a dozen passes, and finer groups save one or two on units.
        let cheap = (units / 4).min(8 * units.isqrt());
        let finest = units.ilog2().div_ceil(4).min(6);
        let attempts = (1..=finest).rev().map(|fineness| (fineness, cheap));
        let groups =
            attempts.chain([(1, (units / 3).min(1 << 17))]).find_map(|(fineness, room)| {
                let rows = (0..units).map(|unit| {
                    let (estimate, se) = (data.estimates[unit], data.standard_errors[unit]);
                    [self.weight(unit), (estimate - low) / span, se / span]
                });
                let mut table = vec![Group::EMPTY; room];
                let count = group(rows, fineness, &mut table)?;
                table.truncate(count);
                Some(table)
            })?;
        let estimates = groups.iter().map(|group| low + span * group.estimate).collect();
        let ses = groups.iter().map(|group| span * group.se).collect();
        let weights = groups.iter().map(|group| group.weight).collect();
        Self::gaussian(estimates, ses, data.bins.clone()).ok()?.with_weights(weights).ok()
    }
}

/// A start: some of the estimates, counted in cells about a typical standard error wide.
fn histogram(data: &Measurements) -> Vec<f64> {
    let (bins, stride) = (&data.bins, data.estimates.len().div_ceil(4_000));
    let ses = data.standard_errors.iter().step_by(stride);
    let typical_se = (ses.clone().map(|se| se.ln()).sum::<f64>() / ses.len() as f64).exp();
    let cell = typical_se.max((bins.high() - bins.low()) / 200.0);
    let mut counts = vec![0.0; bins.count()];
    for estimate in data.estimates.iter().step_by(stride) {
        let middle = bins.low() + (((estimate - bins.low()) / cell).floor() + 0.5) * cell;
        counts[bins.nearest(middle)] += 1.0;
    }
    counts
}

fn run(solver: &mut Solver<'_, f64>, problem: &Problem<'_>) -> Outcome<f64> {
    loop {
        if let Some(outcome) = solver.iterate(|pass| problem.pass(pass)) {
            return outcome;
        }
    }
}

/// Lends `solve` a solver whose working set can hold every bin, and returns its weights too.
pub(super) fn with_solver<F: Real>(
    bins: usize,
    solve: impl FnOnce(&mut Solver<'_, F>) -> Result<Outcome<F>, Error>,
) -> Result<(Vec<F>, Outcome<F>), Error> {
    // Zeroed pages cost nothing until the working set grows into them.
    let mut floats = vec![F::ZERO; Solver::<F>::floats_needed(bins, bins)];
    let (mut indices, mut groups) = (vec![0; 2 * bins], vec![Group::EMPTY; 2 * bins]);
    let mut state = State::new();
    let mut solver = Solver::new(&mut state, (bins, bins), &mut floats, &mut indices, &mut groups)
        .map_err(|_| Error::BinCount { count: bins })?;
    let outcome = solve(&mut solver)?;
    Ok((solver.weights().to_vec(), outcome))
}
