//! A list of trees, and how it scores many rows.
//!
//! Rows are taken a tile at a time. Each split is put to all of a tile's rows, sixteen at once and
//! without a branch, and moves on those that stand at it. That is several times faster than walking
//! each row down, which is left for a few rows and for large trees.

use std::sync::OnceLock;

use bytemuck::cast;
use wide::{f64x2, i8x16, u8x16};

use super::{Child, Split, Test, Tree};
use crate::error::Result;
use crate::features::Frame;
use crate::num::{memory, parallel};

const LANES: usize = 16;
const TILE_ROWS: usize = 128;

/// A row's place in a tree is a byte: the number of a split, or this plus the number of a leaf.
const LEAF: u8 = 128;

#[derive(Clone, Debug, Default)]
pub struct Forest {
    trees: Vec<Tree>,
    used: OnceLock<Used>,
}

/// The features that the trees read. Each has a column in a tile.
#[derive(Clone, Debug)]
struct Used {
    features: Vec<usize>,
    /// Each feature's column. Unused features share one more column, which nothing reads.
    columns: Vec<u32>,
    splits: usize,
}

impl Forest {
    pub fn new(trees: Vec<Tree>) -> Self {
        Self { trees, used: OnceLock::new() }
    }

    pub fn trees(&self) -> &[Tree] {
        &self.trees
    }

    pub fn into_trees(self) -> Vec<Tree> {
        self.trees
    }

    /// Adds every tree, in order, to the scores of the rows from `first` on, which are `width` a row.
    pub async fn add_to(
        &self,
        frame: &Frame<'_>,
        first: usize,
        scores: &mut [f64],
        width: usize,
    ) -> Result<()> {
        let all_rows = scores.len() / width;
        if self.trees.is_empty() || all_rows == 0 {
            return Ok(());
        }
        let used = self.used.get_or_init(|| Used::new(&self.trees));
        let columns = used.features.len() + 1;
        // Very large forests get shorter tiles, to bound both their memory and the time to a pause.
        let rows =
            ((1 << 22) / (8 * columns + used.splits)).clamp(LANES, TILE_ROWS) / LANES * LANES;
        let rows = if all_rows < LANES { all_rows } else { rows };
        let mut tiles = Vec::new();
        for _ in 0..parallel::threads().min(all_rows.div_ceil(rows)) {
            tiles.push(Tile { used, rows, values: memory::filled(0.0, columns, rows)? });
        }
        let cost = rows * (columns + 10 * self.trees.len() + used.splits / 4);
        let chunks = scores.chunks_mut(rows * width).enumerate();
        parallel::paced_with(&mut tiles, chunks, cost, |tile, (index, scores)| {
            let (start, count) = (first + index * rows, scores.len() / width);
            tile.fill(frame, start, count);
            if rows < LANES {
                tile.add_to_few(&self.trees, scores, width);
            } else {
                self.trees.iter().for_each(|tree| tile.add(tree, scores, width));
            }
            tile.set_sparse(frame, start, count, |_| 0.0);
        })
        .await;
        Ok(())
    }
}

impl Used {
    fn new(trees: &[Tree]) -> Self {
        let read =
            || trees.iter().flat_map(|tree| &tree.splits).map(|split| split.feature as usize);
        let mut is_used = vec![false; read().max().map_or(0, |last| last + 1)];
        read().for_each(|feature| is_used[feature] = true);
        let features: Vec<usize> = (0..is_used.len()).filter(|&feature| is_used[feature]).collect();
        let mut columns = vec![features.len() as u32; is_used.len()];
        features.iter().zip(0..).for_each(|(&feature, column)| columns[feature] = column);
        Self { features, columns, splits: read().count() }
    }
}

/// The values of some rows, column by column.
struct Tile<'a> {
    used: &'a Used,
    rows: usize,
    values: Vec<f64>,
}

impl Tile<'_> {
    fn fill(&mut self, frame: &Frame, start: usize, count: usize) {
        let dense = self.used.features.iter().take_while(|&&feature| feature < frame.kinds().len());
        for (&feature, values) in dense.zip(self.values.chunks_mut(self.rows)) {
            frame.fill(feature, start, &mut values[..count]);
        }
        self.set_sparse(frame, start, count, f64::from);
    }

    /// Writes at the rows' sparse entries alone, so that filling and clearing cost only those.
    fn set_sparse(&mut self, frame: &Frame, start: usize, count: usize, convert: fn(f32) -> f64) {
        let Some(sparse) = frame.sparse() else { return };
        for row in 0..count {
            let (indices, values) = sparse.row(start + row);
            for (&index, &value) in indices.iter().zip(values) {
                if let Some(&column) = self.used.columns.get(frame.kinds().len() + index as usize) {
                    self.values[column as usize * self.rows + row] = convert(value);
                }
            }
        }
    }

    #[inline(always)]
    fn column(&self, feature: usize) -> &[f64] {
        &self.values[self.used.columns[feature] as usize * self.rows..][..self.rows]
    }

    fn add_to_few(&self, trees: &[Tree], scores: &mut [f64], width: usize) {
        for (row, scores) in scores.chunks_mut(width).enumerate() {
            for trees in trees.chunks(TILE_ROWS) {
                let ends = self.walk(trees.len(), |index| (&trees[index], row));
                for (tree, leaf) in trees.iter().zip(ends) {
                    scores[tree.score as usize] += tree.leaves[leaf as usize].value;
                }
            }
        }
    }

    /// The leaves that `count` pairs of a tree and a row come to. All take a step in turn, so that
    /// none waits for its loads.
    #[inline(always)]
    fn walk<'t>(
        &self,
        count: usize,
        pair: impl Fn(usize) -> (&'t Tree, usize),
    ) -> [u32; TILE_ROWS] {
        let (mut nodes, mut walking, mut left) = ([0; TILE_ROWS], [0u8; TILE_ROWS], 0);
        for index in 0..count {
            walking[left] = index as u8;
            left += usize::from(!pair(index).0.splits.is_empty());
        }
        while left > 0 {
            for turn in 0..std::mem::take(&mut left) {
                let index = usize::from(walking[turn]);
                let (tree, row) = pair(index);
                let split = &tree.splits[nodes[index] as usize];
                let column = self.used.columns[split.feature as usize] as usize;
                let child = split.child_for(self.values[column * self.rows + row]);
                let (Child::Split(node) | Child::Leaf(node)) = child;
                (nodes[index], walking[left]) = (node, index as u8);
                left += usize::from(matches!(child, Child::Split(_)));
            }
        }
        nodes
    }

    fn add(&self, tree: &Tree, scores: &mut [f64], width: usize) {
        let rows = scores.len() / width;
        let scores = scores[tree.score as usize..].iter_mut().step_by(width);
        if tree.leaves.len() > LEAF.into() {
            let ends = scores.zip(self.walk(rows, |row| (tree, row)));
            return ends.for_each(|(score, leaf)| *score += tree.leaves[leaf as usize].value);
        }
        let mut places = [place(tree.root()); TILE_ROWS];
        for (split, here) in tree.splits.iter().zip(0..) {
            let values = self.column(split.feature as usize);
            match split.test {
                Test::AtMost(threshold) => {
                    let threshold = f64x2::splat(threshold);
                    // Every comparison with a missing value fails.
                    if split.missing_left {
                        let sides = [split.right, split.left];
                        compare(&mut places, here, values, sides, |pair| pair.simd_gt(threshold));
                    } else {
                        let sides = [split.left, split.right];
                        compare(&mut places, here, values, sides, |pair| pair.simd_le(threshold));
                    }
                }
                Test::NonZeroAtMost(_) => {
                    move_singly(&mut places, here, values, |value| place(split.child_for(value)))
                }
                Test::OneOf(ref codes) => look_up(&mut places, here, values, split, codes),
            }
        }
        let leaves = places.iter().map(|place| &tree.leaves[usize::from(place - LEAF)]);
        scores.zip(leaves).for_each(|(score, leaf)| *score += leaf.value);
    }
}

fn place(child: Child) -> u8 {
    match child {
        Child::Split(split) => split as u8,
        Child::Leaf(leaf) => LEAF + leaf as u8,
    }
}

/// Moves the rows at `here` to the first of the `sides` if they pass the test, else to the second.
#[inline(always)]
fn compare(
    places: &mut [u8],
    here: u8,
    values: &[f64],
    sides: [Child; 2],
    test: impl Fn(f64x2) -> f64x2,
) {
    let [passed, failed] = sides.map(place);
    let [here, to_failed, to_passed] = [here, here ^ failed, failed ^ passed].map(u8x16::splat);
    // Each narrowing halves the bytes of a mask.
    let narrow = |a: i8x16, b: i8x16| i8x16::from_i16x16_saturate(cast([a, b]));
    for (places, values) in places.as_chunks_mut().0.iter_mut().zip(values.as_chunks::<LANES>().0) {
        let pairs: [f64x2; LANES / 2] = cast(*values);
        let two = |at: usize| cast(test(pairs[at]));
        let eight =
            |at: usize| narrow(narrow(two(at), two(at + 1)), narrow(two(at + 2), two(at + 3)));
        let passes: u8x16 = cast(narrow(eight(0), eight(4)));
        let old = u8x16::from_array(*places);
        *places = (old ^ (old.simd_eq(here) & (to_failed ^ (passes & to_passed)))).to_array();
    }
}

/// Moves on the rows at a split on categories.
fn look_up(places: &mut [u8], here: u8, values: &[f64], split: &Split, codes: &[u32]) {
    let small = codes.iter().take_while(|&&code| code < 64).fold(0u64, |set, code| set | 1 << code);
    let sides = [split.right, split.left].map(place);
    move_singly(places, here, values, |value| match value {
        code @ 0.0..64.0 => sides[(small >> code as u32 & 1) as usize],
        other => place(split.child_for(other)),
    });
}

/// Moves the rows at `here`, one by one, to the place that their value gives.
#[inline(always)]
fn move_singly(places: &mut [u8], here: u8, values: &[f64], place_for: impl Fn(f64) -> u8) {
    for (places, values) in places.as_chunks_mut::<LANES>().0.iter_mut().zip(values.chunks(LANES)) {
        let mut rows = u8x16::from_array(*places).simd_eq(u8x16::splat(here)).to_bitmask();
        while rows != 0 {
            let row = rows.trailing_zeros() as usize;
            rows &= rows - 1;
            places[row] = place_for(values[row]);
        }
    }
}

#[cfg(test)]
mod tests;
