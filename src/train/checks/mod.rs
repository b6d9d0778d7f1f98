//! Data checks. They run before every training, so each looks at a sample or ends early.

mod choice;
mod columns;
mod duplicates;
mod leaks;
mod sums;

pub use choice::choose_columns;
pub use columns::identifiers;
pub use duplicates::duplicates;

use super::job::Job;
use crate::error::{Result, Warning, WarningCode};
use crate::features::Encoder;
use crate::learner::Problem;
use crate::loss::Targets;
use crate::metrics::Metrics;
use crate::wording::{list, quoted_list};

/// A class is rare with fewer rows than this, when another has this many times as many.
const RARE: usize = 10;

/// Looks for leaks, a constant target, rare classes, and identical rows on both sides of the split.
pub async fn examples(
    job: &Job<'_>,
    encoder: &Encoder,
    problem: &Problem<'_>,
) -> Result<Vec<Warning>> {
    let mut warnings = leaks::find(problem.training, problem.loss.classes(), encoder).await?;
    if let Some(validation) = problem.validation {
        warnings.extend(duplicates(problem.training, validation).await?);
    }
    warnings.extend(constant_target(job));
    warnings.extend(rare_classes(job));
    Ok(warnings)
}

/// Warns unless the scores on unseen rows beat the constant model's by more than luck would.
pub fn against_constant(held_out: &Metrics) -> Option<Warning> {
    let baseline = held_out.baseline.as_deref()?;
    // Choosing the best of many models on noise gains up to about five nats over all the rows. A
    // log loss is in nats, and of other losses a nat is worth about 2 / rows.
    let nat = if held_out.log_loss.is_some() { 1.0 / baseline.loss } else { 2.0 };
    let luck = (0.002 + 5.0 * nat / held_out.rows as f64).min(0.2);
    let gain = baseline.loss - held_out.loss;
    // The Poisson loss has no natural zero for the gain to be a share of, so R² is asked too.
    let explains = held_out.r2.zip(baseline.r2).is_some_and(|(r2, constant)| r2 - constant > luck);
    let better = gain > luck * baseline.loss.abs() || gain > 0.0 && explains;
    let message = "On rows that it has not seen, the model does no better than always giving the \
                   same answer, beyond what luck could give. The columns may say nothing about the \
                   target, or there are too few rows.";
    (!better).then(|| Warning::new(WarningCode::NoBetterThanConstant, message))
}

fn constant_target(job: &Job<'_>) -> Option<Warning> {
    let (first, others) = job.labelled.targets.labels.split_first()?;
    if !job.classes.is_empty() || others.iter().any(|label| label != first) {
        return None;
    }
    let message = format!(
        "The target is {first} in every training row, so there is nothing to learn. Check that it \
         is the right column."
    );
    Some(about_target(job, WarningCode::ConstantColumn, message))
}

fn about_target(job: &Job<'_>, code: WarningCode, message: String) -> Warning {
    let columns = job.roles.target.iter().map(|spec| spec.name.clone()).collect();
    Warning { columns, ..Warning::new(code, message) }
}

fn class_sizes(targets: &Targets, classes: usize) -> Vec<usize> {
    let mut sizes = vec![0; classes];
    targets.labels.iter().for_each(|&label| sizes[label as usize] += 1);
    sizes
}

fn rare_classes(job: &Job<'_>) -> Option<Warning> {
    let classes = Some(job.classes.len()).filter(|&count| count > 0)?;
    let sizes = class_sizes(&job.labelled.targets, classes);
    let target = job.roles.target.as_ref().map(|spec| spec.name.as_str());
    let largest = sizes.iter().copied().max()?;
    let is_rare = |size: usize| size < RARE && size * RARE <= largest || size == 1 && largest > 2;
    let rare: Vec<String> = (0..classes)
        .filter(|&class| is_rare(sizes[class]))
        .map(|class| format!("\"{}\" ({})", job.classes[class], sizes[class]))
        .collect();
    if rare.is_empty() {
        return None;
    }
    let message = format!(
        "Some classes{} have very few training rows: {}. The model can hardly learn them, and their \
         scores mean little. Merge them into other classes, or correct them if they are misspelt.",
        target.map(|name| format!(" of \"{name}\"")).unwrap_or_default(),
        list(&rare),
    );
    Some(about_target(job, WarningCode::RareClass, message))
}

/// A warning that `ignore` settles. `message` gets the columns as a phrase.
fn about(
    code: WarningCode,
    columns: Vec<String>,
    message: &dyn Fn(&str) -> String,
) -> Option<Warning> {
    let warning = Warning::new(code, message(&quoted_list(&columns))).settled_by("ignore");
    (!columns.is_empty()).then_some(Warning { columns, ..warning })
}
