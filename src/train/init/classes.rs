//! The loss and the classes of a run that goes on.

use std::mem::discriminant;

use crate::error::{Error, ErrorCode, Result};
use crate::labels::{Label, RawLabels};
use crate::limits::MAX_CLASSES;
use crate::loss::{Domain, Link, Properties};
use crate::model::Model;
use crate::num::{self, ascending};
use crate::options::LossName;
use crate::train::target::{distinct, too_many_classes};

/// Those of `init`, with any classes that the labels add. A third class turns the logistic loss
/// into softmax, unless the loss was asked for.
pub fn loss_and_classes(
    init: &Model,
    raw: &RawLabels,
    asked: Option<LossName>,
) -> Result<(LossName, Vec<Label>)> {
    let (loss, mut classes) = (asked.unwrap_or(init.loss.name()), init.classes.clone());
    let wider = match init.loss.link() {
        Link::Softmax => Some(loss),
        Link::Logit if matches!(asked, None | Some(LossName::Softmax)) => Some(LossName::Softmax),
        Link::Logit | Link::Margin | Link::Identity | Link::Log | Link::Share => None,
    };
    if let (Some(wider), Some(like)) = (wider, init.classes.first()) {
        let labels = distinct(&raw.values, MAX_CLASSES).into_iter().map(|value| raw.label(value));
        let is_new =
            |label: &Label| discriminant(label) == discriminant(like) && !is_known(init, label);
        classes.extend(labels.filter(is_new));
        if classes.len() > MAX_CLASSES {
            return Err(too_many_classes(raw));
        }
        if classes.len() > init.classes.len()
            && Properties::of(wider, classes.len()).link == Link::Softmax
        {
            num::sort_by(&mut classes, |a, b| match (a, b) {
                (Label::Number(a), Label::Number(b)) => ascending(*a, *b),
                _ => a.to_string().cmp(&b.to_string()),
            });
            return Ok((wider, classes));
        }
    }
    refuse_other_scores(init, loss)?;
    Ok((loss, classes))
}

fn is_known(init: &Model, label: &Label) -> bool {
    // Sparse formats write the lower of two classes as 0 or as -1.
    let is_signed = init.roles.target.is_none()
        && matches!(init.classes[..], [Label::Number(0.0 | -1.0), Label::Number(1.0)]);
    init.classes.contains(label) || is_signed && matches!(label, Label::Number(0.0 | -1.0))
}

/// Refuses a loss whose scores mean something else than those of the model in `init`.
fn refuse_other_scores(init: &Model, loss: LossName) -> Result<()> {
    let (before, now) = (init.loss.properties(), Properties::of(loss, init.classes.len()));
    // Log odds and a margin both say by their sign which of two classes it is.
    if before.link == now.link || [before.domain, now.domain] == [Domain::TwoClasses; 2] {
        return Ok(());
    }
    let message = format!(
        "The scores of the model in `init` do not suit the loss `{loss}`. Keep its loss, or train afresh."
    );
    Err(Error::new(ErrorCode::InvalidOption, message).settled_by("loss"))
}
