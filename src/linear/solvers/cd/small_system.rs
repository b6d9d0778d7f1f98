//! The few equations that mix the steps of an extrapolation.

/// Solves a positive semi-definite system by elimination, with a trace of a ridge.
pub fn solve<const N: usize>(mut matrix: [[f64; N]; N], mut right: [f64; N]) -> [f64; N] {
    (0..N).for_each(|at| matrix[at][at] *= 1.0 + 1e-12);
    for pivot in 0..N {
        for row in (0..N).filter(|&row| row != pivot) {
            let factor = matrix[row][pivot] / matrix[pivot][pivot];
            matrix[row] = std::array::from_fn(|at| matrix[row][at] - factor * matrix[pivot][at]);
            right[row] -= factor * right[pivot];
        }
    }
    std::array::from_fn(|at| right[at] / matrix[at][at])
}
