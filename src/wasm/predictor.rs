//! The bindings of `tabfit/predict`.

use js_sys::{Array, Float64Array};
use wasm_bindgen::prelude::*;

use super::cell::with_cell;
use super::{columns, reasons, through_json};
use crate::error::{Error, ErrorCode, Result, Warning};
use crate::features::Inputs;
use crate::model::{Model, Predictions};
use crate::read::{Cell, RowConverter, read_examples};
use crate::table::{ColumnSpec, Overrides, Table};
use crate::task::finish;

/// What to compute for each row.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Output {
    Predictions,
    Probabilities,
    RawScores,
    Intervals,
    /// Its setting is `top`.
    Reasons,
}

/// A loaded model.
#[wasm_bindgen]
pub struct Scorer {
    model: Model,
    /// The columns that prediction needs.
    specs: Vec<ColumnSpec>,
    /// Of the latest call.
    warnings: Vec<Warning>,
    /// The latest single row, for its memory.
    spare: Option<Table>,
}

#[wasm_bindgen]
impl Scorer {
    #[wasm_bindgen(constructor)]
    pub fn new(file: &[u8]) -> Result<Self> {
        let model = Model::load_for_prediction(file)?;
        let specs = columns::needed(&model).map(|(spec, _)| spec.clone()).collect();
        Ok(Self { model, specs, warnings: Vec::new(), spare: None })
    }

    /// Whether its rows are lines of Vowpal Wabbit or LibSVM text.
    #[wasm_bindgen(js_name = takesLines)]
    pub fn takes_lines(&self) -> bool {
        !matches!(self.model.encoder.inputs, Inputs::Columns(_))
    }

    pub fn columns(&self) -> JsValue {
        columns::describe(&self.model)
    }

    pub fn classes(&self) -> JsValue {
        through_json(&self.model.classes)
    }

    pub fn positive(&self) -> JsValue {
        through_json(&self.model.positive())
    }

    pub fn threshold(&self) -> Option<f64> {
        self.model.threshold()
    }

    #[wasm_bindgen(js_name = hasIntervals)]
    pub fn has_intervals(&self) -> bool {
        self.model.has_intervals()
    }

    pub fn warnings(&self) -> JsValue {
        through_json(&self.warnings)
    }

    /// `numbers` is rows by [`Self::columns`]. Each NaN in it stands for the next of `others`, where
    /// `undefined` is a property that the row lacks. `read` is the JSON of the options of reading.
    #[wasm_bindgen(js_name = scoreRows)]
    pub fn score_rows(
        &mut self,
        rows: usize,
        numbers: &[f64],
        others: &Array,
        read: Option<String>,
        output: Output,
        setting: Option<f64>,
    ) -> Result<JsValue> {
        let mut converter = match (&read, self.spare.take()) {
            (Some(json), _) => RowConverter::new(&self.specs, overrides(json)?),
            (None, Some(spare)) => RowConverter::reusing(spare),
            (None, None) => RowConverter::new(&self.specs, Overrides::default()),
        };
        let mut others = others.iter();
        for (&number, (position, spec)) in numbers.iter().zip(self.specs.iter().enumerate().cycle())
        {
            if !number.is_nan() {
                converter.push(position, Some(Cell::Number(number)))?;
            } else if let Some(value) = others.next().filter(|value| !value.is_undefined()) {
                with_cell(&spec.name, &value, |cell| converter.push(position, Some(cell)))?;
            } else {
                converter.push(position, None)?;
            }
        }
        let mut table = converter.finish(rows);
        let values = self.score(&mut table, output, setting)?;
        if rows == 1 && read.is_none() && table.columns().len() == self.specs.len() {
            self.spare = Some(table);
        }
        Ok(values)
    }

    /// `text` has a line for each of the rows.
    #[wasm_bindgen(js_name = scoreLines)]
    pub fn score_lines(
        &mut self,
        rows: usize,
        text: &str,
        label_weights: Option<bool>,
        output: Output,
        setting: Option<f64>,
    ) -> Result<JsValue> {
        let mut table = read_examples(text, rows, &self.model.encoder.schema, label_weights)?;
        self.score(&mut table, output, setting)
    }

    fn score(
        &mut self,
        table: &mut Table,
        output: Output,
        setting: Option<f64>,
    ) -> Result<JsValue> {
        let doubles = |Predictions { values, warnings }| {
            (Float64Array::from(values.as_slice()).into(), warnings)
        };
        let (result, warnings): (JsValue, _) = match output {
            Output::Predictions => doubles(self.model.predict(table)?),
            Output::Probabilities => doubles(self.model.predict_proba(table)?),
            Output::RawScores => doubles(self.model.predict_raw(table)?),
            Output::Intervals => {
                let level = setting.unwrap_or(Model::USUAL_LEVEL);
                doubles(self.model.predict_interval(table, level)?)
            }
            Output::Reasons => {
                let (rows, warnings) = finish(reasons::of_rows(&self.model, table, setting))?;
                (rows.into(), warnings)
            }
        };
        self.warnings = std::mem::take(&mut table.warnings);
        self.warnings.extend(warnings);
        Ok(result)
    }
}

fn overrides(json: &str) -> Result<Overrides> {
    serde_json::from_slice(json.as_bytes()).map_err(|_| {
        let message = "In `read`, `decimal` must be \".\" or \",\", `dateOrder` \"dmy\" or \"mdy\", \
                       and `missing` an array of strings.";
        Error::new(ErrorCode::InvalidOption, message).settled_by("read")
    })
}
