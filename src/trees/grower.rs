//! Grows one tree, always splitting the leaf that gains most.

use std::sync::Mutex;

use super::binning::{BinMatrix, Columns};
use super::histogram::{Histogram, LeafRows};
use super::monotone::{self, ValueRange};
use super::partition::{BinRule, Partition};
use super::rows::RowBlock;
use super::sampling::draw_columns;
use super::settings::Settings;
use super::split::{
    Best, Criterion, Decision, LeafSearch, Scan, Search, SplitInfo, Splitter, gain,
};
use super::sums::{Grid, Sums};
use super::units::Units;
use crate::error::Result;
use crate::model::{Child, Leaf, Split, Tree};
use crate::num::{Random, memory, mix, parallel};
use crate::task::pause;

/// The memory for histograms. Past it, a leaf without one has both its children's built.
const HISTOGRAM_BYTES: usize = 160 << 20;

pub struct Grower {
    splitter: Splitter,
    spare: Vec<Histogram>,
    /// A smaller leaf does not keep its histogram.
    fewest_rows: usize,
    /// The columns that the tree has drawn, and those that a pair of leaves has.
    drawn: Vec<bool>,
    drawn_by_leaf: [Vec<bool>; 2],
}

/// What one tree is grown from.
pub struct TreeContext<'a> {
    pub settings: &'a Settings,
    pub columns: &'a Columns,
    pub bins: &'a BinMatrix,
    pub rows: &'a [RowBlock],
    pub leaves: &'a mut [Partition],
    pub units: &'a Units,
    pub grid: Grid,
    pub score: usize,
    pub seed: u64,
}

/// A tree whose leaves hold Newton steps, and its splits as rules on bins.
pub type Grown = (Tree, Vec<BinRule>);

/// A leaf of the growing tree. Its place in the list is its number in the partition.
#[derive(Default)]
struct Node {
    sums: Sums,
    l2: f64,
    range: ValueRange,
    depth: u32,
    /// The split above it, and whether it is on the left.
    parent: Option<(usize, bool)>,
    best: Best,
    histogram: Option<Histogram>,
}

impl Grower {
    pub async fn new(
        columns: &Columns,
        bins: &BinMatrix,
        leaves: usize,
        threads: usize,
    ) -> Result<Self> {
        let splitter = Splitter::new(columns, bins, threads).await?;
        let fewest_rows = splitter.fewest_rows_to_keep();
        // At most half the leaves can yet be split, and those with the least gain lose theirs.
        let useful = (leaves / 2).min(bins.rows() / fewest_rows) + 2;
        let count = (HISTOGRAM_BYTES / splitter.histogram_bytes().max(1)).clamp(2, useful);
        let mut spare = Vec::new();
        for _ in 0..count {
            spare.push(splitter.new_histogram()?);
            pause().await;
        }
        let all = || memory::filled(true, columns.all.len(), 1);
        Ok(Self { splitter, spare, fewest_rows, drawn: all()?, drawn_by_leaf: [all()?, all()?] })
    }

    /// The rows are left in their leaves.
    pub async fn grow(&mut self, mut context: TreeContext<'_>) -> Grown {
        let settings = context.settings;
        let criterion = Criterion::new(settings, context.grid, context.units);
        if settings.column_sample < 1.0 {
            self.drawn.fill(true);
            draw_columns(&mut self.drawn, settings.column_sample, Random::new(context.seed, 0));
        }
        let sums = context.start();
        // Threads that grow small trees side by side would queue for the allocator.
        let room = settings.leaves.min(32);
        let (mut nodes, mut splits, mut rules) =
            (Vec::with_capacity(room), Vec::<Split>::with_capacity(room), Vec::with_capacity(room));
        nodes.push(Node { sums, l2: criterion.l2, ..Node::default() });
        if criterion.can_split(&sums) {
            self.search(&context, &criterion, &mut nodes, 0, None);
        }

        while let Some((from, (info, column))) = take_best(&mut nodes) {
            let gain = criterion.plain_gain(info.gain, context.units);
            if gain < settings.min_gain {
                break;
            }
            pause().await;
            let Node { sums, range, .. } = nodes[from];
            let decision = Decision::new(&context.columns.all[column], &info, sums);
            let order = monotone::order(&decision.test, context.columns.all[column].monotone);
            let values = [info.left, sums - info.left].map(|side| criterion.value(&side, info.l2));
            let ranges = range.divide(values, order);
            let (index, to, depth) = (splits.len(), nodes.len(), nodes[from].depth + 1);
            let (left, right) = if decision.moves_left { (to, from) } else { (from, to) };
            if let Some((parent, is_left)) = nodes[from].parent {
                let Split { left, right, .. } = &mut splits[parent];
                *(if is_left { left } else { right }) = Child::Split(index as u32);
            }
            splits.push(Split {
                feature: context.columns.all[column].feature as u32,
                test: decision.test,
                missing_left: decision.missing_left,
                left: Child::Leaf(left as u32),
                right: Child::Leaf(right as u32),
                gain: gain.min(f32::MAX.into()),
            });
            let child = |sums: Sums, is_left: bool| {
                let (parent, range) = (Some((index, is_left)), ranges[usize::from(!is_left)]);
                Node { sums, l2: info.l2, range, depth, parent, ..Node::default() }
            };
            let kept = child(sums - decision.moved, !decision.moves_left);
            let histogram = std::mem::replace(&mut nodes[from], kept).histogram;
            nodes.push(child(decision.moved, decision.moves_left));

            let rule =
                BinRule { column, moving: decision.moving, from: from as u16, to: to as u16 };
            self.divide(&mut context, &criterion, &mut nodes, &rule, histogram);
            rules.push(rule);
            if nodes.len() == settings.leaves {
                break;
            }
        }

        self.spare.extend(nodes.iter_mut().filter_map(|node| node.histogram.take()));
        let leaf = |node: &Node| Leaf {
            value: criterion.plain_value(node.range.clamp(criterion.value(&node.sums, node.l2))),
            rows: context.grid.rows(&node.sums),
            hessian: to_sixteen_bits(criterion.plain_hessian(&node.sums, context.units)),
        };
        (Tree::new(context.score as u32, splits, nodes.iter().map(leaf).collect()), rules)
    }

    /// Moves the rows of a split that has just been made, and searches the two new leaves.
    fn divide(
        &mut self,
        context: &mut TreeContext<'_>,
        criterion: &Criterion,
        nodes: &mut [Node],
        rule: &BinRule,
        parent: Option<Histogram>,
    ) {
        let (from, to) = (usize::from(rule.from), usize::from(rule.to));
        let rows = |leaf: usize| context.grid.rows(&nodes[leaf].sums);
        let (smaller, larger) = if rows(from) < rows(to) { (from, to) } else { (to, from) };
        let goes_on =
            nodes.len() < context.settings.leaves && nodes[to].depth < context.settings.max_depth;
        let open = [smaller, larger]
            .map(|leaf| (goes_on && criterion.can_split(&nodes[leaf].sums)).then_some(leaf));
        match parent {
            Some(parent) if open != [None; 2] => {
                context.partition(Some(rule), Some(smaller));
                self.search(context, criterion, nodes, smaller, Some((larger, parent)));
            }
            _ => {
                self.spare.extend(parent);
                context.partition(Some(rule), None);
                for leaf in open.into_iter().flatten() {
                    context.partition(None, Some(leaf));
                    self.search(context, criterion, nodes, leaf, None);
                }
            }
        }
    }

    /// Searches the leaf whose rows are picked, and a sibling that comes with the parent's sums.
    fn search(
        &mut self,
        context: &TreeContext<'_>,
        criterion: &Criterion,
        nodes: &mut [Node],
        leaf: usize,
        mut sibling: Option<(usize, Histogram)>,
    ) {
        let mut own = self.spare.pop().unwrap_or_else(|| take_least_useful(nodes));
        let leaves = [leaf, sibling.as_ref().map_or(leaf, |sibling| sibling.0)];
        let seeds = leaves.map(|leaf| mix(context.seed, (nodes.len() << 16 | leaf) as u64));
        let share = context.settings.node_column_sample;
        if share < 1.0 {
            for (drawn, seed) in self.drawn_by_leaf.iter_mut().zip(seeds) {
                drawn.copy_from_slice(&self.drawn);
                draw_columns(drawn, share, Random::new(seed, 0));
            }
        }
        let searches = [0, 1].map(|side| {
            let Node { sums: total, range, .. } = nodes[leaves[side]];
            LeafSearch {
                scan: Scan::new(criterion, total, range),
                drawn: if criterion.can_split(&total) { &self.drawn_by_leaf[side] } else { &[] },
                seed: context.settings.random_thresholds.then_some(seeds[side]),
                keep: criterion.can_split(&total)
                    && context.grid.rows(&total) as usize >= self.fewest_rows,
            }
        });
        let TreeContext { bins, rows, score, grid, .. } = *context;
        let picked =
            LeafRows { bins, rows, leaves: context.leaves, score, grid, drawn: &self.drawn };
        let parent = sibling.as_mut().map(|sibling| &mut sibling.1);
        let search = Search { columns: context.columns, picked, leaves: searches };
        let found = self.splitter.best_splits(&search, &mut own, parent);
        let histograms = [(leaf, own)].into_iter().chain(sibling);
        for (((leaf, histogram), best), request) in histograms.zip(found).zip(searches) {
            nodes[leaf].best = best;
            if best.is_some() && request.keep {
                nodes[leaf].histogram = Some(histogram);
            } else {
                self.spare.push(histogram);
            }
        }
    }
}

impl TreeContext<'_> {
    /// Puts all rows in the root and picks those of the sample. Returns their sums.
    fn start(&mut self) -> Sums {
        let TreeContext { rows, score, grid, .. } = *self;
        let total = Mutex::new(Sums::ZERO);
        let start = |(leaves, rows): (&mut Partition, &RowBlock)| {
            leaves.reset();
            leaves.pick_all(&rows.sample);
            let sums = rows.sums(score, leaves.picked(), &grid);
            total.lock().into_iter().for_each(|mut total| *total += sums);
        };
        parallel::for_each_if_worth(2 * self.bins.rows(), self.leaves.iter_mut().zip(rows), start);
        total.into_inner().unwrap_or_default()
    }

    fn partition(&mut self, rule: Option<&BinRule>, pick: Option<usize>) {
        let TreeContext { bins, rows, .. } = *self;
        parallel::for_each_if_worth(
            bins.rows() / 4,
            self.leaves.iter_mut().enumerate(),
            |(at, leaves)| {
                rule.into_iter().for_each(|rule| leaves.apply(rule, bins, &bins.blocks[at]));
                pick.into_iter().for_each(|leaf| leaves.pick(leaf as u16, &rows[at].sample));
            },
        );
    }
}

/// The first of the leaves that gain most, and its split.
fn take_best(nodes: &mut [Node]) -> Option<(usize, (SplitInfo, usize))> {
    let gains = nodes.iter().map(|node| gain(&node.best)).enumerate();
    let (leaf, _) = gains.reduce(|best, next| if next.1 > best.1 { next } else { best })?;
    Some((leaf, nodes[leaf].best.take()?))
}

/// That is precise enough for a leaf's Hessian, and takes half the room in a file.
fn to_sixteen_bits(value: f64) -> f32 {
    f32::from_bits(((value.min(1e38) as f32).to_bits() + 0x8000) & 0xffff_0000)
}

fn take_least_useful(nodes: &mut [Node]) -> Histogram {
    let holders = nodes.iter_mut().filter(|node| node.histogram.is_some());
    let least = holders.min_by(|a, b| gain(&a.best).total_cmp(&gain(&b.best)));
    least.and_then(|node| node.histogram.take()).expect("leaves hold all but one of the histograms")
}
