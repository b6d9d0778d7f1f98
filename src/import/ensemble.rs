//! Another tool's trees, and how they become a model.

use serde_json::Value;

use super::errors::Tool;
use crate::error::{Result, Warning, WarningCode};
use crate::features::{Encoder, Encoding, Input, Inputs};
use crate::labels::Label;
use crate::loss::BuiltinLoss;
use crate::model::importance_by_column;
use crate::model::{Bounds, Forest, Model, Record, Scorer, Split, Term, Test, Tree};
use crate::num;
use crate::options::{Algorithm, ColumnType, TrainOptions};
use crate::table::{ColumnSpec, Schema};
use crate::wording::quote;

pub struct Ensemble {
    pub tool: Tool,
    /// `None` if the tool was given a matrix, whose columns go by position.
    pub names: Option<Vec<String>>,
    /// For each column, the cell that each of its codes stands for, if the file says.
    pub categories: Vec<Option<Vec<Value>>>,
    pub objective: Objective,
    pub base: Vec<f64>,
    /// Their features are columns, and their sets hold the tool's codes in rising order.
    pub trees: Vec<Tree>,
}

pub struct Objective {
    /// It has the link of the tool's objective.
    pub loss: BuiltinLoss,
    /// The tool's name for its objective, if `loss` is not that but only the nearest.
    pub stands_for: Option<String>,
}

/// Both tools allow a power of 1, which is the Poisson loss.
pub fn tweedie(power: f64) -> BuiltinLoss {
    if power == 1.0 { BuiltinLoss::Poisson } else { BuiltinLoss::Tweedie { power } }
}

impl Ensemble {
    pub fn into_model(self) -> Result<Model> {
        let Self { tool, names, categories, objective, base, mut trees } = self;
        let (encoder, columns) = encoder_for(tool, names, &categories)?;
        for split in trees.iter_mut().flat_map(|tree| &mut tree.splits) {
            let column = columns.get(split.feature as usize);
            let column = column.ok_or_else(|| tool.damaged("a split has no column"))?;
            let name = &encoder.schema.columns[split.feature as usize].name;
            column.translate(split).ok_or_else(|| {
                tool.unsupported(format_args!("the ordered categories of {}", quote(name)))
                    .in_column(name)
            })?;
        }
        let is_finite = |tree: &Tree| tree.leaves.iter().all(|leaf| leaf.value.is_finite());
        if !trees.iter().all(is_finite) || !base.iter().all(|score| score.is_finite()) {
            return Err(tool.damaged("one of its scores is not a finite number"));
        }
        let loss = objective.loss;
        let classes = (0..loss.classes().unwrap_or(0)).map(|class| Label::Number(class as f64));
        let mut model = Model {
            encoder,
            roles: Default::default(),
            loss,
            classes: classes.collect(),
            scorer: Scorer::constant(base).with(Term::Forest(Forest::new(trees))),
            bounds: Bounds::default(),
            decision: Default::default(),
            intervals: None,
            record: Record::default(),
        };
        model.check().map_err(|fault| tool.damaged(fault))?;
        model.record = record_for(&model, tool, objective.stands_for);
        Ok(model)
    }
}

/// What a checked model's trees tell of its training.
fn record_for(
    Model { encoder, loss, scorer, .. }: &Model,
    tool: Tool,
    stands_for: Option<String>,
) -> Record {
    let mut constant = scorer.base.clone();
    scorer.trees().iter().for_each(|tree| constant[tree.score as usize] += tree.expected_value());
    constant.iter_mut().for_each(|score| *score = if score.is_finite() { *score } else { 0.0 });
    let mut options = TrainOptions::default();
    (options.algorithm, options.loss) = (Some(Algorithm::Gbdt), Some(loss.name()));
    loss.record_parameters(&mut options);
    options.quantile = loss.quantile_level();
    let warning = |objective: String| {
        let message = format!(
            "The model predicts as it does in {}, but tabfit has no {objective} objective. `loss`, \
             `evaluate`, `init` and exports use `{}` in its place.",
            tool.0,
            loss.name()
        );
        Warning::new(WarningCode::SubstituteLoss, message)
    };
    Record {
        options,
        warnings: stands_for.map(warning).into_iter().collect(),
        iterations: (scorer.trees().len() / constant.len()) as u32,
        importance: importance_by_column(encoder, scorer, &[], 0.0),
        constant,
        ..Record::default()
    }
}

/// How the splits on one of the tool's columns carry over.
struct Column {
    feature: u32,
    /// Our code for each of the tool's. `None` stands for a blank category.
    codes: Option<Vec<Option<u32>>>,
    /// The tool's code of a blank category, which tabfit reads as a missing value.
    blank: Option<u32>,
}

impl Column {
    /// `None` if the split takes categories as numbers.
    fn translate(&self, split: &mut Split) -> Option<()> {
        split.feature = self.feature;
        let Some(codes) = &self.codes else { return Some(()) };
        let Test::OneOf(set) = &mut split.test else { return None };
        if let Some(blank) = self.blank {
            split.missing_left = set.contains(&blank);
        }
        *set = set.iter().filter_map(|&code| *codes.get(code as usize)?).collect();
        set.sort_unstable();
        set.dedup();
        Some(())
    }
}

fn encoder_for(
    tool: Tool,
    names: Option<Vec<String>>,
    categories: &[Option<Vec<Value>>],
) -> Result<(Encoder, Vec<Column>)> {
    let mut schema = Schema { positional: names.is_none(), ..Schema::default() };
    let names = names.unwrap_or_else(|| (0..categories.len()).map(|at| format!("c{at}")).collect());
    if names.len() != categories.len() || distinct(names.iter().collect()).len() < names.len() {
        return Err(tool.damaged("its columns do not have one name each"));
    }
    let (mut inputs, mut columns, mut features) = (Vec::new(), Vec::new(), 0);
    for (position, (name, cells)) in names.iter().zip(categories).enumerate() {
        let mut spec = ColumnSpec::new(name, ColumnType::Number);
        let mut input = Input::new(position, Encoding::Number);
        let codes = match cells {
            None => None,
            Some(cells) if !cells.is_empty() && cells.iter().all(Value::is_number) => {
                Some(number_codes(cells, &mut input))
            }
            Some(cells) => Some(level_codes(cells, &mut spec, &mut input).ok_or_else(|| {
                let what = format!("categories of {} that differ only in spaces", quote(name));
                tool.unsupported(what).in_column(name)
            })?),
        };
        // Of a number that gives a category, that is the last feature.
        features += input.dense_features().count() as u32;
        let blank = codes.as_ref().and_then(|codes| codes.iter().position(Option::is_none));
        columns.push(Column { feature: features - 1, codes, blank: blank.map(|code| code as u32) });
        schema.columns.push(spec);
        inputs.push(input);
    }
    Ok((Encoder { schema, inputs: Inputs::Columns(inputs) }, columns))
}

/// Categories that are numbers match by value, however a cell spells it.
fn number_codes(cells: &[Value], input: &mut Input) -> Vec<Option<u32>> {
    let numbers = || cells.iter().filter_map(Value::as_f64).map(|number| number + 0.0);
    input.codes = numbers().collect();
    num::sort(&mut input.codes);
    input.codes.dedup();
    numbers()
        .map(|number| Some(input.codes.partition_point(|&code| code < number) as u32))
        .collect()
}

/// `None` if two categories are one to tabfit, which trims its cells.
fn level_codes(
    cells: &[Value],
    spec: &mut ColumnSpec,
    input: &mut Input,
) -> Option<Vec<Option<u32>>> {
    let text = |cell: &Value| cell.as_str().map_or_else(|| cell.to_string(), str::to_owned);
    let texts: Vec<String> = cells.iter().map(text).collect();
    let mut levels = distinct(texts.iter().map(|text| text.trim()).collect());
    (levels.len() == distinct(texts.iter().collect()).len()).then_some(())?;
    levels.retain(|level| !level.is_empty());
    let codes =
        texts.iter().map(|text| levels.binary_search(&text.trim()).ok().map(|code| code as u32));
    let codes = codes.collect();
    let levels: Vec<String> = levels.into_iter().map(str::to_owned).collect();
    spec.kind = ColumnType::Category;
    spec.boolean = !cells.is_empty() && cells.iter().all(Value::is_boolean);
    spec.literal = true;
    spec.keeps = levels.iter().filter(|level| spec.is_missing(level)).cloned().collect();
    input.encoding = Encoding::Category(levels);
    Some(codes)
}

fn distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}
