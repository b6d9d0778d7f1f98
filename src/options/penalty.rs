//! `l1` and `l2`, which are numbers or `"cv"`.

use serde::{Deserialize, Deserializer, Serializer};
use serde_json::Value;

use super::{Algorithm, Family, TrainOptions};
use crate::error::{Error, ErrorCode, Result};

pub const CV: &str = "cv";

impl TrainOptions {
    /// As `l1` or `l2`, has cross-validation choose the penalty. JSON writes it as `"cv"`.
    pub const CV: f64 = f64::INFINITY;

    /// The name of the penalty that is `"cv"`, if one is.
    pub(crate) fn searched(&self) -> Option<&'static str> {
        let penalties = [("l1", self.l1), ("l2", self.l2)];
        penalties.into_iter().find(|it| it.1 == Some(Self::CV)).map(|it| it.0)
    }

    /// These options with a number in place of `"cv"`.
    pub(crate) fn with_found(&self, penalty: f64) -> Self {
        let settled = |given: f64| if given == Self::CV { penalty } else { given };
        Self { l1: self.l1.map(settled), l2: self.l2.map(settled), ..self.clone() }
    }

    /// Refuses a search that cannot be made, and the options of trees beside one.
    pub(super) fn check_search(&self) -> Result<()> {
        let Some(name) = self.searched() else { return Ok(()) };
        let (algorithm, given) = (self.algorithm(), super::check::to_map(self));
        let for_trees = Self::SPECS.iter().find(|spec| {
            let tunes = |algorithm| spec.algorithms.contains(&algorithm);
            tunes(Algorithm::Gbdt) && !tunes(Algorithm::Cd) && given.contains_key(spec.name)
        });
        let message = match (algorithm.family(), for_trees) {
            _ if self.l1 == self.l2 => {
                "Only one of `l1` and `l2` can be \"cv\". Give the other a number, or leave it out."
                    .into()
            }
            (Family::Trees, _) => format!(
                "`{name}: \"cv\"` is for linear models, and `{algorithm}` grows trees. Use the \
                 algorithm `cd`, or give a number."
            ),
            (Family::Auto, Some(spec)) => {
                let message = format!(
                    "`{}` would be ignored beside `{name}: \"cv\"`, which trains no trees. Leave it out.",
                    spec.name
                );
                return Err(Error::new(ErrorCode::UnusedOption, message).settled_by(spec.name));
            }
            (Family::Auto | Family::Linear, _) => return Ok(()),
        };
        Err(Error::new(ErrorCode::InvalidOption, message).settled_by(name))
    }
}

pub fn serialize<S: Serializer>(penalty: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    match penalty.unwrap_or_default() {
        TrainOptions::CV => serializer.serialize_str(CV),
        number => serializer.serialize_f64(number),
    }
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    let value = Value::deserialize(deserializer)?;
    Ok(if value == CV { Some(TrainOptions::CV) } else { value.as_f64() })
}
