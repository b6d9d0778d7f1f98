//! One thread's part in the search of a pair of sibling leaves, a group of columns at a time.

use std::cell::Cell;
use std::ops::Range;

use super::bins::Bins;
use super::columns::{Binning, Columns};
use super::histogram::{Group, Picked, cumulate, of_bin};
use super::split::{Candidate, Scan};
use super::sums::Sums;
use super::sweep::Sweeper;
use crate::error::Result;
use crate::num::{memory, mix};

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
    /// Whether its histogram may be wanted again.
    pub keep: bool,
}

/// All that the threads share during one search.
pub struct Job<'a> {
    pub columns: &'a Columns,
    pub picked: Picked<'a>,
    /// The leaf whose rows were picked, then its sibling.
    pub requests: [Request<'a>; 2],
}

/// A group with its sums in the picked leaf and in the sibling.
pub type Task<'a> = (&'a Group, &'a mut [Sums], Option<&'a mut [Sums]>);

/// Scratch space and findings, on cache lines of their own.
#[repr(align(128))]
pub struct Scanner {
    sweeper: Sweeper,
    /// A group's sums in a leaf that will not keep them. Unlike a histogram, they stay in the cache.
    passing: Vec<Sums>,
    order: Vec<u64>,
    /// Of each leaf, the numbers that might beat its best split, with the most that they can gain.
    hopefuls: [Vec<(usize, f64)>; 2],
    pub best: [Best; 2],
}

impl Scanner {
    pub fn new(columns: &Columns, bins: &Bins, groups: &[Group]) -> Result<Self> {
        let most = |size: fn(&Group) -> usize| groups.iter().map(size).max().unwrap_or(0);
        let most_bins = columns.all.iter().map(|column| column.bins).max().unwrap_or(0);
        let hopefuls = || memory::with_capacity(most(|group| group.columns.len()));
        Ok(Self {
            sweeper: Sweeper::new(bins)?,
            passing: memory::filled(Sums::ZERO, most(Group::bins), 1)?,
            order: memory::with_capacity(most_bins)?,
            hopefuls: [hopefuls()?, hopefuls()?],
            best: [None; 2],
        })
    }

    /// Sums a group over all picked rows, and scans it.
    pub fn search(&mut self, job: &Job, (group, own, sibling): Task) {
        let blocks = 0..job.picked.rows.len();
        let mut passing = std::mem::take(&mut self.passing);
        let own = if job.requests[0].keep { own } else { &mut passing[..group.bins()] };
        if group.panel().is_some() {
            self.sweeper.start(group.columns.clone(), &job.columns.all, job.picked.drawn);
            job.picked.sweep(&mut self.sweeper, blocks);
        } else {
            own.fill(Sums::ZERO);
            job.picked.add_entries(group, own, blocks);
        }
        self.scan(job, (group, own, sibling));
        self.passing = passing;
    }

    /// Sums a listed group over some blocks, and scans it after the last.
    pub fn search_part(&mut self, job: &Job, (group, own, sibling): Task, blocks: Range<usize>) {
        if blocks.start == 0 {
            own.fill(Sums::ZERO);
        }
        job.picked.add_entries(group, own, blocks.clone());
        if blocks.end == job.picked.rows.len() {
            self.scan(job, (group, own, sibling));
        }
    }

    /// Adds up what several threads have summed of a dense group, and scans it.
    pub fn merge(&mut self, job: &Job, task: Task, parts: &[&Sweeper]) {
        for (column, places) in task.0.drawn(job.picked.drawn) {
            let sums = &mut self.sweeper.sums_mut(column)[..places.len()];
            sums.copy_from_slice(&parts[0].sums(column)[..places.len()]);
            for part in &parts[1..] {
                sums.iter_mut().zip(part.sums(column)).for_each(|(sums, &part)| *sums += part);
            }
        }
        self.scan(job, task);
    }

    /// A dense group's plain sums are in the sweeper, and a listed one's in `own`.
    fn scan(&mut self, job: &Job, (group, own, mut sibling): Task) {
        for (index, places) in group.drawn(job.picked.drawn) {
            let column = &job.columns.all[index];
            let own = &mut own[places.clone()];
            let mut sibling = sibling.as_mut().map(|sums| &mut sums[places]);
            let mut can_split = [true; 2];
            if let Some(usual) = column.usual {
                let listed = own.iter().fold(Sums::ZERO, |total, &sums| total + sums);
                own[usize::from(usual)] += job.requests[0].scan.total - listed;
                // Most words of a text are in too few of a leaf's rows to split it.
                let criterion = job.requests[0].scan.criterion;
                can_split[0] = criterion.has_rows(&listed);
                if let Some(parent) = &sibling {
                    let parent_listed = parent[parent.len() - 1] - of_bin(parent, usual.into());
                    can_split[1] = criterion.has_rows(&(parent_listed - listed));
                }
            }
            let running = Cell::from_mut(&mut *own).as_slice_of_cells();
            let plain = match column.usual {
                Some(_) => running,
                None => Cell::from_mut(self.sweeper.sums_mut(index)).as_slice_of_cells(),
            };
            cumulate(plain, running, sibling.as_deref_mut());
            for (side, running) in [Some(own), sibling].into_iter().enumerate() {
                let is_wanted =
                    can_split[side] && job.requests[side].drawn.get(index) == Some(&true);
                if let (Some(running), true) = (running, is_wanted) {
                    self.consider(job, side, index, running);
                }
            }
        }
        self.settle(job, group, 0, own);
        sibling.into_iter().for_each(|sibling| self.settle(job, group, 1, sibling));
    }

    #[inline(always)]
    fn consider(&mut self, job: &Job, side: usize, index: usize, running: &[Sums]) {
        let (Request { scan, seed, .. }, best) = (&job.requests[side], &mut self.best[side]);
        let column = &job.columns.all[index];
        let found = match (&column.binning, *seed) {
            (Binning::Levels(_), _) => scan.categories(running, gain(best), &mut self.order),
            (_, Some(seed)) => {
                scan.threshold(running, gain(best), Some(mix(seed, column.feature as u64)))
            }
            (_, None) => {
                let most = scan.most_gain(running);
                if most >= gain(best) {
                    self.hopefuls[side].push((index, most));
                }
                return;
            }
        };
        if let Some(candidate) = found {
            offer(best, candidate, index, job.columns);
        }
    }

    /// Scores a leaf's hopefuls exactly. The likeliest goes first, and as a rule beats all others.
    fn settle(&mut self, job: &Job, group: &Group, side: usize, running: &[Sums]) {
        let (hopefuls, best) = (&mut self.hopefuls[side], &mut self.best[side]);
        let likelier = |a: usize, b: usize| if hopefuls[b].1 > hopefuls[a].1 { b } else { a };
        let Some(likeliest) = (0..hopefuls.len()).reduce(likelier) else { return };
        hopefuls.swap(0, likeliest);
        for (column, most) in hopefuls.drain(..) {
            let (scan, floor) = (&job.requests[side].scan, gain(best));
            if most >= floor
                && let Some(candidate) = scan.threshold(&running[group.places(column)], floor, None)
            {
                offer(best, candidate, column, job.columns);
            }
        }
    }
}

pub fn gain(best: &Best) -> f64 {
    best.as_ref().map_or(0.0, |(candidate, _)| candidate.gain)
}

/// Keeps the larger gain, or of equal ones, that of the earlier feature.
pub fn offer(best: &mut Best, candidate: Candidate, column: usize, columns: &Columns) {
    let feature = |column: usize| columns.all[column].feature;
    let beats = |(other, other_column): &(Candidate, usize)| {
        (candidate.gain, feature(*other_column)) > (other.gain, feature(column))
    };
    if best.as_ref().is_none_or(beats) {
        *best = Some((candidate, column));
    }
}
