//! The units of gradients and Hessians.

use crate::loss::{BuiltinLoss, Smoothness, Targets};

/// What derivatives are measured in. Single precision then holds labels and weights of any size,
/// and rounds them alike whatever their scale, so that it breaks the same ties.
#[derive(Clone, Copy, Debug)]
pub struct Units {
    /// The mean weight of the rows that have any.
    pub row_weight: f64,
    /// What counts as one row's Hessian. It divides both derivatives.
    pub hessian: f64,
    /// It also divides the gradient.
    pub label: f64,
}

impl Units {
    pub fn new(loss: &BuiltinLoss, targets: &Targets) -> Self {
        let row_weight = targets.total_weight() / targets.rows_with_weight() as f64;
        let plain = Self { row_weight, hessian: row_weight, label: 1.0 };
        match loss.smoothness() {
            // Both derivatives grow with the labels, just as they do with the weights.
            Smoothness::Unbounded => {
                let total = targets.sum(|row| loss.hessian_at_label(targets.labels[row]));
                let hessian = total / targets.rows_with_weight() as f64;
                if hessian > 0.0 { Self { hessian, ..plain } } else { plain }
            }
            Smoothness::Quadratic | Smoothness::Bounded(_) if loss.properties().shift_invariant => {
                let weighted = (0..targets.rows()).filter(|&row| targets.weight(row) > 0.0);
                let sizes = weighted.map(|row| targets.residual(row).abs());
                let largest = sizes.fold(1e-300, |top, size| if size > top { size } else { top });
                Self { label: largest.min(loss.straight_beyond().unwrap_or(f64::MAX)), ..plain }
            }
            Smoothness::Quadratic | Smoothness::Bounded(_) | Smoothness::Kinked => plain,
        }
    }
}
