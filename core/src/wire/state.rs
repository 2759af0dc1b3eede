//! The running summaries as records. Each keeps every bit, so a restored one goes on as if unbroken.

use super::record::most::{COUNT, FLOAT, TAG, VALUE};
use super::record::{Body, Kind};
use crate::precision::{Intervals, Readings, Runs, Specimens, Watch};

const SUM: usize = 2 * FLOAT;
const STEP: usize = TAG + FLOAT;
const ORIGIN: usize = VALUE + TAG;
const SQUARES: usize = FLOAT + SUM;
const MOMENTS: usize = COUNT + SUM + SQUARES;
const WITHIN: usize = TAG + STEP + 2 * COUNT + 2 * SQUARES + 6 * COUNT;

impl Body for Readings {
    const KIND: Kind = Kind::Readings;
    const MAX_BODY_BYTES: usize = ORIGIN + MOMENTS;
}

impl<const N: usize> Body for Intervals<N> {
    const KIND: Kind = Kind::Intervals;
    const MAX_BODY_BYTES: usize =
        ORIGIN + STEP + COUNT + (MOMENTS + SQUARES + 2 * SUM) + COUNT + N * (2 * FLOAT + COUNT);
}

impl Body for Specimens {
    const KIND: Kind = Kind::Specimens;
    const MAX_BODY_BYTES: usize = WITHIN + TAG + 24 * (5 + COUNT);
}

impl<const SIZES: usize> Body for Runs<SIZES> {
    const KIND: Kind = Kind::Runs;
    const MAX_BODY_BYTES: usize = ORIGIN + WITHIN + COUNT + SIZES * (COUNT + MOMENTS);
}

impl Body for Watch {
    const KIND: Kind = Kind::Watch;
    const MAX_BODY_BYTES: usize = (STEP + Readings::MAX_BODY_BYTES + 8 * VALUE)
        + (SQUARES + SUM + FLOAT + 2 * TAG)
        + (WITHIN + VALUE + FLOAT);
}
