//! Shares out the histograms and scans of a pair of sibling leaves.
//!
//! As a rule each thread takes a group of columns, fills its histogram and scans it while it is in
//! the cache. Where rows are many and columns few, threads take rows instead, each into sums of its
//! own, which are then merged and scanned by groups.

use std::ops::Range;
use std::slice;

use wide::f64x2;

use super::bins::{Bins, PANEL};
use super::columns::{Binning, Columns};
use super::histogram::{Group, Histogram, Picked, cumulate};
use super::split::{Candidate, Scan, Scores};
use super::sums::Sums;
use crate::error::Result;
use crate::num::{memory, mix, parallel};
use crate::task::pause;

/// The fewest rows that are worth sums of their own.
const SHARE_OF_ROWS: usize = 2048;

/// The most additions that a thread makes to a group between two pauses.
const WAVE: usize = 1 << 22;

/// The best split so far, and its column.
pub type Best = Option<(Candidate, usize)>;

/// A leaf to search.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub scan: Scan<'a>,
    /// Which columns to scan. Empty where only the histogram is wanted.
    pub drawn: &'a [bool],
    /// The seed of random thresholds, if they are asked for.
    pub seed: Option<u64>,
}

pub struct Searcher {
    groups: Vec<Group>,
    scanners: Vec<Scanner>,
    /// Each thread's own sums of a panel's groups, and whether they are in use.
    partials: Vec<(Histogram, bool)>,
}

/// One thread's scratch space and findings, on cache lines of its own.
#[repr(align(128))]
struct Scanner {
    scores: Scores,
    order: Vec<u64>,
    best: [Best; 2],
}

/// All that the threads share during one search.
struct Job<'a> {
    columns: &'a Columns,
    picked: Picked<'a>,
    /// The leaf whose rows were picked, then its sibling.
    requests: [Request<'a>; 2],
    picked_rows: usize,
}

impl Searcher {
    pub async fn new(columns: &Columns, bins: &Bins) -> Result<Self> {
        let (groups, threads) = (Group::all(columns, bins).await?, parallel::threads());
        let most_bins = columns.all.iter().map(|column| column.bins).max().unwrap_or(0);
        let (mut scanners, mut partials) = (Vec::new(), Vec::new());
        for _ in 0..threads {
            let order = memory::with_capacity(most_bins)?;
            scanners.push(Scanner { scores: [f64x2::ZERO; _], order, best: [None; 2] });
        }
        if threads > 1 && columns.dense < 4 * threads * PANEL {
            let dense = groups.iter().filter(|group| group.panel().is_some());
            let length = dense.clone().map(Group::length).max().unwrap_or(0);
            let count = dense.filter(|group| group.panel() == Some(0)).count();
            for _ in 0..threads {
                let sums = (0..count).map(|_| memory::filled(Sums::ZERO, length, 1));
                partials.push((sums.collect::<Result<_>>()?, false));
            }
        }
        Ok(Self { groups, scanners, partials })
    }

    pub fn histogram_bytes(&self) -> usize {
        self.groups.iter().map(Group::length).sum::<usize>() * size_of::<Sums>()
    }

    /// A histogram that is too large for the cache is slow to fetch again. Below this many rows,
    /// building both children's is quicker than subtracting.
    pub fn fewest_rows_to_keep(&self) -> usize {
        let row_cost: usize = self.groups.iter().map(Group::row_cost).sum();
        if self.histogram_bytes() < 1 << 20 { 1 } else { (self.histogram_bytes() / 4 / row_cost).max(1) }
    }

    pub async fn new_histogram(&self) -> Result<Histogram> {
        let mut histogram = memory::with_capacity(self.groups.len())?;
        for group in &self.groups {
            histogram.push(memory::filled(Sums::ZERO, group.length(), 1)?);
            pause().await;
        }
        Ok(histogram)
    }

    /// Fills `own` from the picked rows, takes it from `sibling`, which holds the parent's
    /// histogram, and returns the best split of each.
    pub async fn search(
        &mut self,
        columns: &Columns,
        picked: Picked<'_>,
        requests: [Request<'_>; 2],
        own: &mut Histogram,
        mut sibling: Option<&mut Histogram>,
    ) -> [Best; 2] {
        let picked_rows = picked.grid.rows(&requests[0].scan.total) as usize;
        let job = Job { columns, picked, requests, picked_rows };
        let mut first = 0;
        while first < self.groups.len() {
            let panel = self.groups[first].panel();
            let by_rows =
                panel.is_some() && !self.partials.is_empty() && picked_rows >= 2 * SHARE_OF_ROWS;
            let together = |group: &&Group| !by_rows || group.panel() == panel;
            let groups = first..first + self.groups[first..].iter().take_while(together).count();
            let own = &mut own[groups.clone()];
            let sibling = sibling.as_mut().map_or(&mut [][..], |all| &mut all[groups.clone()]);
            first = groups.end;
            if by_rows {
                self.by_rows(&job, groups, own, sibling).await;
            } else {
                self.by_groups(&job, groups, own, sibling).await;
            }
        }
        let mut best = [None; 2];
        for scanner in &mut self.scanners {
            for (best, found) in best.iter_mut().zip(&mut scanner.best) {
                if let Some((candidate, column)) = found.take() {
                    offer(best, candidate, column, columns);
                }
            }
        }
        best
    }

    async fn by_groups(
        &mut self,
        job: &Job<'_>,
        groups: Range<usize>,
        own: &mut [Vec<Sums>],
        sibling: &mut [Vec<Sums>],
    ) {
        let groups = &self.groups[groups];
        let row_cost = groups.iter().map(Group::row_cost).max().unwrap_or(1);
        let most_bins = groups.iter().map(Group::bins).max().unwrap_or(0);
        let cost = job.picked_rows.saturating_mul(row_cost).min(WAVE) + 4 * most_bins;
        for blocks in job.stretches(WAVE / row_cost) {
            let (is_first, is_last) = (blocks.start == 0, blocks.end == job.picked.rows.len());
            let work = |scanner: &mut Scanner, (group, own, sibling): Task| {
                if is_first {
                    group.clear(own);
                }
                job.picked.add_to(slice::from_ref(group), slice::from_mut(own), blocks.clone());
                if is_last {
                    scanner.scan(job, group, own, sibling);
                }
            };
            parallel::paced_with(&mut self.scanners, tasks(groups, own, sibling), cost, work).await;
            pause().await;
        }
    }

    async fn by_rows(
        &mut self,
        job: &Job<'_>,
        groups: Range<usize>,
        own: &mut [Vec<Sums>],
        sibling: &mut [Vec<Sums>],
    ) {
        let groups = &self.groups[groups];
        self.partials.iter_mut().for_each(|(_, in_use)| *in_use = false);
        let add = |(sums, in_use): &mut (Histogram, bool), blocks: Range<usize>| {
            if !std::mem::replace(in_use, true) {
                groups.iter().zip(&mut *sums).for_each(|(group, sums)| group.clear(sums));
            }
            job.picked.add_to(groups, sums, blocks);
        };
        let shares: Vec<_> = job.stretches(SHARE_OF_ROWS / 2).collect();
        let cost = job.picked_rows / shares.len() * PANEL;
        parallel::paced_with(&mut self.partials, shares.into_iter(), cost, add).await;

        let partials = self.partials.iter().filter(|(_, in_use)| *in_use);
        let merge = |scanner: &mut Scanner, (index, (group, own, sibling)): (usize, Task)| {
            group.clear(own);
            for (sums, _) in partials.clone() {
                for (_, places) in group.drawn(job.picked.drawn) {
                    let pairs = own[places.clone()].iter_mut().zip(&sums[index][places]);
                    pairs.for_each(|(own, &part)| *own += part);
                }
            }
            scanner.scan(job, group, own, sibling);
        };
        parallel::for_each_with(&mut self.scanners, tasks(groups, own, sibling).enumerate(), merge);
        pause().await;
    }
}

/// A group with its sums in the picked leaf and in the sibling.
type Task<'a> = (&'a Group, &'a mut Vec<Sums>, Option<&'a mut Vec<Sums>>);

fn tasks<'a>(
    groups: &'a [Group],
    own: &'a mut [Vec<Sums>],
    sibling: &'a mut [Vec<Sums>],
) -> impl ExactSizeIterator<Item = Task<'a>> + Send {
    let mut sibling = sibling.iter_mut();
    groups.iter().zip(own).map(move |(group, own)| (group, own, sibling.next()))
}

impl Job<'_> {
    /// Divides the blocks into stretches that each hold about this many picked rows.
    fn stretches(&self, rows: usize) -> impl Iterator<Item = Range<usize>> {
        let blocks = self.picked.rows;
        let mut end = 0;
        std::iter::from_fn(move || {
            let (start, mut held) = (end, 0);
            while end < blocks.len() && held <= rows {
                held += blocks[end].picked().len();
                end += 1;
            }
            (start < end).then_some(start..end)
        })
    }
}

impl Scanner {
    fn scan(
        &mut self,
        job: &Job,
        group: &Group,
        own: &mut [Sums],
        mut sibling: Option<&mut Vec<Sums>>,
    ) {
        for (index, places) in group.drawn(job.picked.drawn) {
            let column = &job.columns.all[index];
            let own = &mut own[places.clone()];
            let mut sibling = sibling.as_mut().map(|sums| &mut sums[places]);
            if let Some(usual) = column.usual {
                let listed = own.iter().fold(Sums::ZERO, |total, &sums| total + sums);
                own[usize::from(usual)] += job.requests[0].scan.total - listed;
            }
            cumulate(own, sibling.as_deref_mut());
            let leaves = [Some(own), sibling].into_iter().zip(&job.requests).zip(&mut self.best);
            for ((running, request), best) in leaves {
                let (Some(running), Some(true)) = (running, request.drawn.get(index)) else {
                    continue;
                };
                let floor = best.as_ref().map_or(0.0, |(best, _)| best.gain);
                let found = match column.binning {
                    Binning::Cuts(_) => {
                        let draw = request.seed.map(|seed| mix(seed, column.feature as u64));
                        request.scan.threshold(running, floor, draw, &mut self.scores)
                    }
                    Binning::Levels(_) => request.scan.categories(running, floor, &mut self.order),
                };
                if let Some(candidate) = found {
                    offer(best, candidate, index, job.columns);
                }
            }
        }
    }
}

/// Keeps the larger gain, or of equal ones, that of the earlier feature.
fn offer(best: &mut Best, candidate: Candidate, column: usize, columns: &Columns) {
    let feature = |column: usize| columns.all[column].feature;
    let beats = |(other, other_column): &(Candidate, usize)| {
        (candidate.gain, feature(*other_column)) > (other.gain, feature(column))
    };
    if best.as_ref().is_none_or(beats) {
        *best = Some((candidate, column));
    }
}
