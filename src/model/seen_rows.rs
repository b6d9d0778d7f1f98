//! What a model knows of all the rows that it has learned from, so that it can go on with new ones.

use serde::{Deserialize, Serialize};

use crate::features::FeatureKind;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SeenRows {
    /// How many had weight, and their total weight. `forget` scales both down.
    pub rows: f64,
    pub weight: f64,
    /// About their mean loss.
    pub loss: f64,
    /// The sum of their hashes, by which the same rows are known again.
    pub fingerprint: u64,
    /// How many trees are from before any later batch. Those are never dropped.
    pub first_trees: usize,
    /// How much of a blend is owed to its linear term, from 0 to 1.
    pub linear_share: f64,
    /// Only a classifier that has trees, or may get them for a new class, has them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub marginals: Option<Marginals>,
    /// Only a model that a wild label would spoil has them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usual_labels: Option<UsualLabels>,
}

/// A label, less its offset, is wild if it lies further than `reach` from `centre`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct UsualLabels {
    pub centre: f64,
    pub reach: f64,
}

/// How some of the features are spread, each by itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Marginals {
    /// In rising order.
    pub features: Vec<u32>,
    /// For each, the share of rows in which it is not missing.
    pub present: Vec<f64>,
    /// For each, evenly spaced quantiles of its values or codes.
    pub quantiles: Vec<f64>,
}

impl SeenRows {
    /// The weight of the mean row.
    pub fn row_weight(&self) -> f64 {
        self.weight / self.rows
    }

    /// Whether those from a file fit a model of these features and so many trees.
    pub fn fit(&self, kinds: &[FeatureKind], features: usize, trees: usize) -> bool {
        self.rows > 0.0
            && self.weight > 0.0
            && (0.0..=1.001).contains(&self.linear_share)
            && self.first_trees <= trees
            && self.usual_labels.is_none_or(|usual| usual.reach > 0.0)
            && self.marginals.as_ref().is_none_or(|marginals| marginals.fit(kinds, features))
    }
}

impl Marginals {
    pub const QUANTILES: usize = 10;

    /// Those of the feature at this position in `features`.
    pub fn quantiles_of(&self, position: usize) -> &[f64] {
        &self.quantiles[position * Self::QUANTILES..][..Self::QUANTILES]
    }

    fn fit(&self, kinds: &[FeatureKind], features: usize) -> bool {
        let fits = |(position, &feature): (usize, &u32)| match kinds.get(feature as usize) {
            Some(&(FeatureKind::Category { levels } | FeatureKind::Cycle { levels })) => {
                let codes = 0.0..levels as f64;
                self.present[position] == 0.0
                    || self.quantiles_of(position).iter().all(|code| codes.contains(code))
            }
            Some(FeatureKind::Number) | None => (feature as usize) < features,
        };
        self.features.is_sorted_by(|a, b| a < b)
            && self.present.len() == self.features.len()
            && self.quantiles.len() == self.features.len() * Self::QUANTILES
            && self.features.iter().enumerate().all(fits)
    }
}
