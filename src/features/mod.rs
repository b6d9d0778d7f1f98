//! Table to numbers: the fitted encoder, and the frame of features that it makes of a table.

mod dates;
mod frame;

pub use frame::{FeatureKind, Frame};
