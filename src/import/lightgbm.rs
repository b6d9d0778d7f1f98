//! Reads the text that LightGBM's `save_model` writes: `key=value` lines in a header and in a block
//! for each tree, then its parameters, and last the categories of a pandas DataFrame.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde_json::Value;

use super::ensemble::{Ensemble, Objective, tweedie};
use super::errors::{Tool, check_leaves, check_shape};
use crate::error::Result;
use crate::export::decision::{CATEGORICAL, MISSING_LEFT, NAN_IS_MISSING, ZERO_IS_MISSING};
use crate::loss::{BuiltinLoss, Loss};
use crate::model::{Child, Leaf, NEAR_ZERO, Split, Test, Tree};
use crate::wording::quote;

const LIGHTGBM: Tool = Tool("LightGBM");

pub fn read(file: &[u8]) -> Result<Ensemble> {
    let text = str::from_utf8(file).map_err(|_| LIGHTGBM.damaged("it is not UTF-8 text"))?;
    let cut_short = || LIGHTGBM.damaged("it was cut short");
    let (body, footer) = text.split_once("\nend of trees").ok_or_else(cut_short)?;
    if footer.contains("\nfeature_importances:") && !footer.contains("\nend of parameters") {
        return Err(cut_short());
    }
    let mut blocks = body.split("\nTree=").map(Fields::new);
    let header = blocks.next().ok_or_else(cut_short)?;
    let version = header.text("version")?;
    if !["v3", "v4"].contains(&version) {
        return Err(LIGHTGBM.unsupported(format_args!("the format version {}", quote(version))));
    }
    let names: Vec<String> = header.list("feature_names")?;
    let width: usize = header.one("num_tree_per_iteration")?;
    check_shape(names.len(), width)?;
    let (objective, mut scale) = objective(&header, footer, width)?;

    let trees =
        blocks.enumerate().map(|(index, block)| tree(&block, (index % width.max(1)) as u32));
    let mut trees = trees.collect::<Result<Vec<_>>>()?;
    let listed = header.0.get("tree_sizes").map(|sizes| sizes.split_ascii_whitespace().count());
    let fits = width == objective.loss.scores()
        && trees.len().is_multiple_of(width)
        && listed.is_none_or(|listed| listed == trees.len())
        && header.one::<usize>("max_feature_idx")?.checked_add(1) == Some(names.len());
    if !fits {
        return Err(LIGHTGBM.damaged("its header does not fit its trees"));
    }
    // A random forest.
    if header.0.contains_key("average_output") {
        scale /= (trees.len() / width.max(1)) as f64;
    }
    trees.iter_mut().flat_map(|tree| &mut tree.leaves).for_each(|leaf| leaf.value *= scale);

    let is_positional = names.iter().enumerate().all(|(at, name)| *name == format!("Column_{at}"));
    Ok(Ensemble {
        tool: LIGHTGBM,
        categories: categories(&header, footer, names.len())?,
        names: (!is_positional).then_some(names),
        objective,
        base: vec![0.0; width],
        trees,
    })
}

/// The objective, and the factor on the raw scores that its link has beyond ours.
fn objective(header: &Fields, footer: &str, classes: usize) -> Result<(Objective, f64)> {
    let line = header.0.get("objective").copied().unwrap_or("custom");
    let number = |name: &str| {
        let number = parameter(footer, name).and_then(|text| text.parse::<f64>().ok());
        let lacks = || LIGHTGBM.damaged(format_args!("it has no `{name}`"));
        number.filter(|number| number.is_finite()).ok_or_else(lacks)
    };
    let mut scale = 1.0;
    let (loss, is_same) = match line.split([' ', ':']).collect::<Vec<_>>()[..] {
        ["regression"] => (BuiltinLoss::Squared, true),
        ["huber"] => (BuiltinLoss::Huber { delta: number("alpha")? }, true),
        ["quantile"] => (BuiltinLoss::Quantile { level: number("alpha")? }, true),
        ["regression_l1"] => (BuiltinLoss::Quantile { level: 0.5 }, true),
        ["fair" | "mape"] => (BuiltinLoss::Squared, false),
        ["poisson"] => (BuiltinLoss::Poisson, true),
        ["gamma"] => (BuiltinLoss::Gamma, true),
        ["tweedie"] => (tweedie(number("tweedie_variance_power")?), true),
        ["cross_entropy"] => (BuiltinLoss::Share, true),
        ["binary", "sigmoid", factor] => {
            scale = factor.parse().unwrap_or(f64::NAN);
            (BuiltinLoss::Logistic, true)
        }
        ["multiclass", "num_class", _] => (BuiltinLoss::Softmax { classes }, true),
        _ => return Err(LIGHTGBM.unsupported(format_args!("the objective {}", quote(line)))),
    };
    Ok((Objective { loss, stands_for: (!is_same).then(|| line.to_owned()) }, scale))
}

fn parameter<'a>(footer: &'a str, name: &str) -> Option<&'a str> {
    footer.lines().find_map(|line| {
        line.strip_prefix('[')?.strip_prefix(name)?.strip_prefix(": ")?.strip_suffix(']')
    })
}

/// The file lists the categories of a DataFrame's category columns in order, but not which columns
/// those are. Normally they are the ones that LightGBM took as categorical.
fn categories(header: &Fields, footer: &str, columns: usize) -> Result<Vec<Option<Vec<Value>>>> {
    let mut categories = vec![None; columns];
    let json = footer.lines().rev().find_map(|line| line.strip_prefix("pandas_categorical:"));
    let lists: Option<Vec<Vec<Value>>> =
        serde_json::from_str(json.unwrap_or("null")).map_err(|error| LIGHTGBM.damaged(error))?;
    let Some(lists) = lists.filter(|lists| !lists.is_empty()) else { return Ok(categories) };

    // A number has a range in brackets, a category its codes, and a constant column "none".
    let infos = header.text("feature_infos")?.split_ascii_whitespace().enumerate();
    let seen =
        infos.filter(|(_, info)| !info.starts_with('[') && *info != "none").map(|(at, _)| at);
    let named = parameter(footer, "categorical_feature").unwrap_or_default().split(',');
    for column in seen.chain(named.filter_map(|column| column.parse().ok())) {
        if let Some(column) = categories.get_mut(column) {
            *column = Some(Vec::new());
        }
    }
    if categories.iter().flatten().count() != lists.len() {
        return Err(LIGHTGBM.unsupported(
            "ordered categories, or categorical features that were not pandas categories beside \
             some that were: the file does not say which columns they are",
        ));
    }
    categories.iter_mut().flatten().zip(lists).for_each(|(column, cells)| *column = cells);
    Ok(categories)
}

fn tree(fields: &Fields, score: u32) -> Result<Tree> {
    if fields.0.get("is_linear").is_some_and(|&flag| flag != "0") {
        return Err(LIGHTGBM.unsupported("linear trees (`linear_tree`)"));
    }
    let count: usize = fields.one("num_leaves")?;
    check_leaves(count)?;
    let values: Vec<f64> = fields.exactly("leaf_value", count)?;
    let rows: Vec<u32> = if count == 1 { vec![1] } else { fields.exactly("leaf_count", count)? };
    let leaves = values.into_iter().zip(rows).map(|(value, rows)| Leaf::new(value, rows.max(1)));
    let count = count.saturating_sub(1);
    if count == 0 {
        return Ok(Tree::new(score, Vec::new(), leaves.collect()));
    }
    let features: Vec<u32> = fields.exactly("split_feature", count)?;
    let gains: Vec<f64> = fields.exactly("split_gain", count)?;
    let thresholds: Vec<f64> = fields.exactly("threshold", count)?;
    let decisions: Vec<u8> = fields.exactly("decision_type", count)?;
    let left: Vec<i32> = fields.exactly("left_child", count)?;
    let right: Vec<i32> = fields.exactly("right_child", count)?;
    let mut sets = sets(fields)?;
    let child = |child: i32| u32::try_from(child).map_or(Child::Leaf(!child as u32), Child::Split);
    let split = |at: usize| {
        let (test, missing_left) = test(decisions[at], thresholds[at], &mut sets)
            .ok_or_else(|| LIGHTGBM.damaged("one of its splits is broken"))?;
        let gain = gains[at].clamp(0.0, f32::MAX.into()).max(0.0);
        Ok(Split {
            feature: features[at],
            test,
            missing_left,
            left: child(left[at]),
            right: child(right[at]),
            gain,
        })
    };
    Ok(Tree::new(score, (0..count).map(split).collect::<Result<_>>()?, leaves.collect()))
}

/// The codes in each of a tree's bitsets. Each is for one split to take.
fn sets(fields: &Fields) -> Result<Vec<Option<Vec<u32>>>> {
    if fields.one::<usize>("num_cat")? == 0 {
        return Ok(Vec::new());
    }
    let ends: Vec<usize> = fields.list("cat_boundaries")?;
    let words: Vec<u32> = fields.list("cat_threshold")?;
    if !ends.is_sorted() || ends.last() != Some(&words.len()) {
        return Err(LIGHTGBM.damaged("its sets of categories are broken"));
    }
    let codes = |words: &[u32]| {
        let members = |(&word, at): (&u32, u32)| {
            (0..32).filter(move |bit| word >> bit & 1 == 1).map(move |bit| 32 * at + bit)
        };
        words.iter().zip(0..u32::MAX / 32).flat_map(members).collect()
    };
    Ok(ends.windows(2).map(|ends| Some(codes(&words[ends[0]..ends[1]]))).collect())
}

/// A split's test, and whether a missing value goes left.
fn test(decision: u8, threshold: f64, sets: &mut [Option<Vec<u32>>]) -> Option<(Test, bool)> {
    if threshold.is_nan() {
        return None;
    }
    if decision & CATEGORICAL != 0 {
        let set = sets.get_mut(threshold as usize).filter(|_| threshold >= 0.0)?;
        return Some((Test::OneOf(set.take()?), false));
    }
    // Values near zero are compared as zero, so they all go one way.
    let threshold = match threshold {
        _ if (0.0..NEAR_ZERO).contains(&threshold) => NEAR_ZERO,
        _ if (-NEAR_ZERO..0.0).contains(&threshold) => (-NEAR_ZERO).next_down(),
        _ => threshold.clamp(f64::MIN, f64::MAX),
    };
    let (missing_left, zero_left) = (decision & MISSING_LEFT != 0, threshold > 0.0);
    match decision & !MISSING_LEFT {
        // Where training had no missing value, NaN counts as zero.
        0 => Some((Test::AtMost(threshold), zero_left)),
        ZERO_IS_MISSING if missing_left != zero_left => {
            Some((Test::NonZeroAtMost(threshold), missing_left))
        }
        ZERO_IS_MISSING | NAN_IS_MISSING => Some((Test::AtMost(threshold), missing_left)),
        _ => None,
    }
}

/// The lines of the header or of one tree. A line without `=` is a key alone.
struct Fields<'a>(BTreeMap<&'a str, &'a str>);

impl<'a> Fields<'a> {
    fn new(block: &'a str) -> Self {
        Self(
            block
                .lines()
                .map(str::trim_ascii)
                .map(|line| line.split_once('=').unwrap_or((line, "")))
                .collect(),
        )
    }

    fn text(&self, key: &str) -> Result<&'a str> {
        self.0.get(key).copied().ok_or_else(|| LIGHTGBM.damaged(format_args!("it lacks `{key}`")))
    }

    fn list<T: FromStr>(&self, key: &str) -> Result<Vec<T>> {
        let items = self.text(key)?.split_ascii_whitespace().map(|item| item.parse().ok());
        items
            .collect::<Option<_>>()
            .ok_or_else(|| LIGHTGBM.damaged(format_args!("`{key}` cannot be read")))
    }

    fn exactly<T: FromStr>(&self, key: &str, count: usize) -> Result<Vec<T>> {
        let items = Some(self.list(key)?).filter(|items| items.len() == count);
        items.ok_or_else(|| LIGHTGBM.damaged(format_args!("`{key}` has the wrong length")))
    }

    fn one<T: FromStr>(&self, key: &str) -> Result<T> {
        Ok(self.exactly(key, 1)?.remove(0))
    }
}
