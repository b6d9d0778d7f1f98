//! Training takes at least one step, so it can end behind the model that it went on from. Early
//! stopping keeps the best model that it has met, and that one counts among them.

use crate::error::{Warning, WarningCode};
use crate::model::{Model, Record, StopReason};
use crate::options::{EarlyStopping, Family, TrainOptions};
use crate::train::driver::Fit;

/// Warns if the validation loss was lower `before`, and then puts `init` back if that can stand in
/// for the model. Tells whether it did, which leaves the held-out scores to be measured again.
pub fn fall_back(
    model: &mut Model,
    run: &mut Fit,
    (init, before): (&Model, f64),
    options: &TrainOptions,
) -> bool {
    let loss = model.record.held_out.as_ref().map_or(before, |metrics| metrics.loss);
    if loss - before <= 1e-4 * before.abs() {
        return false;
    }
    let obstacle = obstacle(model, init, options);
    let outcome = match obstacle {
        Some(reason) => format!("This one is returned all the same, since {reason}."),
        None => "So that model is kept, and has not learned from these rows. To learn from them \
                 all the same, set `earlyStopping: false`."
            .into(),
    };
    let message =
        format!("The model in `init` has the lower loss on the validation rows. {outcome}");
    model
        .record
        .warnings
        .push(Warning::new(WarningCode::WorseThanInit, message).settled_by("init"));
    if obstacle.is_some() {
        return false;
    }
    let Record { warnings, options: asked, .. } = std::mem::take(&mut model.record);
    let mut options = init.record.options.clone();
    (options.positive, options.threshold) = (asked.positive, asked.threshold);
    options.monotone = asked.monotone;
    let unrecognised = Default::default();
    model.record = Record { warnings, options, unrecognised, ..init.record.clone() };
    (model.encoder, model.bounds) = (init.encoder.clone(), init.bounds);
    (run.scorer, run.validation_scores) = (init.scorer.clone(), None);
    (run.kept.objective, run.kept.iteration) = (init.record.objective, init.record.iterations);
    run.kept.validation = Some(before);
    if matches!(run.stop_reason, StopReason::Converged | StopReason::Iterations) {
        run.stop_reason = StopReason::EarlyStopping;
    }
    true
}

/// Why `init` is not a model of the kind that was asked for.
fn obstacle(model: &Model, init: &Model, options: &TrainOptions) -> Option<&'static str> {
    let (asked, earlier) = (model.options(), super::settled_options(init));
    let is_linear = options.algorithm().family() == Family::Linear;
    if !matches!(options.early_stopping(), EarlyStopping::After(_)) {
        Some("`earlyStopping` is off")
    } else if model.classes != init.classes {
        Some("that one lacks a class")
    } else if model.loss != init.loss {
        Some("that one has another loss")
    } else if is_linear && (asked.l1, asked.l2) != (earlier.l1, earlier.l2) {
        Some("that one has another penalty")
    } else {
        None
    }
}
