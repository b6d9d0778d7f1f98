//! What a linear solver refuses before it starts.

use crate::error::{Error, ErrorCode, Result};
use crate::learner::Problem;
use crate::limits::{self, MAX_LINEAR_SCORES, MAX_LINEAR_WEIGHTS, MAX_PATH_WEIGHTS};
use crate::loss::Loss;
use crate::model::Slots;
use crate::options::Algorithm;

/// Refuses a loss that the algorithm cannot train, and a job that could not fit or be saved.
pub fn check(Problem { options, loss, training, .. }: &Problem<'_>) -> Result<()> {
    let (algorithm, frame) = (options.algorithm(), training.frame);
    if !loss.is_smooth() && !matches!(algorithm, Algorithm::Sgd | Algorithm::Adagrad) {
        let name = loss.name();
        let message = format!(
            "`{algorithm}` needs a loss with curvature, and `{name}` has none. Use `sgd` or `adagrad`."
        );
        return Err(Error::new(ErrorCode::UnsupportedLoss, message).settled_by("algorithm"));
    }
    let weights = Slots::new(frame.kinds()).first(frame.features()).saturating_mul(loss.scores());
    if let Some(name) = options.searched().filter(|_| weights > MAX_PATH_WEIGHTS) {
        let remedy = format!("Leave out `{name}: \"cv\"`: `auto` also searches for a penalty.");
        return Err(limits::exceeded("The path's model", MAX_PATH_WEIGHTS, "weights", &remedy));
    }
    if weights > MAX_LINEAR_WEIGHTS {
        let remedy = "Use fewer features (of hashed ones, fewer `bits`), or the algorithm `auto`, which \
                      keeps only the weights that many classes need.";
        return Err(limits::exceeded("The linear model", MAX_LINEAR_WEIGHTS, "weights", remedy));
    }
    if frame.rows().saturating_mul(loss.scores()) > MAX_LINEAR_SCORES {
        let (unit, remedy) = ("scores (rows times classes)", "Use fewer rows or classes.");
        return Err(limits::exceeded("The linear fit", MAX_LINEAR_SCORES, unit, remedy));
    }
    Ok(())
}
