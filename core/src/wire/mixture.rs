//! A fitted population and a stream of results, as records.

use super::record::most::{COUNT, FLOAT, TAG};
use super::record::{Body, Kind};
use crate::mixture::{FittedPopulation, Stream};

impl Body for FittedPopulation {
    const KIND: Kind = Kind::Population;
    const MAX_BODY_BYTES: usize = FLOAT + TAG + Self::MAX_PARTS * 3 * FLOAT;

    fn is_valid(&self) -> bool {
        self.population().check().is_ok()
    }
}

impl<const CELLS: usize> Body for Stream<CELLS> {
    const KIND: Kind = Kind::Stream;
    const MAX_BODY_BYTES: usize =
        (2 * FLOAT + COUNT) + COUNT + 2 * FLOAT + 16 * TAG + COUNT + CELLS * 4 * FLOAT;

    fn is_valid(&self) -> bool {
        self.is_possible()
    }
}
