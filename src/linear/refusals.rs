//! What a linear solver refuses before it starts.

use super::certificate::is_smooth;
use crate::error::{Error, ErrorCode, Result};
use crate::learner::Problem;
use crate::limits::{self, MAX_MODEL_BYTES};
use crate::loss::{BuiltinLoss, Loss};
use crate::model::Slots;
use crate::options::{Algorithm, Selector};

/// About what a weight that is not zero takes in a model file.
const BYTES_PER_WEIGHT: usize = 22;

/// Refuses what the algorithm cannot train, options that it would ignore, and a model too large.
pub fn check(Problem { options, loss, training, .. }: &Problem<'_>) -> Result<()> {
    let algorithm = options.algorithm();
    if !is_smooth(loss) && !matches!(algorithm, Algorithm::Sgd | Algorithm::Adagrad) {
        let name = if *loss == BuiltinLoss::Hinge { "hinge" } else { "quantile" };
        let message = format!(
            "`{algorithm}` needs a loss with curvature, and `{name}` has none. Use `sgd` or `adagrad`."
        );
        return Err(Error::new(ErrorCode::UnsupportedLoss, message).settled_by("algorithm"));
    }
    if algorithm == Algorithm::Cg && options.l1() > 0.0 {
        let message = "`cg` needs a smooth objective, so it cannot use `l1`. \
                       Use `cd`, `svrg` or `momentum`, or leave `l1` out.";
        return Err(Error::new(ErrorCode::UnusedOption, message).settled_by("l1"));
    }
    let selector = options.selector();
    if options.top_k.is_some() && !matches!(selector, Selector::Greedy | Selector::Thrifty) {
        let message = format!(
            "The `{selector}` selector visits every feature, so it would ignore `topK`. \
             Use the `greedy` or `thrifty` selector, or leave `topK` out."
        );
        return Err(Error::new(ErrorCode::UnusedOption, message).settled_by("topK"));
    }
    let slots = Slots::new(training.frame.kinds()).first(training.frame.features());
    let most = MAX_MODEL_BYTES / BYTES_PER_WEIGHT;
    if options.l1() == 0.0 && slots.saturating_mul(loss.scores()) > most {
        let remedy = "It could not be saved. Use fewer features or `bits`, or set `l1` above 0.";
        return Err(limits::exceeded("The linear model", most, "weights", remedy));
    }
    Ok(())
}
