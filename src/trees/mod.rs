//! Boosted trees, grown leaf by leaf on histograms.
//!
//! Once: `columns` chooses each feature's `cuts`, and `bins` sorts the rows into them. The problem is
//! then `binned`, and needs its table no more. Each round: `gradients` of the loss, a `sample` of
//! the rows, which is made `compact` if it is small, and a tree for each score, which `growers`
//! `grow`. For each split, `partition` moves rows to the new leaf, and `search` gives every thread a
//! `scanner`. That adds up the smaller child's `histogram` (see `sweep`) and looks through both
//! children's `thresholds` and `categories` for the next `split`.
//!
//! Rows are held in blocks, which threads take whole. All sums over rows are exact (see `sums`), so
//! no result depends on who added what.

mod binned;
mod bins;
mod block;
mod boost;
mod categories;
mod ceiling;
mod columns;
mod compact;
mod cuts;
mod division;
mod finder;
mod gradients;
mod grow;
mod growers;
mod histogram;
mod partition;
mod refit;
mod rows;
mod sample;
mod scanner;
mod search;
mod settings;
mod source;
mod split;
mod sums;
mod sweep;
#[cfg(test)]
mod tests;
mod thresholds;
mod validation;

pub use binned::Binned;
pub use boost::Booster;
pub use settings::Settings;
