//! A device's own precision.
