//! Readings that are known only as intervals: rounded, or beyond a limit.

use heapless::{Vec, VecView};
use serde::{Deserialize, Serialize};

use super::{Blurred, Frame, Moments, Plain, Readings, Scale, Value};
use crate::math::Real;
use crate::precision::error::{in_range, positive};
use crate::precision::{Error, Worth};

/// Readings that lie between two offsets. A censored reading has one infinite end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Cell {
    pub low: f32,
    pub high: f32,
    pub count: u32,
}

impl Cell {
    pub fn width(&self) -> f32 {
        self.high - self.low
    }

    pub fn is_bounded(&self) -> bool {
        self.width().is_finite()
    }

    /// The midpoint, or the limit of a half-line.
    pub fn midpoint(&self) -> f32 {
        if self.is_bounded() {
            self.low + 0.5 * self.width()
        } else if self.low.is_finite() {
            self.low
        } else {
            self.high
        }
    }
}

/// The running summary of readings that may be rounded or censored, in fixed memory.
///
/// It counts up to `N` distinct intervals and half-lines. When more arrive, the step is small beside
/// the scatter, and the narrowest are pooled at no cost in accuracy. `N` bounds the number of
/// distinct censoring limits. This summary also takes any prior on mu.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Intervals<const N: usize = 32> {
    pub(in crate::precision) tally: Tally,
    pub(in crate::precision) cells: Vec<Cell, N>,
    /// The readings as they were shown, for what their order says of the noise.
    shown: Readings,
}

impl<const N: usize> Intervals<N> {
    /// No readings yet. Without a [`step`](Self::with_step), an uncensored reading is exact.
    pub const fn on(scale: Scale) -> Self {
        let pool = Blurred::exact(Moments::EMPTY);
        Self {
            tally: Tally { frame: Frame::new(scale), step: None, count: 0, pool },
            cells: Vec::new(),
            shown: Readings::on(scale),
        }
    }

    /// Sets the display step, before any reading: a reading then stands for all within half a step.
    pub const fn with_step(mut self, step: f32) -> Self {
        self.tally.step = Some(step);
        self
    }

    /// Adds a reading as the display showed it.
    pub fn push(&mut self, reading: impl Into<Value>) -> Result<(), Error> {
        self.push_on(Side::At, reading.into())
    }

    /// Adds a reading such as `<0.1`.
    pub fn push_below(&mut self, limit: impl Into<Value>) -> Result<(), Error> {
        self.push_on(Side::Below, limit.into())
    }

    /// Adds a reading such as `>500`.
    pub fn push_above(&mut self, limit: impl Into<Value>) -> Result<(), Error> {
        self.push_on(Side::Above, limit.into())
    }

    #[inline]
    pub(in crate::precision) fn push_on(&mut self, side: Side, value: Value) -> Result<(), Error> {
        self.tally.push(&mut self.cells, value, side)?;
        // Only a displayed zero on the log scale has no place there.
        let _ = self.shown.push(value);
        Ok(())
    }

    /// Adds all the readings of another summary.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        let mut both = self.clone();
        both.tally.merge(&mut both.cells, &other.tally, &other.cells)?;
        both.shown.merge(&other.shown)?;
        *self = both;
        Ok(())
    }

    /// How many readings there are, the censored ones included.
    pub const fn count(&self) -> u32 {
        self.tally.count
    }

    /// The uncensored readings, each at the midpoint of its interval.
    pub fn uncensored(&self) -> Result<Readings, Error> {
        self.shown.with_plain(self.midpoints()?)
    }

    /// How many independent normal readings these are worth.
    ///
    /// Censored or coarsely rounded readings are far from normal by nature. Their tails are not
    /// judged, and they lose weight only if they are clearly correlated.
    pub fn worth(&self) -> Worth {
        let worth = self.shown.worth_of(self.count());
        let is_fine = |sd: f32| self.tally.width_at(0.0) <= 1.2 * sd;
        if self.cells.iter().all(Cell::is_bounded) && self.shown.sd().is_some_and(is_fine) {
            worth
        } else if worth.correlated {
            let readings = worth.readings.at_least(3.0);
            Worth { readings, degrees_of_freedom: readings - 1.0, correlated: true }
        } else {
            Worth::independent(self.count())
        }
    }

    /// Lets the readings so far count as independent, as if their order were unknown.
    pub fn forget_order(&mut self) {
        self.shown.forget_order();
    }

    pub(crate) fn midpoints(&self) -> Result<Plain, Error> {
        let moments =
            self.tally.midpoints(&mut self.cells.iter().filter(|cell| cell.is_bounded()))?;
        Ok(Plain { frame: self.tally.frame, moments })
    }

    /// From the fields of a record of version 1, which did not keep the order.
    pub(crate) fn unordered((tally, cells): (Tally, Vec<Cell, N>)) -> Self {
        Self { tally, cells, shown: Readings::on(tally.frame.scale) }
    }

    /// The step on the model's scale, at the mean of the uncensored readings; zero if there is none.
    pub fn width(&self) -> f32 {
        let width =
            self.midpoints().map_or(0.0, |readings| self.tally.width_at(readings.moments.mean()));
        if width.is_finite() { width } else { 0.0 }
    }
}

impl<const N: usize> From<Readings> for Intervals<N> {
    fn from(readings: Readings) -> Self {
        Self { tally: readings.plain().into(), cells: Vec::new(), shown: readings }
    }
}

/// Where a reading lies, relative to its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Side {
    /// At it, to within any display step.
    At,
    /// Below it, as in `<0.1`.
    Below,
    /// Above it, as in `>500`.
    Above,
}

/// All of [`Intervals`] but its cells, so that one copy of the code serves every `N`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Tally {
    pub frame: Frame,
    pub step: Option<f32>,
    pub count: u32,
    pub pool: Blurred,
}

impl From<&Plain> for Tally {
    fn from(&Plain { frame, moments }: &Plain) -> Self {
        Self { frame, step: None, count: moments.count, pool: Blurred::exact(moments) }
    }
}

impl Tally {
    /// The moments of the pool and of these cells' midpoints.
    pub fn midpoints(&self, cells: &mut dyn Iterator<Item = &Cell>) -> Result<Moments, Error> {
        let mut moments = self.pool.midpoints;
        for cell in cells {
            moments = moments.merged(&Moments::repeated(cell.midpoint(), cell.count))?;
        }
        Ok(moments)
    }

    /// The step on the model's scale, at this offset; zero if there is none.
    pub fn width_at(&self, offset: f32) -> f32 {
        self.step.map_or(0.0, |step| self.frame.step_at(step, offset))
    }

    fn push(&mut self, cells: &mut VecView<Cell>, value: Value, side: Side) -> Result<(), Error> {
        let step = self.step.map(|step| positive(step, Error::InvalidStep)).transpose()?;
        // On the log scale, a displayed zero is the half-line below half a step.
        let (value, side) = match (step, side, self.frame.scale) {
            (Some(step), Side::At, Scale::Log) if (0.0..=0.5 * step).contains(&value.to_f32()) => {
                (value.plus(0.5 * step), Side::Below)
            }
            _ => (value, side),
        };
        let mut tally = *self;
        if self.count == 0 {
            tally.frame = self.frame.at(value)?;
        }
        let offset = tally.frame.offset(value)?;
        let (low, high) = match (side, step) {
            (Side::Below, _) => (f32::NEG_INFINITY, offset),
            (Side::Above, _) => (offset, f32::INFINITY),
            (Side::At, None) => (offset, offset),
            (Side::At, Some(step)) => tally.edges_around(value, step)?,
        };
        tally.insert(cells, Cell { low, high, count: 1 })?;
        *self = tally;
        Ok(())
    }

    /// The offsets half a step to each side of a reading.
    fn edges_around(&self, value: Value, step: f32) -> Result<(f32, f32), Error> {
        // Neighbours share an edge to the bit, so that rounding errors in Φ cancel between them.
        let steps = value.minus(self.frame.origin) / step;
        let whole = libm::roundf(steps);
        let on_lattice = (steps - whole).abs() < 1e-3 && whole.abs() < 1e3;
        let (base, steps) = if on_lattice { (self.frame.origin, whole) } else { (value, 0.0) };
        let low = self.frame.offset(base.plus((steps - 0.5) * step))?;
        let high = self.frame.offset(base.plus((steps + 0.5) * step))?;
        in_range(high - low)?;
        Ok((low, high))
    }

    /// Counts a cell. On an error `cells` is unchanged.
    fn insert(&mut self, cells: &mut VecView<Cell>, new: Cell) -> Result<(), Error> {
        let scale = self.frame.scale;
        self.count = self.count.checked_add(new.count).ok_or(Error::CountFull)?;
        if new.width() == 0.0 {
            self.pool = self.pool.with(&new, scale)?;
        } else if let Some(same) =
            cells.iter_mut().find(|old| (old.low, old.high) == (new.low, new.high))
        {
            same.count = same.count.saturating_add(new.count);
        } else if let Err(mut spare) = cells.push(new) {
            // Pooling costs least for the narrowest cell, or among equals for the rarest.
            let cost = |cell: &Cell| match scale {
                Scale::Linear if cell.is_bounded() => cell.count as f32,
                _ => cell.width(),
            };
            let cheapest = cells
                .iter_mut()
                .reduce(|best, cell| if cost(cell) < cost(best) { cell } else { best })
                .filter(|cell| cost(cell) <= cost(&new))
                .unwrap_or(&mut spare);
            if !cheapest.is_bounded() {
                return Err(Error::NoRoom);
            }
            self.pool = self.pool.with(cheapest, scale)?;
            *cheapest = new;
        }
        Ok(())
    }

    fn merge(
        &mut self,
        cells: &mut VecView<Cell>,
        other: &Self,
        others: &[Cell],
    ) -> Result<(), Error> {
        if (self.frame.scale, self.step) != (other.frame.scale, other.step) {
            return Err(Error::Mismatch);
        } else if other.count == 0 {
            return Ok(());
        } else if self.count == 0 {
            self.frame = other.frame;
        }
        let shift = self.frame.offset(other.frame.origin)?;
        self.count = self.count.checked_add(other.pool.midpoints.count).ok_or(Error::CountFull)?;
        self.pool = self.pool.merged(&other.pool, shift, self.frame.scale)?;
        for cell in others {
            let moved = Cell { low: cell.low + shift, high: cell.high + shift, ..*cell };
            // The change of origin rounds, and must not make one interval into two.
            let slack = 4.0 * f32::EPSILON * (shift.abs() + cell.midpoint().abs());
            let near = |a: f32, b: f32| a == b || (a - b).abs() <= slack;
            let twin =
                cells.iter().find(|old| near(old.low, moved.low) && near(old.high, moved.high));
            self.insert(cells, Cell { count: cell.count, ..*twin.unwrap_or(&moved) })?;
        }
        Ok(())
    }
}
