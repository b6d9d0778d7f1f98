//! Made-up problems, and the ways to hand them to a solver.

use serde_json::{Value, json};

use super::with;
use crate::features::Frame;
use crate::learner::{Examples, Problem};
use crate::linear::objective::{Iterate, Objective};
use crate::loss::{BuiltinLoss, Loss, Targets};
use crate::num::{Random, SparseMatrix, exp};
use crate::task::finish;
use crate::testing::options;
use crate::{Carried, Model, Table, TrainOptions, train};

#[derive(Clone)]
pub struct Case {
    pub rows: Vec<Vec<f64>>,
    pub labels: Vec<f64>,
    pub weights: Vec<f64>,
    pub offsets: Vec<f64>,
    pub loss: BuiltinLoss,
    pub l1: f64,
    pub l2: f64,
    /// Whether it is handed over as a dense matrix.
    pub dense: bool,
}

impl Case {
    /// Correlated, uncentred columns that are zero in most rows, with row weights and offsets.
    pub fn new(loss: BuiltinLoss, count: usize, columns: usize) -> Self {
        let mut random = Random::new(5, 0);
        let mut draw = || random.uniform();
        let (mut rows, mut labels, mut weights, mut offsets) = (vec![], vec![], vec![], vec![]);
        for _ in 0..count {
            let common = draw();
            let value = |_| if draw() < 0.4 { f64::from((common + draw()) as f32) } else { 0.0 };
            let row: Vec<f64> = (0..columns).map(value).collect();
            let offset = if loss.scores() == 1 { draw() - 0.5 } else { 0.0 };
            let signal: f64 = row.iter().zip([1.0, -1.0, 0.0, 0.5]).map(|(x, w)| x * w).sum();
            let score = signal + offset + 3.0 * (draw() - 0.5);
            labels.push(match (loss, loss.classes()) {
                (_, Some(2)) => f64::from(score > 0.0),
                (_, Some(classes)) => (score + 1.5).floor().clamp(0.0, classes as f64 - 1.0),
                (BuiltinLoss::Poisson, _) => exp(score).round(),
                _ => score + 10.0,
            });
            rows.push(row);
            weights.push(0.5 + 2.0 * draw());
            offsets.push(offset);
        }
        Self { rows, labels, weights, offsets, loss, l1: 0.0, l2: 0.01, dense: false }
    }

    pub fn penalised(self, l1: f64, l2: f64) -> Self {
        Self { l1, l2, ..self }
    }

    pub fn held_dense(self, dense: bool) -> Self {
        Self { dense, ..self }
    }

    /// With `change(column, value)` in place of each value.
    pub fn mapped(mut self, change: impl Fn(usize, f64) -> f64) -> Self {
        for (column, value) in self.rows.iter_mut().flat_map(|row| row.iter_mut().enumerate()) {
            let changed = change(column, *value);
            *value = if self.dense { changed } else { f64::from(changed as f32) };
        }
        self
    }

    pub fn subset(&self, rows: &[usize]) -> Self {
        let pick = |values: &[f64]| rows.iter().map(|&row| values[row]).collect();
        Self {
            rows: rows.iter().map(|&row| self.rows[row].clone()).collect(),
            labels: pick(&self.labels),
            weights: pick(&self.weights),
            offsets: pick(&self.offsets),
            ..*self
        }
    }

    pub fn columns(&self) -> usize {
        self.rows[0].len()
    }

    fn matrix(&self) -> SparseMatrix {
        let mut matrix = SparseMatrix::new(self.columns());
        for row in &self.rows {
            let entries = (0_u32..).zip(row).filter(|(_, value)| **value != 0.0);
            let (indices, values): (Vec<_>, Vec<_>) = entries.map(|(j, &x)| (j, x as f32)).unzip();
            matrix.push_row(&indices, &values).unwrap();
        }
        matrix
    }

    fn targets(&self) -> Targets {
        Targets {
            labels: self.labels.clone(),
            weights: Some(self.weights.clone()),
            offsets: Some(self.offsets.clone()).filter(|_| self.loss.scores() == 1),
        }
    }

    pub fn table(&self) -> Table {
        let Targets { labels, weights, offsets } = self.targets();
        let carried = Carried { labels: Some(labels), weights, offsets };
        if self.dense {
            return Table::from_dense(&self.rows.concat(), self.columns(), carried).unwrap();
        }
        let SparseMatrix { columns, starts, indices, values } = self.matrix();
        Table::from_csr(columns, starts, indices, values, carried).unwrap()
    }

    pub fn options(&self, more: &Value) -> TrainOptions {
        let loss = format!("{:?}", self.loss).to_lowercase();
        let loss = loss.split(' ').next();
        let mut all =
            json!({ "loss": loss, "l1": self.l1, "l2": self.l2, "standardize": false, "seed": 1 });
        match self.loss {
            BuiltinLoss::Huber { delta } => all["huberDelta"] = delta.into(),
            BuiltinLoss::Quantile { level } => all["quantile"] = level.into(),
            _ => {}
        }
        options(with(&all, more.clone()))
    }

    pub fn train(&self, more: &Value) -> Model {
        train(&self.table(), &self.options(more)).unwrap()
    }

    /// Runs a test on the problem of the sparse rows.
    pub fn as_problem<R>(&self, more: &Value, test: impl FnOnce(Problem<'_>) -> R) -> R {
        let frame = Frame::of(&[], Some(self.matrix()), self.rows.len());
        test(Problem {
            training: Examples { frame: &frame, targets: &self.targets() },
            validation: None,
            loss: self.loss,
            options: &self.options(more),
            init: None,
            remembered: 0.0,
            earlier_iterations: 0,
        })
    }

    /// Runs a test on the objective of the sparse rows, whose weights are in the case's own units,
    /// and on the constant model. Labels that are numbers have had a common part taken off.
    pub fn inside(&self, test: impl AsyncFnOnce(&Objective<'_>, &mut Iterate)) {
        self.as_problem(&json!({}), |problem| {
            let (objective, mut point) = finish(Objective::new(&problem)).unwrap();
            finish(test(&objective, &mut point));
        });
    }
}

/// A model's weights feature by feature, and then its intercepts.
pub fn weights_of(model: &Model) -> Vec<f64> {
    let found = model.coefficients().unwrap();
    found.weights.into_iter().flat_map(|weight| weight.values).chain(found.intercept).collect()
}
