//! What a model rests on: the importance of its columns, and a linear model's coefficients.

use serde::Serialize;

use super::{Forest, Linear, Model, Scorer, Slots, Term};
use crate::error::{Error, ErrorCode, Result};
use crate::features::{Encoder, FeatureKind, FeatureName};
use crate::num::{self, ascending};

/// A column's share of the trees' gain, or of the standardised weights.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Importance {
    /// The column's name; in sparse input, the feature's.
    pub column: String,
    /// The shares add up to 1, unless the model is a constant.
    pub value: f64,
}

/// A linear model in the file's units.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Coefficients {
    /// One for each of a row's scores.
    pub intercept: Vec<f64>,
    /// In the order of the columns.
    pub weights: Vec<Coefficient>,
}

/// The weights of one feature.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Coefficient {
    /// Such as `age`, `city=Oslo`, `age=(missing)`, `note:late fee` or `user^ann*item^hat`.
    pub feature: String,
    /// One for each of a row's scores.
    pub values: Vec<f64>,
}

impl Coefficients {
    /// Keeps this many weights, largest first.
    pub(crate) fn keep_largest(&mut self, count: usize) {
        let size = |weight: &Coefficient| weight.values.iter().fold(0.0, |top, v| v.abs().max(top));
        num::sort_by(&mut self.weights, |a, b| ascending(size(b), size(a)));
        self.weights.truncate(count);
    }
}

impl Model {
    /// How much each column matters, largest first.
    pub fn importance(&self) -> Vec<Importance> {
        let shares = self.encoder.column_names().into_iter().zip(&self.record.importance);
        let shares = shares.map(|(column, &value)| Importance { column, value });
        let mut shares: Vec<_> = shares.collect();
        num::sort_by(&mut shares, |a, b| ascending(b.value, a.value));
        shares
    }

    /// The weights of a linear model. A missing number counts as the training mean, and adds the
    /// weight `=(missing)`, which is listed where it is not zero, here or on [`Self::path`].
    pub fn coefficients(&self) -> Result<Coefficients> {
        let [Term::Linear(linear)] = &self.scorer.terms[..] else {
            let message = "Only a linear model has coefficients, and this one has trees. Use \
                           `importance` or `explain`, or train with the algorithm `cd`.";
            return Err(Error::new(ErrorCode::Unsupported, message));
        };
        let width = self.scorer.base.len();
        let entry =
            |(feature, slot)| Coefficient { feature, values: linear.weights.of_slot(slot, width) };
        let weights = self.listed_slots().into_iter().map(entry).collect();
        Ok(Coefficients { intercept: self.scorer.base.clone(), weights })
    }

    /// The name and the slot of each coefficient, by rising slot.
    pub(super) fn listed_slots(&self) -> Vec<(String, usize)> {
        let (kinds, width) = (self.encoder.kinds(), self.scorer.base.len());
        let slots = Slots::new(&kinds);
        let mut is_used = vec![false; slots.first(kinds.len())];
        for at in self.record.path.iter().flat_map(|path| &path.positions) {
            is_used.get_mut(*at as usize / width).into_iter().for_each(|used| *used = true);
        }
        let mut listed = Vec::new();
        for (feature, FeatureName { name, levels }) in
            self.encoder.feature_names().into_iter().enumerate()
        {
            let names = match kinds.get(feature) {
                None | Some(FeatureKind::Number) => vec![name.clone()],
                Some(_) => levels.iter().map(|level| format!("{name}={level}")).collect(),
            };
            listed.extend(names.into_iter().zip(slots.first(feature)..));
            if let Some(linear) = self.scorer.linear().filter(|_| feature < kinds.len()) {
                let slot = slots.missing(feature);
                if is_used[slot] || linear.weights.of_slot(slot, width).iter().any(|&it| it != 0.0)
                {
                    listed.push((format!("{name}=(missing)"), slot));
                }
            }
        }
        listed
    }
}

/// Each column's share. In a blend, the linear part's shares count for `linear_share`.
/// `deviations` has the standard deviation of each of its slots in the training rows.
pub fn importance_by_column(
    encoder: &Encoder,
    scorer: &Scorer,
    deviations: &[f64],
    linear_share: f64,
) -> Vec<f64> {
    let columns = encoder.feature_columns();
    let mut shares = vec![0.0; encoder.column_count()];
    let mut add = |by_feature: Vec<f64>, share: f64| {
        let total: f64 = by_feature.iter().sum();
        if total > 0.0 && total.is_finite() {
            columns
                .iter()
                .zip(by_feature)
                .for_each(|(&column, part)| shares[column] += share * part / total);
        }
    };
    for term in &scorer.terms {
        let (by_feature, share) = match term {
            Term::Linear(linear) => {
                (standardised_weights(linear, scorer.base.len(), encoder, deviations), linear_share)
            }
            Term::Forest(forest) => (gains(forest, columns.len()), 1.0 - linear_share),
        };
        add(by_feature, if scorer.terms.len() == 1 { 1.0 } else { share });
    }
    let total: f64 = shares.iter().sum();
    shares.iter_mut().for_each(|share| *share /= total.max(f64::MIN_POSITIVE));
    shares
}

fn gains(forest: &Forest, features: usize) -> Vec<f64> {
    let mut gains = vec![0.0; features];
    for split in forest.trees().iter().flat_map(|tree| &tree.splits) {
        gains[split.feature as usize] += split.gain;
    }
    gains
}

/// For each feature, the sum of its absolute weights times the standard deviations of their terms.
fn standardised_weights(
    linear: &Linear,
    width: usize,
    encoder: &Encoder,
    deviations: &[f64],
) -> Vec<f64> {
    let slots = Slots::new(&encoder.kinds());
    let of_slot = |slot: usize| {
        let mut size = 0.0;
        linear.weights.for_each(slot, width, |_, weight| size += weight.abs());
        deviations[slot] * size
    };
    let of_feature =
        |feature: usize| (slots.first(feature)..slots.first(feature + 1)).map(of_slot).sum();
    (0..encoder.features()).map(of_feature).collect()
}
