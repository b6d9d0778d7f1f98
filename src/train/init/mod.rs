//! What a job takes from the model in `init`: its options, and its `classes` with any new ones.
//!
//! The rows' `fingerprint` shows whether the model has learned from them, so that a solver resumes.

mod classes;
mod fallback;
mod fingerprint;

pub use classes::loss_and_classes;
pub use fallback::fall_back;
pub use fingerprint::fingerprint;

use crate::error::{Error, ErrorCode, Result};
use crate::model::Model;
use crate::options::{Family, TrainOptions};

/// The options, with whatever `init` had for those that are left out.
pub fn inherit(given: &TrainOptions, init: &Model) -> Result<TrainOptions> {
    let earlier = &settled_options(init);
    let mut options = given.inheriting(earlier)?;
    // A batch cannot judge a penalty for the earlier rows, so the one that they chose stays.
    if let Some(name) = options.searched().filter(|_| options.forget() < 1.0) {
        let path = init.record.path.as_ref().filter(|path| path.is_l1 == (name == "l1"));
        options = options.with_found(path.ok_or_else(|| no_path(name))?.penalty());
    }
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

/// The model's options, with the penalty that it found in place of `"cv"`.
fn settled_options(init: &Model) -> TrainOptions {
    let options = init.options();
    init.penalty().map_or_else(|| options.clone(), |found| options.with_found(found))
}

fn no_path(name: &'static str) -> Error {
    let message = format!(
        "`{name}: \"cv\"` needs all the rows, and the model in `init` has only evidence of its own. \
         Give `{name}` a number, or give all the rows and train afresh."
    );
    Error::new(ErrorCode::InvalidOption, message).settled_by(name)
}
