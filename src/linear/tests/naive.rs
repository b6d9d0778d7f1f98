//! The maths, written as plainly as it can be. The intercept is the last feature.

use super::case::Case;
use crate::loss::Loss;

pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

pub fn plus(left: &[f64], factor: f64, right: &[f64]) -> Vec<f64> {
    left.iter().zip(right).map(|(left, right)| left + factor * right).collect()
}

pub fn soft_threshold(value: f64, threshold: f64) -> f64 {
    value.signum() * (value.abs() - threshold).max(0.0)
}

/// Solves a positive definite system by elimination.
pub fn solve(mut matrix: Vec<Vec<f64>>, mut right: Vec<f64>) -> Vec<f64> {
    for pivot in 0..right.len() {
        for row in (0..right.len()).filter(|&row| row != pivot) {
            let factor = matrix[row][pivot] / matrix[pivot][pivot];
            matrix[row] = plus(&matrix[row], -factor, &matrix[pivot]);
            right[row] -= factor * right[pivot];
        }
    }
    right.iter().enumerate().map(|(at, value)| value / matrix[at][at]).collect()
}

impl Case {
    pub fn features(&self, row: usize) -> Vec<f64> {
        [&self.rows[row][..], &[1.0]].concat()
    }

    pub fn shares(&self) -> Vec<f64> {
        let total: f64 = self.weights.iter().sum();
        self.weights.iter().map(|weight| weight / total).collect()
    }

    fn scores(&self, weights: &[f64], row: usize) -> Vec<f64> {
        let lines = self.features(row).into_iter().zip(weights.chunks(self.loss.scores()));
        lines.fold(vec![self.offsets[row]; self.loss.scores()], |sum, (x, w)| plus(&sum, x, w))
    }

    fn derivatives(&self, weights: &[f64], row: usize) -> [Vec<f64>; 2] {
        let scores = self.scores(weights, row);
        let (mut first, mut second) = (scores.clone(), scores.clone());
        self.loss.derivatives(self.labels[row], &scores, &mut first, &mut second);
        [first, second]
    }

    /// The L1 and L2 penalties on the weight at a position.
    pub fn penalties(&self, at: usize) -> (f64, f64) {
        if at < self.columns() * self.loss.scores() { (self.l1, self.l2) } else { (0.0, 0.0) }
    }

    pub fn mean_loss(&self, weights: &[f64]) -> f64 {
        let loss = |row: usize| self.loss.value(self.labels[row], &self.scores(weights, row));
        self.shares().iter().enumerate().map(|(row, share)| share * loss(row)).sum()
    }

    pub fn objective(&self, weights: &[f64]) -> f64 {
        let penalty = |(at, weight): (usize, &f64)| {
            let (l1, l2) = self.penalties(at);
            l1 * weight.abs() + l2 / 2.0 * weight * weight
        };
        self.mean_loss(weights) + weights.iter().enumerate().map(penalty).sum::<f64>()
    }

    /// Of one row's loss, without its weight.
    pub fn row_gradient(&self, weights: &[f64], row: usize) -> Vec<f64> {
        let [first, _] = self.derivatives(weights, row);
        self.features(row).iter().flat_map(|x| first.iter().map(move |slope| slope * x)).collect()
    }

    /// Of the mean loss.
    pub fn gradient(&self, weights: &[f64]) -> Vec<f64> {
        self.shares().iter().enumerate().fold(vec![0.0; weights.len()], |sum, (row, &share)| {
            plus(&sum, share, &self.row_gradient(weights, row))
        })
    }

    /// Of the mean loss, where a row has one score.
    pub fn hessian(&self, weights: &[f64]) -> Vec<Vec<f64>> {
        let mut hessian = vec![vec![0.0; weights.len()]; weights.len()];
        for (row, share) in self.shares().into_iter().enumerate() {
            let (features, [_, second]) = (self.features(row), self.derivatives(weights, row));
            for (line, value) in hessian.iter_mut().zip(&features) {
                *line = plus(line, share * second[0] * value, &features);
            }
        }
        hessian
    }

    /// The objective's smallest subgradient, which the optimality conditions say is zero.
    pub fn violations(&self, weights: &[f64]) -> Vec<f64> {
        let violation = |(at, slope): (usize, f64)| match (weights[at], self.penalties(at)) {
            (0.0, (l1, _)) => soft_threshold(slope, l1),
            (weight, (l1, l2)) => slope + l2 * weight + l1 * weight.signum(),
        };
        self.gradient(weights).into_iter().enumerate().map(violation).collect()
    }

    /// The Hessian of the mean loss and the L2 penalty.
    pub fn ridge_hessian(&self, weights: &[f64]) -> Vec<Vec<f64>> {
        let mut hessian = self.hessian(weights);
        (0..self.columns()).for_each(|at| hessian[at][at] += self.l2);
        hessian
    }

    /// The solution of the normal equations, for the squared loss.
    pub fn ridge(&self) -> Vec<f64> {
        let zeros = vec![0.0; self.columns() + 1];
        solve(self.ridge_hessian(&zeros), plus(&zeros, -1.0, &self.gradient(&zeros)))
    }
}
