//! Mix-SQP and shrinkage.

use crate::likelihood::{BayesletBins, BayesletMeasurements, BayesletRows};
use crate::memory::{State, array, array_mut, given, output};
use crate::status::{BayesletStatus, Result};
use bayeslet_core::mixture::{self, Group, Likelihood, Outcome, Settings, Shrunk, Solver, Status};
use core::mem::MaybeUninit;

/// A term of BAYESLET_NPMLE_FLOATS.
pub const BAYESLET_FLOATS_PER_BIN: usize = 14;
/// A term of BAYESLET_NPMLE_FLOATS.
pub const BAYESLET_FLOATS_PER_ATOM: usize = 5;
/// A term of BAYESLET_NPMLE_FLOATS.
pub const BAYESLET_FLOATS_PER_PAIR: usize = 2;

const GROUPS_PER_BIN: usize = 2;

/// The solver's floats, then one float for each two indices, then the groups.
const fn floats_needed(bins: usize, atoms: usize) -> usize {
    let groups = bins.saturating_mul(GROUPS_PER_BIN * size_of::<Group>() / size_of::<f32>());
    Solver::<f32>::floats_needed(bins, atoms).saturating_add(atoms).saturating_add(groups)
}

// cbindgen copies only literals into the header.
const _: () = {
    let per_atom = BAYESLET_FLOATS_PER_ATOM + BAYESLET_FLOATS_PER_PAIR * 100;
    assert!(floats_needed(1009, 100) == BAYESLET_FLOATS_PER_BIN * 1009 + per_atom * 100);
    assert!(align_of::<Group>() == align_of::<f32>());
};

/// Mix-SQP: finds the weights on bins that make the data most likely.
#[repr(C)]
pub struct BayesletNpmle {
    opaque: MaybeUninit<[usize; 32]>,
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
}

impl Npmle {
    fn solver(&mut self) -> Result<Solver<'_>> {
        let Self { workspace, bins, atoms, .. } = *self;
        let floats = Solver::<f32>::floats_needed(bins, atoms);
        // SAFETY: `bayeslet_npmle_init` checked that the three parts fit in the workspace, which the
        // caller keeps for this solver. Any bytes are valid indices and groups.
        let (floats, indices, groups) = unsafe {
            (
                array_mut(workspace, floats)?,
                array_mut(workspace.add(floats).cast(), 2 * atoms)?,
                array_mut(workspace.add(floats + atoms).cast(), GROUPS_PER_BIN * bins)?,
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
    State::init(npmle, || {
        // SAFETY: the header's rule for pointers.
        if unsafe { array_mut(workspace, length) }?.len() < floats_needed(bins, atoms) || atoms == 0
        {
            return Err(BayesletStatus::WorkspaceTooSmall);
        }
        Ok(Npmle { state: mixture::State::new(), workspace, bins, atoms })
    })
}

fn start(
    npmle: Option<&mut BayesletNpmle>,
    data: Result<impl Likelihood>,
    settings: Option<&BayesletSettings>,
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
        Ok(State::get_mut(npmle)?.solver()?.start(&data, start, settings)?)
    })
}

fn step(
    npmle: Option<&mut BayesletNpmle>,
    data: Result<impl Likelihood>,
    outcome: Option<&mut BayesletOutcome>,
) -> BayesletStatus {
    output(outcome, || {
        Ok(State::get_mut(npmle)?.solver()?.step(&data?)?.map(Into::into).unwrap_or_default())
    })
}

/// Checks all of the measurements, and gets ready to step.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_npmle_start(
    npmle: Option<&mut BayesletNpmle>,
    measurements: Option<&BayesletMeasurements>,
    settings: Option<&BayesletSettings>,
) -> BayesletStatus {
    start(npmle, given(measurements).and_then(BayesletMeasurements::to_core), settings)
}

/// Does a bounded piece of work. Call it, with the same measurements, while the outcome's
/// progress is BAYESLET_PROGRESS_RUNNING.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_npmle_step(
    npmle: Option<&mut BayesletNpmle>,
    measurements: Option<&BayesletMeasurements>,
    outcome: Option<&mut BayesletOutcome>,
) -> BayesletStatus {
    step(npmle, given(measurements).and_then(BayesletMeasurements::to_core), outcome)
}

/// As `bayeslet_npmle_start`, for the caller's own likelihoods.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_npmle_start_rows(
    npmle: Option<&mut BayesletNpmle>,
    rows: Option<&BayesletRows>,
    settings: Option<&BayesletSettings>,
) -> BayesletStatus {
    start(npmle, given(rows).and_then(BayesletRows::to_core), settings)
}

/// As `bayeslet_npmle_step`, for the caller's own likelihoods.
#[unsafe(no_mangle)]
pub extern "C" fn bayeslet_npmle_step_rows(
    npmle: Option<&mut BayesletNpmle>,
    rows: Option<&BayesletRows>,
    outcome: Option<&mut BayesletOutcome>,
) -> BayesletStatus {
    step(npmle, given(rows).and_then(BayesletRows::to_core), outcome)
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

/// The posterior of a unit's true value, if the population has `count` weights on these bins.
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
        let Shrunk { mean, sd, lower, upper } =
            bins.to_core()?.shrink(estimate, standard_error, weights, level)?;
        Ok(BayesletShrunk { mean, sd, lower, upper })
    })
}
