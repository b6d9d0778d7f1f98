//! The units of gradients and Hessians.

use crate::loss::{BuiltinLoss, Targets};

/// What derivatives are measured in, so that single precision holds labels and weights of any size.
#[derive(Clone, Copy, Debug)]
pub struct Units {
    /// The mean weight of the rows that have any. It divides both derivatives.
    pub weight: f64,
    /// A power of two that divides the gradient.
    pub label: f64,
    /// What counts as one row's Hessian where a limit is given in rows.
    pub row_hessian: f64,
}

impl Units {
    pub fn new(loss: &BuiltinLoss, targets: &Targets) -> Self {
        let weight = targets.total_weight() / targets.rows_with_weight() as f64;
        let weighted = (0..targets.rows()).filter(|&row| targets.weight(row) > 0.0);
        let largest = || {
            let sizes = weighted.map(|row| (targets.labels[row] - targets.offset(row)).abs());
            let size = sizes.fold(1e-300, |top, size| if size > top { size } else { top });
            libm::scalbn(1.0, libm::ilogb(size))
        };
        match *loss {
            BuiltinLoss::Squared => Self { weight, label: largest(), row_hessian: 1.0 },
            BuiltinLoss::Huber { delta } => {
                let label = largest().min(libm::scalbn(1.0, libm::ilogb(delta)));
                Self { weight, label, row_hessian: 1.0 }
            }
            // Both derivatives grow with the counts, just as they do with the weights.
            BuiltinLoss::Poisson => {
                let count = |row: usize| targets.weight(row) * targets.labels[row];
                let mean = (0..targets.rows()).map(count).sum::<f64>() / targets.total_weight();
                let mean = if mean > 0.0 { mean } else { 1.0 };
                Self { weight: weight * mean, label: 1.0, row_hessian: mean.recip().min(1.0) }
            }
            BuiltinLoss::Logistic
            | BuiltinLoss::Softmax { .. }
            | BuiltinLoss::Quantile { .. }
            | BuiltinLoss::Hinge => Self { weight, label: 1.0, row_hessian: 1.0 },
        }
    }
}
