//! Reads the JSON that XGBoost's `save_model` writes.
//!
//! XGBoost rounds each value to single precision, and sends it left if it is then strictly below the
//! threshold. Each threshold moves to the double that parts unrounded values in the same way.

use std::borrow::Cow;

use memchr::memmem;
use serde::Deserialize;
use serde_json::Value;

use super::ensemble::{Ensemble, Objective, tweedie};
use super::errors::{Tool, check_leaves, check_shape};
use crate::error::Result;
use crate::loss::{BuiltinLoss, Link, Loss};
use crate::model::{Child, Leaf, Split, Test, Tree, before_rounding};
use crate::num::ln;
use crate::wording::quote;

const XGBOOST: Tool = Tool("XGBoost");

/// Explanations weigh a tree's leaves by their Hessians, which are scaled to this many rows in all.
const ROWS: f64 = 1e9;

#[derive(Deserialize)]
struct File {
    learner: Learner,
}

/// The small parts stay as JSON. Their numbers are written as strings.
#[derive(Deserialize)]
struct Learner {
    #[serde(default)]
    attributes: Value,
    #[serde(default)]
    feature_names: Vec<String>,
    gradient_booster: Booster,
    learner_model_param: Value,
    objective: Value,
}

#[derive(Deserialize)]
struct Booster {
    name: String,
    model: Option<Trees>,
    /// The trees of a `dart` booster, and a factor for each.
    gbtree: Option<Box<Booster>>,
    weight_drop: Option<Vec<f32>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Trees {
    gbtree_model_param: Value,
    trees: Vec<Nodes>,
    /// Each tree's score.
    tree_info: Vec<u32>,
    cats: Categories,
}

#[derive(Default, Deserialize)]
struct Categories {
    enc: Vec<Cells>,
}

/// One column's categories: whole numbers, or the bytes of texts and where each text starts.
#[derive(Deserialize)]
struct Cells {
    offsets: Option<Vec<usize>>,
    values: Vec<Value>,
}

/// Arrays with an item for each node, but for those about categories.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Nodes {
    /// -1 at a leaf.
    left_children: Vec<i32>,
    right_children: Vec<i32>,
    split_indices: Vec<u32>,
    /// A threshold, or a leaf's value.
    split_conditions: Vec<Option<f32>>,
    default_left: Vec<Flag>,
    loss_changes: Vec<Option<f32>>,
    sum_hessian: Vec<f32>,
    split_type: Vec<u8>,
    /// The rising nodes that split on categories. Each has a segment of `categories` that goes right.
    categories_nodes: Vec<usize>,
    categories_segments: Vec<usize>,
    categories_sizes: Vec<usize>,
    categories: Vec<u32>,
    tree_param: Value,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
enum Flag {
    Number(u8),
    Boolean(bool),
}

pub fn read(file: &[u8]) -> Result<Ensemble> {
    let File { learner } =
        serde_json::from_slice(&standard_json(file)).map_err(|error| XGBOOST.damaged(error))?;
    let Learner {
        attributes,
        feature_names,
        gradient_booster,
        learner_model_param: shape,
        objective: settings,
    } = learner;
    let Booster { name, model, gbtree, weight_drop } = gradient_booster;
    if !["gbtree", "dart"].contains(&name.as_str()) {
        return Err(XGBOOST.unsupported(format_args!("the booster {}", quote(&name))));
    }
    let model =
        model.or_else(|| gbtree?.model).ok_or_else(|| XGBOOST.damaged("it has no trees"))?;
    let columns =
        count(&shape["num_feature"]).ok_or_else(|| XGBOOST.damaged("it lacks `num_feature`"))?;
    let classes = count(&shape["num_class"]).unwrap_or(0);
    check_shape(columns, classes)?;
    let has_vector_leaves = |nodes: &Nodes| count(&nodes.tree_param["size_leaf_vector"]) > Some(1);
    if count(&shape["num_target"]) > Some(1) || model.trees.iter().any(has_vector_leaves) {
        return Err(XGBOOST.unsupported("several targets, or `multi_output_tree`"));
    }
    let objective = objective(&settings, classes)?;
    let base = base(&shape["base_score"], objective.loss)
        .ok_or_else(|| XGBOOST.damaged("its `base_score` is broken"))?;

    let factors = weight_drop.unwrap_or_else(|| vec![1.0; model.trees.len()]);
    let listed = count(&model.gbtree_model_param["num_trees"]).unwrap_or(usize::MAX);
    if [model.tree_info.len(), factors.len(), listed] != [model.trees.len(); 3] {
        return Err(XGBOOST.damaged("its lists of trees differ in length"));
    }
    // After early stopping, the scikit-learn classes predict from the best round, and `Booster` from all.
    let best =
        count(&attributes["best_iteration"]).filter(|_| attributes.get("scikit_learn").is_some());
    let parallel = count(&model.gbtree_model_param["num_parallel_tree"]).unwrap_or(1);
    let kept = best.map_or(usize::MAX, |best| {
        best.saturating_add(1).saturating_mul(parallel).saturating_mul(base.len())
    });
    let trees = model.trees.iter().zip(model.tree_info).zip(factors).take(kept).map(
        |((nodes, score), factor)| {
            check_leaves(nodes.left_children.iter().filter(|&&child| child < 0).count())?;
            nodes
                .tree(score, factor.into())
                .ok_or_else(|| XGBOOST.damaged("one of its trees is broken"))
        },
    );

    let mut categories =
        model.cats.enc.into_iter().map(Cells::listed).collect::<Result<Vec<_>>>()?;
    categories.resize(columns, None);
    let names = Some(feature_names).filter(|names| !names.is_empty());
    Ok(Ensemble {
        tool: XGBOOST,
        names,
        categories,
        objective,
        base,
        trees: trees.collect::<Result<_>>()?,
    })
}

/// XGBoost writes NaN and infinities as bare words, which JSON does not have.
fn standard_json(file: &[u8]) -> Cow<'_, [u8]> {
    const WORDS: [(&str, &str); 3] =
        [("NaN", "null"), ("Infinity", "3.4028235E38"), ("-Infinity", "-3.4028235E38")];
    if WORDS.iter().all(|(word, _)| memmem::find(file, word.as_bytes()).is_none()) {
        return file.into();
    }
    let (mut json, mut rest, mut in_string) = (Vec::with_capacity(file.len()), file, false);
    while let Some(&byte) = rest.first() {
        if !in_string
            && let Some((word, standard)) =
                WORDS.iter().find(|(word, _)| rest.starts_with(word.as_bytes()))
        {
            json.extend_from_slice(standard.as_bytes());
            rest = &rest[word.len()..];
            continue;
        }
        in_string ^= byte == b'"';
        let (own, after) = rest.split_at(if byte == b'\\' { rest.len().min(2) } else { 1 });
        json.extend_from_slice(own);
        rest = after;
    }
    json.into()
}

fn count(text: &Value) -> Option<usize> {
    text.as_str()?.parse().ok()
}

/// The finite numbers in a string such as "5E-1" or "[1E0,2E0]".
fn numbers(text: &Value) -> Option<Vec<f64>> {
    let items = text.as_str()?.trim_matches(['[', ']', '(', ')']).split(',');
    items.map(|item| item.trim().parse::<f64>().ok().filter(|number| number.is_finite())).collect()
}

fn objective(settings: &Value, classes: usize) -> Result<Objective> {
    let name = settings["name"].as_str().unwrap_or_default();
    let parameter = |group: &str, key: &str| {
        let found = numbers(&settings[group][key]).and_then(|numbers| numbers.first().copied());
        found.ok_or_else(|| XGBOOST.damaged(format_args!("it lacks `{key}`")))
    };
    let (loss, is_same) = match name {
        "reg:squarederror" | "reg:linear" => (BuiltinLoss::Squared, true),
        "reg:squaredlogerror" | "reg:pseudohubererror" => (BuiltinLoss::Squared, false),
        "reg:absoluteerror" => (BuiltinLoss::Quantile { level: 0.5 }, true),
        "reg:quantileerror" => (
            BuiltinLoss::Quantile { level: parameter("quantile_loss_param", "quantile_alpha")? },
            true,
        ),
        "count:poisson" => (BuiltinLoss::Poisson, true),
        "reg:gamma" => (BuiltinLoss::Gamma, true),
        "reg:tweedie" => {
            (tweedie(parameter("tweedie_regression_param", "tweedie_variance_power")?), true)
        }
        "binary:logistic" => (BuiltinLoss::Logistic, true),
        "reg:logistic" => (BuiltinLoss::Share, true),
        "binary:hinge" => (BuiltinLoss::Hinge, true),
        "multi:softprob" | "multi:softmax" => (BuiltinLoss::Softmax { classes }, true),
        _ => return Err(XGBOOST.unsupported(format_args!("the objective {}", quote(name)))),
    };
    Ok(Objective { loss, stands_for: (!is_same).then(|| name.to_owned()) })
}

/// `base_score` is a prediction, except under softmax. Before version 3.1 it is one for all classes.
fn base(text: &Value, loss: BuiltinLoss) -> Option<Vec<f64>> {
    let score = |written: f64| {
        let single = f64::from(written as f32);
        match loss.link() {
            Link::Log => ln(single),
            Link::Logit | Link::Share => ln(single / (1.0 - single)),
            Link::Identity | Link::Margin | Link::Softmax => single,
        }
    };
    match numbers(text)?[..] {
        [one] => Some(vec![score(one); loss.scores()]),
        ref each => Some(each.iter().copied().map(score).collect()),
    }
}

impl Cells {
    fn listed(self) -> Result<Option<Vec<Value>>> {
        let Some(offsets) = self.offsets else { return Ok(Some(self.values)) };
        let ascii =
            |byte: &Value| u8::try_from(byte.as_u64()?).ok().filter(u8::is_ascii).map(char::from);
        // XGBoost counts characters there and copies as many bytes, so it has lost some of the text.
        let text: String =
            self.values.iter().map(ascii).collect::<Option<_>>().ok_or_else(|| {
                XGBOOST
                    .unsupported("categories that are not ASCII, which XGBoost does not save whole")
            })?;
        if !offsets.is_sorted() || offsets.last().is_some_and(|&end| end > text.len()) {
            return Err(XGBOOST.damaged("its categories are broken"));
        }
        let cells: Vec<Value> =
            offsets.windows(2).map(|ends| text[ends[0]..ends[1]].into()).collect();
        Ok(Some(cells).filter(|cells| !cells.is_empty()))
    }
}

impl Nodes {
    /// The nodes that the root reaches, numbered breadth first. `None` if they are not a tree.
    fn tree(&self, score: u32, factor: f64) -> Option<Tree> {
        let mut sizes = self.categories_sizes.iter();
        sizes.try_fold(self.categories.len(), |rest, &size| rest.checked_sub(size))?;
        let mut unvisited = vec![true; self.left_children.len()];
        let (mut inner, mut ends) = (Vec::new(), Vec::new());
        let mut visit = |node: i32, inner: &mut Vec<usize>| {
            let node = usize::try_from(node).ok()?;
            std::mem::take(unvisited.get_mut(node)?).then_some(())?;
            Some(if self.left_children[node] < 0 {
                ends.push(node);
                Child::Leaf(ends.len() as u32 - 1)
            } else {
                inner.push(node);
                Child::Split(inner.len() as u32 - 1)
            })
        };
        visit(0, &mut inner)?;
        let mut splits = Vec::new();
        while let Some(&node) = inner.get(splits.len()) {
            let left = visit(self.left_children[node], &mut inner)?;
            let right = visit(*self.right_children.get(node)?, &mut inner)?;
            splits.push(self.split(node, left, right)?);
        }
        let hessian = |node: usize| self.sum_hessian.get(node).map(|&sum| f64::from(sum).max(0.0));
        let total: f64 = ends.iter().map(|&node| hessian(node)).sum::<Option<_>>()?;
        let leaf = |&node: &usize| {
            let value = f64::from((*self.split_conditions.get(node)?)?);
            Some(Leaf::new(factor * value, ((hessian(node)? / total * ROWS).round() as u32).max(1)))
        };
        Some(Tree::new(score, splits, ends.iter().map(leaf).collect::<Option<_>>()?))
    }

    fn split(&self, node: usize, left: Child, right: Child) -> Option<Split> {
        let missing_left = match *self.default_left.get(node)? {
            Flag::Number(flag) => flag != 0,
            Flag::Boolean(flag) => flag,
        };
        let feature = *self.split_indices.get(node)?;
        let gain =
            self.loss_changes.get(node)?.map_or(0.0, |gain| gain.clamp(0.0, f32::MAX).into());
        if self.split_type.get(node).is_none_or(|&kind| kind == 0) {
            let below = (*self.split_conditions.get(node)?)?.next_down().clamp(f32::MIN, f32::MAX);
            let test = Test::AtMost(before_rounding(below.into()));
            return Some(Split { feature, test, missing_left, left, right, gain });
        }
        let at = self.categories_nodes.binary_search(&node).ok()?;
        let (start, size) = (*self.categories_segments.get(at)?, *self.categories_sizes.get(at)?);
        let test = Test::OneOf(self.categories.get(start..)?.get(..size)?.to_vec());
        Some(Split { feature, test, missing_left: !missing_left, left: right, right: left, gain })
    }
}
