//! Grows one tree, always splitting the leaf that gains most.

use std::sync::Mutex;

use super::bins::Bins;
use super::columns::Columns;
use super::division::Division;
use super::gradients::Units;
use super::histogram::{Histogram, Picked};
use super::partition::{Leaves, Rule};
use super::rows::RowBlock;
use super::scanner::{Best, Job, Request, gain};
use super::search::Searcher;
use super::settings::Settings;
use super::split::{Candidate, Criterion, Scan};
use super::sums::{Grid, Sums};
use crate::error::Result;
use crate::model::{Child, Leaf, Split, Tree};
use crate::num::{Random, memory, mix, parallel};

/// The memory for histograms. Past it, a leaf without one has both its children's built.
const HISTOGRAM_BYTES: usize = 160 << 20;

pub struct Grower {
    searcher: Searcher,
    spare: Vec<Histogram>,
    /// A smaller leaf does not keep its histogram.
    fewest_rows: usize,
    /// The columns that the tree has drawn, and those that a pair of leaves has.
    drawn: Vec<bool>,
    drawn_by_leaf: [Vec<bool>; 2],
}

/// What one tree is grown from.
pub struct Plot<'a> {
    pub settings: &'a Settings,
    pub columns: &'a Columns,
    pub bins: &'a Bins,
    pub rows: &'a [RowBlock],
    pub leaves: &'a mut [Leaves],
    pub units: &'a Units,
    pub grid: Grid,
    pub score: usize,
    pub seed: u64,
}

/// A tree whose leaves hold Newton steps, and its splits as rules on bins.
pub type Grown = (Tree, Vec<Rule>);

/// A leaf of the growing tree. Its place in the list is its number in the partition.
#[derive(Default)]
struct Node {
    sums: Sums,
    l2: f64,
    depth: u32,
    /// The split above it, and whether it is on the left.
    parent: Option<(usize, bool)>,
    best: Best,
    histogram: Option<Histogram>,
}

impl Grower {
    pub async fn new(
        columns: &Columns,
        bins: &Bins,
        leaves: usize,
        threads: usize,
    ) -> Result<Self> {
        let searcher = Searcher::new(columns, bins, threads).await?;
        let fewest_rows = searcher.fewest_rows_to_keep();
        // At most half the leaves can yet be split, and those with the least gain lose theirs.
        let useful = (leaves / 2).min(bins.rows() / fewest_rows) + 2;
        let count = (HISTOGRAM_BYTES / searcher.histogram_bytes().max(1)).clamp(2, useful);
        let mut spare = Vec::new();
        for _ in 0..count {
            spare.push(searcher.new_histogram().await?);
        }
        let all = || memory::filled(true, columns.all.len(), 1);
        Ok(Self { searcher, spare, fewest_rows, drawn: all()?, drawn_by_leaf: [all()?, all()?] })
    }

    /// The rows are left in their leaves.
    pub async fn grow(&mut self, mut plot: Plot<'_>) -> Grown {
        let settings = plot.settings;
        let criterion = Criterion::new(settings, plot.grid, plot.units);
        if settings.column_sample < 1.0 {
            self.drawn.fill(true);
            thin(&mut self.drawn, settings.column_sample, Random::new(plot.seed, 0));
        }
        let sums = plot.start().await;
        let mut nodes = vec![Node { sums, l2: criterion.l2, ..Node::default() }];
        let (mut splits, mut rules) = (Vec::<Split>::new(), Vec::new());
        if criterion.can_split(&sums) {
            self.search(&plot, &criterion, &mut nodes, 0, None).await;
        }

        while let Some((from, (candidate, column))) = take_best(&mut nodes) {
            let division = Division::new(&plot.columns.all[column], &candidate, nodes[from].sums);
            let (index, to, depth) = (splits.len(), nodes.len(), nodes[from].depth + 1);
            let (left, right) = if division.moves_left { (to, from) } else { (from, to) };
            if let Some((parent, is_left)) = nodes[from].parent {
                let Split { left, right, .. } = &mut splits[parent];
                *(if is_left { left } else { right }) = Child::Split(index as u32);
            }
            splits.push(Split {
                feature: plot.columns.all[column].feature as u32,
                test: division.test,
                missing_left: division.missing_left,
                left: Child::Leaf(left as u32),
                right: Child::Leaf(right as u32),
                gain: criterion.plain_gain(candidate.gain, plot.units).min(f32::MAX.into()),
            });
            let child = |sums: Sums, is_left: bool| {
                let parent = Some((index, is_left));
                Node { sums, l2: candidate.l2, depth, parent, ..Node::default() }
            };
            let kept = child(nodes[from].sums - division.moved, !division.moves_left);
            let histogram = std::mem::replace(&mut nodes[from], kept).histogram;
            nodes.push(child(division.moved, division.moves_left));

            let rule = Rule { column, moving: division.moving, from: from as u16, to: to as u16 };
            self.divide(&mut plot, &criterion, &mut nodes, &rule, histogram).await;
            rules.push(rule);
            if nodes.len() == settings.leaves {
                break;
            }
        }

        self.spare.extend(nodes.iter_mut().filter_map(|node| node.histogram.take()));
        let leaf = |node: &Node| Leaf {
            value: criterion.step(&node.sums, node.l2),
            rows: plot.grid.rows(&node.sums),
        };
        (Tree { score: plot.score as u32, splits, leaves: nodes.iter().map(leaf).collect() }, rules)
    }

    /// Moves the rows of a split that has just been made, and searches the two new leaves.
    async fn divide(
        &mut self,
        plot: &mut Plot<'_>,
        criterion: &Criterion,
        nodes: &mut [Node],
        rule: &Rule,
        parent: Option<Histogram>,
    ) {
        let (from, to) = (usize::from(rule.from), usize::from(rule.to));
        let rows = |leaf: usize| plot.grid.rows(&nodes[leaf].sums);
        let (smaller, larger) = if rows(from) < rows(to) { (from, to) } else { (to, from) };
        let goes_on =
            nodes.len() < plot.settings.leaves && nodes[to].depth < plot.settings.max_depth;
        let open = [smaller, larger]
            .map(|leaf| (goes_on && criterion.can_split(&nodes[leaf].sums)).then_some(leaf));
        match parent {
            Some(parent) if open != [None; 2] => {
                plot.partition(Some(rule), Some(smaller)).await;
                self.search(plot, criterion, nodes, smaller, Some((larger, parent))).await;
            }
            _ => {
                self.spare.extend(parent);
                plot.partition(Some(rule), None).await;
                for leaf in open.into_iter().flatten() {
                    plot.partition(None, Some(leaf)).await;
                    self.search(plot, criterion, nodes, leaf, None).await;
                }
            }
        }
    }

    /// Searches the leaf whose rows are picked, and a sibling that comes with the parent's sums.
    async fn search(
        &mut self,
        plot: &Plot<'_>,
        criterion: &Criterion,
        nodes: &mut [Node],
        leaf: usize,
        mut sibling: Option<(usize, Histogram)>,
    ) {
        let mut own = self.spare.pop().unwrap_or_else(|| take_least_useful(nodes));
        let leaves = [leaf, sibling.as_ref().map_or(leaf, |sibling| sibling.0)];
        let seeds = leaves.map(|leaf| mix(plot.seed, (nodes.len() << 16 | leaf) as u64));
        let share = plot.settings.node_column_sample;
        if share < 1.0 {
            for (drawn, seed) in self.drawn_by_leaf.iter_mut().zip(seeds) {
                drawn.copy_from_slice(&self.drawn);
                thin(drawn, share, Random::new(seed, 0));
            }
        }
        let requests = [0, 1].map(|side| {
            let total = nodes[leaves[side]].sums;
            Request {
                scan: Scan::new(criterion, total),
                drawn: if criterion.can_split(&total) { &self.drawn_by_leaf[side] } else { &[] },
                seed: plot.settings.random_thresholds.then_some(seeds[side]),
                keep: criterion.can_split(&total)
                    && plot.grid.rows(&total) as usize >= self.fewest_rows,
            }
        });
        let Plot { bins, rows, score, grid, .. } = *plot;
        let picked = Picked { bins, rows, leaves: plot.leaves, score, grid, drawn: &self.drawn };
        let parent = sibling.as_mut().map(|sibling| &mut sibling.1);
        let job = Job { columns: plot.columns, picked, requests };
        let found = self.searcher.search(&job, &mut own, parent).await;
        let histograms = [(leaf, own)].into_iter().chain(sibling);
        for (((leaf, histogram), best), request) in histograms.zip(found).zip(requests) {
            nodes[leaf].best = best;
            if best.is_some() && request.keep {
                nodes[leaf].histogram = Some(histogram);
            } else {
                self.spare.push(histogram);
            }
        }
    }
}

impl Plot<'_> {
    /// Puts all rows in the root and picks those of the sample. Returns their sums.
    async fn start(&mut self) -> Sums {
        let Plot { rows, score, grid, .. } = *self;
        let total = Mutex::new(Sums::ZERO);
        parallel::paced(
            self.leaves.iter_mut().enumerate(),
            2 * self.bins.block_rows,
            |(at, leaves)| {
                leaves.reset();
                leaves.pick_all(&rows[at].sample);
                let sums = rows[at].sums(score, leaves.picked(), &grid);
                total.lock().into_iter().for_each(|mut total| *total += sums);
            },
        )
        .await;
        total.into_inner().unwrap_or_default()
    }

    async fn partition(&mut self, rule: Option<&Rule>, pick: Option<usize>) {
        let Plot { bins, rows, .. } = *self;
        parallel::paced(self.leaves.iter_mut().enumerate(), bins.block_rows / 4, |(at, leaves)| {
            rule.into_iter().for_each(|rule| leaves.apply(rule, bins, &bins.blocks[at]));
            pick.into_iter().for_each(|leaf| leaves.pick(leaf as u16, &rows[at].sample));
        })
        .await;
    }
}

/// The first of the leaves that gain most, and its split.
fn take_best(nodes: &mut [Node]) -> Option<(usize, (Candidate, usize))> {
    let better = |best: usize, leaf: usize| {
        if gain(&nodes[leaf].best) > gain(&nodes[best].best) { leaf } else { best }
    };
    let leaf = (0..nodes.len()).reduce(better)?;
    Some((leaf, nodes[leaf].best.take()?))
}

fn take_least_useful(nodes: &mut [Node]) -> Histogram {
    let holders = nodes.iter_mut().filter(|node| node.histogram.is_some());
    let least = holders.min_by(|a, b| gain(&a.best).total_cmp(&gain(&b.best)));
    least.and_then(|node| node.histogram.take()).expect("leaves hold all but one of the histograms")
}

/// Keeps a share of the drawn columns, and at least one.
fn thin(drawn: &mut [bool], share: f64, mut random: Random) {
    let mut left = drawn.iter().filter(|&&drawn| drawn).count();
    let mut wanted = ((left as f64 * share).round() as usize).max(1);
    for drawn in drawn.iter_mut().filter(|drawn| **drawn) {
        *drawn = random.below(left) < wanted;
        (left, wanted) = (left - 1, wanted - usize::from(*drawn));
    }
}
