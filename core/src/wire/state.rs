//! The running summaries as records. Each keeps every bit, so a restored one goes on as if unbroken.

use super::record::most::{COUNT, FLOAT, TAG, VALUE};
use super::record::{Body, Kind, whole};
use crate::precision::{Intervals, Plain, Readings, RunMeans, Runs, Specimens, Watch};

const SUM: usize = 2 * FLOAT;
const STEP: usize = TAG + FLOAT;
const ORIGIN: usize = VALUE + TAG;
const SQUARES: usize = FLOAT + SUM;
const MOMENTS: usize = COUNT + SUM + SQUARES;
const WITHIN: usize = TAG + STEP + 2 * COUNT + 2 * SQUARES + 6 * COUNT;
const OCTAVES: usize = COUNT + FLOAT + SUM + TAG + 32 * (FLOAT + SUM);
const COURSE: usize = SQUARES + SUM;

/// Its record is what that of [`Readings`] was in version 1, so each opens the other's.
impl Body for Plain {
    const KIND: Kind = Kind::Readings;
    const VERSION: u8 = 1;
    const MAX_BODY_BYTES: usize = ORIGIN + MOMENTS;

    fn migrate(body: &[u8]) -> Option<Self> {
        postcard::take_from_bytes(body).ok().map(|(plain, _octaves)| plain)
    }
}

impl Body for Readings {
    const KIND: Kind = Kind::Readings;
    const MAX_BODY_BYTES: usize = Plain::MAX_BODY_BYTES + OCTAVES;

    fn migrate(body: &[u8]) -> Option<Self> {
        whole::<Plain>(body).map(Self::from)
    }
}

impl<const N: usize> Body for Intervals<N> {
    const KIND: Kind = Kind::Intervals;
    const MAX_BODY_BYTES: usize = (ORIGIN + STEP + COUNT + (MOMENTS + SQUARES + 2 * SUM))
        + (COUNT + N * (2 * FLOAT + COUNT))
        + Readings::MAX_BODY_BYTES;

    fn migrate(body: &[u8]) -> Option<Self> {
        whole(body).map(Self::unordered)
    }
}

impl Body for Specimens {
    const KIND: Kind = Kind::Specimens;
    const MAX_BODY_BYTES: usize = WITHIN + TAG + 24 * (5 + COUNT);
}

impl<const SIZES: usize> Body for Runs<SIZES> {
    const KIND: Kind = Kind::Runs;
    const VERSION: u8 = 1;
    const MAX_BODY_BYTES: usize = ORIGIN + WITHIN + COUNT + SIZES * (COUNT + MOMENTS);
}

impl Body for Watch {
    const KIND: Kind = Kind::Watch;
    const MAX_BODY_BYTES: usize = (STEP + Readings::MAX_BODY_BYTES + 8 * VALUE)
        + (COURSE + FLOAT + 2 * TAG)
        + (WITHIN + VALUE + FLOAT)
        + (Plain::MAX_BODY_BYTES + TAG + 12 * VALUE);

    fn migrate(body: &[u8]) -> Option<Self> {
        whole(body).map(Self::unordered)
    }
}

impl Body for RunMeans {
    const KIND: Kind = Kind::RunMeans;
    const MAX_BODY_BYTES: usize = Plain::MAX_BODY_BYTES + VALUE + COURSE;
}
