//! What one cell's text can mean. Nothing here looks at any other cell.

pub mod date;
pub mod duration;
pub mod float;
pub mod number;
pub mod unicode;
pub mod word;
