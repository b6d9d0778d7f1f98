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

use wide::f64x2;

use super::quadrature::gauss_legendre;
use crate::features::Frame;
use crate::model::{Child, Split, Tree};
use crate::num::parallel;

/// The most pairs of points in one sweep. A pair serves four features of a path.
const MOST_PAIRS: usize = 4;
/// Rows whose ways at one split fit in a word.
const BLOCK: usize = u64::BITS as usize;
/// Splits times rows that a thread takes on at once.
const TASK_WORK: usize = 1 << 16;
const NANOSECONDS_A_SPLIT: usize = 15;

/// A row of `width` values for each row of a frame, to which trees add theirs.
pub struct Shap<'a> {
    frame: &'a Frame<'a>,
    values: &'a mut [f64],
    width: usize,
    /// The quadrature of each number of pairs, once a tree has needed it.
    rules: Vec<Vec<(f64, f64)>>,
}

impl<'a> Shap<'a> {
    pub fn new(frame: &'a Frame<'a>, values: &'a mut [f64], width: usize) -> Self {
        Self { frame, values, width, rules: Vec::new() }
    }

    /// Adds a tree's values. `place` tells where in a row each feature's goes.
    pub async fn add(&mut self, tree: &Tree, place: &dyn Fn(usize) -> usize) {
        if tree.splits.is_empty() || self.values.is_empty() {
            return;
        }
        let (nodes, depth) = nodes_of(tree, place);
        let sweeps = depth.div_ceil(4 * MOST_PAIRS);
        let pairs = depth.div_ceil(4 * sweeps).max(2);
        let count = sweeps * pairs;
        self.rules.resize(self.rules.len().max(count + 1), Vec::new());
        if self.rules[count].is_empty() {
            self.rules[count] = gauss_legendre(2 * count);
        }
        for points in self.rules[count].chunks(2 * pairs) {
            let steps = steps_of(&nodes, points);
            let sweep = Sweep { tree, nodes: &nodes, pairs, steps, frame: self.frame };
            sweep.add_to(self.values, self.width).await;
        }
    }
}

/// A split. Number `s` has the edges `2 s`, to the left, and `2 s + 1`.
struct Node {
    /// The edge that leads to it. The root's is one past the last.
    inbound: usize,
    /// The nearest edge above that tests the same feature, or else the root's.
    earlier: usize,
    /// Where its feature's value goes.
    place: usize,
    /// The feature's `z` above the split.
    share: f64,
    /// For each edge, `z` with it, and the value of its leaf or else 1.
    edges: [(f64, f64); 2],
}

/// A tree's splits, and the most distinct features on any path.
fn nodes_of(tree: &Tree, place: &dyn Fn(usize) -> usize) -> (Vec<Node>, usize) {
    let (rows, root) = (tree.rows_at_splits(), 2 * tree.splits.len());
    let mut nodes: Vec<Node> = Vec::with_capacity(tree.splits.len());
    let mut inbound = vec![root; tree.splits.len()];
    let mut depths = vec![0; tree.splits.len() + 1];
    for (index, split) in tree.splits.iter().enumerate() {
        let mut earlier = inbound[index];
        while earlier != root && tree.splits[earlier / 2].feature != split.feature {
            earlier = inbound[earlier / 2];
        }
        depths[index] = depths[inbound[index] / 2] + usize::from(earlier == root);
        let share = nodes.get(earlier / 2).map_or(1.0, |above| above.edges[earlier % 2].0);
        let edges = from_fn(|side| {
            let (reached, value) = match [split.left, split.right][side] {
                Child::Split(below) => {
                    inbound[below as usize] = 2 * index + side;
                    (rows[below as usize] as f64, 1.0)
                }
                Child::Leaf(leaf) => {
                    let leaf = tree.leaves[leaf as usize];
                    (leaf.rows.into(), leaf.value)
                }
            };
            (share * (reached / rows[index] as f64), value)
        });
        let place = place(split.feature as usize);
        nodes.push(Node { inbound: inbound[index], earlier, place, share, edges });
    }
    (nodes, depths.into_iter().max().unwrap_or(0))
}

/// For each split, a step for a row that goes left, one that goes right, and one that left the
/// feature's path earlier. A step has four runs of the points: for each edge, what it multiplies the
/// product by, and what its feature earns of the leaves below it. It takes back the earlier edge's,
/// so only a feature's last one counts.
fn steps_of(nodes: &[Node], points: &[(f64, f64)]) -> Vec<f64x2> {
    let pairs = points.len() / 2;
    let mut steps = vec![f64x2::ZERO; nodes.len() * 12 * pairs];
    for (index, edge) in steps.chunks_mut(2 * pairs).enumerate() {
        let (node, way, side) = (&nodes[index / 6], index / 2 % 3, index % 2);
        let (followed, follows) = (f64::from(way < 2), f64::from(way == side));
        let (before, (after, value)) = (node.share, node.edges[side]);
        let (factors, credits) = bytemuck::cast_slice_mut::<_, f64>(edge).split_at_mut(2 * pairs);
        for (point, &(t, weight)) in points.iter().enumerate() {
            let old = before * (1.0 - t) + followed * t;
            let new = after * (1.0 - t) + follows * t;
            factors[point] = new / old * value;
            credits[point] = weight * ((follows - after) / new - (followed - before) / old);
        }
    }
    steps
}

/// One tree at one set of points.
struct Sweep<'a> {
    tree: &'a Tree,
    nodes: &'a [Node],
    pairs: usize,
    steps: Vec<f64x2>,
    frame: &'a Frame<'a>,
}

/// A thread's working space.
#[derive(Clone)]
struct Scratch {
    /// For each edge, a bit for each row of the block that takes it and its feature's earlier ones.
    follows: Vec<u64>,
    /// Each split's step for the row at hand.
    chosen: Vec<usize>,
    /// For each edge: going down, the product; coming up, its sum over the leaves, by their values.
    products: Vec<f64x2>,
}

impl Sweep<'_> {
    async fn add_to(&self, values: &mut [f64], width: usize) {
        let (splits, edges) = (self.nodes.len(), 2 * self.nodes.len() + 1);
        let rows =
            (TASK_WORK / splits).min(self.frame.rows().div_ceil(parallel::threads())).max(16);
        let scratch = Scratch {
            follows: vec![u64::MAX; edges],
            chosen: vec![0; splits],
            products: vec![f64x2::ZERO; edges * self.pairs],
        };
        let tasks = values.chunks_mut(rows.saturating_mul(width)).enumerate();
        let mut scratches = vec![scratch; parallel::threads().min(tasks.len())];
        let cost = NANOSECONDS_A_SPLIT * splits * rows;
        parallel::paced_with(&mut scratches, tasks, cost, |scratch, (task, values)| {
            for (block, values) in values.chunks_mut(BLOCK * width).enumerate() {
                self.find_ways(task * rows + block * BLOCK, values.len() / width, scratch);
                match self.pairs {
                    2 => self.add_block::<2>(values, width, scratch),
                    3 => self.add_block::<3>(values, width, scratch),
                    _ => self.add_block::<MOST_PAIRS>(values, width, scratch),
                }
            }
        })
        .await;
    }

    fn find_ways(&self, start: usize, count: usize, Scratch { follows, .. }: &mut Scratch) {
        for (index, (split, node)) in self.tree.splits.iter().zip(self.nodes).enumerate() {
            let right = rightward(split, self.frame, start, count);
            follows[2 * index] = follows[node.earlier] & !right;
            follows[2 * index + 1] = follows[node.earlier] & right;
        }
    }

    /// Has no branch on a row's way, which could not be predicted.
    #[inline(never)]
    fn add_block<const PAIRS: usize>(
        &self,
        values: &mut [f64],
        width: usize,
        scratch: &mut Scratch,
    ) {
        let steps = self.steps.as_chunks::<PAIRS>().0.as_chunks::<4>().0;
        let products = scratch.products.as_chunks_mut::<PAIRS>().0;
        let count = self.nodes.len();
        let (follows, chosen) =
            (&scratch.follows.as_chunks().0[..count], &mut scratch.chosen[..count]);
        for (row, values) in values.chunks_mut(width).enumerate() {
            products[2 * count] = [f64x2::ONE; PAIRS];
            for index in 0..count {
                let [left, right]: [u64; 2] = follows[index];
                let way = 2 - 2 * (left >> row & 1) - (right >> row & 1);
                chosen[index] = 3 * index + way as usize;
                let (step, above) = (&steps[chosen[index]], products[self.nodes[index].inbound]);
                for pair in 0..PAIRS {
                    products[2 * index][pair] = above[pair] * step[0][pair];
                    products[2 * index + 1][pair] = above[pair] * step[2][pair];
                }
            }
            for index in (0..count).rev() {
                let (node, step) = (&self.nodes[index], &steps[chosen[index]]);
                let (left, right) = (products[2 * index], products[2 * index + 1]);
                let mut earned = f64x2::ZERO;
                for pair in 0..PAIRS {
                    products[node.inbound][pair] = left[pair] + right[pair];
                    earned += left[pair] * step[1][pair] + right[pair] * step[3][pair];
                }
                let [first, second] = earned.to_array();
                values[node.place] += first + second;
            }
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
