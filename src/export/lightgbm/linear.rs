//! A linear term as trees, exactly.
//!
//! A number is a tree with a linear leaf, and a split at each of its limits. A feature with levels is
//! a staircase of plain leaves over its codes. The sparse features share one linear leaf.

use super::columns::Placed;
use super::decision::{MISSING_LEFT, NAN_IS_MISSING};
use super::tree::{Line, Node, Tree};
use crate::error::Result;
use crate::export::features::Kind;
use crate::model::{Child, Linear, NEAR_ZERO, Slots};

/// The most that LightGBM may lose of a score by reading a tiny value as zero.
const NEGLIGIBLE: f64 = 1e-12;

/// Adds to each score's list the trees that give its part of the term.
pub fn add(
    linear: &Linear,
    slots: &Slots,
    features: &[Placed],
    by_score: &mut [Vec<Tree>],
) -> Result<()> {
    let width = by_score.len();
    let mut sparse = vec![Vec::new(); width];
    for (feature, placed) in features.iter().enumerate() {
        let own = slots.first(feature)..slots.first(feature + 1);
        let own: Vec<Vec<f64>> = own.map(|slot| linear.weights.of_slot(slot, width)).collect();
        for (score, trees) in by_score.iter_mut().enumerate() {
            if own.iter().all(|of_slot| of_slot[score] == 0.0) {
                continue;
            }
            let weights: Vec<f64> = own.iter().map(|of_slot| of_slot[score]).collect();
            match placed.feature.kind {
                kind if kind.levels().is_some() => trees.push(staircase(placed, &weights)),
                _ if weights[0].abs() * NEAR_ZERO > NEGLIGIBLE => return Err(placed.tiny_values()),
                Kind::Sparse { .. } => sparse[score].push((placed.column, weights[0])),
                _ => {
                    let when_missing = weights[0] * linear.means[feature] + weights[1];
                    let limits = linear.limits.get(feature).copied();
                    trees.push(ramp(placed.column, weights[0], when_missing, limits));
                }
            }
        }
    }
    for (trees, slopes) in by_score.iter_mut().zip(sparse).filter(|(_, slopes)| !slopes.is_empty())
    {
        let mut tree = Tree { lines: vec![Line { constant: 0.0, slopes }], ..Tree::default() };
        tree.leaf(0.0);
        trees.push(tree);
    }
    Ok(())
}

fn split(column: usize, threshold: f64, missing_side: u8, children: [Child; 2]) -> Node {
    Node { column, decision: NAN_IS_MISSING | missing_side, threshold, children, gain: 0.0 }
}

fn ramp(column: usize, slope: f64, when_missing: f64, limits: Option<[f64; 2]>) -> Tree {
    let mut tree = Tree::default();
    let between = tree.leaf(when_missing);
    tree.lines.push(Line { constant: 0.0, slopes: vec![(column, slope)] });
    if let Some([low, high]) = limits {
        let [below, above] = [low, high].map(|limit| {
            tree.lines.push(Line { constant: slope * limit, slopes: Vec::new() });
            tree.leaf(slope * limit)
        });
        tree.nodes.push(split(column, low, 0, [below, Child::Split(1)]));
        tree.nodes.push(split(column, high, MISSING_LEFT, [between, above]));
    }
    tree
}

/// `weights` has one for each level, and then one for a missing value, which any other code gets too.
fn staircase(placed: &Placed, weights: &[f64]) -> Tree {
    let (&when_missing, of_levels) = weights.split_last().expect("a slot for missing values");
    let codes: Vec<(u32, u32)> = match &placed.categories {
        Some(categories) => categories.codes.clone(),
        None => (0..of_levels.len() as u32).map(|code| (code, code)).collect(),
    };
    // Each step is the value above a threshold. NaN goes to the first.
    let mut steps = vec![(f64::NEG_INFINITY, when_missing)];
    for (code, own) in codes {
        let from = f64::from(code) - 0.5;
        steps.pop_if(|step| step.0 == from);
        steps.extend([(from, of_levels[own as usize]), (from + 1.0, when_missing)]);
    }
    steps.dedup_by_key(|step| step.1);
    let mut tree = Tree::default();
    bisect(&mut tree, placed.column, &steps);
    tree
}

fn bisect(tree: &mut Tree, column: usize, steps: &[(f64, f64)]) -> Child {
    if let [(_, value)] = steps {
        return tree.leaf(*value);
    }
    let ((lower, upper), index) = (steps.split_at(steps.len() / 2), tree.nodes.len());
    tree.nodes.push(split(column, upper[0].0, MISSING_LEFT, [Child::Leaf(0); 2]));
    tree.nodes[index].children = [lower, upper].map(|half| bisect(tree, column, half));
    Child::Split(index as u32)
}
