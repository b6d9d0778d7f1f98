//! Labels and offsets that do not suit their loss.

use super::{about_column, class_sizes};
use crate::error::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::limits::MAX_CLASSES;
use crate::loss::{BuiltinLoss, Link, Targets};
use crate::num::{is_rounding, ln, memory};
use crate::train::job::Job;
use crate::train::target::{distinct, loss_of_constant};
use crate::wording::{list, quote};

/// A class is rare with fewer rows than this, when another has this many times as many.
const RARE: usize = 10;
/// The most whole numbers in a table's target that may well be classes.
const FEW_NUMBERS: usize = 20;
/// No count of anything has a larger logarithm.
const LARGEST_LOGARITHM: f64 = 50.0;

pub fn constant_target(job: &Job<'_>) -> Option<Warning> {
    let labels = &job.labelled.targets.labels;
    let first = *labels.first()?;
    let is_same = |label: &f64| is_rounding((label - first).abs(), first.abs());
    if !job.classes.is_empty() || !labels.iter().all(is_same) {
        return None;
    }
    let message = format!(
        "The target is {first} in every row, so there is nothing to learn. Check that it is the \
         right column."
    );
    Some(about_column(Warning::new(WarningCode::ConstantColumn, message), &job.roles.target))
}

pub fn rare_classes(job: &Job<'_>) -> Option<Warning> {
    let classes = Some(job.classes.len()).filter(|&count| count > 0)?;
    let sizes = class_sizes(&job.labelled.targets, classes);
    let largest = sizes.iter().copied().max()?;
    let is_rare = |size: usize| size < RARE && size * RARE <= largest || size == 1 && largest > 2;
    let rare: Vec<String> = (0..classes)
        .filter(|&class| is_rare(sizes[class]))
        .map(|class| format!("{} ({})", quote(&job.classes[class].to_string()), sizes[class]))
        .collect();
    let message = format!(
        "Some classes{} have very few rows: {}. The model can hardly learn them, and their scores \
         mean little. Merge them into other classes, or correct them if they are misspelt.",
        job.roles
            .target
            .as_ref()
            .map_or(String::new(), |spec| format!(" of {}", quote(&spec.name))),
        list(&rare),
    );
    let warning = Warning::new(WarningCode::RareClass, message);
    (!rare.is_empty()).then(|| about_column(warning, &job.roles.target))
}

/// Whole numbers that recur may be ratings, counts or classes, and only the user knows which.
pub fn possible_classes(job: &Job<'_>) -> Option<Warning> {
    let labels = &job.labelled.targets.labels;
    if job.names_loss || !job.classes.is_empty() || labels.iter().any(|label| label.fract() != 0.0)
    {
        return None;
    }
    let values = distinct(labels, MAX_CLASSES);
    let (count, first, last) = (values.len(), *values.first()?, *values.last()?);
    // Sparse files and matrices have no other way to write classes than by numbering them.
    let numbers_classes = job.roles.target.is_none()
        && (first == 0.0 || first == 1.0)
        && last - first + 1.0 == count as f64;
    let most = if numbers_classes { MAX_CLASSES } else { FEW_NUMBERS };
    if !(3..=most.min(labels.len() / 2)).contains(&count) {
        return None;
    }
    let message = format!(
        "The target has only the whole numbers {}, and was taken for a quantity. If they stand for \
         classes, set `loss` to `softmax`; if not, `squared` ends this warning.",
        list(&values)
    );
    let warning = Warning::new(WarningCode::PossibleClasses, message).settled_by("loss");
    Some(about_column(warning, &job.roles.target))
}

/// Under a log link, an offset is the logarithm of an exposure, and the exposure itself is an easy
/// slip. One that no logarithm could be is refused.
pub async fn offset_scale(job: &Job<'_>, loss: &BuiltinLoss) -> Result<Option<Warning>> {
    let targets = &job.labelled.targets;
    let may_be_slip = loss.link() == Link::Log && job.roles.exposure.is_none();
    let Some(offsets) = targets.offsets.as_ref().filter(|_| may_be_slip) else { return Ok(None) };
    let rule = format!("The loss `{}` adds the offset to the prediction's logarithm", loss.name());
    let remedy = match job.roles.offset {
        Some(_) => "For days, people and the like, name the column as `exposure` instead.",
        None => {
            "For an exposure, such as days or people, give its natural logarithm as the offset."
        }
    };
    if let Some(at) = offsets.iter().position(|&offset| offset > LARGEST_LOGARITHM) {
        let place = job.table.places.name(job.labelled.rows[at] as usize);
        let message = format!("{rule}, but the offset in {place} is {}. {remedy}", offsets[at]);
        let error = Error::new(ErrorCode::BadValue, message);
        return Err(if job.roles.offset.is_some() { error.settled_by("offset") } else { error });
    }
    if offsets.iter().any(|&offset| offset <= 0.0) {
        return Ok(None);
    }
    let loss_with = async |offsets: Option<Vec<f64>>| {
        let targets = Targets { offsets, ..targets.clone() };
        let constant = targets.best_constant(loss).await?;
        Ok::<_, Error>(loss_of_constant(&targets, loss, &constant))
    };
    let as_given = loss_with(targets.offsets.clone()).await?;
    let logarithms = memory::collect(offsets.iter().map(|&offset| ln(offset)))?;
    let clearly = 0.01 * as_given.abs();
    // Shares of a year fit a little even as they are, but logarithms seldom lie just there.
    let are_shares = offsets.iter().all(|&offset| offset <= 1.0);
    let is_wrong = loss_with(Some(logarithms)).await? < as_given - clearly
        && (are_shares || loss_with(None).await? < as_given);
    let message = format!("{rule}, but the offsets' logarithms fit better than they do. {remedy}");
    let warning = Warning::new(WarningCode::OffsetScale, message);
    let warning = if job.roles.offset.is_some() { warning.settled_by("offset") } else { warning };
    Ok(is_wrong.then(|| about_column(warning, &job.roles.offset)))
}
