//! Reads cells whose column a model has already typed. Nothing is detected here, so this is all of
//! reading that the small predictor needs.

mod column;
mod conform;
#[cfg(any(test, not(feature = "trainer")))]
mod rows;

pub use conform::conform;
#[cfg(any(test, not(feature = "trainer")))]
pub use rows::KnownRows;
