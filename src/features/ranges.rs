//! The range that each number had in training, and the values that lie far outside it.

use wide::f64x4;

use super::{DenseFeature, Encoder, Encoding, Frame, Input};
use crate::error::{Warning, WarningCode};
use crate::num::parallel;
use crate::table::Values;

/// A value is far outside a range once it is this many times the range's width beyond it. New
/// draws from a heavy tail seldom are; a slip of units or a code such as 9999 is.
const FAR: f64 = 3.0;
const BLOCK: usize = 512;

/// The least and the greatest value.
pub type Range = [f64; 2];

const EMPTY: Range = [f64::INFINITY, f64::NEG_INFINITY];

/// `range`, widened to hold the values in these rows. Missing values alone have no range.
pub fn widened(range: Option<Range>, values: &Values, rows: &[u32]) -> Option<Range> {
    let (mut range, mut buffer) = (range.unwrap_or(EMPTY), [0.0; BLOCK]);
    for (index, block) in rows.chunks(BLOCK).enumerate() {
        let out = &mut buffer[..block.len()];
        if rows.len() == values.len() {
            values.fill(index * BLOCK, out);
        } else {
            values.gather(block, out);
        }
        range = cover(range, out);
    }
    (range != EMPTY).then_some(range)
}

fn cover(range: Range, values: &[f64]) -> Range {
    // Four ranges side by side, so that no comparison waits for the last. NaN fails them all.
    let [mut least, mut most] = range.map(f64x4::splat);
    let (fours, rest) = values.as_chunks();
    let last = std::array::from_fn(|at| rest.get(at).copied().unwrap_or(f64::NAN));
    for values in fours.iter().chain([&last]).map(|&four| f64x4::from_array(four)) {
        least = values.simd_lt(least).select(values, least);
        most = values.simd_gt(most).select(values, most);
    }
    // Adding zero turns -0 into 0.
    let end = |ends: f64x4, of: fn(f64, f64) -> f64| ends.to_array().into_iter().reduce(of);
    [end(least, f64::min), end(most, f64::max)].map(|end| end.unwrap_or_default() + 0.0)
}

impl Encoder {
    /// For each dense feature that is a column's own number, its range in training.
    pub fn ranges(&self) -> Vec<Option<Range>> {
        let range = |(input, feature): (usize, DenseFeature)| {
            self.columns()[input].range.filter(|_| feature == DenseFeature::Number)
        };
        self.dense_features().map(range).collect()
    }

    /// A warning for each number whose range a batch has stretched far.
    pub fn far_growth(&self, grown: &Self) -> Vec<Warning> {
        let check = |(old, new): (&Input, &Input)| {
            let range = old.range.filter(|range| range[0] < range[1])?;
            let far = new.range?.into_iter().find(|&end| is_far(end, range))?;
            let (name, [least, most]) = (&self.spec(old).name, range);
            let message = format!(
                "The new rows have {far} in \"{name}\", far outside the {least} to {most} of the \
                 earlier ones. If that is a slip, correct it and go on from the earlier model again."
            );
            let warning = Warning::new(WarningCode::OutOfRange, message).in_column(name);
            matches!(old.encoding, Encoding::Number).then_some(warning)
        };
        self.columns().iter().zip(grown.columns()).filter_map(check).collect()
    }

    /// A warning for each column that has values far outside its range.
    pub(super) async fn far_values(&self, frame: &Frame<'_>) -> Vec<Warning> {
        let features: Vec<_> = self.dense_features().enumerate().collect();
        let check = |(feature, (input, kind)): (usize, (usize, DenseFeature))| {
            let input = &self.columns()[input];
            let range = input.range.filter(|range| range[0] < range[1])?;
            if kind != DenseFeature::Number {
                return None;
            }
            let (count, row) = far_rows(frame, feature, range)?;
            Some(far_warning(&self.spec(input).name, range, count, frame.value(feature, row)))
        };
        let found = parallel::paced_map(features.into_iter(), 2 * frame.rows(), check).await;
        found.into_iter().flatten().collect()
    }
}

#[inline]
fn is_far(value: f64, [least, most]: Range) -> bool {
    let margin = FAR * (most - least);
    (value < least - margin) | (value > most + margin)
}

/// How many rows are far outside the range, and the first of them.
fn far_rows(frame: &Frame, feature: usize, range: Range) -> Option<(usize, usize)> {
    let is_far = |value: &f64| is_far(*value, range);
    if frame.rows() == 1 {
        return is_far(&frame.value(feature, 0)).then_some((1, 0));
    }
    let (mut count, mut first, mut buffer) = (0, None, [0.0; BLOCK]);
    for rows in parallel::ranges(0..frame.rows(), BLOCK) {
        let values = &mut buffer[..rows.len()];
        frame.fill(feature, rows.start, values);
        if let Some(at) = values.iter().position(is_far) {
            first = first.or(Some(rows.start + at));
            count += values.iter().filter(|value| is_far(value)).count();
        }
    }
    first.map(|first| (count, first))
}

fn far_warning(name: &str, [least, most]: Range, count: usize, example: f64) -> Warning {
    let rows = if count == 1 { "row" } else { "rows" };
    let message = format!(
        "In {count} {rows}, \"{name}\" has a value such as {example}, far outside the {least} to \
         {most} that training saw. The prediction there is unreliable: check the value and its unit."
    );
    Warning::new(WarningCode::OutOfRange, message).in_column(name)
}
