//! Columns that add up to the target, as casual and registered riders add up to all riders.
//!
//! Forward least squares on a few rows proposes the terms, and the whole sample confirms them.

use crate::error::Result;
use crate::features::{FeatureKind, Frame};
use crate::num::memory;
use crate::num::vector::{add_scaled, dot};
use crate::task::pause;

const FITTED_ROWS: usize = 160;
const MOST_STEPS: usize = 32;
const MOST_TERMS: usize = 12;
/// How far the sum may be from the target, as a share of the target's own mean deviation.
const TOLERANCE: f64 = 0.01;

/// The features whose sum or mean, with any signs, is the label of these rows, but for a constant.
pub async fn find(
    frame: &Frame<'_>,
    rows: &[usize],
    labels: &[f64],
    excluded: &[usize],
) -> Result<Vec<usize>> {
    let usable = |f: &usize| frame.kinds()[*f] == FeatureKind::Number && !excluded.contains(f);
    let features: Vec<usize> = (0..frame.kinds().len()).filter(usable).collect();
    // A blank counts as zero, as it does in a spreadsheet's sum.
    let values = |feature: usize, rows: &[usize]| {
        frame.values_at(feature, rows).into_iter().map(|v| if v.is_nan() { 0.0 } else { v })
    };

    let fitted = rows.len().min(FITTED_ROWS);
    let mut columns = memory::filled(0.0, features.len(), fitted)?;
    for (index, column) in columns.chunks_mut(fitted).enumerate() {
        column
            .iter_mut()
            .zip(values(features[index], &rows[..fitted]))
            .for_each(|(out, v)| *out = v);
        if index % 256 == 255 {
            pause().await;
        }
    }
    let mut terms = forward_fit(&mut columns, labels[..fitted].to_vec()).await?;
    let leading = terms.iter().max_by(|first, second| first.effect.total_cmp(&second.effect));
    let unit = leading.map_or(1.0, |term| term.coefficient.abs());
    terms.retain(|term| (term.coefficient.abs() / unit - 1.0).abs() < 0.05);

    let unit = if (unit - 1.0).abs() < 0.05 { 1.0 } else { 1.0 / terms.len() as f64 };
    let mut gaps = labels.to_vec();
    for term in terms.iter().take(MOST_TERMS) {
        let values: Vec<f64> = values(features[term.column], rows).collect();
        add_scaled(&mut gaps, -unit.copysign(term.coefficient), &values);
    }
    let confirmed =
        (2..=MOST_TERMS).contains(&terms.len()) && deviation(&gaps) < TOLERANCE * deviation(labels);
    let is_term = |column: &usize| confirmed && terms.iter().any(|term| term.column == *column);
    Ok((0..features.len()).filter(is_term).map(|column| features[column]).collect())
}

struct Term {
    column: usize,
    coefficient: f64,
    /// The coefficient's size, times the column's spread.
    effect: f64,
}

/// Least squares by Gram-Schmidt, always taking the column that explains most of what is left.
async fn forward_fit(columns: &mut [f64], mut left: Vec<f64>) -> Result<Vec<Term>> {
    let rows = left.len();
    let whole = centre(&mut left);
    let sizes: Vec<f64> = columns.chunks_mut(rows).map(centre).collect();
    // For each step: its column, its coefficient, and how much of it every column held.
    let mut steps: Vec<(usize, f64, Vec<f64>)> = Vec::new();
    while steps.len() < MOST_STEPS.min(rows / 4) && dot(&left, &left) > 1e-10 * whole {
        let (mut best, mut best_gain) = (None, 0.0);
        for (index, column) in columns.chunks(rows).enumerate() {
            let (size, overlap) = (dot(column, column), dot(column, &left));
            if size > 1e-12 * sizes[index] && overlap * overlap / size > best_gain {
                (best, best_gain) = (Some(index), overlap * overlap / size);
            }
        }
        let Some(best) = best else { break };
        let axis = columns[best * rows..][..rows].to_vec();
        let size = dot(&axis, &axis);
        let remove = |values: &mut [f64]| {
            let share = dot(values, &axis) / size;
            add_scaled(values, -share, &axis);
            share
        };
        steps.push((
            best,
            remove(&mut left),
            memory::collect(columns.chunks_mut(rows).map(remove))?,
        ));
        pause().await;
    }
    let mut terms: Vec<Term> = Vec::new();
    for (column, share, held) in steps.into_iter().rev() {
        let later: f64 = terms.iter().map(|term| term.coefficient * held[term.column]).sum();
        let coefficient = share - later;
        terms.push(Term { column, coefficient, effect: coefficient.abs() * sizes[column].sqrt() });
    }
    Ok(terms)
}

/// Takes the mean away, and returns the sum of squares.
fn centre(values: &mut [f64]) -> f64 {
    let mean = mean(values);
    values.iter_mut().for_each(|value| *value -= mean);
    dot(values, values)
}

fn deviation(values: &[f64]) -> f64 {
    let mean = mean(values);
    values.iter().map(|value| (value - mean).abs()).sum::<f64>() / values.len() as f64
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
