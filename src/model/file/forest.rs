//! A forest in format 2: arrays that run through all of its trees in order.

use super::arrays::{Reader, Writer};
use super::damage::damaged;
use crate::error::Result;
use crate::model::{Child, Forest, Leaf, Split, Test, Tree};
use crate::num::{self, memory};

/// A split's rule is twice the kind of its test, plus 1 if missing values go left.
const AT_MOST: u32 = 0;
const ONE_OF: u32 = 1;
const NON_ZERO_AT_MOST: u32 = 2;

pub fn write(forest: &Forest, name: &str, arrays: &mut Writer) -> Result<()> {
    let trees = forest.trees();
    let splits = || trees.iter().flat_map(|tree| &tree.splits);
    let leaves = || trees.iter().flat_map(|tree| &tree.leaves);
    let mut put = |part: &str, values: Vec<f64>| arrays.put(&format!("{name}/{part}"), &values);

    let (mut rules, mut thresholds) = (Vec::new(), Vec::new());
    let (mut set_sizes, mut sets) = (Vec::new(), Vec::new());
    for split in splits() {
        let kind = match &split.test {
            Test::AtMost(threshold) => {
                thresholds.push(*threshold);
                AT_MOST
            }
            Test::NonZeroAtMost(threshold) => {
                thresholds.push(*threshold);
                NON_ZERO_AT_MOST
            }
            Test::OneOf(codes) => {
                set_sizes.push(codes.len() as f64);
                sets.extend(codes.iter().map(|&code| f64::from(code)));
                ONE_OF
            }
        };
        rules.push(f64::from(2 * kind + u32::from(split.missing_left)));
    }
    // Thresholds come from a few bins a feature, so each is written once.
    let mut cuts = thresholds.clone();
    num::sort(&mut cuts);
    cuts.dedup_by_key(|cut| cut.to_bits());
    for threshold in &mut thresholds {
        *threshold = cuts.partition_point(|cut| cut.total_cmp(threshold).is_lt()) as f64;
    }
    let children = splits().flat_map(|split| [split.left, split.right]);

    put("scores", trees.iter().map(|tree| tree.score.into()).collect())?;
    put("splits", trees.iter().map(|tree| tree.splits.len() as f64).collect())?;
    put("shrinkages", trees.iter().map(|tree| tree.shrinkage.into()).collect())?;
    put("features", splits().map(|split| split.feature.into()).collect())?;
    put("rules", rules)?;
    put("children", children.map(|child| child.number().into()).collect())?;
    put("gains", splits().map(|split| split.gain.min(f64::MAX)).collect())?;
    put("cuts", cuts)?;
    put("thresholds", thresholds)?;
    put("setSizes", set_sizes)?;
    put("sets", sets)?;
    put("values", leaves().map(|leaf| leaf.value).collect())?;
    put("hessians", leaves().map(|leaf| leaf.hessian.into()).collect())?;
    put("rows", leaves().map(|leaf| leaf.rows.into()).collect())
}

pub fn read(name: &str, arrays: &mut Reader) -> Result<Forest> {
    let part = |part: &str| format!("{name}/{part}");
    let scores = arrays.integers(&part("scores"))?;
    let sizes = arrays.integers(&part("splits"))?;
    let shrinkages = arrays.singles(&part("shrinkages"))?;
    let mut rest = Unread {
        features: &arrays.integers(&part("features"))?,
        rules: &arrays.integers(&part("rules"))?,
        children: &arrays.integers(&part("children"))?,
        gains: &arrays.doubles(&part("gains"))?,
        cuts: &arrays.doubles(&part("cuts"))?,
        thresholds: &arrays.integers(&part("thresholds"))?,
        set_sizes: &arrays.integers(&part("setSizes"))?,
        sets: &arrays.integers(&part("sets"))?,
        values: &arrays.doubles(&part("values"))?,
        hessians: &arrays.singles(&part("hessians"))?,
        rows: &arrays.integers(&part("rows"))?,
    };
    let broken = || damaged("the arrays of its trees do not fit together");
    let mut trees = memory::with_capacity(scores.len())?;
    for ((&score, &size), &shrinkage) in scores.iter().zip(&sizes).zip(&shrinkages) {
        trees.push(rest.tree(score, size as usize, shrinkage).ok_or_else(broken)?);
    }
    if [sizes.len(), shrinkages.len()] != [scores.len(); 2] || !rest.is_empty() {
        return Err(broken());
    }
    Ok(Forest::new(trees))
}

/// What is left of each array.
struct Unread<'a> {
    features: &'a [u32],
    rules: &'a [u32],
    children: &'a [u32],
    gains: &'a [f64],
    cuts: &'a [f64],
    thresholds: &'a [u32],
    set_sizes: &'a [u32],
    sets: &'a [u32],
    values: &'a [f64],
    hessians: &'a [f32],
    rows: &'a [u32],
}

impl Unread<'_> {
    fn tree(&mut self, score: u32, size: usize, shrinkage: f32) -> Option<Tree> {
        let (features, rules) = (self.features.split_off(..size)?, self.rules.split_off(..size)?);
        let (children, gains) =
            (self.children.split_off(..2 * size)?, self.gains.split_off(..size)?);
        let mut splits = Vec::with_capacity(size);
        for at in 0..size {
            splits.push(Split {
                feature: features[at],
                test: self.test(rules[at] / 2)?,
                missing_left: rules[at] % 2 == 1,
                left: Child::from_number(children[2 * at]),
                right: Child::from_number(children[2 * at + 1]),
                gain: gains[at].max(0.0),
            });
        }
        let (values, rows) = (self.values.split_off(..=size)?, self.rows.split_off(..=size)?);
        let hessians = self.hessians.split_off(..=size)?;
        let leaves =
            (0..=size).map(|at| Leaf { value: values[at], rows: rows[at], hessian: hessians[at] });
        Some(Tree { score, splits, leaves: leaves.collect(), shrinkage })
    }

    fn test(&mut self, kind: u32) -> Option<Test> {
        match kind {
            AT_MOST => self.threshold().map(Test::AtMost),
            NON_ZERO_AT_MOST => self.threshold().map(Test::NonZeroAtMost),
            ONE_OF => {
                let size = *self.set_sizes.split_off_first()? as usize;
                Some(Test::OneOf(self.sets.split_off(..size)?.to_vec()))
            }
            _ => None,
        }
    }

    fn threshold(&mut self) -> Option<f64> {
        self.cuts.get(*self.thresholds.split_off_first()? as usize).copied()
    }

    fn is_empty(&self) -> bool {
        let Self { features, rules, children, thresholds, set_sizes, sets, rows, .. } = self;
        [features, rules, children, thresholds, set_sizes, sets, rows]
            .iter()
            .all(|rest| rest.is_empty())
            && self.gains.is_empty()
            && self.values.is_empty()
            && self.hessians.is_empty()
    }
}
