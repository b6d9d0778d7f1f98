//! Gradient-boosted trees, grown leaf by leaf on histograms: Friedman (2001), "Greedy function
//! approximation", in the form of Ke et al. (2017), "LightGBM".
//!
//! Each module imports only from those above it.
//!
//! | Module | Job |
//! | --- | --- |
//! | `settings`, `units`, `sums` | The options, and exact sums of gradients and Hessians |
//! | `monotone` | The order that constraints ask of a tree's leaves |
//! | `binning` | Once: each feature's bins, and each row's bin |
//! | `partition`, `rows` | Each row's leaf, and its gradients |
//! | `gradients` | Each round: the loss and its derivatives |
//! | `sampling` | The rows and columns that a tree learns from |
//! | `histogram` | A leaf's sums in each bin |
//! | `split` | The best split of a leaf, from its histogram |
//! | `grower`, `schedule` | One tree, and a round's trees on the threads |
//! | `quantiles` | Leaf values under the quantile loss |
//! | `validation`, `dataset` | What boosting keeps of a problem's frames |
//! | `booster` | The rounds |
//! | `incremental` | Going on with new rows |
//!
//! Rows are held in blocks, which threads take whole. All sums over rows are exact, so no result
//! depends on who added what. Work pauses within a pass over all of the data, and between two
//! splits of a tree.

mod binning;
mod booster;
mod dataset;
mod gradients;
mod grower;
mod histogram;
mod incremental;
mod monotone;
mod partition;
mod quantiles;
mod rows;
mod sampling;
mod schedule;
mod settings;
mod split;
mod sums;
#[cfg(test)]
mod tests;
mod units;
mod validation;

pub use booster::Booster;
pub use dataset::Binned;
pub use incremental::{
    Incremental, Novelty, add_class, add_stumps, is_stump, marginals, refit, scale_hessians,
};
pub use settings::Settings;
