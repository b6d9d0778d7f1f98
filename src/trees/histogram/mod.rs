//! Histograms: the sums of a leaf's gradients, Hessians and rows in each bin of each column.
//!
//! Only the smaller child of a split is summed from its rows. Its sibling's histogram is the
//! parent's less its own.

mod dense;
mod group;
mod leaf_rows;
mod running;

pub use dense::DenseBuilder;
pub use group::Group;
pub use leaf_rows::LeafRows;
pub use running::{cumulate, of_bin};

use super::sums::Sums;

/// The running sums of each group's bins.
pub type Histogram = Vec<Vec<Sums>>;
