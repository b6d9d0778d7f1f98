//! Dense and sparse matrices.

use super::*;
use crate::error::ErrorCode;
use crate::read::DenseBuilder;
use crate::table::{Carried, Numbers, Values};

#[test]
fn a_dense_matrix_is_turned_into_columns_of_its_own_precision() {
    let (rows, width) = (700, 19);
    let values: Vec<f32> = (0..rows * width).map(|at| at as f32).collect();
    let mut builder = DenseBuilder::new(rows * width, width).unwrap();
    values.chunks(301 * width).for_each(|chunk| builder.push(chunk).unwrap());
    let table = builder.finish(Carried::default()).unwrap();
    assert_eq!(table.columns().len(), width);
    for (position, column) in table.columns().iter().enumerate() {
        let Values::Numbers(Numbers::Single(held)) = &column.values else { panic!("widened") };
        assert!(held.iter().eq(values.iter().skip(position).step_by(width)));
    }
}

#[test]
fn nan_is_missing_and_infinity_is_reported() {
    let table =
        Table::from_dense(&[1.0, f64::NAN, f64::INFINITY, 4.0], 2, Carried::default()).unwrap();
    assert_eq!(cells(&table), json!([[1, null], [null, 4]]));
    assert_warns(&table, WarningCode::InfiniteValues, None, "\"c0\"");
}

#[test]
fn sparse_rows_are_sorted_summed_and_rid_of_zeros() {
    let (indices, values) = (vec![3, 1, 3, 2, 0, 0, 4], vec![1.0, 2.0, 4.0, 0.0, 1.0, -1.0, 7.0]);
    let table =
        Table::from_csr(5, vec![0, 4, 6, 6, 7], indices, values, Carried::default()).unwrap();
    assert_eq!(cells(&table), json!([["1:2 3:5"], [""], [""], ["4:7"]]));
}

#[test]
fn arrays_that_do_not_fit_together_are_refused() {
    let csr = |indptr: &[u32], indices: &[u32], values: &[f32]| {
        Table::from_csr(3, indptr.into(), indices.into(), values.into(), Carried::default())
    };
    let one_label = Carried { labels: Some(vec![1.0]), ..Carried::default() };
    for (result, words) in [
        (Table::from_dense(&[1.0; 5], 2, Carried::default()), "whole rows"),
        (Table::from_dense(&[1.0; 4], 2, one_label), "`labels` has 1"),
        (csr(&[0, 2], &[0], &[1.0]), "`indptr`"),
        (csr(&[0, 9, 1], &[0], &[1.0]), "must rise"),
        (csr(&[0, 1], &[3], &[1.0]), "index 3"),
        (csr(&[0, 1], &[0], &[f32::NAN]), "not finite"),
    ] {
        let error = result.unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidSource);
        assert!(error.to_string().contains(words), "{error}");
    }
}
