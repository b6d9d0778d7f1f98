//! How each feature was spread in the earlier rows, and rows that are drawn from that.

use crate::error::Result;
use crate::features::{FeatureKind, Frame};
use crate::model::Marginals;
use crate::num::{self, Random, SparseMatrix, quantile};
use crate::table::Numbers;

/// The rows that a batch is judged by, and the most features that are described.
const SAMPLE: usize = 512;
const MOST_FEATURES: usize = 64;

const QUANTILES: usize = Marginals::QUANTILES;

/// The marginals of the earlier rows and a batch that has this share of all rows.
pub fn marginals(earlier: Option<&Marginals>, frame: &Frame, share: f64) -> Marginals {
    let count = frame.rows().min(SAMPLE);
    let rows: Vec<usize> =
        (0..count).map(|at| (at as u64 * frame.rows() as u64 / count as u64) as usize).collect();
    let features = earlier.map_or_else(|| commonest(frame, &rows), |old| old.features.clone());
    let (share, mut all) = (earlier.map_or(1.0, |_| share), Marginals::default());
    for (at, &feature) in features.iter().enumerate() {
        let values = values_at(frame, feature as usize, &rows).into_iter();
        let present = values.filter(|value| !value.is_nan());
        let mut weighted: Vec<_> = present.map(|value| (value, share / count as f64)).collect();
        if let Some(old) = earlier {
            let weight = (1.0 - share) * old.present[at] / QUANTILES as f64;
            weighted.extend(old.quantiles_of(at).iter().map(|&value| (value, weight)));
        }
        all.present.push(weighted.iter().map(|value| value.1).sum::<f64>().clamp(0.0, 1.0));
        let level = |index: usize| (index as f64 + 0.5) / QUANTILES as f64;
        all.quantiles.extend((0..QUANTILES).map(|index| match weighted.is_empty() {
            true => 0.0,
            false => quantile(&mut weighted.clone(), level(index)),
        }));
    }
    Marginals { features, ..all }
}

/// The dense features, and then the sparse ones that show in a quantile.
fn commonest(frame: &Frame, rows: &[usize]) -> Vec<u32> {
    let dense = frame.kinds().len() as u32;
    let of_row = |row: usize| frame.sparse().map_or(&[][..], |sparse| sparse.row(row).0);
    let mut columns: Vec<u32> = rows.iter().flat_map(|&row| of_row(row)).copied().collect();
    columns.sort_unstable();
    let common = columns.chunk_by(u32::eq).filter(|same| same.len() * QUANTILES >= rows.len());
    (0..dense).chain(common.map(|same| dense + same[0])).take(MOST_FEATURES).collect()
}

fn values_at(frame: &Frame, feature: usize, rows: &[usize]) -> Vec<f64> {
    let (Some(column), Some(sparse)) = (feature.checked_sub(frame.kinds().len()), frame.sparse())
    else {
        return frame.values_at(feature, rows);
    };
    let value = |&row: &usize| {
        let (columns, values) = sparse.row(row);
        columns.binary_search(&(column as u32)).map_or(0.0, |entry| values[entry].into())
    };
    rows.iter().map(value).collect()
}

/// The columns of a frame.
pub struct DrawnRows {
    pub dense: Vec<(FeatureKind, Numbers)>,
    pub sparse: Option<SparseMatrix>,
}

/// The batch's rows, and after them `count` that are drawn feature by feature. A feature without
/// a marginal is copied from the batch, so that it cannot tell the two apart.
pub fn with_drawn_rows(
    frame: &Frame,
    marginals: &Marginals,
    count: usize,
    mut random: Random,
) -> Result<DrawnRows> {
    let copied: Vec<usize> = (0..count).map(|_| random.below(frame.rows())).collect();
    let rows: Vec<usize> = (0..frame.rows()).chain(copied).collect();
    let mut dense = Vec::new();
    for (feature, &kind) in frame.kinds().iter().enumerate() {
        let mut values = frame.values_at(feature, &rows);
        if let Ok(at) = marginals.features.binary_search(&(feature as u32)) {
            values[frame.rows()..].fill_with(|| draw(marginals, at, kind, &mut random));
        }
        dense.push((kind, Numbers::Double(values)));
    }
    let Some(of_batch) = frame.sparse() else { return Ok(DrawnRows { dense, sparse: None }) };
    let (mut sparse, first) = (of_batch.clone(), dense.len() as u32);
    for &row in &rows[frame.rows()..] {
        let (columns, values) = of_batch.row(row);
        let mut entries: Vec<_> = columns.iter().copied().zip(values.iter().copied()).collect();
        entries.retain(|entry| marginals.features.binary_search(&(first + entry.0)).is_err());
        for (at, &feature) in marginals.features.iter().enumerate().filter(|at| *at.1 >= first) {
            entries.push((
                feature - first,
                marginals.quantiles_of(at)[random.below(QUANTILES)] as f32,
            ));
        }
        entries.retain(|entry| entry.1 != 0.0);
        num::sort_by(&mut entries, |a, b| a.0.cmp(&b.0));
        let (columns, values): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        sparse.push_row(&columns, &values)?;
    }
    Ok(DrawnRows { dense, sparse: Some(sparse) })
}

fn draw(marginals: &Marginals, at: usize, kind: FeatureKind, random: &mut Random) -> f64 {
    if random.uniform() >= marginals.present[at] {
        return f64::NAN;
    }
    let quantiles = marginals.quantiles_of(at);
    match kind {
        // Rare levels are in no quantile.
        FeatureKind::Category { levels } | FeatureKind::Cycle { levels } => {
            let code = quantiles[random.below(QUANTILES)];
            let is_rare = levels > QUANTILES / 2 && random.below(4) == 0;
            if is_rare { random.below(levels) as f64 } else { code }
        }
        // The outer quantiles reach half a step further.
        FeatureKind::Number => {
            let place = random.uniform() * QUANTILES as f64 - 0.5;
            let below = (place as usize).min(QUANTILES - 2);
            let (low, high) = (quantiles[below], quantiles[below + 1]);
            let value = (low + (place - below as f64) * (high - low)).clamp(f64::MIN, f64::MAX);
            if quantiles.iter().all(|value| value.fract() == 0.0) { value.round() } else { value }
        }
    }
}
