//! The reader, on the files that it will meet.

mod kinds;
mod tables;
#[cfg(feature = "workbooks")]
mod workbooks;
