//! Finds the whole numbers that are codes, such as postcodes, so that they also become categories.
//!
//! A quantity's effect changes little from one value to the next, and a code's jumps. So with `m`
//! the mean residual of a value's `n` rows, and `a` and `b` the values beside it, the roughness is
//! the mean over the values of
//!
//! ```text
//! (m - (m_a + m_b) / 2)^2 / (1 / n + (1 / n_a + 1 / n_b) / 4)
//! ```
//!
//! With residuals of variance 1 it is near 1 for a smooth effect or for none. This is a lack-of-fit
//! test on pseudo-residuals (Gasser, Sroka and Jennen-Steinmetz 1986, "Residual variance and
//! residual pattern in nonlinear regression").

use super::statistics::residuals;
use crate::error::Result;
use crate::features::{DenseFeature, Encoder, FeatureKind, Frame, Input, Inputs};
use crate::loss::{BuiltinLoss, Loss, Targets};
use crate::num::vector::{add_scaled, dot};
use crate::num::{self, argsort, ascending, memory};
use crate::options::{ExportFormat, Family};
use crate::task::pause;
use crate::train::job::Job;

/// Trees tell fewer values apart as easily when they are numbers.
const FEWEST_VALUES: usize = 8;
const MOST_COLUMNS: usize = 8;
/// The test sees at most this many rows, and this many cells.
const MOST_ROWS: usize = 50_000;
const MOST_CELLS: usize = 2_000_000;
/// More classes than this are pooled.
const MOST_CLASSES: usize = 8;
/// The jumps must stand this many standard errors above luck, and hold this share of the variance.
const STANDARD_ERRORS: f64 = 4.0;
const LEAST_SHARE: f64 = 0.02;
/// Residuals are cut off at this many standard deviations.
const WIDEST: f64 = 4.0;
/// Above these, every double is whole, and LightGBM's sets of codes grow too large.
const LARGEST_CODE: f64 = 9e15;
const LARGEST_LIGHTGBM_CODE: f64 = 99_999.0;

/// In a new `auto` model, lets each number column that behaves like a code also give a category.
pub async fn add_codes(encoder: &mut Encoder, job: &Job<'_>, loss: &BuiltinLoss) -> Result<()> {
    if job.options.algorithm().family() != Family::Auto || job.init.is_some() {
        return Ok(());
    }
    let allowed = match job.options.exportable {
        Some(ExportFormat::Lightgbm) => 0.0..=LARGEST_LIGHTGBM_CODE,
        _ => -LARGEST_CODE..=LARGEST_CODE,
    };
    let is_whole = |value: &f64| value.fract() == 0.0 && allowed.contains(value);
    // Later times are all new, so they would make a useless category. Levels have no order
    // that a constraint could hold.
    let may_be_code = |&(_, (input, kind)): &(usize, (usize, DenseFeature))| {
        let input = &encoder.columns()[input];
        kind == DenseFeature::Number
            && input.monotone == 0.0
            && job.indices.time != Some(input.column)
            && input.range.is_some_and(|range| range.iter().all(is_whole))
    };
    let numbers: Vec<_> = encoder.dense_features().enumerate().filter(may_be_code).collect();
    if numbers.is_empty() {
        return Ok(());
    }
    // Text is costly to encode, and has no part in the test.
    let is_dense = |input: &&Input| input.dense_features().next().is_some();
    let inputs = Inputs::Columns(encoder.columns().iter().filter(is_dense).cloned().collect());
    let dense = Encoder { schema: encoder.schema.clone(), inputs };
    let all = dense.frame(&job.table, Some(&job.labelled.rows), &mut Vec::new()).await?;
    let rows = sample(job, all.kinds().len())?;
    let frame = all.subset(&rows).await?;
    let residuals = unexplained(&frame, &job.labelled.targets.subset(&rows)?, loss).await?;

    let mut found = Vec::new();
    for (feature, (input, _)) in numbers {
        let values = column(&frame, feature)?;
        if values.iter().all(|value| value.is_nan() || is_whole(value)) {
            found.extend(jumps(&values, &residuals).map(|share| (share, feature, input)));
        }
        pause().await;
    }
    num::sort_by(&mut found, |a, b| ascending(b.0, a.0));
    let mut codes = Vec::new();
    for (_, feature, input) in found.into_iter().take(MOST_COLUMNS) {
        let mut values = column(&all, feature)?;
        values.retain(is_whole);
        num::sort(&mut values);
        values.dedup();
        codes.push((input, values));
        pause().await;
    }
    codes.into_iter().for_each(|(input, values)| encoder.add_codes(input, values));
    Ok(())
}

/// Evenly spread rows with weight, and only one of a group: copies would agree on every value.
fn sample(job: &Job<'_>, features: usize) -> Result<Vec<u32>> {
    let targets = &job.labelled.targets;
    let mut rows = memory::collect(0..targets.rows() as u32)?;
    rows.retain(|&row| targets.weight(row as usize) > 0.0);
    if let Some(groups) = &job.splitter.groups {
        let count = groups.iter().max().map_or(0, |&last| last as usize + 1);
        let mut seen = memory::filled(false, count, 1)?;
        rows.retain(|&row| !std::mem::replace(&mut seen[groups[row as usize] as usize], true));
    }
    let (all, size) = (rows.len(), MOST_ROWS.min(MOST_CELLS.div_ceil(features)).min(rows.len()));
    memory::collect((0..size).map(|at| rows[(at as u64 * all as u64 / size as u64) as usize]))
}

fn column(frame: &Frame<'_>, feature: usize) -> Result<Vec<f64>> {
    let mut values = memory::filled(0.0, frame.rows(), 1)?;
    frame.fill(feature, 0, &mut values);
    Ok(values)
}

/// For each score, what a rough additive model leaves of the labels, with mean 0 and variance 1.
/// The other columns' effects would otherwise drown a code's.
async fn unexplained(
    frame: &Frame<'_>,
    targets: &Targets,
    loss: &BuiltinLoss,
) -> Result<Vec<Vec<f64>>> {
    let mut all = Vec::new();
    if loss.scores() == 1 {
        all.push(residuals(targets, loss).await?);
    } else {
        for class in 0..loss.scores().min(MOST_CLASSES) {
            let is_own = |&label: &f64| f64::from(label as usize % MOST_CLASSES == class);
            all.push(memory::collect(targets.labels.iter().map(is_own))?);
        }
    }
    all.iter_mut().for_each(|residuals| standardize(residuals));
    for (feature, &kind) in frame.kinds().iter().enumerate() {
        let values = column(frame, feature)?;
        for residuals in &mut all {
            match kind {
                FeatureKind::Number => remove_slope(&values, residuals),
                FeatureKind::Category { levels } | FeatureKind::Cycle { levels } => {
                    remove_means(&values, levels, residuals);
                }
            }
        }
        pause().await;
    }
    for residuals in &mut all {
        standardize(residuals);
        residuals.iter_mut().for_each(|residual| *residual = residual.clamp(-WIDEST, WIDEST));
        standardize(residuals);
    }
    Ok(all)
}

/// Missing values become the mean, which is 0. So do all values where they do not vary.
fn standardize(values: &mut [f64]) {
    let known = || values.iter().filter(|value| !value.is_nan());
    let mean = known().sum::<f64>() / known().count() as f64;
    let squares: f64 = known().map(|value| (value - mean) * (value - mean)).sum();
    let deviation = (squares / values.len() as f64).sqrt();
    for value in values {
        *value = Some((*value - mean) / deviation).filter(|value| value.is_finite()).unwrap_or(0.0);
    }
}

fn remove_slope(values: &[f64], residuals: &mut [f64]) {
    let mut values = values.to_vec();
    standardize(&mut values);
    let slope = dot(&values, residuals) / values.len() as f64;
    add_scaled(residuals, -slope, &values);
}

/// Small levels are left alone, as a mean would take up their rows' own noise.
fn remove_means(codes: &[f64], levels: usize, residuals: &mut [f64]) {
    let level = |code: f64| if code.is_nan() { levels } else { code as usize };
    let mut totals = vec![Level::default(); levels + 1];
    codes.iter().zip(&*residuals).for_each(|(&code, &residual)| totals[level(code)].add(residual));
    for (&code, residual) in codes.iter().zip(residuals) {
        if totals[level(code)].rows >= 10.0 {
            *residual -= totals[level(code)].mean();
        }
    }
}

/// The residuals of the rows that share a value.
#[derive(Clone, Copy, Default)]
struct Level {
    sum: f64,
    rows: f64,
}

impl Level {
    fn add(&mut self, residual: f64) {
        (self.sum, self.rows) = (self.sum + residual, self.rows + 1.0);
    }

    fn mean(self) -> f64 {
        self.sum / self.rows
    }
}

/// The largest share of a score's variance that lies in jumps between values, if it is beyond luck.
fn jumps(values: &[f64], residuals: &[Vec<f64>]) -> Option<f64> {
    let mut order = argsort(values);
    order.retain(|&row| !values[row as usize].is_nan());
    let runs = || order.chunk_by(|&a, &b| values[a as usize] == values[b as usize]);
    if !(FEWEST_VALUES..=order.len() / 2).contains(&runs().count()) {
        return None;
    }
    let share = |residuals: &Vec<f64>| {
        let level = |rows: &[u32]| Level {
            sum: rows.iter().map(|&row| residuals[row as usize]).sum(),
            rows: rows.len() as f64,
        };
        let levels: Vec<Level> = runs().map(level).collect();
        let fourth_powers = residuals.iter().map(|r| r * r * r * r);
        let kurtosis = (fourth_powers.sum::<f64>() / residuals.len() as f64 - 3.0).max(0.0);
        let (mut excess, mut variance) = (0.0, 0.0);
        for three in levels.windows(3) {
            let [before, own, after] = [three[0], three[1], three[2]];
            let jump = own.mean() - before.mean().midpoint(after.mean());
            let noise = 1.0 / own.rows + (1.0 / before.rows + 1.0 / after.rows) / 4.0;
            excess += jump * jump / noise - 1.0;
            // Neighbouring terms share rows, which about doubles the variance of their sum.
            variance += 2.0 * (2.0 + kurtosis / own.rows);
        }
        let share = excess / residuals.len() as f64;
        (excess > STANDARD_ERRORS * variance.sqrt() && share > LEAST_SHARE).then_some(share)
    };
    residuals.iter().filter_map(share).reduce(f64::max)
}
