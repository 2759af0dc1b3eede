//! What a fleet of devices says of each one's sigma, and of the next device's.

mod table;

pub use table::{PriorTable, TableError};
