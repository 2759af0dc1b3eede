//! One iteration of mix-SQP: judge the weights just tried, and propose the next.

use super::likelihood::check_population;
use super::pass::{Pass, Totals};
use super::quadratic::{Progress, Quadratic, damped_square, gather};
use super::{Error, Outcome, Settings, Solver, Status};
use crate::math::Real;
use crate::math::ldl::Ldl;
use crate::math::slices::{
    add_scaled, at, copy, divide, dot, greatest, part, part_mut, set, sum, take, triangle,
};

/// Where the search stands.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(super) struct Search<F> {
    pub bins: usize,
    pub units: usize,
    pub total_weight: F,
    pub settings: Settings<F>,
    /// The size of the working set.
    pub working: usize,
    /// The merit of the best weights.
    merit: F,
    /// The outcome if the search were to stop now.
    best: Outcome<F>,
    finished: bool,
    /// The subproblem that is under way between two passes.
    pub proposal: Option<Proposal>,
}

/// Where the choice of the next trial stands.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(super) struct Proposal {
    is_bold: bool,
    progress: Progress,
}

impl<F: Real> Search<F> {
    pub const IDLE: Self = Self {
        bins: 0,
        units: 0,
        total_weight: F::ZERO,
        settings: Settings { tolerance: F::ZERO, max_iterations: 0 },
        working: 0,
        merit: F::ZERO,
        best: Outcome {
            status: Status::Converged,
            log_likelihood: F::ZERO,
            kkt_gap: F::ZERO,
            iterations: 0,
        },
        finished: false,
        proposal: None,
    };

    pub fn outcome(&self) -> Option<Outcome<F>> {
        self.finished.then_some(self.best)
    }
}

impl<F: Real> Solver<'_, F> {
    /// Starts on data that [`iterate`](Self::iterate) will be shown: `units` rows of `bins`
    /// likelihoods, whose weights add up to `total_weight`.
    pub fn begin(
        &mut self,
        (units, bins): (usize, usize),
        total_weight: F,
        start: Option<&[F]>,
        settings: Settings<F>,
    ) -> Result<(), Error> {
        self.check_shape(units, bins)?;
        if !settings.is_possible() {
            return Err(Error::Settings);
        }
        let start = start.map(|start| Ok((start, check_population(start, bins)?))).transpose()?;
        *self.state = super::State::new();
        self.state.search = Search { bins, units, total_weight, settings, ..Search::IDLE };
        self.lay_out(start);
        copy(self.weights, self.trial);
        self.gradient.fill(F::ZERO);
        self.choose_columns(F::ZERO);
        Ok(())
    }

    pub(super) fn check_shape(&self, units: usize, bins: usize) -> Result<(), Error> {
        match bins {
            0 | 65_536.. => Err(Error::Bins),
            _ if bins > self.weights.len() => Err(Error::Memory),
            _ if units == 0 => Err(Error::NoUnits),
            _ => Ok(()),
        }
    }

    /// Goes on from the best weights with new settings, and perhaps a finer form of the data.
    pub fn resume(&mut self, settings: Settings<F>) {
        let search = &mut self.state.search;
        (search.settings, search.best.iterations, search.finished) = (settings, 0, false);
        copy(self.trial, self.weights);
        self.choose_columns(F::of(0.03));
    }

    /// One iteration on sums that `pass` supplies, such as from vector kernels. The outcome comes
    /// with the last.
    pub fn iterate(&mut self, pass: impl FnOnce(Pass<'_, F>) -> Totals<F>) -> Option<Outcome<F>> {
        let Search { bins, working, finished, .. } = self.state.search;
        if !finished {
            let totals = pass(Pass {
                weights: part(self.trial, 0, bins),
                columns: part(self.columns, 0, working),
                gradient: part_mut(self.gradient, 0, bins),
                hessian: part_mut(self.hessian, 0, triangle(working)),
            });
            self.judge(totals);
            while self.state.search.proposal.is_some() {
                self.propose();
            }
        }
        self.state.search.outcome()
    }

    /// Acts on a finished pass, and may leave a proposal to be worked out.
    #[inline(never)]
    pub(super) fn judge(&mut self, totals: Totals<F>) {
        let search = &mut self.state.search;
        let gradient = part(self.gradient, 0, search.bins);
        let steepest = greatest(gradient);
        let is_first = search.best.iterations == 0;
        search.best.iterations += 1;
        search.finished = search.best.iterations >= search.settings.max_iterations;

        let converged = !totals.starved && steepest - F::ONE <= search.settings.tolerance;
        let roundings =
            F::of(8.0) * (F::ONE + totals.merit.abs()) + F::of_count(search.working / 2);
        let noise = roundings * F::EPSILON;
        let gain = if is_first { F::INFINITY } else { totals.merit - search.merit };
        if !converged && gain < -noise {
            add_scaled(self.trial, F::ONE, self.weights);
            divide(self.trial, F::of(2.0));
            return;
        }

        copy(self.weights, self.trial);
        search.merit = totals.merit;
        (search.best.kkt_gap, search.best.log_likelihood) = if totals.starved {
            (F::INFINITY, -F::INFINITY)
        } else {
            let per_weight = totals.merit + totals.ln_scale;
            ((steepest - F::ONE).at_least(F::ZERO), search.total_weight * per_weight)
        };
        let weights = part(self.weights, 0, search.bins);
        let atoms = weights.iter().filter(|&&weight| weight > F::ZERO).count();
        let is_full = atoms >= self.columns.len() && atoms < search.bins;
        search.best.status = match (converged, is_full) {
            (true, _) => Status::Converged,
            (false, true) => Status::WorkingSetFull,
            (false, false) => Status::IterationLimit,
        };
        search.finished |= converged || is_full && gain <= noise;
        if !search.finished {
            search.proposal = Some(Proposal { is_bold: true, progress: Progress::NONE });
            damped_square(self.hessian, search.working);
        }
    }

    /// One round of the way to the optimum of a quadratic model on the working set.
    ///
    /// Newton's method on g = 1, for the gradient g, can only double a weight that is far too
    /// small. On 1 / g = 1 it is exact for bins that share no units, and as fast near the optimum.
    /// That step need not lead uphill, and the usual one stands in when it does not.
    #[inline(never)]
    pub(super) fn propose(&mut self) {
        let Search { bins, working, settings, ref mut proposal, .. } = self.state.search;
        let Some(Proposal { is_bold, progress }) = proposal else { return };
        let columns = part(self.columns, 0, working);
        let mut scratch = &mut *self.scratch;
        let mut vector = || take(&mut scratch, working);
        let (weights, pull, first, second) = (vector(), vector(), vector(), vector());
        if progress.round == 0 {
            // The multiplier of Σ x = 1. It is 1 unless units are starved.
            let level = dot(part(self.weights, 0, bins), self.gradient);
            gather(weights, self.weights, columns);
            gather(pull, self.gradient, columns);
            pull.iter_mut().for_each(|g| *g = (*g - level) * if *is_bold { *g } else { F::ONE });
        }
        let (factor, scratch) = (Ldl::new(self.triangle, progress.free), [first, second]);
        let mut quadratic =
            Quadratic { hessian: self.hessian, weights, pull, free: self.free, factor, scratch };
        if !quadratic.round(progress, F::of(0.25) * settings.tolerance) {
            return;
        }
        let is_bold = *is_bold;
        let leads_uphill = self.take_proposal();
        let usual = Proposal { is_bold: false, progress: Progress::NONE };
        self.state.search.proposal = (is_bold && !leads_uphill).then_some(usual);
        if self.state.search.proposal.is_none() {
            // A step moves the gradient by no more than a small multiple of the gap.
            let gap = greatest(part(self.gradient, 0, bins)) - F::ONE;
            self.choose_columns(F::of(5.0) * gap.abs());
        }
    }

    /// Makes the subproblem's weights the trial, and says whether the way to them leads uphill.
    fn take_proposal(&mut self) -> bool {
        let Search { bins, working, settings, .. } = self.state.search;
        let weights = part(self.scratch, 0, working);
        let total = sum(weights);
        if !(total > F::ZERO && total.is_finite()) {
            return false;
        }
        // The merit cannot see units of tiny weight, so the bins that they need could be emptied in
        // turn for ever. Weights too small to hold the gap open are therefore never lowered.
        let harmless = settings.tolerance / F::of_count(2 * working);
        let mut slope = F::ZERO;
        for (&bin, &weight) in self.columns.iter().zip(weights) {
            let (old, new) = (at(self.weights, bin), weight / total);
            slope += (at(self.gradient, bin) - F::ONE) * (new - old);
            set(self.trial, bin, if old < harmless { new.at_least(old) } else { new });
        }
        let trial = part_mut(self.trial, 0, bins);
        divide(trial, sum(trial));
        slope >= -F::EPSILON
    }
}
