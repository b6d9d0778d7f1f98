//! A split that has been found, in terms of bins.

use crate::trees::binning::Columns;
use crate::trees::sums::Sums;

/// A way to split a leaf.
#[derive(Clone, Copy, Debug)]
pub struct SplitInfo {
    /// In steps of the grid.
    pub gain: f64,
    pub cut: Cut,
    /// The sums of the rows that the cut names.
    pub left: Sums,
    /// The penalty on the two new leaves.
    pub l2: f64,
}

#[derive(Clone, Copy, Debug)]
pub enum Cut {
    /// The bins of numbers up to `last` go left.
    Threshold {
        last: u8,
        missing_left: bool,
    },
    Categories(CategorySet),
}

/// The bins that a split names.
#[derive(Clone, Copy, Debug)]
pub struct CategorySet {
    bins: [u16; Self::MOST + 1],
    count: usize,
}

impl CategorySet {
    pub const MOST: usize = 64;

    pub fn new(bins: impl Iterator<Item = usize>) -> Self {
        let mut set = Self { bins: [0; _], count: 0 };
        for bin in bins {
            set.bins[set.count] = bin as u16;
            set.count += 1;
        }
        set
    }

    pub fn bins(&self) -> &[u16] {
        &self.bins[..self.count]
    }
}

/// The best split so far, and its column.
pub type Best = Option<(SplitInfo, usize)>;

pub fn gain(best: &Best) -> f64 {
    best.as_ref().map_or(0.0, |(info, _)| info.gain)
}

/// Keeps the larger gain, or of equal ones, that of the earlier feature.
pub fn offer(best: &mut Best, info: SplitInfo, column: usize, columns: &Columns) {
    let feature = |column: usize| columns.all[column].feature;
    let beats = |(other, other_column): &(SplitInfo, usize)| {
        (info.gain, feature(*other_column)) > (other.gain, feature(column))
    };
    if best.as_ref().is_none_or(beats) {
        *best = Some((info, column));
    }
}
