//! A prior table on its way to a device, and in its flash.

use heapless::Vec;
use serde::{Deserialize, Serialize};

use super::Error;
use super::record::most::{FLOAT, TAG};
use super::record::{Body, Kind};
use crate::precision::{Prior, Scale, Table};

/// A prior for sigma that owns its [`Table`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct SigmaPrior {
    scale: Scale,
    first: f32,
    step: f32,
    ln_density: Vec<f32, { SigmaPrior::MAX_VALUES }>,
}

impl SigmaPrior {
    /// The most values that a table on the wire may have.
    pub const MAX_VALUES: usize = 64;

    /// Copies a table for the sigma of a model on `scale`.
    pub fn new(scale: Scale, table: Table<'_>) -> Result<Self, Error> {
        let ln_density = Vec::from_slice(table.ln_density).map_err(|_| Error::Invalid)?;
        let prior = Self { scale, first: table.first, step: table.step, ln_density };
        if prior.is_valid() { Ok(prior) } else { Err(Error::Invalid) }
    }

    /// The scale of the readings that it was learnt from. It means nothing on the other.
    pub const fn scale(&self) -> Scale {
        self.scale
    }

    /// The table, for [`Prior::Table`].
    pub fn table(&self) -> Table<'_> {
        Table { first: self.first, step: self.step, ln_density: &self.ln_density }
    }
}

impl Body for SigmaPrior {
    const KIND: Kind = Kind::SigmaPrior;
    const VERSION: u8 = 1;
    const MAX_BODY_BYTES: usize = TAG + 2 * FLOAT + 1 + Self::MAX_VALUES * FLOAT;

    fn is_valid(&self) -> bool {
        Prior::Table(self.table()).check().is_ok()
    }
}
