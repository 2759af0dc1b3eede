//! From bytes to lines, cells, numbers and units. Nothing here looks at more than one line.

pub(crate) mod cells;
pub(crate) mod lines;
pub(crate) mod number;
pub(crate) mod source;
pub(crate) mod units;
pub(crate) mod words;
