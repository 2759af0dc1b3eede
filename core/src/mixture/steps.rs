//! The solver on a source of rows, a batch of units at a time.

use super::bins::Placed;
use super::likelihood::{scaled_row, total_weight};
use super::pass::{Accumulator, Pass, Totals, share};
use super::sqp::Search;
use super::{Error, Likelihood, Measurements, Outcome, Settings, Solver, gaussian, groups};
use crate::math::slices::{add_scaled, part, part_mut, triangle};
use crate::math::{CompensatedSum, Real};

/// The units of one step. Their sums are made apart, which also keeps rounding errors small.
const BATCH: usize = 64;
/// The search on groups only has to find the neighbourhood of the answer.
const GROUPED_TOLERANCE: f32 = 3e-4;
const GROUPED_ITERATIONS: u32 = 40;

/// Where the pass under way stands.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(super) struct Sweep<F> {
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
        for unit in 0..units {
            match data.as_measurements() {
                Some(measurements) => measurements.check(unit)?,
                None => _ = scaled_row(data, unit, part_mut(self.row, 0, bins))?,
            }
        }
        self.begin((units, bins), total_weight, start, settings)?;
        if let (Some(measurements), None) = (data.as_measurements(), start)
            && let Some(groups) = self.group(measurements)
        {
            self.state.sweep = Sweep { groups, settings, ..Sweep::IDLE };
            let tolerance = F::of(GROUPED_TOLERANCE);
            self.state.search.settings = Settings { tolerance, max_iterations: GROUPED_ITERATIONS };
        }
        Ok(())
    }

    /// Groups the units as finely as the memory allows, if that makes them far fewer.
    fn group(&mut self, data: &Measurements<'_, F>) -> Option<usize> {
        let room = self.groups.len().min(data.units() / 2);
        (0..3).rev().find_map(|fineness| {
            let units = (0..data.units()).map(|unit| {
                let Placed { estimate, se } = data.placed(unit);
                [data.weight(unit), estimate, se]
            });
            groups::group(units, fineness, part_mut(self.groups, 0, room))
        })
    }

    /// Works through the next 64 units, or ends an iteration. The outcome comes with the last
    /// step, and with any after it. `data` must be what the solver was started on.
    pub fn step(&mut self, data: &impl Likelihood<F>) -> Result<Option<Outcome<F>>, Error> {
        let Search { bins, units, .. } = self.state.search;
        if units == 0 || (units, bins) != (data.units(), data.columns()) || bins > self.row.len() {
            return Err(Error::NotStarted);
        }
        if self.state.search.outcome().is_none() {
            let Sweep { next, groups, .. } = self.state.sweep;
            let rows = if groups > 0 { groups } else { units };
            if next < rows {
                let totals = self.sum_batch(data, next, rows.min(next.saturating_add(BATCH)))?;
                self.add_batch(totals);
            } else {
                self.end_pass();
            }
        }
        Ok(self.state.search.outcome())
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
    fn add_batch(&mut self, totals: Totals<F>) {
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
        sweep.next = sweep.next.saturating_add(BATCH);
    }

    fn end_pass(&mut self) {
        let Sweep { merit, ln_scale, starved, groups, settings, .. } = self.state.sweep;
        self.state.sweep = Sweep { groups, settings, ..Sweep::IDLE };
        self.advance(Totals { merit: merit.total(), ln_scale: ln_scale.total(), starved });
        if groups > 0 && self.state.search.outcome().is_some() {
            self.state.sweep.groups = 0;
            self.resume(settings);
        }
    }
}
