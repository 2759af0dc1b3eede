//! The solver on a source of rows, a batch of units at a time.

use super::bins::Placed;
use super::groups::{Sorting, compact};
use super::likelihood::{checked_total, checked_weight, scaled_row, total_weight};
use super::pass::{Accumulator, Pass, Totals, share};
use super::sqp::Search;
use super::{Error, Likelihood, Outcome, Settings, Solver, gaussian};
use crate::math::slices::{add_scaled, part, part_mut, triangle};
use crate::math::{CompensatedSum, Real};

/// The units of one step. Their sums are made apart, which also keeps rounding errors small.
const BATCH: usize = 64;
/// The search on groups only has to find the neighbourhood of the answer.
const GROUPED_TOLERANCE: f32 = 3e-4;
const GROUPED_ITERATIONS: u32 = 40;
/// Groups are first tried a quarter of a standard error wide.
const FINEST: u32 = 2;

/// What the units are being gone through for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
enum Task {
    Sum,
    /// After a lazy start. `merit` meanwhile adds up the weights.
    Check {
        may_group: bool,
    },
    Sort(Sorting),
}

/// Where the pass under way stands.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(super) struct Sweep<F> {
    task: Task,
    next: usize,
    merit: CompensatedSum<F>,
    ln_scale: CompensatedSum<F>,
    starved: bool,
    /// The number of groups while they stand in for the units, and otherwise 0.
    groups: usize,
    /// The caller's settings, which apply after the groups.
    settings: Settings<F>,
}

impl<F: Real> Sweep<F> {
    pub const IDLE: Self = Self {
        task: Task::Sum,
        next: 0,
        merit: CompensatedSum::ZERO,
        ln_scale: CompensatedSum::ZERO,
        starved: false,
        groups: 0,
        settings: Search::IDLE.settings,
    };
}

impl<F: Real> Solver<'_, F> {
    /// Finds the weights: [`start`](Self::start), then [`step`](Self::step) until it ends.
    pub fn solve(
        &mut self,
        data: &impl Likelihood<F>,
        start: Option<&[F]>,
        settings: Settings<F>,
    ) -> Result<Outcome<F>, Error> {
        self.start(data, start, settings)?;
        loop {
            if let Some(outcome) = self.step(data)? {
                return Ok(outcome);
            }
        }
    }

    /// Checks all of the data and gets ready to step, from the bin weights `start` if there are
    /// any. After an error, the solver is as it was.
    pub fn start(
        &mut self,
        data: &impl Likelihood<F>,
        start: Option<&[F]>,
        settings: Settings<F>,
    ) -> Result<(), Error> {
        let (units, bins) = (data.units(), data.columns());
        self.check_shape(units, bins)?;
        let total_weight = total_weight(data)?;
        (0..units).try_for_each(|unit| self.check(data, unit))?;
        self.begin((units, bins), total_weight, start, settings)?;
        if start.is_none() {
            self.begin_sorting(data, FINEST);
            while self.state.sweep.task != Task::Sum {
                self.sort(data, usize::MAX);
            }
        }
        Ok(())
    }

    /// As [`start`](Self::start), in a time that does not grow with the units. The first steps then
    /// check them, and give the error if there is one.
    pub fn start_lazily(
        &mut self,
        data: &impl Likelihood<F>,
        start: Option<&[F]>,
        settings: Settings<F>,
    ) -> Result<(), Error> {
        self.begin((data.units(), data.columns()), F::ZERO, start, settings)?;
        self.state.sweep.task = Task::Check { may_group: start.is_none() };
        Ok(())
    }

    /// Works through the next 64 units, or ends an iteration. The outcome comes with the last
    /// step, and with any after it. `data` must be what the solver was started on.
    pub fn step(&mut self, data: &impl Likelihood<F>) -> Result<Option<Outcome<F>>, Error> {
        self.work(data, BATCH)?;
        while self.state.search.proposal.is_some() {
            self.propose();
        }
        Ok(self.state.search.outcome())
    }

    /// As [`step`](Self::step), with as much work as a Cortex-M4F does within about so many
    /// `instructions`, but always some. The time of one's own [`Likelihood::fill`] is not counted.
    pub fn step_within(
        &mut self,
        data: &impl Likelihood<F>,
        instructions: u32,
    ) -> Result<Option<Outcome<F>>, Error> {
        let (mut left, mut is_first) = (instructions as usize, true);
        loop {
            let (fixed, each) = self.cost(data);
            let units = (left.saturating_sub(fixed) / each.max(1)).min(BATCH);
            if units == 0 && !is_first {
                return Ok(None);
            }
            let done = self.work(data, units.max(1))?;
            let spared =
                if self.state.search.proposal.is_some() { self.closing_cost() / 10 * 9 } else { 0 };
            let spent = fixed.saturating_sub(spared).saturating_add(done * each);
            (left, is_first) = (left.saturating_sub(spent), false);
            if self.state.search.outcome().is_some() {
                return Ok(self.state.search.outcome());
            }
        }
    }

    /// Bounds on the instructions of the next piece of work, and of each unit in it, as measured.
    fn cost(&self, data: &impl Likelihood<F>) -> (usize, usize) {
        let (Search { bins, working, proposal, .. }, sweep) = (self.state.search, self.state.sweep);
        let pairs = working.saturating_mul(working).min(1 << 24);
        let row = if data.as_measurements().is_some() { 0 } else { 30 * bins };
        match sweep.task {
            Task::Check { .. } => (500 + 15 * self.groups.len(), 200 + row),
            Task::Sort(_) => (500 + 30 * self.groups.len(), 500),
            Task::Sum if proposal.is_some() || sweep.next >= self.rows() => {
                (1500 + 35 * pairs + self.closing_cost(), 0)
            }
            Task::Sum => (
                1000 + 30 * bins + 15 * pairs,
                600 + 18 * bins + 45 * bins.min(64) + 3 * pairs + row,
            ),
        }
    }

    /// What the last round of a subproblem adds, to choose the working set.
    fn closing_cost(&self) -> usize {
        self.state.search.bins * (100 + 12 * self.columns.len().min(1000))
    }

    /// How many rows a pass has.
    fn rows(&self) -> usize {
        if self.state.sweep.groups > 0 { self.state.sweep.groups } else { self.state.search.units }
    }

    /// Does the next piece of work, on up to `most` units. Gives how many it took.
    #[inline(never)]
    fn work(&mut self, data: &impl Likelihood<F>, most: usize) -> Result<usize, Error> {
        let Search { bins, units, proposal, .. } = self.state.search;
        if units == 0 || (units, bins) != (data.units(), data.columns()) || bins > self.row.len() {
            return Err(Error::NotStarted);
        }
        let Sweep { task, next, .. } = self.state.sweep;
        let count = most.min(self.rows().saturating_sub(next));
        match task {
            _ if self.state.search.outcome().is_some() => {}
            Task::Check { may_group } => self.check_more(data, count, may_group)?,
            Task::Sort(_) => self.sort(data, count),
            Task::Sum if proposal.is_some() => self.propose(),
            Task::Sum if count == 0 => self.end_pass(),
            Task::Sum => {
                let totals = self.sum_batch(data, next, next + count)?;
                self.add_batch(totals, count);
            }
        }
        Ok(count)
    }

    fn check(&mut self, data: &impl Likelihood<F>, unit: usize) -> Result<(), Error> {
        match data.as_measurements() {
            Some(measurements) => measurements.check(unit),
            None => scaled_row(data, unit, part_mut(self.row, 0, data.columns())).map(drop),
        }
    }

    fn check_more(
        &mut self,
        data: &impl Likelihood<F>,
        count: usize,
        may_group: bool,
    ) -> Result<(), Error> {
        for _ in 0..count {
            let unit = self.state.sweep.next;
            self.check(data, unit)?;
            self.state.sweep.merit.add(checked_weight(data, unit)?);
            self.state.sweep.next += 1;
        }
        if self.state.sweep.next == data.units() {
            self.state.search.total_weight = checked_total(self.state.sweep.merit.total())?;
            self.state.sweep = Sweep::IDLE;
            if may_group {
                self.begin_sorting(data, FINEST);
            }
        }
        Ok(())
    }

    /// Starts to group the units, in a table that makes them far fewer.
    fn begin_sorting(&mut self, data: &impl Likelihood<F>, fineness: u32) {
        if data.as_measurements().is_some_and(|data| !data.is_grouped()) {
            let table = part_mut(self.groups, 0, self.groups.len().min(data.units() / 2));
            self.state.sweep.task = Task::Sort(Sorting::new(fineness, table));
        }
    }

    /// Groups up to `most` more units. If they do not fit, it starts again with wider cells.
    #[inline(never)]
    fn sort(&mut self, data: &impl Likelihood<F>, most: usize) {
        let Sweep { task, next, .. } = core::mem::replace(&mut self.state.sweep, Sweep::IDLE);
        let (Task::Sort(mut sorting), Some(units)) = (task, data.as_measurements()) else { return };
        let table = part_mut(self.groups, 0, self.groups.len().min(data.units() / 2));
        let end = next.saturating_add(most).min(data.units());
        let fits = (next..end).try_for_each(|unit| {
            let Placed { estimate, se } = units.placed(unit);
            sorting.add([units.weight(unit), estimate, se], table)
        });
        match (fits, sorting.fineness.checked_sub(1)) {
            (None, None) => {}
            (None, Some(coarser)) => self.begin_sorting(data, coarser),
            _ if end < data.units() => {
                (self.state.sweep.task, self.state.sweep.next) = (Task::Sort(sorting), end)
            }
            _ => {
                let search = &mut self.state.search;
                self.state.sweep =
                    Sweep { groups: compact(table), settings: search.settings, ..Sweep::IDLE };
                let tolerance = F::of(GROUPED_TOLERANCE);
                search.settings = Settings { tolerance, max_iterations: GROUPED_ITERATIONS };
            }
        }
    }

    fn sum_batch(
        &mut self,
        data: &impl Likelihood<F>,
        first: usize,
        end: usize,
    ) -> Result<Totals<F>, Error> {
        let Search { bins, working, total_weight, .. } = self.state.search;
        let pass = Pass {
            weights: self.trial,
            columns: part(self.columns, 0, working),
            gradient: self.batch_gradient,
            hessian: part_mut(self.triangle, 0, triangle(working)),
        };
        let mut sums = Accumulator::new(pass, self.scratch);
        let (row, groups) =
            (part_mut(self.row, 0, bins), part(self.groups, 0, self.state.sweep.groups));
        let ln_width = data.as_measurements().map_or(F::ZERO, |data| data.bins().width().ln());
        for unit in first..end {
            let group = groups.get(unit);
            let weight = group.map_or_else(|| data.weight(unit), |group| group.weight);
            if weight > F::ZERO {
                let band = match data.as_measurements() {
                    Some(data) => {
                        let placed =
                            group.map(|group| Placed { estimate: group.estimate, se: group.se });
                        gaussian::fill(placed.unwrap_or_else(|| data.placed(unit)), row)
                    }
                    None => scaled_row(data, unit, row)?,
                };
                sums.add(share(weight, total_weight), row, &band);
                sums.totals.ln_scale += weight / total_weight * (band.ln_scale - ln_width);
            }
        }
        sums.flush();
        Ok(sums.totals)
    }

    #[inline(never)]
    fn add_batch(&mut self, totals: Totals<F>, count: usize) {
        let sweep = &mut self.state.sweep;
        let hessian = part_mut(self.hessian, 0, triangle(self.state.search.working));
        if sweep.next == 0 {
            hessian.fill(F::ZERO);
            self.gradient.fill(F::ZERO);
            self.gradient_lost.fill(F::ZERO);
        }
        add_scaled(hessian, F::ONE, self.triangle);
        let sums = self.gradient.iter_mut().zip(&mut *self.gradient_lost);
        for ((total, lost), &term) in sums.zip(&*self.batch_gradient) {
            let mut sum = CompensatedSum::new(*total);
            sum.add(term + *lost);
            (*total, *lost) = (sum.total(), sum.remainder());
        }
        sweep.merit.add(totals.merit);
        sweep.ln_scale.add(totals.ln_scale);
        sweep.starved |= totals.starved;
        sweep.next += count;
    }

    fn end_pass(&mut self) {
        let Sweep { merit, ln_scale, starved, groups, settings, .. } = self.state.sweep;
        self.state.sweep = Sweep { groups, settings, ..Sweep::IDLE };
        self.judge(Totals { merit: merit.total(), ln_scale: ln_scale.total(), starved });
        if groups > 0 && self.state.search.outcome().is_some() {
            self.state.sweep.groups = 0;
            self.resume(settings);
        }
    }
}
