//! A model's positive class and threshold, and how its record follows when they change.

use serde_json::Value;

use super::Model;
use crate::error::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::labels::Label;
use crate::loss::BuiltinLoss;
use crate::metrics::{Decision, Metrics};
use crate::options::{Need, Situation, Threshold, TrainOptions};
use crate::wording::{quote, quoted_list};

impl Model {
    /// The class that the threshold and the metrics speak of. Of more than two, only one that was named.
    pub fn positive(&self) -> Option<&Label> {
        self.positive_index().map(|class| &self.classes[class])
    }

    pub(crate) fn positive_index(&self) -> Option<usize> {
        self.decision.positive_among(self.classes.len())
    }

    /// The probability from which it predicts [`Self::positive`], if it has two classes and probabilities.
    pub fn threshold(&self) -> Option<f64> {
        let usual = takes_threshold(&self.loss).then_some(Decision::USUAL_THRESHOLD);
        self.decision.threshold.or(usual)
    }

    /// A row's prediction from its raw scores: a number, or the index of a class.
    pub(super) fn predictor(&self) -> impl Fn(&[f64]) -> f64 {
        let (link, bounds, decision) = (self.loss.link(), self.bounds, self.decision);
        move |scores| bounds.clamp(decision.prediction(link, scores))
    }

    /// The same model with another threshold, and perhaps the other class as positive. Its options,
    /// warnings and held-out scores follow.
    pub fn with_threshold(&self, threshold: Threshold, positive: Option<&Label>) -> Result<Self> {
        TrainOptions { threshold: Some(threshold), ..TrainOptions::default() }.check()?;
        require_threshold(&self.loss)?;
        let before = self.decision.positive.unwrap_or(1);
        let class = positive.map_or(Ok(before), |label| class_position(&self.classes, label))?;
        let on_rows = || self.record.tally.as_ref()?.best_f1(self.loss.link(), class);
        let probability = threshold.probability().or_else(on_rows).ok_or_else(|| {
            let message = "The threshold \"f1\" is found on held-out rows of both classes, and this \
                           model kept none. Give a number or costs, or train with `validation`.";
            Error::new(ErrorCode::Unsupported, message).settled_by("threshold")
        })?;

        let mut model = self.clone();
        model.decision = Decision { positive: Some(class), threshold: Some(probability) };
        model.record.options.positive = self.classes.get(class).cloned();
        model.record.options.threshold = Some(threshold);
        if class != before {
            model.record.options.reverse_monotone();
        }
        model.keep_threshold_repeatable();
        let record = &mut model.record;
        if let Some(Value::Object(written)) = record.unrecognised.get_mut("options") {
            let known = serde_json::to_value(&record.options).expect("plain data");
            for name in ["positive", "threshold", "monotone"] {
                written.extend(known.get(name).map(|value| (name.into(), value.clone())));
            }
        }
        match (&mut record.held_out, &mut record.tally) {
            (Some(metrics), Some(tally)) if class != before => {
                std::mem::swap(metrics, &mut tally.other);
                tally.other = std::mem::take(&mut tally.other).without_thresholds();
                tally.other.set_confusion(None);
            }
            // Format 1 kept no counts. Its curves stay true of the class that they name.
            (Some(metrics), None) => metrics.set_confusion(None),
            _ => {}
        }
        model.restate_held_out();
        let record = &mut model.record;
        record.warnings.retain(|warning| warning.code != WarningCode::NeverPredicted);
        let warn = |metrics| never_predicted_in(metrics, &self.classes, &self.loss);
        record.warnings.extend(record.held_out.as_ref().and_then(warn));
        Ok(model)
    }

    /// Works out all of the held-out scores that depends on a threshold.
    pub(crate) fn restate_held_out(&mut self) {
        if let (Some(metrics), Some(tally)) = (&mut self.record.held_out, &self.record.tally) {
            tally.restate(self.loss.link(), self.decision, metrics);
        }
    }

    /// Where the options alone hold no rows out to find the threshold on, they get the one that was found.
    pub(crate) fn keep_threshold_repeatable(&mut self) {
        let options = &mut self.record.options;
        if options.threshold == Some(Threshold::F1)
            && !Need::ValidationRows.is_met(options, Situation::default())
        {
            options.threshold = self.decision.threshold.map(Threshold::Probability);
        }
    }
}

pub fn takes_threshold(loss: &BuiltinLoss) -> bool {
    loss.classes() == Some(2) && loss.has_probabilities()
}

/// Refuses a threshold under a loss that cannot take one.
pub fn require_threshold(loss: &BuiltinLoss) -> Result<()> {
    let why = match loss.classes() {
        _ if takes_threshold(loss) => return Ok(()),
        None => {
            "this model predicts numbers. Leave it out, or choose a target with two values".into()
        }
        Some(2) => format!("the loss `{}` gives no probabilities. Use `logistic`", loss.name()),
        Some(count) => format!(
            "this model has {count}. Leave it out and decide by `predictProba`, or merge the classes \
             into two"
        ),
    };
    let message = format!("`threshold` is the probability of one of two classes, but {why}.");
    Err(Error::new(ErrorCode::UnusedOption, message).settled_by("threshold"))
}

/// The position of the class that `positive` names. It goes by spelling, so 1 and "1" are one.
pub fn class_position(classes: &[Label], positive: &Label) -> Result<usize> {
    let names: Vec<String> = classes.iter().map(Label::to_string).collect();
    names.iter().position(|name| *name == positive.to_string()).ok_or_else(|| {
        let message = match quoted_list(names.iter().map(String::as_str)) {
            none if none.is_empty() => {
                "`positive` names a class, but this model predicts numbers. Leave it out.".into()
            }
            classes => format!("`positive` is \"{positive}\", but the classes are {classes}."),
        };
        Error::new(ErrorCode::InvalidOption, message).settled_by("positive")
    })
}

/// Of two classes with these weights, the one that has some, but at most half of the other's.
pub fn rare_class(weights: [f64; 2]) -> Option<usize> {
    (0..2).find(|&class| weights[class] > 0.0 && 2.0 * weights[class] <= weights[1 - class])
}

/// The warning, if the model found no held-out row of the rare one of two classes.
pub fn never_predicted_in(
    held_out: &Metrics,
    classes: &[Label],
    loss: &BuiltinLoss,
) -> Option<Warning> {
    let confusion = held_out.confusion.as_ref().filter(|_| classes.len() == 2)?;
    let rare = rare_class([0, 1].map(|class| confusion[class].iter().sum()))?;
    (confusion[rare][rare] == 0.0).then(|| never_predicted(&classes[rare], "held-out", loss))
}

pub fn never_predicted(class: &Label, rows: &str, loss: &BuiltinLoss) -> Warning {
    let first = if loss.has_probabilities() { "" } else { "the loss `logistic` and " };
    let message = format!(
        "The model never predicts the rare class {} for the {rows} rows that have it. With \
         {first}that class as `positive`, set `threshold` to a lower number, or to the costs of the \
         two mistakes: {{ falsePositive, falseNegative }}.",
        quote(&class.to_string())
    );
    Warning::new(WarningCode::NeverPredicted, message).settled_by("threshold")
}
