//! One versioned format for saved state, telemetry and prior tables.
//!
//! A *record* is a header, a [postcard](https://docs.rs/postcard) body and a CRC. [`save`] writes
//! one and [`restore`] reads one. On a serial line a record travels in a COBS *frame*:
//! [`write_frame`] sends it, and a [`Receiver`] picks it out of the bytes that arrive.
//!
//! ```
//! use bayeslet_core::precision::Readings;
//! use bayeslet_core::wire::{self, Record, Sender};
//!
//! let mut readings = Readings::new();
//! readings.push(4.0)?;
//!
//! let mut page = [0xff; Readings::MAX_BYTES];
//! wire::save(&readings, &mut page)?;
//! assert_eq!(wire::restore::<Readings>(&page)?, readings);
//!
//! let mut uart = Vec::new();
//! Sender::new(1042, 0).send(&readings, None, |byte| uart.push(byte))?;
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
//!
//! `docs/wire-format.md` gives every byte.

mod digest;
mod error;
mod frame;
mod health;
mod mixture;
mod page;
mod prior;
mod record;
mod state;
mod telemetry;

pub use crate::mixture::FittedPopulation;
pub use digest::Digest;
pub use error::Error;
pub use frame::{Receiver, write_frame};
pub use health::{Flags, Health};
pub use prior::SigmaPrior;
pub use record::{Record, VERSION, restore, restore_with, save};
pub use telemetry::{Brief, Estimate, Sender, Telemetry};
