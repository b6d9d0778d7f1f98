//! What a linear solver refuses before it starts.

use crate::error::{Error, ErrorCode, Result};
use crate::learner::Problem;
use crate::limits::{self, MAX_MODEL_BYTES};
use crate::loss::Loss;
use crate::model::Slots;
use crate::options::Algorithm;

/// About what a weight that is not zero takes in a model file.
const BYTES_PER_WEIGHT: usize = 22;

/// Refuses what the algorithm cannot train, and a model too large.
pub fn check(Problem { options, loss, training, .. }: &Problem<'_>) -> Result<()> {
    let algorithm = options.algorithm();
    if !loss.is_smooth() && !matches!(algorithm, Algorithm::Sgd | Algorithm::Adagrad) {
        let name = loss.name();
        let message = format!(
            "`{algorithm}` needs a loss with curvature, and `{name}` has none. Use `sgd` or `adagrad`."
        );
        return Err(Error::new(ErrorCode::UnsupportedLoss, message).settled_by("algorithm"));
    }
    let slots = Slots::new(training.frame.kinds()).first(training.frame.features());
    let most = MAX_MODEL_BYTES / BYTES_PER_WEIGHT;
    if options.l1() == 0.0 && slots.saturating_mul(loss.scores()) > most {
        let remedy = "It could not be saved. Use fewer features or `bits`, or set `l1` above 0.";
        return Err(limits::exceeded("The linear model", most, "weights", remedy));
    }
    Ok(())
}
