//! Shares out the histograms and scans of a pair of sibling leaves.
//!
//! As a rule each thread takes a group of columns, fills its histogram and scans it while it is in
//! the cache. Where rows are many and columns few, threads take rows instead, each into sums of its
//! own, which are then merged and scanned by groups.

use std::ops::Range;

use super::bins::Bins;
use super::block::PANEL;
use super::columns::Columns;
use super::histogram::{Group, Histogram};
use super::scanner::{Best, Job, Scanner, Task, offer};
use super::sums::Sums;
use super::sweep::Sweeper;
use crate::error::Result;
use crate::num::{memory, parallel};
use crate::task::pause;

/// The fewest rows that are worth sums of their own.
const SHARE_OF_ROWS: usize = 512;

/// The most additions that a thread makes to a group between two pauses.
const WAVE: usize = 1 << 22;

pub struct Searcher {
    groups: Vec<Group>,
    scanners: Vec<Scanner>,
    parts: Vec<Part>,
    /// From this many rows on, threads take rows of dense columns.
    many_rows: usize,
}

/// One thread's sums of the rows that it took, on cache lines of their own.
#[repr(align(128))]
struct Part {
    sweeper: Sweeper,
    in_use: bool,
}

impl Searcher {
    pub async fn new(columns: &Columns, bins: &Bins, threads: usize) -> Result<Self> {
        let groups = Group::all(columns, bins, threads).await?;
        let (mut scanners, mut parts) = (Vec::new(), Vec::new());
        for _ in 0..threads {
            scanners.push(Scanner::new(columns, bins, &groups)?);
            parts.push(Part { sweeper: Sweeper::new(bins)?, in_use: false });
        }
        let panels = columns.dense.div_ceil(PANEL);
        let lacks_panels = threads > 1 && panels < 4 * threads;
        // Threads that share a panel by columns each wait for all its rows to come from memory.
        // The more panels there are, the more evenly they go round.
        let shares = if bins.fits_cache() { 8 } else { 2 };
        let many_rows = if lacks_panels { shares * SHARE_OF_ROWS * panels } else { usize::MAX };
        let many_rows = many_rows.min(WAVE / PANEL);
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

    pub async fn new_histogram(&self) -> Result<Histogram> {
        let mut histogram = memory::with_capacity(self.groups.len())?;
        for group in &self.groups {
            histogram.push(memory::filled(Sums::ZERO, group.bins(), 1)?);
            pause().await;
        }
        Ok(histogram)
    }

    /// Fills `own` from the picked rows, takes it from `sibling`, which holds the parent's
    /// histogram, and returns the best split of each.
    pub async fn search(
        &mut self,
        job: &Job<'_>,
        own: &mut Histogram,
        sibling: Option<&mut Histogram>,
    ) -> [Best; 2] {
        let Self { groups, scanners, parts, many_rows } = self;
        let rows = job.picked.grid.rows(&job.requests[0].scan.total) as usize;
        let mut sibling = sibling.into_iter().flatten().map(Vec::as_mut_slice);
        let tasks =
            groups.iter().zip(own).map(|(group, own)| (group, &mut own[..], sibling.next()));
        let mut tasks: Vec<Task> = tasks.collect();
        let mut rest = &mut tasks[..];
        while let Some(panel) = rest.first().and_then(|task| task.0.panel())
            && rows >= *many_rows
        {
            let count = rest.iter().take_while(|task| task.0.panel() == Some(panel)).count();
            let of_panel;
            (of_panel, rest) = rest.split_at_mut(count);
            by_rows(job, rows, of_panel, scanners, parts).await;
        }
        by_groups(job, rows, rest, scanners).await;

        let mut best = [None; 2];
        for scanner in scanners {
            for (best, found) in best.iter_mut().zip(&mut scanner.best) {
                if let Some((candidate, column)) = found.take() {
                    offer(best, candidate, column, job.columns);
                }
            }
        }
        best
    }
}

/// Only listed groups can have so many rows that they need several waves.
async fn by_groups(job: &Job<'_>, rows: usize, tasks: &mut [Task<'_>], scanners: &mut [Scanner]) {
    let Some(row_cost) = tasks.iter().map(|task| task.0.row_cost()).max() else { return };
    let most_bins = tasks.iter().map(|task| task.0.bins()).max().unwrap_or(0);
    let cost = rows.saturating_mul(row_cost).min(WAVE) + 2 * most_bins;
    if rows <= WAVE / row_cost {
        let search = |scanner: &mut Scanner, task| scanner.search(job, task);
        parallel::paced_with(scanners, tasks.iter_mut().map(lend), cost, search).await;
        return pause().await;
    }
    for blocks in job.picked.stretches(WAVE / row_cost) {
        let search = |scanner: &mut Scanner, task: Task| match task.0.panel() {
            None => scanner.search_part(job, task, blocks.clone()),
            Some(_) if blocks.start == 0 => scanner.search(job, task),
            Some(_) => {}
        };
        parallel::paced_with(scanners, tasks.iter_mut().map(lend), cost, search).await;
        pause().await;
    }
}

/// The tasks are the groups of one panel.
async fn by_rows(
    job: &Job<'_>,
    rows: usize,
    tasks: &mut [Task<'_>],
    scanners: &mut [Scanner],
    parts: &mut [Part],
) {
    let columns = tasks[0].0.columns.start..tasks[tasks.len() - 1].0.columns.end;
    let add = |Part { sweeper, in_use }: &mut Part, blocks: Range<usize>| {
        if !std::mem::replace(in_use, true) {
            sweeper.start(columns.clone(), &job.columns.all, job.picked.drawn);
        }
        job.picked.sweep(sweeper, blocks);
    };
    let stretches: Vec<_> = job.picked.stretches(SHARE_OF_ROWS / 2).collect();
    let cost = rows / stretches.len() * PANEL;
    let useful = parts.len().min(rows / SHARE_OF_ROWS);
    parallel::paced_with(&mut parts[..useful], stretches.into_iter(), cost, add).await;

    let used = parts
        .iter_mut()
        .filter_map(|Part { sweeper, in_use }| std::mem::take(in_use).then_some(&*sweeper));
    let used: Vec<_> = used.collect();
    let merge = |scanner: &mut Scanner, task| scanner.merge(job, task, &used);
    parallel::for_each_with(scanners, tasks.iter_mut().map(lend), merge);
    pause().await;
}

fn lend<'a>((group, own, sibling): &'a mut Task) -> Task<'a> {
    (group, own, sibling.as_deref_mut())
}
