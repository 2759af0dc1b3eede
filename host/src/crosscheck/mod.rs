//! The crosscheck module.
