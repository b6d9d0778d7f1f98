//! Exact tree SHAP values, in one sweep down a tree and one up.
//!
//! For each feature `j` on the path to a leaf, let `z_j` be the share of training rows that its
//! splits send that way, `o_j` be 1 if they all send this row that way and else 0, and
//! `f_j(t) = z_j (1 - t) + o_j t`. The leaf then gives feature `i` its value times
//!
//! ```text
//! integral over 0..1 of  (o_i - z_i) / f_i(t)  *  product of all f_j(t)  dt
//! ```
//!
//! The integrand is a polynomial, so quadrature is exact. Products are shared down the tree and
//! their sums up it, and all factors are positive, so deep trees lose no precision.
//!
//! The values are the path-dependent ones of Lundberg et al. 2020, "From local explanations to global
//! understanding with explainable AI for trees". The integral is Owen 1972, "Multilinear extensions
//! of games", and the two sweeps follow Yu et al. 2022, "Linear TreeShap".

use std::array::from_fn;

use super::Layout;
use super::quadrature::gauss_legendre;
use crate::features::Frame;
use crate::model::{Child, Split, Tree};
use crate::num::parallel;

/// Points of the quadrature in one sweep: enough for paths with twice as many features.
const LANES: usize = 8;
/// Rows whose ways at one split fit in a word.
const BLOCK: usize = u64::BITS as usize;
/// Splits times rows that a thread takes on at once.
const TASK_WORK: usize = 1 << 16;
const NANOSECONDS_A_SPLIT: usize = 40;

type Lanes = [f64; LANES];

/// Adds the trees' values to `values` and their expected scores to `base`.
pub async fn add(
    trees: &[Tree],
    frame: &Frame<'_>,
    layout: &Layout,
    base: &mut [f64],
    values: &mut [f64],
) {
    let mut rules: Vec<Vec<(f64, f64)>> = Vec::new();
    for tree in trees {
        base[tree.score as usize] += tree.expected_value();
        let (edges, depth) = edges_of(tree);
        let sweeps = depth.div_ceil(2 * LANES);
        rules.resize(rules.len().max(sweeps + 1), Vec::new());
        if rules[sweeps].is_empty() {
            rules[sweeps] = gauss_legendre(sweeps * LANES);
        }
        for points in rules[sweeps].chunks(LANES) {
            let steps = edges.iter().map(|edge| edge.steps(points)).collect();
            Sweep { tree, edges: &edges, steps, frame, layout }.add_to(values).await;
        }
    }
}

/// The way from a split to a child. Split `s` has edges `2 s`, to the left, and `2 s + 1`.
struct Edge {
    child: Child,
    /// The nearest edge above that tests the same feature.
    earlier: Option<usize>,
    /// The feature's `z` before this edge, and with it.
    shares: (f64, f64),
}

/// What an edge multiplies the product by, and what its feature earns of the leaves below it.
struct Step {
    factor: Lanes,
    credit: Lanes,
}

/// How a row stands to the edges of one feature, down to and with a given one.
#[derive(Clone, Copy, PartialEq)]
enum Path {
    Follows,
    LeavesHere,
    LeftEarlier,
}

impl Edge {
    /// The step for each [`Path`]. It takes back the earlier edge's, so only the last one counts.
    fn steps(&self, points: &[(f64, f64)]) -> [Step; 3] {
        [(1.0, 1.0), (1.0, 0.0), (0.0, 0.0)].map(|(followed, follows)| {
            let mut step = Step { factor: [0.0; LANES], credit: [0.0; LANES] };
            let (before, after) = self.shares;
            for (lane, &(t, weight)) in points.iter().enumerate() {
                let old = before * (1.0 - t) + followed * t;
                let new = after * (1.0 - t) + follows * t;
                step.factor[lane] = new / old;
                step.credit[lane] = weight * ((follows - after) / new - (followed - before) / old);
            }
            step
        })
    }
}

/// A tree's edges, and the most distinct features on any path.
fn edges_of(tree: &Tree) -> (Vec<Edge>, usize) {
    let rows = tree.rows_at_splits();
    let rows_at = |child| match child {
        Child::Split(split) => rows[split as usize] as f64,
        Child::Leaf(leaf) => f64::from(tree.leaves[leaf as usize].rows),
    };
    let mut edges: Vec<Edge> = Vec::with_capacity(2 * tree.splits.len());
    let mut inbound: Vec<Option<usize>> = vec![None; tree.splits.len()];
    let mut depths = vec![0; tree.splits.len()];
    for (index, split) in tree.splits.iter().enumerate() {
        let mut above = std::iter::successors(inbound[index], |edge| inbound[edge / 2]);
        let earlier = above.find(|edge| tree.splits[edge / 2].feature == split.feature);
        depths[index] =
            inbound[index].map_or(0, |edge| depths[edge / 2]) + usize::from(earlier.is_none());
        let before = earlier.map_or(1.0, |edge| edges[edge].shares.1);
        for child in [split.left, split.right] {
            if let Child::Split(below) = child {
                inbound[below as usize] = Some(edges.len());
            }
            let after = before * (rows_at(child) / rows[index] as f64);
            edges.push(Edge { child, earlier, shares: (before, after) });
        }
    }
    (edges, depths.into_iter().max().unwrap_or(0))
}

/// One tree at one set of points.
struct Sweep<'a> {
    tree: &'a Tree,
    edges: &'a [Edge],
    steps: Vec<[Step; 3]>,
    frame: &'a Frame<'a>,
    layout: &'a Layout,
}

/// A thread's working space.
#[derive(Clone)]
struct Scratch {
    /// For each split, a bit for each row of the block that goes right.
    rightward: Vec<u64>,
    paths: Vec<Path>,
    /// For each split: going down, the product; coming up, its sum over the leaves, by their values.
    products: Vec<Lanes>,
}

impl Sweep<'_> {
    async fn add_to(&self, values: &mut [f64]) {
        if values.is_empty() {
            return;
        }
        let (splits, width) = (self.tree.splits.len(), self.layout.width());
        let rows_a_task = (TASK_WORK / splits).min(self.frame.rows().div_ceil(parallel::threads()));
        let task = rows_a_task.max(16) * width;
        let scratch = Scratch {
            rightward: vec![0; splits],
            paths: vec![Path::Follows; 2 * splits],
            products: vec![[0.0; LANES]; splits],
        };
        let mut scratches = vec![scratch; parallel::threads().min(values.len().div_ceil(task))];
        let tasks = values.chunks_mut(task).enumerate();
        let cost = NANOSECONDS_A_SPLIT * splits * (task / width);
        parallel::paced_with(&mut scratches, tasks, cost, |scratch, (index, values)| {
            let start = index * (task / width);
            for (block, start) in values.chunks_mut(BLOCK * width).zip((start..).step_by(BLOCK)) {
                self.add_block(start, block, scratch);
            }
        })
        .await;
    }

    fn add_block(&self, start: usize, values: &mut [f64], scratch: &mut Scratch) {
        let Layout { columns, .. } = *self.layout;
        let rows = values.chunks_mut(self.layout.width());
        for (split, bits) in self.tree.splits.iter().zip(&mut scratch.rightward) {
            *bits = rightward(split, self.frame, start, rows.len());
        }
        for (row, values) in rows.enumerate() {
            self.descend(row, scratch);
            self.ascend(&mut values[self.tree.score as usize * columns..], scratch);
        }
    }

    #[inline(always)]
    fn descend(&self, row: usize, Scratch { rightward, paths, products }: &mut Scratch) {
        products[0] = [1.0; LANES];
        for (index, edge) in self.edges.iter().enumerate() {
            let taken = (rightward[index / 2] >> row) & 1 == (index % 2) as u64;
            paths[index] = match edge.earlier {
                Some(earlier) if paths[earlier] != Path::Follows => Path::LeftEarlier,
                _ if taken => Path::Follows,
                _ => Path::LeavesHere,
            };
            if let Child::Split(below) = edge.child {
                let factor = &self.steps[index][paths[index] as usize].factor;
                products[below as usize] = from_fn(|lane| products[index / 2][lane] * factor[lane]);
            }
        }
    }

    #[inline(always)]
    fn ascend(&self, values: &mut [f64], Scratch { paths, products, .. }: &mut Scratch) {
        for (index, split) in self.tree.splits.iter().enumerate().rev() {
            let (mut total, mut earned) = ([0.0; LANES], [0.0; LANES]);
            for edge in [2 * index, 2 * index + 1] {
                let Step { factor, credit } = &self.steps[edge][paths[edge] as usize];
                let below: Lanes = match self.edges[edge].child {
                    Child::Split(below) => products[below as usize],
                    Child::Leaf(leaf) => {
                        let value = self.tree.leaves[leaf as usize].value;
                        from_fn(|lane| products[index][lane] * factor[lane] * value)
                    }
                };
                total = from_fn(|lane| total[lane] + below[lane]);
                earned = from_fn(|lane| earned[lane] + below[lane] * credit[lane]);
            }
            products[index] = total;
            values[self.layout.column_of[split.feature as usize]] += earned.iter().sum::<f64>();
        }
    }
}

/// A bit for each of `count` rows from `start` on that a split sends right.
fn rightward(split: &Split, frame: &Frame, start: usize, count: usize) -> u64 {
    let (feature, mut values) = (split.feature as usize, [0.0; BLOCK]);
    let values = &mut values[..count];
    match feature.checked_sub(frame.kinds().len()).zip(frame.sparse()) {
        None => frame.fill(feature, start, values),
        Some((column, sparse)) => {
            for (value, row) in values.iter_mut().zip(start..) {
                let (indices, entries) = sparse.row(row);
                *value =
                    indices.binary_search(&(column as u32)).map_or(0.0, |at| entries[at].into());
            }
        }
    }
    let bit = |value: f64| u64::from(split.child_for(value) == split.right);
    values.iter().rev().fold(0, |bits, &value| bits << 1 | bit(value))
}
