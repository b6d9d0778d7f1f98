//! What the labels ask for: the loss, and the classes.

use crate::error::{Error, ErrorCode, Result};
use crate::labels::{Label, RawLabels};
use crate::limits::{self, MAX_CLASSES};
use crate::loss::{BuiltinLoss, Domain, Loss, Properties, Targets};
use crate::options::LossName;
use crate::wording::quoted_list;

/// The loss that was asked for or that suits the labels, and the classes in order.
pub fn loss_and_classes(
    raw: &RawLabels,
    asked: Option<LossName>,
) -> Result<(LossName, Vec<Label>)> {
    let words = raw.levels.is_some();
    let loss = asked.unwrap_or_else(|| match distinct(&raw.values, 2).len() {
        2 => LossName::Logistic,
        _ if words => LossName::Softmax,
        _ => LossName::Squared,
    });
    let refuse = |message: String| Err(Error::new(ErrorCode::BadLabel, message).settled_by("loss"));
    let domain = Properties::of(loss, 2).domain;
    let classifies = !matches!(domain, Domain::Numbers { .. });
    if !words && (!classifies || are_shares(&raw.values, loss)) {
        return Ok((loss, Vec::new()));
    }
    let (mut classes, mut names) = (Vec::new(), Vec::<String>::new());
    for label in distinct(&raw.values, MAX_CLASSES).into_iter().map(|value| raw.label(value)) {
        let name = label.to_string();
        let place = if words { names.partition_point(|other| *other <= name) } else { names.len() };
        classes.insert(place, label);
        names.insert(place, name);
    }
    let listed = quoted_list(names.iter().map(String::as_str));
    let or_types = if raw.are_typed { ", or read the column as numbers with `types`" } else { "" };
    match classes.len() {
        0 => Err(Error::new(ErrorCode::BadLabel, "No row has a label.")),
        _ if !classifies => refuse(format!(
            "The loss `{loss}` needs numbers, but the target holds words: {listed}. Use `logistic` or \
             `softmax`{or_types}."
        )),
        1 => refuse(format!(
            "Every row has the label {listed}. A classifier needs two classes or more."
        )),
        count if count > MAX_CLASSES => Err(too_many_classes(raw)),
        3.. if domain == Domain::TwoClasses => refuse(format!(
            "The loss `{loss}` needs two classes, but the labels are {listed}. Use `softmax` for \
             more classes, or `squared` for quantities. `logistic` also takes shares from 0 to 1."
        )),
        _ => Ok((loss, classes)),
    }
}

/// Whether the labels are too many for two classes, and a loss of classes takes them as numbers.
fn are_shares(labels: &[f64], loss: LossName) -> bool {
    let Domain::Numbers { least, most } = Properties::of(loss, 0).domain else { return false };
    distinct(labels, 2).len() > 2 && !labels.iter().any(|&label| label < least || label > most)
}

/// The distinct labels in rising order, until there are more than `enough`.
pub fn distinct(labels: &[f64], enough: usize) -> Vec<f64> {
    let mut found: Vec<f64> = Vec::new();
    for &value in labels.iter().filter(|value| !value.is_nan()) {
        let at = found.partition_point(|&known| known < value);
        if found.get(at) != Some(&value) {
            found.insert(at, value);
            if found.len() > enough {
                break;
            }
        }
    }
    found
}

pub fn too_many_classes(raw: &RawLabels) -> Error {
    if !raw.are_typed {
        return limits::exceeded("The file", MAX_CLASSES, "classes", "Merge rare classes.");
    }
    let remedy =
        "Choose another target, merge rare classes, or read numbers as numbers with `types`.";
    limits::exceeded("The target", MAX_CLASSES, "classes", remedy).settled_by("target")
}

/// The mean loss of a model that gives every row these scores, plus its offset.
pub fn loss_of_constant(targets: &Targets, loss: &BuiltinLoss, scores: &[f64]) -> f64 {
    let classes = loss.classes().filter(|_| targets.offsets.is_none());
    let total = if let Some(classes) = classes {
        let by_class: Vec<f64> =
            (0..classes).map(|class| loss.value(class as f64, scores)).collect();
        targets.sum(|row| by_class[targets.labels[row] as usize])
    } else {
        // Rows with several scores have classes, and never offsets.
        let value = |row| loss.value(targets.labels[row], &[scores[0] + targets.offset(row)]);
        targets.sum(|row| if targets.weight(row) > 0.0 { value(row) } else { 0.0 })
    };
    (total / targets.total_weight()).min(f64::MAX)
}
