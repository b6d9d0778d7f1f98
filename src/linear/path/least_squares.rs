//! A path under a quadratic loss, on sums alone. With r a row's residual at the constant model and
//! s its share of the weight, the loss of weights w and a change d in the intercept is
//!
//! ```text
//! Σ s (r + d + w·x)² / 2
//! ```
//!
//! which needs only the sums of s times the products of 1, r and x. One pass gives those of each
//! fold's held-out rows, and those of its training rows are the sum of other folds'.

use super::Fold;
use crate::error::Result;
use crate::linear::matrix::kernels::sum;
use crate::linear::objective::{Iterate, Objective};
use crate::linear::penalty::Penalty;
use crate::linear::solvers::cd::{Gram, GramFit};
use crate::num::vector::{add_scaled, dot};
use crate::num::{memory, parallel};
use crate::task::pause;

/// Twelve matrices of this many columns take 140 MB.
const MAX_COLUMNS: usize = 1200;
/// A fit ends with a sweep that takes less than this share off its objective. The weights of all
/// rows are shown, while a fold's only give a loss.
const WHOLE_NEGLIGIBLE: f64 = 1e-10;
const FOLD_NEGLIGIBLE: f64 = 1e-7;

pub struct LeastSquares {
    /// Of all rows, and then of each fold's training rows.
    pub fits: Vec<GramFit>,
    held_out: Vec<Sums>,
    /// The intercept of the constant model.
    base: f64,
}

/// Of some rows.
struct Sums {
    /// As [`crate::linear::matrix::Design::gram`] gives them.
    products: Vec<f64>,
    /// Σ s r x for each column, then Σ s r, Σ s and Σ s r².
    residuals: Vec<f64>,
}

impl LeastSquares {
    /// Whether sums serve an objective, and are cheaper than its rows.
    pub fn suits(objective: &Objective<'_>) -> bool {
        let (columns, entries) = (objective.design().columns(), objective.design().entries());
        objective.is_quadratic()
            && (1..=MAX_COLUMNS).contains(&columns)
            && columns * columns / 16 <= entries.max(1 << 12)
    }

    /// `start` is the constant model. Rows that one fold holds out are on one side of every other.
    pub async fn new(objective: &Objective<'_>, start: &Iterate, folds: &[Fold]) -> Result<Self> {
        let (design, shares) = (objective.design(), &objective.evaluator.shares);
        let (columns, gradients) = (design.columns(), &start.rows.gradients);
        // A part for each fold, and a last one for rows that none holds out.
        let mut part_of = memory::filled(folds.len(), design.rows(), 1)?;
        for (part, fold) in folds.iter().enumerate() {
            fold.held_out.iter().for_each(|&row| part_of[row as usize] = part);
        }
        let count = folds.len() + usize::from(part_of.contains(&folds.len()));
        let mut by_part = memory::filled(0.0, design.rows(), count)?;
        (0..design.rows()).for_each(|row| by_part[row * count + part_of[row]] = gradients[row]);
        let mut slopes = memory::filled(0.0, columns + 1, count)?;
        objective.multiply_transposed(&by_part, &mut slopes).await?;

        let (mut parts, own) = (Vec::new(), &mut by_part[..design.rows()]);
        for part in 0..count {
            let mut squares = 0.0;
            for (row, own) in own.iter_mut().enumerate() {
                *own = if part_of[row] == part { shares[row] } else { 0.0 };
                squares += if *own > 0.0 { gradients[row] / *own * gradients[row] } else { 0.0 };
            }
            let mut residuals: Vec<f64> = slopes[part..].iter().step_by(count).copied().collect();
            residuals.extend([sum(own), squares]);
            parts.push(Sums { products: design.gram(own).await?, residuals });
        }

        let mut fits = Vec::new();
        for fold in [None].into_iter().chain(folds.iter().map(Some)) {
            let mut trains = vec![fold.is_none(); count];
            for &row in fold.map_or(&[][..], |fold| &fold.training) {
                trains[part_of[row as usize]] = true;
            }
            let own: Vec<&Sums> =
                (0..count).filter(|&at| trains[at]).map(|at| &parts[at]).collect();
            let Sums { products, residuals } = Sums::mean(&own)?;
            let gram = Gram::of(products, columns, design.intercept.into());
            let negligible = if fold.is_none() { WHOLE_NEGLIGIBLE } else { FOLD_NEGLIGIBLE };
            let (gradient, loss) = (&residuals[..=columns], residuals[columns + 2] / 2.0);
            fits.push(GramFit::new(gram, gradient, loss, negligible));
            pause().await;
        }
        parts.truncate(folds.len());
        Ok(Self { fits, held_out: parts, base: start.weights[columns] })
    }

    /// Moves every fit to a `penalty` that is `ratio` times the last. Returns each fold's loss.
    pub async fn solve(&mut self, penalty: &Penalty, ratio: f64) -> Result<Vec<f64>> {
        self.fits.iter_mut().for_each(|fit| fit.begin(penalty, ratio));
        while self.fits.iter().any(|fit| !fit.is_done()) {
            let outcomes = parallel::map(self.fits.iter_mut(), |fit| fit.sweep_some(penalty));
            outcomes.into_iter().collect::<Result<()>>()?;
            pause().await;
        }
        Ok(self
            .held_out
            .iter()
            .zip(&self.fits[1..])
            .map(|(it, fit)| it.loss(&fit.weights))
            .collect())
    }

    /// A fit's weights and intercept.
    pub fn weights(&self, fit: usize) -> Vec<f64> {
        let mut weights = self.fits[fit].weights.clone();
        weights.last_mut().into_iter().for_each(|intercept| *intercept += self.base);
        weights
    }
}

impl Sums {
    fn weight(&self) -> f64 {
        self.residuals[self.residuals.len() - 2]
    }

    /// Of all the parts' rows, with shares that add up to 1.
    fn mean(parts: &[&Self]) -> Result<Self> {
        let factor = 1.0 / parts.iter().map(|part| part.weight()).sum::<f64>();
        let mut products = memory::filled(0.0, parts[0].products.len(), 1)?;
        let mut residuals = vec![0.0; parts[0].residuals.len()];
        for part in parts {
            add_scaled(&mut products, factor, &part.products);
            add_scaled(&mut residuals, factor, &part.residuals);
        }
        Ok(Self { products, residuals })
    }

    /// The rows' mean loss, given the weights and then the change in the intercept.
    fn loss(&self, all: &[f64]) -> f64 {
        let columns = all.len() - 1;
        let mut total = self.residuals[columns + 2] / 2.0 + dot(all, &self.residuals);
        for (at, &weight) in all.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            let row = &self.products[at * columns..];
            let square = if at < columns { row[at] } else { self.weight() };
            total += weight * (dot(&all[..at], row) + square * weight / 2.0);
        }
        (total / self.weight()).max(0.0)
    }
}
