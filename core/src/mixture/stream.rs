//! Any number of results, in a summary of fixed size.

use heapless::{Vec, VecView};
use serde::{Deserialize, Serialize};

use super::{Bins, Error, Group, Measurements, Smoothed, Smoothing};
use crate::math::slices::set;
use crate::math::{CompensatedSum, Real};

/// The doublings of the standard error that are told apart, from half a bin up.
const OCTAVES: usize = 16;
/// A cell's number is its octave, and then this many bits.
const CELL_BITS: u8 = 24;
/// Up to this count, an `f32` weight is exact.
const MOST_UNITS: u32 = 1 << 24;

/// The running summary of estimates with standard errors, in up to `CELLS` cells of like ones.
///
/// A cell starts an eighth of a standard error wide. When room runs out, neighbours are merged where
/// the cells are most.
///
/// ```
/// use bayeslet_core::mixture::{Bins, Npmle, Settings, Stream};
///
/// let mut stream: Stream = Stream::new(Bins::new(-2.0, 5.0, 70)?);
/// for estimate in [0.1, -0.4, 0.3, 2.9, 3.4, -0.1, 2.6, 0.2] {
///     stream.push(estimate, 0.5)?;
/// }
/// let (data, mut npmle) = (stream.smoothed(), Npmle::<70, 16, 0>::new());
/// npmle.solver().solve(&data, None, Settings::DEFAULT)?;
/// let fitted = data.population(npmle.weights())?;
///
/// let next = fitted.population().shrink(3.8, 0.5, 0.95)?;
/// assert!(next.lower < 3.0 && next.mean < 3.8);
/// # Ok::<(), bayeslet_core::mixture::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Stream<const CELLS: usize = 128> {
    ledger: Ledger,
    /// In order of their numbers.
    cells: Vec<Group, CELLS>,
}

impl<const CELLS: usize> Stream<CELLS> {
    /// No units yet. The population will lie on these bins.
    pub const fn new(bins: Bins) -> Self {
        const { assert!(CELLS > OCTAVES) };
        let ledger =
            Ledger { bins, count: 0, ln_se: CompensatedSum::ZERO, merged_bits: [0; OCTAVES] };
        Self { ledger, cells: Vec::new() }
    }

    /// Adds a unit.
    pub fn push(&mut self, estimate: f32, se: f32) -> Result<(), Error> {
        self.ledger.push(&mut self.cells, estimate, se)
    }

    /// Adds all the units of another stream on the same bins.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        self.ledger.merge(&mut self.cells, &other.ledger, &other.cells)
    }

    /// How many units there are.
    pub const fn count(&self) -> u32 {
        self.ledger.count
    }

    /// The cells as data for the solver, when it is the plain NPMLE that is wanted.
    pub fn measurements(&self) -> Measurements<'_> {
        Measurements::of_groups(&self.cells, self.ledger.bins)
    }

    /// The cells as data for the solver, when the fit is to shrink results.
    pub fn smoothed(&self) -> Smoothed<'_> {
        let Ledger { count, ln_se, .. } = self.ledger;
        self.measurements().smoothed_by(Smoothing::of_sums(count as f32, ln_se.total()))
    }

    /// Whether a restored stream is one that pushes could have made.
    pub(crate) fn is_possible(&self) -> bool {
        CELLS > OCTAVES && self.ledger.is_possible(&self.cells)
    }
}

/// All of a [`Stream`] but its cells, so that one copy of the code serves every size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
struct Ledger {
    bins: Bins,
    count: u32,
    ln_se: CompensatedSum<f32>,
    /// For each octave, how many low bits of the cells' numbers have been given up.
    merged_bits: [u8; OCTAVES],
}

impl Ledger {
    fn push(&mut self, cells: &mut VecView<Group>, estimate: f32, se: f32) -> Result<(), Error> {
        let placed = self.bins.place_checked(self.count as usize, estimate, se)?;
        self.count_more(1)?;
        self.ln_se.add(Real::ln(se));
        let cell = cell_of(placed.estimate, placed.se, self.bins.count() as f32);
        self.insert(cells, Group { cell, weight: 1.0, estimate, se });
        Ok(())
    }

    fn merge(
        &mut self,
        cells: &mut VecView<Group>,
        other: &Self,
        others: &[Group],
    ) -> Result<(), Error> {
        if self.bins != other.bins {
            return Err(Error::OtherBins);
        }
        self.count_more(other.count)?;
        self.ln_se.add(other.ln_se.total());
        for (own, &theirs) in self.merged_bits.iter_mut().zip(&other.merged_bits) {
            *own = theirs.max(*own);
        }
        self.renumber(cells);
        others.iter().for_each(|&group| self.insert(cells, group));
        Ok(())
    }

    fn count_more(&mut self, more: u32) -> Result<(), Error> {
        let count = self.count.checked_add(more).filter(|&count| count <= MOST_UNITS);
        self.count = count.ok_or(Error::StreamFull)?;
        Ok(())
    }

    /// A cell's number, without the bits that have been given up.
    fn coarse(&self, cell: u32) -> u32 {
        let bits = self.merged_bits[octave_of(cell)];
        cell >> (bits % 32) << (bits % 32)
    }

    #[inline(never)]
    fn insert(&mut self, cells: &mut VecView<Group>, mut new: Group) {
        loop {
            new.cell = self.coarse(new.cell);
            let place = cells.partition_point(|old| old.cell < new.cell);
            if let Some(same) = cells.get_mut(place).filter(|old| old.cell == new.cell) {
                return pool(same, &new);
            } else if !cells.is_full() {
                let _ = cells.push(new);
                let mut later = cells.get_mut(place..).unwrap_or_default();
                while let [.., from, to] = later {
                    *to = *from;
                    later = later.split_last_mut().map_or(&mut [], |(_, rest)| rest);
                }
                set(later, 0_usize, new);
                return;
            }
            self.coarsen(cells);
        }
    }

    /// Gives up a bit in the octave where that frees the most cells for the least harm. The cells are
    /// more than the octaves, so one has two.
    #[cold]
    fn coarsen(&mut self, cells: &mut VecView<Group>) {
        let mut octaves = [(0.0_f32, 0.0_f32); OCTAVES];
        for group in cells.iter() {
            let (cells, units) = &mut octaves[octave_of(group.cell)];
            (*cells, *units) = (*cells + 1.0, *units + group.weight);
        }
        let mut best = (0, 0.0);
        for (index, (&(cells, units), bits)) in octaves.iter().zip(self.merged_bits).enumerate() {
            let gain = cells / (Real::sqrt(units) * (1_u32 << (bits % 32)) as f32);
            if cells > 1.0 && gain > best.1 {
                best = (index, gain);
            }
        }
        self.merged_bits[best.0 % OCTAVES] += 1;
        self.renumber(cells);
    }

    /// Merges the neighbours that now have one number.
    fn renumber(&self, cells: &mut VecView<Group>) {
        let mut kept: usize = 0;
        for index in 0..cells.len() {
            let Some(&group) = cells.get(index) else { break };
            let group = Group { cell: self.coarse(group.cell), ..group };
            match cells.get_mut(kept.wrapping_sub(1)).filter(|last| last.cell == group.cell) {
                Some(last) => pool(last, &group),
                None => {
                    set(cells, kept, group);
                    kept += 1;
                }
            }
        }
        cells.truncate(kept);
    }

    fn is_possible(&self, cells: &[Group]) -> bool {
        let is_cell = |group: &Group| {
            group.cell == self.coarse(group.cell)
                && group.cell >> CELL_BITS < OCTAVES as u32
                && group.weight >= 1.0
                && self.bins.place_checked(0, group.estimate, group.se).is_ok()
        };
        self.bins.is_possible()
            && self.merged_bits.iter().all(|&bits| bits <= CELL_BITS)
            && self.ln_se.total().abs() <= 104.0 * self.count as f32
            && self.ln_se.remainder().is_finite()
            && cells.iter().all(is_cell)
            && cells.is_sorted_by(|a, b| a.cell < b.cell)
            && cells.iter().map(|group| group.weight).sum::<f32>() == self.count as f32
            && self.count <= MOST_UNITS
    }
}

/// Merges two cells by their precisions, which is exact for units that share one true value.
///
/// The cell scatters less than its units did, in estimate and in precision. Its squared standard error
/// gives up what is lost, so that the population keeps its variance.
#[inline(never)]
fn pool(cell: &mut Group, other: &Group) {
    cell.weight += other.weight;
    let (share, ratio) =
        (other.weight / cell.weight, (cell.se / other.se).at_most(1e3).at_least(1e-3));
    let (own, theirs) = (1.0 - share, share * ratio * ratio);
    let (precision, gap) = (own + theirs, other.estimate - cell.estimate);
    cell.estimate += theirs / precision * gap;
    let (apart, unlike) = (gap / cell.se, (ratio * ratio - 1.0) / precision);
    let lost = own * share * (precision * apart * apart + 0.5 * unlike * unlike);
    cell.se *= Real::sqrt((1.0 - lost.at_most(0.75 * own.at_most(share))) / precision);
}

fn octave_of(cell: u32) -> usize {
    (cell >> CELL_BITS) as usize % OCTAVES
}

/// The finest cell of a unit that is measured in bins.
///
/// The bits of the estimate and of the standard error are interleaved, so that giving up the lowest
/// always merges neighbours, and keeps the cells in order.
fn cell_of(estimate: f32, se: f32, bins: f32) -> u32 {
    let se = se.at_least(0.5).at_most(32_767.0);
    // A float's leading bits are its logarithm, rounded down.
    let (exponent, quarter) = (se.to_bits() >> 23, se.to_bits() >> 21 & 3);
    let estimate = estimate.at_least(-8.0 * se).at_most(bins + 8.0 * se);
    let eighths = (8.0 * estimate / f32::from_bits(exponent << 23) + 2_097_152.0) as u32;
    let low = (eighths & 3) | (quarter & 1) << 2 | (eighths & 4) << 1 | (quarter & 2) << 3;
    (exponent - 126) << CELL_BITS | eighths >> 3 << 5 | low
}
