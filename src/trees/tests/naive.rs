//! Grown trees against a plain transcription of the method, without bins or histograms.

use super::*;

struct Naive<'a> {
    columns: &'a [Vec<f64>],
    /// Each row's gradient and Hessian.
    derivatives: Vec<(f64, f64)>,
    l1: f64,
    l2: f64,
    min_rows: usize,
}

impl Naive<'_> {
    /// A leaf's score and value.
    fn leaf(&self, rows: &[usize]) -> (f64, f64) {
        let gradient: f64 = rows.iter().map(|&row| self.derivatives[row].0).sum();
        let hessian: f64 = rows.iter().map(|&row| self.derivatives[row].1).sum();
        let shrunk = gradient.signum() * (gradient.abs() - self.l1).max(0.0);
        (shrunk * shrunk / (hessian + self.l2), -shrunk / (hessian + self.l2))
    }

    fn best_split(&self, rows: &[usize]) -> Option<(f64, [Vec<usize>; 2])> {
        let mut best: Option<(f64, [Vec<usize>; 2])> = None;
        for values in self.columns {
            for (threshold, missing_left) in (-9..9).flat_map(|at| [(at, false), (at, true)]) {
                let goes_left = |&row: &usize| {
                    values[row] <= threshold.into() || missing_left && values[row].is_nan()
                };
                let (left, right): (Vec<_>, Vec<_>) = rows.iter().copied().partition(goes_left);
                let gain = self.leaf(&left).0 + self.leaf(&right).0 - self.leaf(rows).0;
                let is_allowed = left.len().min(right.len()) >= self.min_rows;
                if is_allowed && gain > best.as_ref().map_or(1e-9, |best| best.0) {
                    best = Some((gain, [left, right]));
                }
            }
        }
        best
    }

    /// Each row's leaf value, and the gains of the splits in order.
    fn grow(&self, most_leaves: usize, max_depth: usize) -> (Vec<f64>, Vec<f64>) {
        let leaf = |rows: Vec<usize>, depth: usize| {
            (self.best_split(&rows).filter(|_| depth < max_depth), rows, depth)
        };
        let mut leaves = vec![leaf((0..self.derivatives.len()).collect(), 0)];
        let mut gains = Vec::new();
        while leaves.len() < most_leaves {
            let gain = |best: &Option<(f64, _)>| best.as_ref().map_or(0.0, |best| best.0);
            leaves.sort_by(|a, b| gain(&a.0).total_cmp(&gain(&b.0)));
            let Some((Some((gain, sides)), _, depth)) = leaves.pop_if(|leaf| leaf.0.is_some())
            else {
                break;
            };
            leaves.extend(sides.map(|rows| leaf(rows, depth + 1)));
            gains.push(gain);
        }
        let mut values = vec![0.0; self.derivatives.len()];
        for (_, rows, _) in &leaves {
            let value = self.leaf(rows).1;
            rows.iter().for_each(|&row| values[row] = value);
        }
        (values, gains)
    }
}

#[test]
fn a_tree_equals_the_naive_one() {
    const ROWS: usize = 2500;
    // Whole numbers: six dense columns, half of them with missing values, and three sparse ones.
    let value = |column: u64, u: f64| match column {
        3..6 if u > 0.85 => f64::NAN,
        6.. if u > [0.5, 0.1, 0.05][column as usize - 6] => 0.0,
        _ => (u * 1e4).floor() % 15.0 - 7.0,
    };
    let columns: Vec<Vec<f64>> =
        (0..9).map(|at| draws(ROWS, at).into_iter().map(|u| value(at, u)).collect()).collect();
    let mut sparse = SparseMatrix::new(3);
    for row in 0..ROWS {
        let entries = (0..).zip(&columns[6..]).map(|(index, values)| (index, values[row] as f32));
        let (indices, values): (Vec<u32>, Vec<f32>) =
            entries.filter(|entry| entry.1 != 0.0).unzip();
        sparse.push_row(&indices, &values).unwrap();
    }
    let labels = draws(ROWS, 10).into_iter().enumerate().map(|(row, noise)| {
        let term = |at: usize| Some(columns[at][row]).filter(|x| !x.is_nan()).unwrap_or(at as f64);
        term(0) + term(3) - term(5) * term(1) / 4.0 + 3.0 * (term(7) - term(8)) + 9.0 * noise
    });
    let weights: Vec<f64> = draws(ROWS, 11).iter().map(|u| 1.0 + 4.0 * u).collect();
    let mut data = Data::new(columns[..6].iter().cloned().map(numbers).collect(), labels);
    (data.sparse, data.targets.weights) = (Some(sparse), Some(weights.clone()));

    for (leaves, depth, min_rows, l1, l2) in
        [(31, 99, 20, 0.0, 0.0), (40, 4, 1, 30.0, 7.0), (300, 99, 4, 0.0, 1.0)]
    {
        let outcome = data.train(json!({
            "iterations": 1, "learningRate": 1, "leaves": leaves, "maxDepth": depth,
            "minLeafRows": min_rows, "l1": l1, "l2": l2,
        }));
        let base = outcome.scorer.base[0];
        let rows = data.targets.labels.iter().zip(&weights);
        let derivatives = rows.map(|(label, &weight)| (weight * (base - label), weight)).collect();
        let naive = Naive { columns: &columns, derivatives, l1, l2, min_rows };
        let (values, gains) = naive.grow(leaves, depth);
        let tree = &outcome.trees()[0];
        assert_eq!(tree.splits.len(), gains.len());
        tree.splits.iter().zip(gains).for_each(|(split, gain)| assert_near(split.gain, gain, 1e-4));
        for (score, value) in outcome.scores(&data).into_iter().zip(values) {
            assert!((score - base - value).abs() < 1e-5);
        }
        assert_eq!(tree.leaves.iter().map(|leaf| leaf.rows as usize).sum::<usize>(), ROWS);
    }
}
