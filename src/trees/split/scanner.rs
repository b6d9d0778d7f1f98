//! One thread's part in the search of a pair of sibling leaves, a group of columns at a time.

use std::cell::Cell;

use super::info::{Best, gain, offer};
use super::scan::Scan;
use crate::error::Result;
use crate::num::{memory, mix};
use crate::trees::binning::{BinMatrix, Binning, Columns};
use crate::trees::histogram::{DenseBuilder, Group, LeafRows, cumulate, of_bin};
use crate::trees::sums::Sums;

/// A leaf to search.
#[derive(Clone, Copy)]
pub struct LeafSearch<'a> {
    pub scan: Scan<'a>,
    /// Which columns to scan. Empty where only the histogram is wanted.
    pub drawn: &'a [bool],
    /// The seed of random thresholds, if they are asked for.
    pub seed: Option<u64>,
    /// Whether its histogram may be wanted again.
    pub keep: bool,
}

/// All that the threads share during one search.
pub struct Search<'a> {
    pub columns: &'a Columns,
    pub picked: LeafRows<'a>,
    /// The leaf whose rows were picked, then its sibling.
    pub leaves: [LeafSearch<'a>; 2],
}

/// A group with its sums in the picked leaf and in the sibling.
pub type GroupSums<'a> = (&'a Group, &'a mut [Sums], Option<&'a mut [Sums]>);

/// Scratch space and findings, on cache lines of their own.
#[repr(align(128))]
pub struct Scanner {
    builder: DenseBuilder,
    /// A group's sums in a leaf that will not keep them. Unlike a histogram, they stay in the cache.
    transient: Vec<Sums>,
    order: Vec<u64>,
    /// Of each leaf, the numbers that might beat its best split, with the most that they can gain.
    candidates: [Vec<(usize, f64)>; 2],
    pub best: [Best; 2],
}

impl Scanner {
    pub fn new(columns: &Columns, bins: &BinMatrix, groups: &[Group]) -> Result<Self> {
        let most = |size: fn(&Group) -> usize| groups.iter().map(size).max().unwrap_or(0);
        let most_bins = columns.all.iter().map(|column| column.bins).max().unwrap_or(0);
        let candidates = || memory::with_capacity(most(|group| group.columns.len()));
        Ok(Self {
            builder: DenseBuilder::new(bins)?,
            transient: memory::filled(Sums::ZERO, most(Group::bins), 1)?,
            order: memory::with_capacity(most_bins)?,
            candidates: [candidates()?, candidates()?],
            best: [None; 2],
        })
    }

    /// Sums a group over all picked rows, and scans it.
    pub fn build_and_scan(&mut self, search: &Search, (group, own, sibling): GroupSums) {
        let blocks = 0..search.picked.rows.len();
        let mut transient = std::mem::take(&mut self.transient);
        let own = if search.leaves[0].keep { own } else { &mut transient[..group.bins()] };
        if group.panel().is_some() {
            self.builder.start(group.columns.clone(), &search.columns.all, search.picked.drawn);
            search.picked.add_dense(&mut self.builder, blocks);
        } else {
            own.fill(Sums::ZERO);
            search.picked.add_sparse(group, own, blocks);
        }
        self.scan(search, (group, own, sibling));
        self.transient = transient;
    }

    /// Adds up what several threads have summed of a dense group, and scans it.
    pub fn merge_and_scan(&mut self, search: &Search, sums: GroupSums, parts: &[&DenseBuilder]) {
        for (column, places) in sums.0.drawn(search.picked.drawn) {
            let sums = &mut self.builder.sums_mut(column)[..places.len()];
            sums.copy_from_slice(&parts[0].sums(column)[..places.len()]);
            for part in &parts[1..] {
                sums.iter_mut().zip(part.sums(column)).for_each(|(sums, &part)| *sums += part);
            }
        }
        self.scan(search, sums);
    }

    /// A dense group's plain sums are in the builder, and a sparse one's in `own`.
    fn scan(&mut self, search: &Search, (group, own, mut sibling): GroupSums) {
        for (index, places) in group.drawn(search.picked.drawn) {
            let column = &search.columns.all[index];
            let own = &mut own[places.clone()];
            let mut sibling = sibling.as_mut().map(|sums| &mut sums[places]);
            let mut can_split = [true; 2];
            if let Some(default) = column.default_bin {
                let entries = own.iter().fold(Sums::ZERO, |total, &sums| total + sums);
                own[usize::from(default)] += search.leaves[0].scan.total - entries;
                // Most words of a text are in too few of a leaf's rows to split it.
                let criterion = search.leaves[0].scan.criterion;
                can_split[0] = criterion.has_rows(&entries);
                if let Some(parent) = &sibling {
                    let parent_entries = parent[parent.len() - 1] - of_bin(parent, default.into());
                    can_split[1] = criterion.has_rows(&(parent_entries - entries));
                }
            }
            let running = Cell::from_mut(&mut *own).as_slice_of_cells();
            let plain = match column.default_bin {
                Some(_) => running,
                None => Cell::from_mut(self.builder.sums_mut(index)).as_slice_of_cells(),
            };
            cumulate(plain, running, sibling.as_deref_mut());
            for (side, running) in [Some(own), sibling].into_iter().enumerate() {
                let is_wanted =
                    can_split[side] && search.leaves[side].drawn.get(index) == Some(&true);
                if let (Some(running), true) = (running, is_wanted) {
                    self.consider(search, side, index, running);
                }
            }
        }
        self.score_candidates(search, group, 0, own);
        sibling.into_iter().for_each(|sibling| self.score_candidates(search, group, 1, sibling));
    }

    #[inline(always)]
    fn consider(&mut self, search: &Search, side: usize, index: usize, running: &[Sums]) {
        let (LeafSearch { scan, seed, .. }, best) = (&search.leaves[side], &mut self.best[side]);
        let column = &search.columns.all[index];
        let found = match (&column.binning, *seed) {
            (Binning::Levels(_), _) => scan.categories(running, gain(best), &mut self.order),
            (_, Some(seed)) => scan.threshold(
                running,
                gain(best),
                Some(mix(seed, column.feature as u64)),
                column.monotone,
            ),
            (_, None) => {
                let most = scan.most_gain(running);
                if most >= gain(best) {
                    self.candidates[side].push((index, most));
                }
                return;
            }
        };
        if let Some(info) = found {
            offer(best, info, index, search.columns);
        }
    }

    /// Scores a leaf's candidates exactly. The likeliest goes first, and as a rule beats all others.
    fn score_candidates(&mut self, search: &Search, group: &Group, side: usize, running: &[Sums]) {
        let (candidates, best) = (&mut self.candidates[side], &mut self.best[side]);
        let likelier = |a: usize, b: usize| if candidates[b].1 > candidates[a].1 { b } else { a };
        let Some(likeliest) = (0..candidates.len()).reduce(likelier) else { return };
        candidates.swap(0, likeliest);
        for (column, most) in candidates.drain(..) {
            let (scan, floor) = (&search.leaves[side].scan, gain(best));
            let sign = search.columns.all[column].monotone;
            if most >= floor
                && let Some(info) =
                    scan.threshold(&running[group.places(column)], floor, None, sign)
            {
                offer(best, info, column, search.columns);
            }
        }
    }
}
