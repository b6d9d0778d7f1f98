//! The units of gradients and Hessians.

use crate::loss::{BuiltinLoss, Smoothness, Targets};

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
            sizes.fold(1e-300, |top, size| if size > top { size } else { top })
        };
        match loss.smoothness() {
            // Both derivatives grow with the labels, just as they do with the weights.
            Smoothness::Unbounded => {
                let hessian =
                    |row| targets.weight(row) * loss.hessian_at_label(targets.labels[row]);
                let mean = (0..targets.rows()).map(hessian).sum::<f64>() / targets.total_weight();
                let mean = if mean > 0.0 { mean } else { 1.0 };
                Self { weight: weight * mean, label: 1.0, row_hessian: mean.recip().min(1.0) }
            }
            Smoothness::Quadratic | Smoothness::Bounded(_) if loss.properties().shift_invariant => {
                let label = power_of_two(largest().min(loss.straight_beyond().unwrap_or(f64::MAX)));
                Self { weight, label, row_hessian: 1.0 }
            }
            Smoothness::Quadratic | Smoothness::Bounded(_) | Smoothness::Kinked => {
                Self { weight, label: 1.0, row_hessian: 1.0 }
            }
        }
    }
}

fn power_of_two(size: f64) -> f64 {
    libm::scalbn(1.0, libm::ilogb(size))
}
