//! Prediction: what a trained model holds, how it scores rows, and its saved file.

mod forest;
mod linear;
mod scorer;
mod tree;

pub use forest::Forest;
pub use linear::{Linear, Slots};
pub use scorer::Scorer;
pub use tree::{Child, Leaf, Split, Test, Tree};
