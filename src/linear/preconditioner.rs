//! The inverse of the Hessian's diagonal, taken as if every column were centred.
//!
//! A sparse column cannot be centred in memory, and its mean ties it to the intercept. Moving the
//! intercept along with each weight has the same effect, and costs no pass over the data.

use super::blocks::{self, Pace};
use super::kernels::centre;
use super::objective::Objective;
use crate::error::Result;
use crate::num::memory;
use crate::num::vector::{add_scaled, dot};

/// A centred curvature below this share of the uncentred one is lost to rounding.
pub const RESOLUTION: f64 = 1e-12;

pub struct Preconditioner {
    /// Each column's mean, weighted by curvature; zero for the intercept.
    pub centres: Vec<f64>,
    /// The loss's curvature in each weight.
    pub diagonal: Vec<f64>,
}

impl Preconditioner {
    /// For a loss whose curvature in every score is `curvature`. It needs no pass over the data.
    pub async fn uniform(objective: &Objective<'_>, curvature: f64) -> Result<Self> {
        let (columns, intercept) = (&objective.units.columns, objective.design().intercept);
        let mut centres = memory::filled(0.0, objective.lines(), 1)?;
        if intercept {
            centres.iter_mut().zip(columns).for_each(|(centre, column)| *centre = column.mean);
        }
        let mut diagonal = objective.zeros()?;
        blocks::update_lines(&mut diagonal, objective.width(), |at, _, _| {
            let square = columns.get(at).map_or(f64::from(intercept), |column| column.square);
            curvature * (square - centres[at] * centres[at]).max(RESOLUTION * square)
        })
        .await;
        Ok(Self { centres, diagonal })
    }

    /// Takes the diagonal anew, given each row's second derivatives.
    pub async fn refresh(&mut self, objective: &Objective<'_>, second: &[f64]) -> Result<()> {
        let width = objective.width();
        let mut moments = memory::filled(0.0, objective.lines(), 2 * width)?;
        objective.design().moments(second, &mut moments).await?;
        objective.count(objective.product_work());
        let line = |column: usize| moments[column * 2 * width..][..2 * width].split_at(width);
        let (totals, _) = line(objective.lines() - 1);
        let total: f64 = totals.iter().sum();
        blocks::update(&mut self.centres[..objective.lines() - 1], |column, _| {
            if total > 0.0 { line(column).0.iter().sum::<f64>() / total } else { 0.0 }
        })
        .await;
        blocks::lines(&mut self.diagonal, width, |column, out| {
            let ((sums, squares), centre) = (line(column), self.centres[column]);
            for (score, out) in out.iter_mut().enumerate() {
                let centred =
                    squares[score] + centre * (centre * totals[score] - 2.0 * sums[score]);
                *out = centred.max(RESOLUTION * squares[score]);
            }
        })
        .await;
        Ok(())
    }

    /// A gradient's entry for a weight whose column is centred.
    #[inline]
    pub fn centred(&self, gradient: &[f64], column: usize, at: usize) -> f64 {
        let width = gradient.len() / self.centres.len();
        gradient[at] - self.centres[column] * gradient[gradient.len() - width + at - column * width]
    }

    /// Writes the inverse times `gradient`, for the weights that are `free` to move.
    pub async fn apply(
        &self,
        objective: &Objective<'_>,
        gradient: &[f64],
        free: Option<&[bool]>,
        out: &mut [f64],
    ) {
        let (width, sums_to_zero) = (objective.width(), objective.sums_to_zero());
        let of_intercept = &gradient[gradient.len() - width..];
        blocks::lines(out, width, |column, out| {
            let (l2, first) = (objective.penalty.of(column).l2, column * width);
            let given = gradient[first..][..width].iter().zip(of_intercept);
            let terms = given.zip(&self.diagonal[first..][..width]);
            for (out, ((slope, of_intercept), diagonal)) in out.iter_mut().zip(terms) {
                let step = (slope - self.centres[column] * of_intercept) / (diagonal + l2);
                *out = if diagonal + l2 > 0.0 { step } else { 0.0 };
            }
            if let Some(free) = free {
                out.iter_mut().zip(&free[first..]).for_each(|(out, &free)| *out *= f64::from(free));
            }
            if sums_to_zero {
                centre(out);
            }
        })
        .await;
        self.carry_intercept(out).await;
    }

    /// Turns a move of the weights of centred columns into one of the columns as they are.
    pub async fn carry_intercept(&self, change: &mut [f64]) {
        let width = change.len() / self.centres.len();
        let (lines, intercept) = change.split_at_mut(change.len() - width);
        if let [intercept] = intercept {
            *intercept -= dot(lines, &self.centres);
            return;
        }
        let mut pace = Pace::default();
        for (lines, centres) in lines.chunks(256 * width).zip(self.centres.chunks(256)) {
            for (line, centre) in lines.chunks(width).zip(centres) {
                add_scaled(intercept, -centre, line);
            }
            pace.spend(lines.len()).await;
        }
    }
}
