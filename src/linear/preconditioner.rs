//! The Jacobi preconditioner: the inverse of the Hessian's diagonal, for centred columns.

use super::centring::{Centres, centre_classes, centred_curvature};
use super::objective::Objective;
use super::vectors;
use crate::error::Result;
use crate::num::memory;

pub struct Preconditioner {
    pub centres: Centres,
    /// The loss's curvature in each weight.
    pub diagonal: Vec<f64>,
}

impl Preconditioner {
    /// For a loss whose curvature in every score is `curvature`. It needs no pass over the data.
    pub fn uniform(objective: &Objective<'_>, curvature: f64) -> Result<Self> {
        let (columns, intercept) = (&objective.scaling.columns, objective.design().intercept);
        let mut centres = memory::filled(0.0, objective.features(), 1)?;
        if intercept {
            centres.iter_mut().zip(columns).for_each(|(centre, column)| *centre = column.mean);
        }
        let mut diagonal = objective.zeros()?;
        vectors::update_2d(&mut diagonal, objective.width(), |at, _, _| {
            let square = columns.get(at).map_or(f64::from(intercept), |column| column.square);
            curvature * centred_curvature(square, centres[at] * centres[at])
        });
        Ok(Self { centres: Centres(centres), diagonal })
    }

    /// Takes the diagonal anew, given each row's Hessians.
    pub async fn refresh(&mut self, objective: &Objective<'_>, hessians: &[f64]) -> Result<()> {
        let width = objective.width();
        let mut moments = memory::filled(0.0, objective.features(), 2 * width)?;
        objective.design().moments(hessians, &mut moments).await?;
        objective.count(objective.product_work());
        let moments_of = |column: usize| moments[column * 2 * width..][..2 * width].split_at(width);
        let (totals, _) = moments_of(objective.features() - 1);
        let total: f64 = totals.iter().sum();
        vectors::update(&mut self.centres.0[..objective.features() - 1], |column, _| {
            if total > 0.0 { moments_of(column).0.iter().sum::<f64>() / total } else { 0.0 }
        });
        vectors::for_each_row(&mut self.diagonal, width, |column, out| {
            let ((sums, squares), centre) = (moments_of(column), self.centres.0[column]);
            for (score, out) in out.iter_mut().enumerate() {
                let taken_over = centre * (2.0 * sums[score] - centre * totals[score]);
                *out = centred_curvature(squares[score], taken_over);
            }
        });
        Ok(())
    }

    /// Writes the inverse times `gradient`, for the weights that are `free` to move.
    pub fn apply(
        &self,
        objective: &Objective<'_>,
        gradient: &[f64],
        free: Option<&[bool]>,
        out: &mut [f64],
    ) {
        let (width, sums_to_zero) = (objective.width(), objective.sums_to_zero());
        vectors::for_each_row(out, width, |column, out| {
            let l2 = objective.penalty.of(column).l2;
            for (at, out) in (column * width..).zip(&mut *out) {
                let curvature = self.diagonal[at] + l2;
                let step = self.centres.gradient(gradient, width, column, at) / curvature;
                *out = if curvature > 0.0 && free.is_none_or(|free| free[at]) { step } else { 0.0 };
            }
            if sums_to_zero {
                centre_classes(out);
            }
        });
        self.centres.carry_intercept(out);
    }
}
