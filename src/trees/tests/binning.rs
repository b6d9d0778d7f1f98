//! What binning must not lose.

use super::*;

#[test]
fn timestamps_a_second_apart_are_told_apart() {
    let stamps = numbers((0..60).map(|second| 1.7e9 + f64::from(second)));
    let mut data = Data::new(vec![stamps], (0..60).map(|second| f64::from(second >= 30)));
    data.loss = BuiltinLoss::Logistic;
    let scores = data.train(json!({})).scores(&data);
    assert!(scores.iter().enumerate().all(|(second, &score)| (score > 0.0) == (second >= 30)));
}

#[test]
fn sparse_features_give_the_trees_of_their_dense_form() {
    let data = Data::mixed(3000, BuiltinLoss::Squared, 3);
    let mut dense = Data { sparse: None, ..data.clone() };
    dense.dense.extend((0..30).map(|column| {
        numbers((0..3000).map(|row| {
            let (indices, values) = data.sparse.as_ref().unwrap().row(row);
            indices.binary_search(&column).map_or(0.0, |entry| values[entry].into())
        }))
    }));
    let options = json!({ "iterations": 5, "columnSample": 1 });
    assert_eq!(data.train(options.clone()).trees(), dense.train(options).trees());
}

#[test]
fn very_wide_sparse_data_trains() {
    // As bytes, these rows and columns would take 40 GB.
    let (rows, columns) = (20_000, 2_000_000);
    let (mut sparse, mut random) = (SparseMatrix::new(columns), Random::new(1, 0));
    for row in 0..rows {
        let word = |band: u32| 10 + band * 100_000 + random.below(100) as u32;
        let indices: Vec<u32> = [row % 10].into_iter().chain((0..19).map(word)).collect();
        let values: Vec<f32> = (0..20).map(|_| 1.0 + random.uniform() as f32).collect();
        sparse.push_row(&indices, &values).unwrap();
    }
    let mut data = Data::new(Vec::new(), (0..rows).map(|row| f64::from(row % 10)));
    data.sparse = Some(sparse);
    assert!(data.train(json!({ "iterations": 1, "learningRate": 1 })).loss(&data) < 1e-9);
}
