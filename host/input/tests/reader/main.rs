//! The reader, on the files that it will meet.

mod generated;
mod kinds;
mod tables;
#[cfg(feature = "workbooks")]
mod workbooks;
