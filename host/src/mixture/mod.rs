//! The mixture module.
