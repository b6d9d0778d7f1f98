//! Training and cross-validation.

use std::rc::Rc;
use std::sync::Arc;

use js_sys::{Float64Array, Function, Reflect};
use wasm_bindgen::prelude::*;

use super::coroutine::Coroutine;
use super::model::ModelHandle;
use super::table::TableHandle;
use super::{options, to_js};
use crate::error::Result;
use crate::features::Held;
use crate::model::{Model, Progress};
use crate::options::TrainOptions;
use crate::table::Table;
use crate::train::{self, Control, Request};
use crate::wasm::through_json;

/// How to train.
#[wasm_bindgen]
#[derive(Clone, Default)]
pub struct TrainSetup {
    options: TrainOptions,
    validation: Option<Arc<Table>>,
    init: Option<Rc<Model>>,
    stop_requested: Option<Function>,
    on_progress: Option<Function>,
}

#[wasm_bindgen]
impl TrainSetup {
    #[wasm_bindgen(constructor)]
    pub fn new(json: &str, other_names: Vec<String>) -> Result<Self> {
        let options = options::parse(json, TrainOptions::SPECS, &other_names)?;
        Ok(Self { options: TrainOptions::from_json(options)?, ..Self::default() })
    }

    #[wasm_bindgen(js_name = validateOn)]
    pub fn validate_on(&mut self, table: &TableHandle) {
        self.validation = Some(table.0.clone());
    }

    #[wasm_bindgen(js_name = goOnFrom)]
    pub fn go_on_from(&mut self, model: &ModelHandle) {
        self.init = Some(model.0.clone());
    }

    pub fn watch(&mut self, stop_requested: Function, on_progress: Option<Function>) {
        (self.stop_requested, self.on_progress) = (Some(stop_requested), on_progress);
    }

    /// A coroutine that ends in a [`ModelHandle`].
    pub fn train(&self, table: &TableHandle) -> Coroutine {
        self.coroutine(table, async |request, control| {
            Ok(ModelHandle(Rc::new(train::run(request, control).await?)).into())
        })
    }

    #[wasm_bindgen(js_name = crossValidate)]
    pub fn cross_validate(&self, table: &TableHandle, folds: Option<f64>) -> Coroutine {
        self.coroutine(table, async move |request, control| {
            let folds = folds.map(|folds| folds as usize);
            let mut found = train::cross_validate(request, folds, control).await?;
            let predictions = Float64Array::from(&*std::mem::take(&mut found.predictions));
            let found = to_js(&found);
            Reflect::set(&found, &"predictions".into(), &predictions).expect("it is writable");
            Ok(found)
        })
    }

    /// A coroutine that ends in what training would make of the table.
    pub fn task(&self, table: &TableHandle) -> Coroutine {
        self.coroutine(table, async |Request { table, options, .. }, _| {
            Ok(through_json(&train::task(&table, options)?))
        })
    }

    fn coroutine(
        &self,
        table: &TableHandle,
        work: impl AsyncFnOnce(Request, &Control) -> Result<JsValue> + 'static,
    ) -> Coroutine {
        let (setup, table) = (self.clone(), table.0.clone());
        Coroutine::new(async move {
            let Self { options, validation, init, stop_requested, on_progress } = &setup;
            let (validation, init) = (validation.as_deref(), init.as_deref());
            let stop_requested = || call(stop_requested, &|| JsValue::NULL).is_truthy();
            let on_progress = |progress: &Progress| _ = call(on_progress, &|| to_js(progress));
            let request = Request { table: Held::Shared(table), options, validation, init };
            work(request, &Control::new(&stop_requested, &on_progress)).await
        })
    }
}

fn call(function: &Option<Function>, argument: &dyn Fn() -> JsValue) -> JsValue {
    let result = function.as_ref().map(|function| function.call1(&JsValue::NULL, &argument()));
    result.and_then(Result::ok).unwrap_or_default()
}
