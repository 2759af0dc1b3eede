//! The solver's state, and the memory that it works in.

use super::sqp::Search;
use super::steps::Sweep;
use super::{Error, Group};
use crate::math::Real;
use crate::math::slices::{part, take};

const PER_BIN: usize = 6;
const PER_ATOM: usize = 4;

/// Memory for a [`Solver`] in `f32`, for up to `BINS` bins with `ATOMS` of them in play at once.
///
/// `ATOMS` must hold the bins that end up with weight and a few more; twice as many is ample.
/// `GROUPS` for each bin speed up plain [`Measurements`](super::Measurements); a
/// [`Stream`](super::Stream) needs none.
#[derive(Clone, Debug)]
pub struct Npmle<const BINS: usize, const ATOMS: usize, const GROUPS: usize = 2> {
    state: State,
    per_bin: [[f32; BINS]; PER_BIN],
    per_atom: [[f32; ATOMS]; PER_ATOM],
    per_pair: [[[f32; ATOMS]; ATOMS]; 2],
    indices: [[u16; ATOMS]; 2],
    groups: [[Group; BINS]; GROUPS],
}

impl<const BINS: usize, const ATOMS: usize, const GROUPS: usize> Npmle<BINS, ATOMS, GROUPS> {
    /// All zeros, so that a `static` of it takes no flash.
    pub const fn new() -> Self {
        const { assert!(BINS > 0 && ATOMS > 0 && BINS <= 65_535 && ATOMS <= 65_535) };
        Self {
            state: State::new(),
            per_bin: [[0.0; BINS]; PER_BIN],
            per_atom: [[0.0; ATOMS]; PER_ATOM],
            per_pair: [[[0.0; ATOMS]; ATOMS]; 2],
            indices: [[0; ATOMS]; 2],
            groups: [[Group::EMPTY; BINS]; GROUPS],
        }
    }

    /// The solver, where it was left.
    pub fn solver(&mut self) -> Solver<'_> {
        let floats = [
            self.per_bin.as_flattened_mut(),
            self.per_atom.as_flattened_mut(),
            self.per_pair.as_flattened_mut().as_flattened_mut(),
        ];
        let (indices, groups) = (self.indices.as_flattened_mut(), self.groups.as_flattened_mut());
        Solver::carve(&mut self.state, floats, indices, groups)
    }

    /// The best weights so far, one for each bin; none before the solver starts.
    pub fn weights(&self) -> &[f32] {
        part(&self.per_bin[0], 0, self.state.search.bins)
    }
}

impl<const BINS: usize, const ATOMS: usize, const GROUPS: usize> Default
    for Npmle<BINS, ATOMS, GROUPS>
{
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(feature = "defmt")]
impl<const BINS: usize, const ATOMS: usize, const GROUPS: usize> defmt::Format
    for Npmle<BINS, ATOMS, GROUPS>
{
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "Npmle {{ weights: {} }}", self.weights());
    }
}

/// The part of a [`Solver`] that is not an array.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct State<F = f32> {
    pub(super) search: Search<F>,
    pub(super) sweep: Sweep<F>,
}

impl<F: Real> State<F> {
    /// A solver that has not started.
    pub const fn new() -> Self {
        Self { search: Search::IDLE, sweep: Sweep::IDLE }
    }
}

impl<F: Real> Default for State<F> {
    fn default() -> Self {
        Self::new()
    }
}

/// Mix-SQP on borrowed memory. It is cheap to make again, and goes on where that memory left off.
#[derive(Debug)]
pub struct Solver<'a, F = f32> {
    pub(super) state: &'a mut State<F>,
    /// The best weights so far.
    pub(super) weights: &'a mut [F],
    /// The weights that the pass under way tries.
    pub(super) trial: &'a mut [F],
    pub(super) gradient: &'a mut [F],
    /// What rounding has lost from `gradient`.
    pub(super) gradient_lost: &'a mut [F],
    pub(super) batch_gradient: &'a mut [F],
    pub(super) row: &'a mut [F],
    /// The bins of the working set, in order.
    pub(super) columns: &'a mut [u16],
    pub(super) free: &'a mut [u16],
    /// Four floats for each bin of the working set.
    pub(super) scratch: &'a mut [F],
    pub(super) hessian: &'a mut [F],
    /// A batch's Hessian during a pass, and a factor between passes.
    pub(super) triangle: &'a mut [F],
    pub(super) groups: &'a mut [Group<F>],
}

impl<'a, F: Real> Solver<'a, F> {
    /// The floats that [`new`](Self::new) needs, or `usize::MAX` if they are more.
    pub const fn floats_needed(bins: usize, atoms: usize) -> usize {
        let per_atom = atoms.saturating_mul(2).saturating_add(PER_ATOM);
        bins.saturating_mul(PER_BIN).saturating_add(per_atom.saturating_mul(atoms))
    }

    /// A solver whose sizes are known only at run time; otherwise see [`Npmle`].
    ///
    /// It takes up to `bins` bins with `atoms` of them in play at once, and needs
    /// [`floats_needed`](Self::floats_needed) floats and 2 × `atoms` indices, with any contents.
    /// `groups` may be empty, but about 2 × `bins` of them make [`Measurements`](super::Measurements)
    /// several times faster.
    pub fn new(
        state: &'a mut State<F>,
        (bins, atoms): (usize, usize),
        mut floats: &'a mut [F],
        mut indices: &'a mut [u16],
        groups: &'a mut [Group<F>],
    ) -> Result<Self, Error> {
        if atoms == 0
            || floats.len() < Self::floats_needed(bins, atoms)
            || indices.len() / 2 < atoms
        {
            return Err(Error::Memory);
        }
        let lengths = [PER_BIN * bins, PER_ATOM * atoms, 2 * atoms * atoms];
        let floats = lengths.map(|len| take(&mut floats, len));
        Ok(Self::carve(state, floats, take(&mut indices, 2 * atoms), groups))
    }

    #[inline(never)]
    fn carve(
        state: &'a mut State<F>,
        [mut per_bin, per_atom, mut per_pair]: [&'a mut [F]; 3],
        mut indices: &'a mut [u16],
        groups: &'a mut [Group<F>],
    ) -> Self {
        let (bins, atoms) = (per_bin.len() / PER_BIN, indices.len() / 2);
        Self {
            state,
            weights: take(&mut per_bin, bins),
            trial: take(&mut per_bin, bins),
            gradient: take(&mut per_bin, bins),
            gradient_lost: take(&mut per_bin, bins),
            batch_gradient: take(&mut per_bin, bins),
            row: per_bin,
            columns: take(&mut indices, atoms),
            free: indices,
            scratch: per_atom,
            hessian: take(&mut per_pair, atoms * atoms),
            triangle: per_pair,
            groups,
        }
    }

    /// The best weights so far, one for each bin; none before the solver starts.
    pub fn weights(&self) -> &[F] {
        part(self.weights, 0, self.state.search.bins)
    }
}

#[cfg(feature = "defmt")]
impl<F: Real + defmt::Format> defmt::Format for Solver<'_, F> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "Solver {{ weights: {} }}", self.weights());
    }
}
