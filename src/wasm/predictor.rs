//! The bindings of `tabfit/predict`.

use js_sys::{Array, Float64Array};
use wasm_bindgen::prelude::*;

use super::cell::with_cell;
use super::through_json;
use crate::error::{Error, ErrorCode, Result, Warning};
use crate::features::Inputs;
use crate::model::{Model, Predictions};
use crate::read::{Cell, KnownRows};
use crate::table::Table;

/// A loaded model.
#[wasm_bindgen]
pub struct Scorer {
    model: Model,
    /// The columns that prediction needs.
    names: Vec<String>,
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
        if !matches!(model.encoder.inputs, Inputs::Columns(_)) {
            let message = "`tabfit/predict` scores only models of tables. Open one of sparse or \
                           Vowpal Wabbit rows with `loadModel`.";
            return Err(Error::new(ErrorCode::Unsupported, message));
        }
        let inputs = model.encoder.columns().iter().map(|input| model.encoder.spec(input));
        let names = inputs.chain(&model.roles.offset).map(|spec| spec.name.clone()).collect();
        Ok(Self { model, names, warnings: Vec::new(), spare: None })
    }

    pub fn names(&self) -> JsValue {
        through_json(&self.names)
    }

    pub fn classes(&self) -> JsValue {
        through_json(&self.model.classes)
    }

    pub fn warnings(&self) -> JsValue {
        through_json(&self.warnings)
    }

    /// `numbers` is rows by [`Self::names`]. Each NaN in it stands for the next of `others`, where
    /// `undefined` is a property that the row lacks.
    pub fn score(
        &mut self,
        rows: usize,
        numbers: &[f64],
        others: &Array,
        probabilities: bool,
    ) -> Result<Float64Array> {
        let mut builder = KnownRows::new(&self.model.encoder.schema, self.spare.take());
        let (mut numbers, mut others) = (numbers.iter(), others.iter());
        for _ in 0..rows {
            for (name, &number) in self.names.iter().zip(&mut numbers) {
                if !number.is_nan() {
                    builder.cell(name, Cell::Number(number))?;
                } else if let Some(value) = others.next().filter(|value| !value.is_undefined()) {
                    with_cell(name, &value, |cell| builder.cell(name, cell))?;
                }
            }
            builder.end_row();
        }
        let mut table = builder.finish()?;
        let Predictions { values, warnings } = if probabilities {
            self.model.predict_proba(&table)?
        } else {
            self.model.predict(&table)?
        };
        self.warnings = std::mem::take(&mut table.warnings);
        self.spare = Some(table).filter(|_| rows == 1);
        self.warnings.extend(warnings);
        Ok(values.as_slice().into())
    }
}
