//! Shares out the histograms and scans of a pair of sibling leaves.
//!
//! As a rule each thread takes a group of columns, fills its histogram and scans it while it is in
//! the cache. Where rows are many and columns few, threads take rows instead, each into sums of its
//! own, which are then merged and scanned by groups.

use std::ops::Range;

use super::info::{Best, offer};
use super::scanner::{GroupSums, Scanner, Search};
use crate::error::Result;
use crate::num::{memory, parallel};
use crate::trees::binning::{BinMatrix, Columns, PANEL};
use crate::trees::histogram::{DenseBuilder, Group, Histogram};
use crate::trees::sums::Sums;

/// The fewest rows that are worth sums of their own.
const SHARE_OF_ROWS: usize = 512;

/// From this many rows on, threads take rows even where there are panels enough for all.
const MANY_ROWS: usize = 1 << 17;

pub struct Splitter {
    groups: Vec<Group>,
    scanners: Vec<Scanner>,
    parts: Vec<Part>,
    /// From this many rows on, threads take rows of dense columns.
    many_rows: usize,
}

/// One thread's sums of the rows that it took, on cache lines of their own.
#[repr(align(128))]
struct Part {
    builder: DenseBuilder,
    in_use: bool,
}

impl Splitter {
    pub async fn new(columns: &Columns, bins: &BinMatrix, threads: usize) -> Result<Self> {
        let groups = Group::all(columns, bins, threads).await?;
        let (mut scanners, mut parts) = (Vec::new(), Vec::new());
        for _ in 0..threads {
            scanners.push(Scanner::new(columns, bins, &groups)?);
            parts.push(Part { builder: DenseBuilder::new(bins)?, in_use: false });
        }
        let panels = columns.dense.div_ceil(PANEL);
        let lacks_panels = threads > 1 && panels < 4 * threads;
        // Threads that share a panel by columns each wait for all its rows to come from memory.
        // The more panels there are, the more evenly they go round.
        let shares = if bins.fits_cache() { 8 } else { 2 };
        let many_rows = if lacks_panels { shares * SHARE_OF_ROWS * panels } else { usize::MAX };
        let many_rows = many_rows.min(MANY_ROWS);
        Ok(Self { groups, scanners, parts, many_rows })
    }

    pub fn histogram_bytes(&self) -> usize {
        self.groups.iter().map(Group::bins).sum::<usize>() * size_of::<Sums>()
    }

    /// A histogram that is too large for the cache is slow to fetch again. Below this many rows,
    /// building both children's is quicker than subtracting.
    pub fn fewest_rows_to_keep(&self) -> usize {
        let row_cost: usize = self.groups.iter().map(Group::row_cost).sum();
        if self.histogram_bytes() < 1 << 20 {
            1
        } else {
            (self.histogram_bytes() / 8 / row_cost).max(1)
        }
    }

    pub fn new_histogram(&self) -> Result<Histogram> {
        self.groups.iter().map(|group| memory::filled(Sums::ZERO, group.bins(), 1)).collect()
    }

    /// Fills `own` from the picked rows, takes it from `sibling`, which holds the parent's
    /// histogram, and returns the best split of each.
    pub fn best_splits(
        &mut self,
        search: &Search,
        own: &mut Histogram,
        sibling: Option<&mut Histogram>,
    ) -> [Best; 2] {
        let Self { groups, scanners, parts, many_rows } = self;
        let rows = search.picked.grid.rows(&search.leaves[0].scan.total) as usize;
        let mut sibling = sibling.into_iter().flatten().map(Vec::as_mut_slice);
        let mut tasks =
            groups.iter().zip(own).map(|(group, own)| (group, &mut own[..], sibling.next()));
        let mut rest = &groups[..];
        while let Some(panel) = rest.first().and_then(Group::panel)
            && rows >= *many_rows
        {
            let count = rest.iter().take_while(|group| group.panel() == Some(panel)).count();
            by_rows(search, rows, tasks.by_ref().take(count).collect(), scanners, parts);
            rest = &rest[count..];
        }
        let cost = |group: &Group| rows.saturating_mul(group.row_cost()) / 2 + group.bins();
        let cost = rest.iter().map(cost).fold(0, usize::saturating_add).saturating_mul(2);
        let useful = parallel::useful_threads(cost).min(scanners.len());
        let scan = |scanner: &mut Scanner, task| scanner.build_and_scan(search, task);
        parallel::for_each_with(&mut scanners[..useful], tasks, scan);

        let mut best = [None; 2];
        for scanner in scanners {
            for (best, found) in best.iter_mut().zip(&mut scanner.best) {
                if let Some((info, column)) = found.take() {
                    offer(best, info, column, search.columns);
                }
            }
        }
        best
    }
}

/// The tasks are the groups of one panel.
fn by_rows(
    search: &Search,
    rows: usize,
    tasks: Vec<GroupSums>,
    scanners: &mut [Scanner],
    parts: &mut [Part],
) {
    let columns = tasks[0].0.columns.start..tasks[tasks.len() - 1].0.columns.end;
    let add = |Part { builder, in_use }: &mut Part, blocks: Range<usize>| {
        if !std::mem::replace(in_use, true) {
            builder.start(columns.clone(), &search.columns.all, search.picked.drawn);
        }
        search.picked.add_dense(builder, blocks);
    };
    let stretches: Vec<_> = search.picked.stretches(SHARE_OF_ROWS / 2).collect();
    let useful = parts.len().min(rows / SHARE_OF_ROWS);
    parallel::for_each_with(&mut parts[..useful], stretches.into_iter(), add);

    let used = parts
        .iter_mut()
        .filter_map(|Part { builder, in_use }| std::mem::take(in_use).then_some(&*builder));
    let used: Vec<_> = used.collect();
    let merge = |scanner: &mut Scanner, task| scanner.merge_and_scan(search, task, &used);
    parallel::for_each_with(scanners, tasks.into_iter(), merge);
}
