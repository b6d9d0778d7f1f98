//! Trees that go on with new rows, towards the model that all rows together would give.
//!
//! No earlier row is kept. Each leaf has the sum of its rows' Hessians, which is how firmly they
//! hold it. A batch then goes through these steps:
//!
//! | Module | Job |
//! | --- | --- |
//! | `classes` | Trees for a new class, against rows drawn from each feature's `marginals` |
//! | `stumps` | A split for each new level, word or range, where no earlier row has a say |
//! | `refit` | Boosting again through every tree, with `stand_ins` for the earlier rows |
//! | `learner` | New trees for what is clearly left, which count for the batch's share |
//! | `prune` | The added trees that do least make room for the others |

mod classes;
mod hessians;
mod learner;
mod marginals;
mod prune;
mod refit;
mod stand_ins;
mod stumps;

pub use classes::add_class;
pub use hessians::scale_hessians;
pub use learner::Incremental;
pub use marginals::marginals;
pub use refit::refit;
pub use stumps::{Novelty, add_stumps, is_stump};
