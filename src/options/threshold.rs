//! The ways to say from which probability a model predicts its positive class.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Value, json};

/// Sums of costs up to this size stay finite.
const LARGEST_COST: f64 = 1e100;

/// The probability from which a model of two classes predicts the positive one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Threshold {
    /// This one, from 0 to 1.
    Probability(f64),
    /// The one with the best F1 score on the held-out rows. JSON writes it as `"f1"`.
    F1,
    /// The one with the lowest expected cost.
    Costs {
        /// The cost of predicting the positive class wrongly.
        false_positive: f64,
        /// The cost of missing it.
        false_negative: f64,
    },
}

impl Threshold {
    /// `None` if it is to be found on rows.
    pub(crate) fn probability(self) -> Option<f64> {
        match self {
            Self::Probability(probability) => Some(probability),
            Self::F1 => None,
            // Where both answers are expected to cost the same: (1 - p) fp = p fn.
            Self::Costs { false_positive, false_negative } => {
                Some(false_positive / (false_positive + false_negative))
            }
        }
    }

    /// `None` if the value has another shape, or is out of range.
    pub(super) fn from_json(value: &Value) -> Option<Self> {
        let cost = |name| value[name].as_f64().filter(|&cost| cost > 0.0 && cost <= LARGEST_COST);
        match value {
            Value::String(name) if name == "f1" => Some(Self::F1),
            Value::Object(costs) if costs.len() == 2 => Some(Self::Costs {
                false_positive: cost("falsePositive")?,
                false_negative: cost("falseNegative")?,
            }),
            _ => value.as_f64().filter(|it| (0.0..=1.0).contains(it)).map(Self::Probability),
        }
    }
}

impl Serialize for Threshold {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let value = match *self {
            Self::Probability(probability) => probability.into(),
            Self::F1 => "f1".into(),
            Self::Costs { false_positive, false_negative } => {
                json!({ "falsePositive": false_positive, "falseNegative": false_negative })
            }
        };
        value.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Threshold {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        Self::from_json(&value).ok_or_else(|| de::Error::custom("expected a threshold"))
    }
}
