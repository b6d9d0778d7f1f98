//! The range that a model's predictions stay within.

use serde::{Deserialize, Serialize};

/// The least and the greatest prediction, which are infinite by default. Only a loss whose score is
/// its prediction has others. Raw scores and explanations are not bounded.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bounds {
    #[serde(skip_serializing_if = "is_open")]
    pub low: f64,
    #[serde(skip_serializing_if = "is_open")]
    pub high: f64,
}

fn is_open(bound: &f64) -> bool {
    bound.is_infinite()
}

impl Default for Bounds {
    fn default() -> Self {
        Self { low: f64::NEG_INFINITY, high: f64::INFINITY }
    }
}

impl Bounds {
    pub fn clamp(self, value: f64) -> f64 {
        value.clamp(self.low, self.high)
    }

    pub fn clamp_all(self, values: &mut [f64]) {
        if self != Self::default() {
            values.iter_mut().for_each(|value| *value = self.clamp(*value));
        }
    }
}
