//! What a job takes from the model in `init`: its options, and its `classes` with any new ones.
//!
//! The rows' `fingerprint` shows whether the model has learned from them, so that a solver resumes.

mod classes;
mod fingerprint;

pub use classes::loss_and_classes;
pub use fingerprint::fingerprint;

use crate::error::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::model::Model;
use crate::options::{Family, TrainOptions};

/// The options, with whatever `init` had for those that are left out.
pub fn inherit(given: &TrainOptions, init: &Model) -> Result<TrainOptions> {
    let earlier = init.options();
    let mut options = given.inheriting(earlier)?;
    options.loss.get_or_insert(init.loss.name());
    let algorithm = options.algorithm();
    if algorithm.family() == Family::Linear && !init.scorer.trees().is_empty() {
        let message = format!(
            "The model in `init` has trees, which `{algorithm}` cannot go on from. Use `gbdt` or \
             `goss`, or train afresh."
        );
        return Err(Error::new(ErrorCode::InvalidOption, message).settled_by("algorithm"));
    }
    let crossed = |options: &TrainOptions| options.interactions.clone().unwrap_or_default();
    if options.bits() != earlier.bits() || crossed(&options) != crossed(earlier) {
        let message = "With `init`, the model's encoding is kept, so `bits` and `interactions` \
                       cannot change. Leave them out, or train afresh.";
        return Err(Error::new(ErrorCode::InvalidOption, message).settled_by("init"));
    }
    Ok(options)
}

/// Training takes at least one step, so it can end behind the model that it went on from.
pub fn against_start(before: f64, loss: f64) -> Option<Warning> {
    let message = "The model in `init` has a lower loss on the validation rows than this one. Keep \
                   that model, or go on with other rows or settings.";
    let is_worse = loss - before > 1e-4 * before.abs();
    is_worse.then(|| Warning::new(WarningCode::WorseThanInit, message).settled_by("init"))
}
