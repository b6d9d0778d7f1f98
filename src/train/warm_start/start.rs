//! Where a run starts: from the model of `init`, and with how much of its rows' evidence.

use super::regrow::Growth;
use crate::error::{Result, Warning, WarningCode};
use crate::features::Encoder;
use crate::loss::{BuiltinLoss, Link, Smoothness};
use crate::model::{Intervals, Model, Path, Scorer, SeenRows};
use crate::num::{exp, ln};
use crate::train::job::Job;
use crate::trees::{self, Novelty};
use crate::wording::quoted_list;

pub struct Start {
    /// It covers all of the job's features and classes.
    pub scorer: Scorer,
    /// The share of the earlier rows' evidence that counts beside the job's rows.
    pub remembered: f64,
    /// The earlier rows, as far as they count, and the job's. The marginals are the earlier rows'.
    pub all: SeenRows,
    /// The job's share of the weight of all rows.
    pub share: f64,
    pub new_classes: Vec<usize>,
    pub novelties: Vec<(usize, Novelty)>,
    /// Those of `init`, if this run predicts the same quantity and remembers any of its rows.
    pub intervals: Option<Intervals>,
    pub holds_out_learned: bool,
    /// The path of `init`, if the job keeps the penalty that it chose.
    pub path: Option<Path>,
    /// The scores of the best constant model of the earlier rows.
    constant: Vec<f64>,
}

/// Whether the job's rows are the very ones that `init` has learned from.
pub fn resumes(job: &Job<'_>) -> bool {
    job.init.and_then(evidence).is_some_and(|seen| seen.fingerprint == job.fingerprint)
}

/// The share of the evidence in `init` that counts beside the job's rows.
pub fn remembered(job: &Job<'_>) -> f64 {
    let counts = |init: &Model| evidence(init).is_some() && has_same_aim(job, init);
    if job.init.is_some_and(counts) && !resumes(job) { 1.0 - job.options.forget() } else { 0.0 }
}

/// Evidence of one quantile, or of the mean, says nothing of another.
fn has_same_aim(job: &Job<'_>, init: &Model) -> bool {
    job.loss().is_ok_and(|loss| loss.quantile_level() == init.loss.quantile_level())
}

/// Whether the job holds out rows that `init` has learned from, which are then no test of anything.
fn holds_out_learned(job: &Job<'_>, init: &Model) -> bool {
    let (now, earlier) = (&job.options, init.options());
    let is_same_split = (now.validation, now.seed) == (earlier.validation, earlier.seed);
    resumes(job) && now.validation.is_some() && !is_same_split
}

fn evidence(Model { scorer, record, .. }: &Model) -> Option<&SeenRows> {
    let has_any =
        !scorer.trees().is_empty() || scorer.linear().is_some_and(|it| it.evidence.is_some());
    record.seen_rows.as_ref().filter(|_| has_any)
}

/// The job's own rows, before anything is learned from them.
pub fn own_rows(job: &Job<'_>) -> SeenRows {
    let targets = &job.labelled.targets;
    SeenRows {
        rows: targets.rows_with_weight() as f64,
        weight: targets.total_weight(),
        loss: 0.0,
        fingerprint: job.fingerprint,
        first_trees: 0,
        linear_share: 0.0,
        marginals: None,
        usual_labels: job.usual_labels,
    }
}

impl Start {
    pub fn new(
        job: &Job<'_>,
        init: &Model,
        encoder: &Encoder,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let growth = Growth::new(init, encoder, &job.classes);
        let (mut scorer, own, remembered) = (growth.scorer()?, own_rows(job), remembered(job));
        let mut all = own.clone();
        match evidence(init) {
            Some(earlier) if remembered > 0.0 => {
                all = SeenRows {
                    rows: remembered * earlier.rows + own.rows,
                    weight: remembered * earlier.weight + own.weight,
                    fingerprint: earlier.fingerprint.wrapping_add(own.fingerprint),
                    marginals: earlier.marginals.as_ref().map(|old| growth.marginals(old)),
                    usual_labels: own.usual_labels,
                    ..*earlier
                };
                trees::scale_hessians(
                    &mut scorer,
                    remembered * earlier.row_weight() / all.row_weight(),
                );
                warnings.extend(init.encoder.far_growth(encoder));
            }
            // The job's rows take the place of the earlier ones, in the old trees too.
            Some(earlier) => trees::scale_hessians(&mut scorer, own.rows / earlier.rows),
            None => {}
        }
        if remembered == 0.0 && job.options.forget() < 1.0 && !resumes(job) {
            warnings.push(no_evidence(evidence(init).is_some()));
        }
        let holds_out_learned = holds_out_learned(job, init);
        warnings.extend(holds_out_learned.then(learned_rows_held_out));
        let new_classes: Vec<usize> = growth.new_classes().collect();
        if !new_classes.is_empty() {
            let names =
                quoted_list(new_classes.iter().map(|&class| job.classes[class].to_string()));
            let message = format!(
                "The model in `init` never saw these labels, which are now classes: {names}. If they \
                 are misspelt, correct them and go on from that model again."
            );
            warnings.push(Warning::new(WarningCode::NewClasses, message));
        }
        let keeps_intervals = has_same_aim(job, init) && job.options.forget() < 1.0;
        let is_kept = |path: &Path| {
            Some(path.penalty()) == if path.is_l1 { job.options.l1 } else { job.options.l2 }
        };
        Ok(Self {
            path: growth.path().filter(is_kept),
            scorer,
            remembered,
            share: own.weight / all.weight,
            all,
            new_classes,
            novelties: growth.novelties(),
            intervals: growth.intervals().filter(|_| keeps_intervals),
            holds_out_learned,
            constant: growth.scores(&init.record.constant),
        })
    }

    /// Makes the best constant of the job's rows that of all rows.
    pub fn merge_constant(&self, loss: &BuiltinLoss, constant: &mut [f64]) {
        if self.remembered == 0.0 {
            return;
        }
        let mix = |earlier: f64, own: f64| earlier + self.share * (own - earlier);
        let chances = |scores: &[f64]| {
            let mut chances = vec![0.0; scores.len().max(2)];
            loss.probabilities(scores, &mut chances);
            chances
        };
        match loss.link() {
            link @ (Link::Logit | Link::Softmax) => {
                let pairs = chances(&self.constant).into_iter().zip(chances(constant));
                let logs: Vec<f64> =
                    pairs.map(|(a, b)| ln(mix(a, b).max(f64::MIN_POSITIVE))).collect();
                let odds = [logs[1] - logs[0]];
                constant.copy_from_slice(if link == Link::Logit { &odds } else { &logs });
            }
            Link::Log => constant[0] = ln(mix(exp(self.constant[0]), exp(constant[0]))),
            Link::Share => {
                let share = mix(loss.prediction(&self.constant), loss.prediction(constant));
                constant[0] = Link::Share.score(share).unwrap_or(constant[0]);
            }
            Link::Identity if loss.smoothness() == Smoothness::Quadratic => {
                constant[0] = mix(self.constant[0], constant[0]);
            }
            // Quantiles do not add up, so that of the larger part stands for all.
            Link::Identity | Link::Margin if self.share < 0.5 => constant[0] = self.constant[0],
            Link::Identity | Link::Margin => {}
        }
    }
}

fn no_evidence(has_other_aim: bool) -> Warning {
    let cause = if has_other_aim {
        "predicts another quantile, or the mean, so its earlier rows cannot count"
    } else {
        "has no evidence of its earlier rows: it is from format 1 or another tool, or its training \
         was cut short"
    };
    let message = format!(
        "The model in `init` {cause}. So it is only a start, and these rows alone decide. Give all \
         the rows, or train afresh."
    );
    Warning::new(WarningCode::NoEvidence, message).settled_by("init")
}

fn learned_rows_held_out() -> Warning {
    let message = "The model in `init` has learned from the rows that are now held out. So their \
                   scores are better than new rows will get, and give no intervals or threshold. \
                   Validate on other data, or train afresh.";
    Warning::new(WarningCode::Leak, message).settled_by("init")
}
