//! A one-dimensional grid of fixed size that places itself under any smooth density.

mod curve;
mod lattice;
mod nodes;
mod panel;
mod placement;
mod survey;

pub use curve::{Curve, MAX_NODES};
pub use lattice::Lattice;
pub use nodes::Nodes;
pub use placement::{Density, FLOOR, Search};
pub use survey::Survey;
