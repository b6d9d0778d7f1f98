//! The features that can be split, and the bins of each.
//!
//! Bin 0 is always for missing values. A column is *dense*, with a byte for every row, or *sparse*,
//! with entries for the rows that are not in its default bin. Features that are mostly zero get
//! sparse columns, and so do categories with too many levels for a byte.

use super::cuts::CutFinder;
use super::lookup::find_bin;
use super::values::FeatureValues;
use crate::error::Result;
use crate::features::FeatureKind;
use crate::loss::Targets;
use crate::num::{self, memory, mix, parallel};
use crate::trees::settings::Settings;

/// The most bins of a dense column.
pub const DENSE_BINS: usize = 256;

pub struct Column {
    pub feature: usize,
    pub binning: Binning,
    /// The number of bins, the missing one included.
    pub bins: usize,
    /// Of a sparse column, the bin of the rows without an entry.
    pub default_bin: Option<u16>,
    /// The sign of its monotone constraint, or 0.
    pub monotone: f64,
}

pub enum Binning {
    /// Bin `b` holds the numbers up to cut `b - 1`, and the last bin the rest.
    Cuts(Vec<f64>),
    /// Each level's bin. Levels without a bin of their own count as missing.
    Levels(Vec<u32>),
}

/// The dense columns in order, then the sparse ones.
pub struct Columns {
    pub all: Vec<Column>,
    pub dense: usize,
}

impl Columns {
    /// Rows of weight zero have no say.
    pub async fn fit(
        source: &FeatureValues<'_>,
        targets: &Targets,
        settings: &Settings,
    ) -> Result<Self> {
        let sample = sample_rows(targets)?;
        let mut columns = blank_columns(source, settings)?;
        let mut finders = Vec::new();
        for _ in 0..parallel::threads() {
            finders.push(CutFinder::new(sample.len())?);
        }
        let weighted_rows = targets.rows_with_weight();
        let fitter = Fitter { source, targets, settings, sample: &sample, weighted_rows };
        let (dense, sparse) = columns.split_at_mut(source.frame.kinds().len());
        let cost = 40 * sample.len() + targets.rows();
        let fit = |finder: &mut CutFinder, column: &mut Column| fitter.fit(finder, column);
        parallel::paced_with(&mut finders, dense.iter_mut(), cost, fit).await;
        let entries = |column: &Column| source.count(column.feature);
        let cost = 40 * sparse.iter().map(entries).sum::<usize>().div_ceil(sparse.len().max(1));
        parallel::paced_with(&mut finders, sparse.iter_mut(), 2 * cost, fit).await;

        let mut all = memory::with_capacity(columns.len())?;
        columns.retain(|column| column.bins > 0);
        all.extend(columns.extract_if(.., |column| column.default_bin.is_none()));
        let dense = all.len();
        // Neighbours of equal length are scanned without mispredicted branches.
        num::sort_by(&mut columns, |a, b| a.bins.cmp(&b.bins));
        all.append(&mut columns);
        Ok(Self { all, dense })
    }
}

/// Rows with weight, spread evenly over the data. The seed has no say, so that going on from a
/// model finds the same bins.
fn sample_rows(targets: &Targets) -> Result<Vec<u32>> {
    let rows = targets.rows_with_weight() as u64;
    let size = (rows / 8).clamp(1 << 16, 1 << 18).min(rows);
    let mut sample = memory::with_capacity(size as usize)?;
    let (mut end, mut row, mut passed) = (0, 0, 0);
    for index in 0..size {
        let start = std::mem::replace(&mut end, (index + 1) * rows / size);
        let rank = start + mix(0, index) % (end - start);
        if targets.weights.is_none() {
            row = rank as usize + 1;
        } else {
            while passed <= rank {
                (passed, row) = (passed + u64::from(targets.weight(row) > 0.0), row + 1);
            }
        }
        sample.push(row as u32 - 1);
    }
    Ok(sample)
}

/// A column for each feature that has values, with room for its bins and their limit in `bins`.
fn blank_columns(source: &FeatureValues, settings: &Settings) -> Result<Vec<Column>> {
    let (frame, kinds) = (source.frame, source.frame.kinds());
    let entries = |feature: usize| source.count(feature);
    let is_sparse = |feature: usize| entries(feature) < frame.rows() / 5;
    let bins_at =
        |feature: usize, rows_a_bin: usize| (entries(feature) / rows_a_bin + 3).min(settings.bins);
    // Every leaf pays for every bin, so a great many sparse columns get fewer bins each.
    let sparse = || (kinds.len()..frame.features()).filter(|&feature| is_sparse(feature));
    let budget = (sparse().map(entries).sum::<usize>() / 64).max(1 << 15);
    let mut rows_a_bin = 1;
    while sparse().map(|f| bins_at(f, rows_a_bin).saturating_sub(3)).sum::<usize>() > budget {
        rows_a_bin *= 2;
    }

    let mut columns = Vec::new();
    for feature in (0..frame.features()).filter(|&feature| entries(feature) > 0) {
        let bins = if is_sparse(feature) { bins_at(feature, rows_a_bin) } else { settings.bins };
        let binning = match kinds.get(feature) {
            Some(&FeatureKind::Category { levels }) => {
                Binning::Levels(memory::filled(0, levels, 1)?)
            }
            _ => Binning::Cuts(memory::with_capacity(bins.min(entries(feature) + 1))?),
        };
        memory::reserve(&mut columns, 1)?;
        columns.push(Column {
            feature,
            binning,
            bins,
            default_bin: is_sparse(feature).then_some(0),
            monotone: frame.monotone(feature),
        });
    }
    Ok(columns)
}

struct Fitter<'a> {
    source: &'a FeatureValues<'a>,
    targets: &'a Targets,
    settings: &'a Settings,
    sample: &'a [u32],
    weighted_rows: usize,
}

impl Fitter<'_> {
    /// Fills in a blank column. One that cannot tell rows apart gets no bins.
    fn fit(&self, finder: &mut CutFinder, column: &mut Column) {
        let (own_bins, some_missing) = match &mut column.binning {
            Binning::Cuts(cuts) => {
                let some_missing = self.cut(finder, column.feature, column.bins, cuts);
                column.default_bin = column.default_bin.map(|_| find_bin(cuts, 0.0).into());
                (cuts.len() + 1, some_missing)
            }
            Binning::Levels(levels) => self.number_levels(column.feature, levels),
        };
        column.bins = if own_bins + usize::from(some_missing) > 1 { own_bins + 1 } else { 0 };
        if column.bins > DENSE_BINS {
            column.default_bin = Some(0);
        }
    }

    fn cut(
        &self,
        finder: &mut CutFinder,
        feature: usize,
        bins: usize,
        cuts: &mut Vec<f64>,
    ) -> bool {
        let Some(entries) = self.source.entries(feature) else {
            let mut rest = self.sample;
            self.source.runs(feature, |start, values| {
                let count = rest.partition_point(|&row| (row as usize) < start + values.len());
                let rows = rest.split_off(..count).unwrap_or_default();
                finder.add(rows.iter().map(|&row| values[row as usize - start]));
            });
            return finder.cut(0, bins, cuts);
        };
        let weighted = entries.iter().filter(|entry| self.targets.weight(entry.0 as usize) > 0.0);
        let count = weighted.clone().count();
        let step = count.div_ceil(self.sample.len()).max(1);
        let zeros = (self.weighted_rows - count).div_ceil(step) as u32;
        finder.add(weighted.step_by(step).map(|entry| entry.1.into()));
        finder.cut(zeros, bins, cuts)
    }

    fn count_levels(&self, start: usize, codes: &[f64], counts: &mut [u32]) {
        for (row, &code) in (start..).zip(codes) {
            if !code.is_nan() && self.targets.weight(row) > 0.0 {
                counts[code as usize] += 1;
            }
        }
    }

    /// Gives levels their bins. Returns how many have one, and whether any row is left without.
    fn number_levels(&self, feature: usize, levels: &mut [u32]) -> (usize, bool) {
        self.source.runs(feature, |start, codes| self.count_levels(start, codes, levels));
        let with_at_least = |rows: u32| levels.iter().filter(|&&count| count >= rows).count();
        let mut fewest_rows = 1;
        if with_at_least(1) >= DENSE_BINS {
            fewest_rows = self.settings.categories.category_rows.max(1);
        }
        while with_at_least(fewest_rows) > u16::MAX.into() {
            fewest_rows += fewest_rows / 4 + 1;
        }
        let (mut bins, mut rows) = (0, 0);
        for level in levels {
            let count = std::mem::take(level);
            if count >= fewest_rows {
                (bins, rows) = (bins + 1, rows + count as usize);
                *level = bins;
            }
        }
        (bins as usize, rows < self.weighted_rows)
    }
}

/// The bin of a category's code.
pub fn level_bin(levels: &[u32], code: f64) -> u32 {
    if code.is_nan() { 0 } else { levels[code as usize] }
}
