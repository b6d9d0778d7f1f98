//! A model that JavaScript holds.

use std::rc::Rc;

use js_sys::{Array, Float64Array, Uint8Array};
use wasm_bindgen::prelude::*;

use super::coroutine::Coroutine;
use super::table::TableHandle;
use super::{object, to_js};
use crate::error::{Result, Warning};
use crate::features::Inputs;
use crate::labels::Label;
use crate::model::{Bounds, EffectOptions, Model, PathStep, Predictions};
use crate::options::TrainOptions;
use crate::read::{RowGroup, TypedCells};
use crate::table::Table;
use crate::wasm::{columns, model_file, reasons, through_json};
use crate::write::Annotator;

/// Coroutines share the model, so it can be freed while they run.
#[wasm_bindgen]
pub struct ModelHandle(#[wasm_bindgen(skip)] pub Rc<Model>);

#[wasm_bindgen]
impl ModelHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(file: &Uint8Array) -> Result<Self> {
        Model::load(&model_file::copied(file)?).map(Rc::new).map(Self)
    }

    pub fn save(&self) -> Result<Uint8Array> {
        Ok(self.0.save()?.as_slice().into())
    }

    /// The fields of the JavaScript `Model`.
    pub fn info(&self) -> Result<JsValue> {
        let Model { encoder, scorer, classes, loss, bounds, record, .. } = &*self.0;
        let kind = match (scorer.linear(), scorer.trees()) {
            (None, _) => "trees",
            (Some(_), []) => "linear",
            _ => "blend",
        };
        let format = match encoder.inputs {
            Inputs::Columns(_) => "csv",
            Inputs::Sparse(_) => "libsvm",
            Inputs::Hashed(_) => "vw",
        };
        let step = |step: &PathStep| {
            object(&[
                ("penalty", step.penalty.into()),
                ("loss", step.loss.into()),
                ("error", step.error.into()),
                ("nonZero", step.non_zero.into()),
                ("weights", doubles(&step.weights)),
            ])
        };
        let path: Array = self.0.path()?.iter().map(step).collect();
        Ok(object(&[
            ("kind", kind.into()),
            ("format", format.into()),
            ("loss", through_json(&loss.name())),
            ("link", through_json(&loss.link())),
            ("bounds", through_json(&Some(bounds).filter(|&&bounds| bounds != Bounds::default()))),
            ("classes", through_json(&Some(classes).filter(|classes| !classes.is_empty()))),
            ("positive", through_json(&self.0.positive())),
            ("threshold", through_json(&self.0.threshold())),
            ("hasIntervals", self.0.has_intervals().into()),
            ("columns", columns::describe(&self.0)),
            ("target", columns::target(&self.0)),
            ("options", through_json(&record.options)),
            ("warnings", through_json(&record.warnings_as_written())),
            ("history", to_js(&record.history)),
            ("stopReason", through_json(&record.stop_reason)),
            ("objective", record.objective.into()),
            ("heldOut", to_js(&record.held_out)),
            ("report", through_json(&record.report)),
            ("penalty", self.0.penalty().map_or(JsValue::NULL, JsValue::from)),
            ("path", if path.length() > 0 { path.into() } else { JsValue::NULL }),
        ]))
    }

    /// `json` has the options `threshold` and perhaps `positive`.
    #[wasm_bindgen(js_name = withThreshold)]
    pub fn with_threshold(&self, json: &str) -> Result<Self> {
        let options: TrainOptions = json.parse()?;
        let model = self.0.with_threshold(options.threshold(), options.positive.as_ref())?;
        Ok(Self(Rc::new(model)))
    }

    pub fn importance(&self, limit: Option<f64>) -> JsValue {
        let mut shares = self.0.importance();
        shares.truncate(limit.map_or(usize::MAX, |limit| limit as usize));
        to_js(&shares)
    }

    /// With a limit, the largest come first.
    pub fn coefficients(&self, limit: Option<f64>) -> Result<JsValue> {
        let mut coefficients = self.0.coefficients()?;
        if let Some(limit) = limit {
            coefficients.keep_largest(limit as usize);
        }
        Ok(to_js(&coefficients))
    }

    /// `output` is "predictions", "probabilities" or "raw".
    pub fn predict(&self, table: &TableHandle, output: String) -> Coroutine {
        self.coroutine(table, async move |model, table| {
            let Predictions { values, warnings } = match output.as_str() {
                "predictions" => model.predictions(table).await,
                "probabilities" => model.probabilities(table).await,
                _ => model.raw_scores(table).await,
            }?;
            Ok((doubles(&values), warnings))
        })
    }

    /// Each row's lower bound, and then its upper one.
    pub fn intervals(&self, table: &TableHandle, level: Option<f64>) -> Coroutine {
        self.coroutine(table, async move |model, table| {
            let bounds = model.intervals(table, level.unwrap_or(Model::USUAL_LEVEL)).await?;
            Ok((doubles(&bounds.values), bounds.warnings))
        })
    }

    pub fn evaluate(&self, table: &TableHandle, positive: Option<String>) -> Coroutine {
        self.coroutine(table, async |model, table| {
            let evaluation = model.evaluation(table, positive.map(Label::Text).as_ref()).await?;
            Ok((to_js(&evaluation.metrics), evaluation.warnings))
        })
    }

    pub fn explain(&self, table: &TableHandle) -> Coroutine {
        self.coroutine(table, async |model, table| {
            let explanation = model.explanation(table).await?;
            let fields = [
                ("columns", through_json(&explanation.columns)),
                ("base", doubles(&explanation.base)),
                ("values", doubles(&explanation.values)),
            ];
            Ok((object(&fields), explanation.warnings))
        })
    }

    pub fn reasons(&self, table: &TableHandle, top: Option<f64>) -> Coroutine {
        self.coroutine(table, async move |model, table| {
            let (rows, warnings) = reasons::of_rows(model, table, top).await?;
            Ok((rows.into(), warnings))
        })
    }

    pub fn effect(
        &self,
        table: &TableHandle,
        column: String,
        class: Option<String>,
        points: Option<f64>,
        sample: Option<f64>,
    ) -> Coroutine {
        let [points, sample] = [points, sample].map(|count| count.map(|count| count as usize));
        let options = EffectOptions { class: class.map(Label::Text), points, sample };
        self.coroutine(table, async move |model, table| {
            let effect = model.partial_dependence(table, &column, &options).await?;
            let fields = [
                ("values", through_json(&effect.values)),
                ("predictions", to_js(&effect.predictions)),
                ("rows", to_js(&effect.rows)),
            ];
            Ok((object(&fields), effect.warnings))
        })
    }

    /// Each of the `columns` is measured from its like among the `levels`.
    pub fn summary(
        &self,
        table: &TableHandle,
        columns: Vec<String>,
        levels: Vec<String>,
    ) -> Coroutine {
        let references: Vec<_> = columns.into_iter().zip(levels).collect();
        self.coroutine(table, async move |model, table| {
            let estimates = model.estimates(table, &references).await?;
            Ok((to_js(&estimates.rows), estimates.warnings))
        })
    }

    /// A coroutine that ends in a [`CsvWriter`] of the table's predictions.
    pub fn annotate(
        &self,
        table: &TableHandle,
        interval: Option<f64>,
        reasons: Option<f64>,
    ) -> Coroutine {
        self.coroutine(table, async move |model, table| {
            let reasons = reasons.map_or(0, |count| count as usize);
            let (annotator, warnings) = model.annotator(table, interval, reasons).await?;
            Ok((CsvWriter { annotator, group: RowGroup::default() }.into(), warnings))
        })
    }

    /// A coroutine that ends in `{ value, warnings }`.
    fn coroutine(
        &self,
        table: &TableHandle,
        work: impl AsyncFnOnce(&Model, &Table) -> Result<(JsValue, Vec<Warning>)> + 'static,
    ) -> Coroutine {
        let (model, table) = (self.0.clone(), table.0.clone());
        Coroutine::new(async move {
            let (value, warnings) = work(&model, &table).await?;
            Ok(object(&[("value", value), ("warnings", through_json(&warnings))]))
        })
    }
}

fn doubles(values: &[f64]) -> JsValue {
    Float64Array::from(values).into()
}

/// Writes a file back out as CSV, with predictions added.
#[wasm_bindgen]
pub struct CsvWriter {
    annotator: Annotator,
    /// The typed cells of the next rows.
    group: RowGroup,
}

#[wasm_bindgen]
impl CsvWriter {
    pub fn push(&mut self, text: &[u8]) -> Result<Uint8Array> {
        Ok(self.annotator.push(text)?.as_bytes().into())
    }

    pub fn column(&mut self, name: String, kinds: Vec<u8>, values: Vec<f64>, texts: Vec<String>) {
        self.group.columns.insert(name, TypedCells { kinds, values, texts });
    }

    #[wasm_bindgen(js_name = endRows)]
    pub fn end_rows(&mut self, rows: usize) -> Result<Uint8Array> {
        let group = RowGroup { rows, ..std::mem::take(&mut self.group) };
        Ok(self.annotator.push_rows(group)?.as_bytes().into())
    }

    /// The last piece, as `{ value, warnings }`.
    pub fn finish(self) -> Result<JsValue> {
        let (text, warning) = self.annotator.finish()?;
        let (text, warnings) = (Uint8Array::from(text.as_bytes()), warning.as_slice());
        Ok(object(&[("value", text.into()), ("warnings", through_json(&warnings))]))
    }
}
