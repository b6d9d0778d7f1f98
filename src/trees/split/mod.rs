//! Finds a leaf's best split in its histogram.
//!
//! The `splitter` gives each thread a `scanner`, which tries every column's `thresholds` or sets of
//! `categories` by the `criterion`. The best one's `info` becomes the `decision` of a node.

mod categories;
mod criterion;
mod decision;
mod gain_bound;
mod info;
mod scan;
mod scanner;
mod splitter;
mod thresholds;

pub use criterion::Criterion;
pub use decision::Decision;
pub use info::{Best, SplitInfo, gain};
pub use scan::Scan;
pub use scanner::{LeafSearch, Search};
pub use splitter::Splitter;
