//! What a population says of each unit.

/// The posterior of one unit's true value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct UnitSummary {
    /// The shrunk estimate.
    pub mean: f64,
    /// The standard deviation.
    pub sd: f64,
    /// The lower end of the central interval.
    pub lower: f64,
    /// The upper end of the central interval.
    pub upper: f64,
    /// The local false sign rate: the lesser of P(value ≤ 0) and P(value ≥ 0).
    pub lfsr: f64,
}
