//! The precision module.
