//! Training's part in decisions: the positive class, the threshold, and whether a rare class is found.

use super::control::{Deadline, Grace};
use super::job::Job;
use super::unseen::Unseen;
use crate::error::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::features::Frame;
use crate::labels::Label;
use crate::learner::Examples;
use crate::loss::Targets;
use crate::metrics::{self, Decision, Tally};
use crate::model::{
    Model, class_position, never_predicted, never_predicted_in, rare_class, require_threshold,
    takes_threshold,
};
use crate::options::{Need, Threshold};

/// Labels of which the second is plainly the positive one.
const NO_AND_YES: [[&str; 2]; 5] =
    [["0", "1"], ["-1", "1"], ["false", "true"], ["no", "yes"], ["n", "y"]];
/// The most values of a rare class's rows that are copied, and the most rows.
const MOST_VALUES: usize = 1 << 20;
const MOST_ROWS: usize = 2000;
/// The held-out rows on which "f1" is found again, however many the earlier rows are.
const ROWS_TO_REPLACE: usize = 500;

/// Settles the job's decision, once for all its folds. A threshold that is still to be found has a
/// stand-in.
pub fn settle(job: &mut Job<'_>) -> Result<()> {
    let loss = job.loss()?;
    if let Some(init) = job.init {
        inherit(job, init, takes_threshold(&loss))?;
    }
    let earlier = job.init.and_then(Model::positive).filter(|_| job.classes.len() == 2);
    let positive = match job.options.positive.as_ref().or(earlier) {
        Some(label) => Some(class_position(&job.classes, label)?),
        None => usual_positive(&job.classes, &job.labelled.targets),
    };
    let asked = job.options.threshold();
    if asked != Threshold::Probability(Decision::USUAL_THRESHOLD) {
        require_threshold(&loss)?;
    }
    let holds_out = Need::ValidationRows.is_met(&job.options, job.situation)
        || job.options.searched().is_some();
    if asked == Threshold::F1 && !holds_out {
        let message = "The threshold \"f1\" is found on held-out rows, and this run has none. Add \
                       `validation: 0.2`, or give a number or costs.";
        return Err(Error::new(ErrorCode::InvalidOption, message).settled_by("threshold"));
    }
    let stand_in = job.init.filter(|init| init.positive_index() == positive);
    let threshold = asked.probability().or(stand_in.and_then(Model::threshold));
    let threshold = takes_threshold(&loss).then(|| threshold.unwrap_or(Decision::USUAL_THRESHOLD));
    job.decision = Decision { positive, threshold };
    Ok(())
}

/// Fills in the options from `init`, as far as they still mean the same.
fn inherit(job: &mut Job<'_>, init: &Model, takes_threshold: bool) -> Result<()> {
    let (options, earlier) = (&mut job.options, init.options());
    options.positive = options.positive.take().or_else(|| earlier.positive.clone());
    let is_unusual = |it: &Threshold| it.probability() != Some(Decision::USUAL_THRESHOLD);
    let Some(threshold) = earlier.threshold.filter(is_unusual) else { return Ok(()) };
    // With no rows to find it on again, "f1" stands for what it found, also where it is repeated.
    let is_kept =
        threshold == Threshold::F1 && !Need::ValidationRows.is_met(options, job.situation);
    if options.threshold.is_some_and(|given| !(is_kept && given == threshold)) {
        return Ok(());
    }
    if !takes_threshold {
        let message = "The `threshold` of the model in `init` needs two classes with probabilities, \
                       so this model has none, and predicts the likeliest class.";
        job.warnings.push(Warning::new(WarningCode::ThresholdNotSet, message));
        return Ok(());
    }
    let named = options.positive.as_ref().map(|label| class_position(&init.classes, label));
    if named.transpose()?.is_some_and(|class| Some(class) != init.positive_index()) {
        let message = "The `threshold` of the model in `init` is for the other class than \
                       `positive`. Give `threshold` too.";
        return Err(Error::new(ErrorCode::InvalidOption, message).settled_by("threshold"));
    }
    options.threshold =
        if is_kept { init.threshold().map(Threshold::Probability) } else { Some(threshold) };
    Ok(())
}

/// Of two classes the one that says yes; or else the rarer, by weight and then by rows; or the last.
pub fn usual_positive(classes: &[Label], targets: &Targets) -> Option<usize> {
    let [first, last] = classes else { return None };
    let names = [first, last].map(|class| class.to_string().to_ascii_lowercase());
    let says_yes = |&class: &usize| NO_AND_YES.contains(&[&names[1 - class], &names[class]]);
    let [first, last] = class_weights(targets);
    // Weights that were made to balance the classes say nothing of which is rare.
    let is_first_rarer = if (first - last).abs() > 1e-3 * (first + last) {
        first < last
    } else {
        2.0 * targets.labels.iter().sum::<f64>() > targets.rows() as f64
    };
    (0..2).find(says_yes).or(Some(usize::from(!is_first_rarer)))
}

fn class_weights(targets: &Targets) -> [f64; 2] {
    let mut weights = [0.0; 2];
    for (row, &label) in targets.labels.iter().enumerate() {
        weights[label as usize] += targets.weight(row);
    }
    weights
}

/// Counts the held-out rows of two classes by their scores.
async fn tally(model: &Model, Unseen { targets, scores, .. }: &Unseen) -> Result<Tally> {
    let Model { loss, decision, record, .. } = model;
    let other = decision.positive.map(|class| 1 - class);
    let other =
        metrics::evaluate(loss, targets, scores, &record.constant, *decision, other).await?;
    Tally::new(targets, scores, other).await
}

/// Finds the threshold if it is to be found, and states the held-out scores at it, and warns if it never
/// predicts a rare class. `earlier` is the model of `init`, if most rows are its own.
pub async fn conclude(
    model: &mut Model,
    unseen: Option<Unseen>,
    rare_rows: Option<RareRows>,
    earlier: Option<&Model>,
    deadline: &Deadline<'_>,
) -> Result<()> {
    let tally = match &unseen {
        Some(unseen) => deadline.allow(Grace::METRICS, tally(model, unseen)).await.transpose()?,
        None => None,
    };
    let link = model.loss.link();
    if model.record.options.threshold == Some(Threshold::F1) {
        let on_rows = tally.as_ref().zip(model.decision.positive);
        let has_found = |earlier: &Model| {
            earlier.options().threshold == Some(Threshold::F1)
                && earlier.positive_index() == model.decision.positive
        };
        let are_few = unseen.as_ref().is_none_or(|it| it.targets.rows() < ROWS_TO_REPLACE);
        match on_rows.and_then(|(tally, class)| tally.best_f1(link, class)) {
            _ if are_few && earlier.is_some_and(has_found) => {}
            Some(best) => model.decision.threshold = Some(best),
            None => model.record.warnings.push(f1_not_found(model.decision)),
        }
        model.keep_threshold_repeatable();
    }
    model.record.tally = tally.map(|tally| tally.thinned(link, model.decision.threshold));
    model.restate_held_out();
    if let Some(rows) = rare_rows {
        let warning = deadline.allow(Grace::METRICS, rows.check(model)).await.transpose()?;
        model.record.warnings.extend(warning.flatten());
    }
    let Model { classes, loss, record, .. } = model;
    let warn = |metrics| never_predicted_in(metrics, classes, loss);
    record.warnings.extend(record.held_out.as_ref().and_then(warn));
    Ok(())
}

fn f1_not_found(decision: Decision) -> Warning {
    let message = format!(
        "No held-out rows of both classes were scored, so the threshold with the best F1 was not \
         found, and it stays {}. Hold out more rows, or give `threshold` as a number or as costs.",
        decision.threshold.unwrap_or_default()
    );
    Warning::new(WarningCode::ThresholdNotSet, message).settled_by("threshold")
}

/// Training rows of the rare one of two classes, to try the model on where no rows are held out.
/// They are a copy, since boosting lets go of the table.
pub struct RareRows {
    class: usize,
    frame: Frame<'static>,
    offsets: Option<Vec<f64>>,
}

impl RareRows {
    pub async fn new(Examples { frame, targets }: Examples<'_>) -> Result<Option<Self>> {
        let Some(class) = rare_class(class_weights(targets)) else { return Ok(None) };
        let is_rare = |&row: &u32| {
            targets.labels[row as usize] == class as f64 && targets.weight(row as usize) > 0.0
        };
        let all = || (0..targets.rows() as u32).filter(is_rare);
        let most = (MOST_VALUES / (frame.kinds().len() + 1)).clamp(1, MOST_ROWS);
        let rows: Vec<u32> = all().step_by(all().count().div_ceil(most)).collect();
        let offsets = targets.subset(&rows)?.offsets;
        Ok(Some(Self { class, frame: frame.copy_of(&rows).await?, offsets }))
    }

    /// The warning, if the model finds none of them.
    async fn check(&self, model: &Model) -> Result<Option<Warning>> {
        let Model { scorer, loss, decision, classes, .. } = model;
        let scores = scorer.scores(&self.frame, self.offsets.as_deref()).await?;
        let is_found = |scores| decision.prediction(loss.link(), scores) == self.class as f64;
        let finds_any = scores.chunks(scorer.base.len()).any(is_found);
        Ok((!finds_any).then(|| never_predicted(&classes[self.class], "training", loss)))
    }
}
