//! Going on from a model.

use crate::error::{Error, ErrorCode, Result};
use crate::model::Model;
use crate::options::{Family, TrainOptions};

/// The options, with whatever `init` had for those that are left out.
pub fn inherit(given: &TrainOptions, init: &Model) -> Result<TrainOptions> {
    let earlier = init.options();
    let options = given.inheriting(earlier)?;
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
