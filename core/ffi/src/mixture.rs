//! Mix-SQP and shrinkage.

use crate::likelihood::{BayesletBins, BayesletMeasurements, BayesletRows};
use crate::memory::{State, array, array_mut, given, output};
use crate::status::{BayesletStatus, Result};
use bayeslet_core::mixture::{self, Group, Likelihood, Outcome, Settings, Shrunk, Solver, Status};
use core::mem::MaybeUninit;

/// A term of BAYESLET_NPMLE_FLOATS.
pub const BAYESLET_FLOATS_PER_BIN: usize = 14;
/// A term of BAYESLET_STREAM_FLOATS.
pub const BAYESLET_STREAM_FLOATS_PER_BIN: usize = 6;
/// A term of BAYESLET_NPMLE_FLOATS.
pub const BAYESLET_FLOATS_PER_ATOM: usize = 5;
/// A term of BAYESLET_NPMLE_FLOATS.
pub const BAYESLET_FLOATS_PER_PAIR: usize = 2;

const GROUPS_PER_BIN: usize = 2;

/// The solver's floats, then one float for each two indices, then the groups.
const fn floats_needed(bins: usize, atoms: usize, groups: usize) -> usize {
    let groups = groups.saturating_mul(size_of::<Group>() / size_of::<f32>());
    Solver::<f32>::floats_needed(bins, atoms).saturating_add(atoms).saturating_add(groups)
}

// cbindgen copies only literals into the header.
const _: () = {
    let per_atom = BAYESLET_FLOATS_PER_ATOM + BAYESLET_FLOATS_PER_PAIR * 100;
    let with_groups = floats_needed(1009, 100, GROUPS_PER_BIN * 1009);
    assert!(with_groups == BAYESLET_FLOATS_PER_BIN * 1009 + per_atom * 100);
    assert!(floats_needed(1009, 100, 0) == BAYESLET_STREAM_FLOATS_PER_BIN * 1009 + per_atom * 100);
    assert!(align_of::<Group>() == align_of::<f32>());
};

/// Mix-SQP: finds the weights on bins that make the data most likely.
#[repr(C)]
pub struct BayesletNpmle {
    opaque: MaybeUninit<[usize; 44]>,
}

// SAFETY: it is only opaque words.
unsafe impl State for BayesletNpmle {
    type Value = Npmle;
}

pub struct Npmle {
    state: mixture::State,
    workspace: *mut f32,
    bins: usize,
    atoms: usize,
    groups: usize,
}

impl Npmle {
    /// # Safety
    /// `workspace` is null, or valid for `length` floats that only this solver uses.
    pub unsafe fn new(
        (bins, atoms, groups): (usize, usize, usize),
        workspace: *mut f32,
        length: usize,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        if unsafe { array_mut(workspace, length) }?.len() < floats_needed(bins, atoms, groups)
            || atoms == 0
        {
            return Err(BayesletStatus::WorkspaceTooSmall);
        }
        Ok(Self { state: mixture::State::new(), workspace, bins, atoms, groups })
    }

    pub fn solver(&mut self) -> Result<Solver<'_>> {
        let Self { workspace, bins, atoms, groups, .. } = *self;
        let floats = Solver::<f32>::floats_needed(bins, atoms);
        // SAFETY: `new` checked that the three parts fit in the workspace, which the
        // caller keeps for this solver. Any bytes are valid indices and groups.
        let (floats, indices, groups) = unsafe {
            (
                array_mut(workspace, floats)?,
                array_mut(workspace.add(floats).cast(), 2 * atoms)?,
                array_mut(workspace.add(floats + atoms).cast(), groups)?,
            )
        };
        Ok(Solver::new(&mut self.state, (bins, atoms), floats, indices, groups)?)
    }
}

/// When the solver stops, and where it starts. All zeros gives the defaults.
#[repr(C)]
pub struct BayesletSettings {
    /// The KKT gap that counts as converged; 0 for 1e-5.
    tolerance: f32,
    /// The most passes over the data; 0 for 200.
    max_iterations: u32,
    /// A weight for each bin to start from, outside the workspace; null for none.
    start: *const f32,
}

/// Where the solver stands.
#[repr(u32)]
#[derive(Default)]
pub enum BayesletProgress {
    /// It needs more steps.
    #[default]
    Running,
    /// The KKT gap over all bins is within the tolerance.
    Converged,
    /// The iterations ran out.
    IterationLimit,
    /// More bins need weight than `atoms` allows.
    WorkingSetFull,
}

/// How good the solver's weights are. The figures come with the last step.
#[repr(C)]
#[derive(Default)]
pub struct BayesletOutcome {
    progress: BayesletProgress,
    log_likelihood: f32,
    /// Over all bins. No weights can raise the log-likelihood by more than this for each unit.
    kkt_gap: f32,
    iterations: u32,
}

impl From<Outcome> for BayesletOutcome {
    fn from(Outcome { status, log_likelihood, kkt_gap, iterations }: Outcome) -> Self {
        let progress = match status {
            Status::Converged => BayesletProgress::Converged,
            Status::IterationLimit => BayesletProgress::IterationLimit,
            Status::WorkingSetFull => BayesletProgress::WorkingSetFull,
        };
        Self { progress, log_likelihood, kkt_gap, iterations }
    }
}

/// Sets a solver up for at most `bins` bins, with `atoms` of them in play at once: twice as many
/// as will end up with weight is ample. It keeps `workspace`, whose `length` must be at least
/// BAYESLET_NPMLE_FLOATS(bins, atoms).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_npmle_init(
    npmle: Option<&mut BayesletNpmle>,
    bins: usize,
    atoms: usize,
    workspace: *mut f32,
    length: usize,
) -> BayesletStatus {
    let sizes = (bins, atoms, bins.saturating_mul(GROUPS_PER_BIN));
    // SAFETY: the header's rule for pointers.
    State::init(npmle, || unsafe { Npmle::new(sizes, workspace, length) })
}

/// The core's `start`, or its `start_lazily`.
type Start<'a, D> =
    fn(&mut Solver<'a>, &D, Option<&[f32]>, Settings) -> core::result::Result<(), mixture::Error>;

#[inline(always)]
pub fn start<'a, D: Likelihood>(
    npmle: Option<&'a mut BayesletNpmle>,
    data: Result<D>,
    settings: Option<&BayesletSettings>,
    how: Start<'a, D>,
) -> BayesletStatus {
    BayesletStatus::of(|| {
        let (data, &BayesletSettings { tolerance, max_iterations, start }) =
            (data?, given(settings)?);
        let mut settings = Settings::DEFAULT;
        if tolerance != 0.0 {
            settings.tolerance = tolerance;
        }
        if max_iterations != 0 {
            settings.max_iterations = max_iterations;
        }
        // SAFETY: the header's rule for pointers.
        let start =
            (!start.is_null()).then(|| unsafe { array(start, data.columns()) }).transpose()?;
        Ok(how(&mut State::get_mut(npmle)?.solver()?, &data, start, settings)?)
    })
}

/// One step: within so many `instructions`, if they are given.
#[inline(always)]
pub fn step(
    npmle: Option<&mut BayesletNpmle>,
    data: Result<impl Likelihood>,
    instructions: Option<u32>,
    outcome: Option<&mut BayesletOutcome>,
) -> BayesletStatus {
    output(outcome, || {
        let mut solver = State::get_mut(npmle)?.solver()?;
        let outcome = match instructions {
            Some(instructions) => solver.step_within(&data?, instructions),
            None => solver.step(&data?),
        };
        Ok(outcome?.map(Into::into).unwrap_or_default())
    })
}

/// Checks all of the measurements, and gets ready to step.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_npmle_start(
    npmle: Option<&mut BayesletNpmle>,
    measurements: Option<&BayesletMeasurements>,
    settings: Option<&BayesletSettings>,
) -> BayesletStatus {
    start(
        npmle,
        given(measurements).and_then(BayesletMeasurements::to_core),
        settings,
        Solver::start,
    )
}

/// Does a bounded piece of work. Call it, with the same measurements, while the outcome's
/// progress is BAYESLET_PROGRESS_RUNNING.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_npmle_step(
    npmle: Option<&mut BayesletNpmle>,
    measurements: Option<&BayesletMeasurements>,
    outcome: Option<&mut BayesletOutcome>,
) -> BayesletStatus {
    step(npmle, given(measurements).and_then(BayesletMeasurements::to_core), None, outcome)
}

/// As `bayeslet_npmle_start`, in a time that does not grow with the units. The first steps then
/// check them, and give the error if there is one.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_npmle_start_lazily(
    npmle: Option<&mut BayesletNpmle>,
    measurements: Option<&BayesletMeasurements>,
    settings: Option<&BayesletSettings>,
) -> BayesletStatus {
    start(
        npmle,
        given(measurements).and_then(BayesletMeasurements::to_core),
        settings,
        Solver::start_lazily,
    )
}

/// As `bayeslet_npmle_step`, with as much work as a Cortex-M4F does within about so many
/// `instructions`, but always some.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_npmle_step_within(
    npmle: Option<&mut BayesletNpmle>,
    measurements: Option<&BayesletMeasurements>,
    instructions: u32,
    outcome: Option<&mut BayesletOutcome>,
) -> BayesletStatus {
    step(
        npmle,
        given(measurements).and_then(BayesletMeasurements::to_core),
        Some(instructions),
        outcome,
    )
}

/// As `bayeslet_npmle_start`, for the caller's own likelihoods.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_npmle_start_rows(
    npmle: Option<&mut BayesletNpmle>,
    rows: Option<&BayesletRows>,
    settings: Option<&BayesletSettings>,
) -> BayesletStatus {
    start(npmle, given(rows).and_then(BayesletRows::to_core), settings, Solver::start)
}

/// As `bayeslet_npmle_step`, for the caller's own likelihoods.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_npmle_step_rows(
    npmle: Option<&mut BayesletNpmle>,
    rows: Option<&BayesletRows>,
    outcome: Option<&mut BayesletOutcome>,
) -> BayesletStatus {
    step(npmle, given(rows).and_then(BayesletRows::to_core), None, outcome)
}

/// Copies out the best weights so far, one for each bin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_npmle_weights(
    npmle: Option<&mut BayesletNpmle>,
    weights: *mut f32,
    capacity: usize,
) -> BayesletStatus {
    BayesletStatus::of(|| {
        // SAFETY: the header's rule for pointers.
        let (solver, room) =
            (State::get_mut(npmle)?.solver()?, unsafe { array_mut(weights, capacity) }?);
        let best = solver.weights();
        if best.is_empty() {
            return Err(BayesletStatus::NotStarted);
        }
        room.get_mut(..best.len()).ok_or(BayesletStatus::LengthMismatch)?.copy_from_slice(best);
        Ok(())
    })
}

/// The posterior of a unit's true value.
#[repr(C)]
pub struct BayesletShrunk {
    mean: f32,
    sd: f32,
    lower: f32,
    upper: f32,
}

impl From<Shrunk> for BayesletShrunk {
    fn from(Shrunk { mean, sd, lower, upper }: Shrunk) -> Self {
        Self { mean, sd, lower, upper }
    }
}

/// The posterior of a unit's true value, if the population has `count` weights on these bins.
/// Under a plain NPMLE's weights its intervals are too narrow; `bayeslet_population_shrink`'s are not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bayeslet_shrink(
    bins: BayesletBins,
    weights: *const f32,
    count: usize,
    estimate: f32,
    standard_error: f32,
    level: f32,
    shrunk: Option<&mut BayesletShrunk>,
) -> BayesletStatus {
    output(shrunk, || {
        // SAFETY: the header's rule for pointers.
        let weights = unsafe { array(weights, count) }?;
        Ok(bins.to_core()?.shrink(estimate, standard_error, weights, level)?.into())
    })
}
