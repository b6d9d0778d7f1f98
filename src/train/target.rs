//! What the labels ask for: the loss, and the classes.

use crate::error::{Error, ErrorCode, Result};
use crate::limits::{self, MAX_CLASSES};
use crate::loss::{BuiltinLoss, Targets};
use crate::model::{Label, Model, RawLabels};
use crate::options::{LossName, TrainOptions};
use crate::wording::quoted_list;

/// The loss that was asked for or that suits the labels, and the classes in order.
pub fn loss_and_classes(
    raw: &RawLabels,
    asked: Option<LossName>,
) -> Result<(LossName, Vec<Label>)> {
    let words = raw.levels.is_some();
    let loss = asked.unwrap_or_else(|| match distinct(raw, 2).len() {
        2 => LossName::Logistic,
        _ if words => LossName::Softmax,
        _ => LossName::Squared,
    });
    let refuse = |message: String| Err(Error::new(ErrorCode::BadLabel, message).settled_by("loss"));
    let classifies = matches!(loss, LossName::Logistic | LossName::Hinge | LossName::Softmax);
    if !classifies && !words {
        return Ok((loss, Vec::new()));
    }
    let (mut classes, mut names) = (Vec::new(), Vec::<String>::new());
    for label in distinct(raw, MAX_CLASSES).into_iter().map(|value| raw.label(value)) {
        let name = label.to_string();
        let place = if words { names.partition_point(|other| *other <= name) } else { names.len() };
        classes.insert(place, label);
        names.insert(place, name);
    }
    let listed = quoted_list(names.iter().map(String::as_str));
    match classes.len() {
        0 => Err(Error::new(ErrorCode::BadLabel, "No row has a label.")),
        _ if !classifies => refuse(format!(
            "The loss `{loss}` needs numbers, but the target holds words: {listed}. Use `logistic` or \
             `softmax`, or read the column as numbers with `types`."
        )),
        1 => refuse(format!(
            "Every row has the label {listed}. A classifier needs two classes or more."
        )),
        count if count > MAX_CLASSES => {
            let remedy = "Choose another target, merge rare classes, or read numbers as numbers with `types`.";
            Err(limits::exceeded("The target", MAX_CLASSES, "classes", remedy).settled_by("target"))
        }
        3.. if loss != LossName::Softmax => refuse(format!(
            "The loss `{loss}` needs two classes, but the labels are {listed}. Use `softmax` for \
             more classes, or `squared` for quantities."
        )),
        _ => Ok((loss, classes)),
    }
}

/// The distinct labels in rising order, until there are more than `enough`.
fn distinct(raw: &RawLabels, enough: usize) -> Vec<f64> {
    let mut found: Vec<f64> = Vec::new();
    for &value in raw.values.iter().filter(|value| !value.is_nan()) {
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

/// Refuses a loss whose scores mean something else than those of the model in `init`.
pub fn check_going_on(init: &Model, loss: LossName) -> Result<()> {
    use BuiltinLoss::{Hinge, Huber, Logistic, Poisson, Quantile, Softmax, Squared};
    let alike = match init.loss {
        Squared | Huber { .. } | Quantile { .. } => {
            matches!(loss, LossName::Squared | LossName::Huber | LossName::Quantile)
        }
        Logistic | Hinge => matches!(loss, LossName::Logistic | LossName::Hinge),
        Softmax { .. } => loss == LossName::Softmax,
        Poisson => loss == LossName::Poisson,
    };
    let message = format!(
        "The scores of the model in `init` do not suit the loss `{loss}`. Keep its loss, or train afresh."
    );
    if alike {
        Ok(())
    } else {
        Err(Error::new(ErrorCode::InvalidOption, message).settled_by("loss"))
    }
}

/// The loss with its parameters. A Huber threshold that was not given is 1 until the rows settle it.
pub fn builtin_loss(name: LossName, classes: usize, options: &TrainOptions) -> BuiltinLoss {
    match name {
        LossName::Squared => BuiltinLoss::Squared,
        LossName::Logistic => BuiltinLoss::Logistic,
        LossName::Softmax => BuiltinLoss::Softmax { classes },
        LossName::Poisson => BuiltinLoss::Poisson,
        LossName::Hinge => BuiltinLoss::Hinge,
        LossName::Quantile => BuiltinLoss::Quantile { level: options.quantile() },
        LossName::Huber => BuiltinLoss::Huber { delta: options.huber_delta.unwrap_or(1.0) },
    }
}

/// The standard deviation that a normal target with this median absolute deviation has. Where most
/// labels are equal that is zero, and the mean absolute deviation stands in.
pub async fn robust_deviation(targets: &Targets) -> Result<f64> {
    let residual = |row: usize| targets.labels[row] - targets.offset(row);
    let centre = median(targets, &residual).await?;
    let distance = |row: usize| (residual(row) - centre).abs();
    let mean = (0..targets.rows()).map(|row| targets.weight(row) * distance(row)).sum::<f64>()
        / targets.total_weight();
    let deviations = [1.4826 * median(targets, &distance).await?, 1.2533 * mean];
    Ok(deviations.into_iter().find(|&deviation| deviation > 0.0).unwrap_or(1.0))
}

async fn median(targets: &Targets, value: &(dyn Fn(usize) -> f64 + Sync)) -> Result<f64> {
    let lower = targets.quantile(value, 0.5).await?;
    Ok(lower.midpoint(-targets.quantile(&|row| -value(row), 0.5).await?))
}
