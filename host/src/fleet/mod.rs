//! What a fleet of devices says of each one's sigma, and of the next device's.
//!
//! ```
//! use bayeslet::fleet::{Device, Fleet, Options, Scale};
//!
//! let sds = [0.11, 0.06, 0.14, 0.09, 0.12, 0.05, 0.10, 0.08, 0.13, 0.07, 0.15, 0.90];
//! let devices = sds.iter().zip(1..).map(|(&sd, id)| Device::new(format!("{id}"), 4, sd));
//! let fleet = Fleet::new(Scale::Linear, devices.collect())?;
//!
//! let analysis = fleet.analyse(&Options { limit: Some(0.3), ..Options::default() }, &|_| {})?;
//! assert_eq!(analysis.over_limit, ["12"]);
//! let json = analysis.prior()?.to_json();
//! # Ok::<(), bayeslet::fleet::Error>(())
//! ```

mod analysis;
mod capture;
mod devices;
mod error;
mod flags;
mod likelihood;
mod prior;
mod recompute;

pub use analysis::{Analysis, Band, DeviceResult, Options};
pub use bayeslet_core::precision::Scale;
pub use capture::{Capture, Source};
pub use devices::{Device, Fleet, forgotten_label};
pub use error::Error;
pub use recompute::{Recomputation, SeriesResult, recompute};

pub use crate::prior_table::{PriorTable, TableError};
