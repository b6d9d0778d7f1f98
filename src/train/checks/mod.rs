//! Data checks. They run before every training, so each looks at a sample, ends early or takes a
//! single pass.

mod choice;
mod columns;
mod duplicates;
mod labels;
mod leaks;
mod memory;
mod outliers;
mod splits;
mod sums;

pub use columns::identifiers;

use super::control::{Control, Deadline, Grace};
use super::job::Job;
use super::{decision, init, monotone};
use crate::error::{Result, Warning, WarningCode};
use crate::features::Encoder;
use crate::learner::Problem;
use crate::loss::{Loss, Targets};
use crate::metrics::Metrics;
use crate::model::Report;
use crate::options::Need;
use crate::table::ColumnSpec;
use crate::wording::quoted_list;

/// Checks a job's table before any split, and mends what the options leave to tabfit.
pub async fn screen(job: &mut Job<'_>, control: &Control<'_>) -> Result<()> {
    let deadline = Deadline::new(control, job.options.time_limit);
    decision::settle(job)?;
    monotone::settle(job)?;
    let loss = job.loss()?;
    let training_share = 1.0 - job.options.validation.unwrap_or(0.0);
    let rows = (job.labelled.rows.len() as f64 * training_share) as usize;
    memory::check_scores(rows, loss.scores(), memory::ADDRESSABLE)?;
    let splits = Need::Split.is_met(&job.options, job.situation);
    if splits {
        splits::follow_time(job)?;
    }
    let mut compared = job.indices.features.clone();
    if job.init.is_none() {
        let identifiers = choice::choose_columns(job).await?;
        compared.clone_from(&job.indices.features);
        compared.retain(|column| identifiers.binary_search(column).is_err());
        job.warnings.extend(labels::offset_scale(job, &loss).await?);
    }
    job.fingerprint = init::fingerprint(&job.table, &job.indices).await;
    outliers::tame(job, &loss)?;
    // A batch for `init` may be a single row, of which none of these is surprising.
    if job.init.is_none() {
        let checks = [labels::constant_target, labels::rare_classes, labels::possible_classes];
        job.warnings.extend(checks.map(|check| check(job)).into_iter().flatten());
    }
    if splits {
        let search = splits::keep_copies_together(job, &compared);
        deadline.allow(Grace::CHECKS, search).await.transpose()?;
    }
    Ok(())
}

/// Looks for leaks among the encoded features, and for copies of the training rows in other data.
pub async fn examples(encoder: &Encoder, problem: &Problem<'_>) -> Result<Vec<Warning>> {
    let mut warnings = leaks::find(problem.training, problem.loss.classes(), encoder).await?;
    if let Some(other) = problem.validation.filter(|_| problem.options.validation.is_none()) {
        warnings.extend(duplicates::duplicates(problem.training, other).await?);
    }
    Ok(warnings)
}

/// `auto`'s report, with what the checks decided for it.
pub fn reported(mut report: Report, left_out: Vec<String>, warnings: &[Warning]) -> Report {
    for warning in warnings {
        match warning.code {
            WarningCode::TimeOrder => {
                let date = quoted_list(&warning.columns);
                report.summary += &format!(" Splits by time held out the latest rows of {date}.");
            }
            WarningCode::DuplicateRows if warning.option.is_none() => {
                report.summary += " Copied rows were kept on one side of every split.";
            }
            _ => {}
        }
    }
    Report { left_out, ..report }
}

/// Warns unless the scores on unseen rows beat the constant model's by more than luck would.
pub fn against_constant(held_out: &Metrics) -> Option<Warning> {
    let baseline = held_out.baseline.as_deref()?;
    // Choosing the best of many models on noise gains up to about five nats over all the rows. A
    // log loss is in nats, and of other losses a nat is worth about 2 / rows.
    let nat = if held_out.log_loss.is_some() { 1.0 / baseline.loss } else { 2.0 };
    let luck = (0.002 + 5.0 * nat / held_out.rows as f64).min(0.2);
    let gain = baseline.loss - held_out.loss;
    // A loss with a deviance is not zero at a perfect fit, but half its deviance is.
    let to_win = baseline.deviance.map_or(baseline.loss.abs(), |deviance| deviance / 2.0);
    let explains = held_out.r2.zip(baseline.r2).is_some_and(|(r2, constant)| r2 - constant > luck);
    let better = gain > luck * to_win || gain > 0.0 && explains;
    let message = "On rows that it has not seen, the model does no better than always giving the \
                   same answer, beyond what luck could give. The columns may say nothing about the \
                   target, or there are too few rows.";
    (!better).then(|| Warning::new(WarningCode::NoBetterThanConstant, message))
}

fn class_sizes(targets: &Targets, classes: usize) -> Vec<usize> {
    let mut sizes = vec![0; classes];
    targets.labels.iter().for_each(|&label| sizes[label as usize] += 1);
    sizes
}

/// Names the column in the warning, unless the data carries these values outside its columns.
fn about_column(warning: Warning, column: &Option<ColumnSpec>) -> Warning {
    column.iter().fold(warning, |warning, spec| warning.in_column(&spec.name))
}

/// A warning that `ignore` settles. `message` gets the columns as a phrase.
fn about(
    code: WarningCode,
    columns: Vec<String>,
    message: impl Fn(&str) -> String,
) -> Option<Warning> {
    let warning = Warning::new(code, message(&quoted_list(&columns))).settled_by("ignore");
    (!columns.is_empty()).then_some(Warning { columns, ..warning })
}
