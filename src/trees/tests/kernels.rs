//! The fast kernels against plain loops.

use super::*;
use crate::num::mix;
use crate::trees::binning::{BinMatrix, Binning, Columns, FeatureValues, find_bin, level_bin};
use crate::trees::histogram::{DenseBuilder, Group, LeafRows};
use crate::trees::monotone::ValueRange;
use crate::trees::partition::{BinRule, BinSet};
use crate::trees::rows::Rows;
use crate::trees::split::{Criterion, Scan};
use crate::trees::sums::{Grid, Sums};
use crate::trees::units::Units;

/// A booster's view of some data.
pub struct Binned {
    pub settings: Settings,
    pub columns: Columns,
    pub rows: Rows,
    /// Each column's bin of each row, found one at a time.
    plain: Vec<Vec<usize>>,
}

impl Binned {
    pub fn new(data: &Data, options: Value) -> Self {
        let (frame, targets) = (&data.frame(), &data.targets);
        let settings = Settings::new(&Problem {
            training: Examples { frame, targets },
            validation: None,
            loss: data.loss,
            options: &TrainOptions::from_json(options).unwrap(),
            init: None,
            remembered: 0.0,
            earlier_iterations: 0,
        })
        .unwrap();
        let source = task::finish(FeatureValues::new(frame, 1)).unwrap();
        let columns = task::finish(Columns::fit(&source, targets, &settings)).unwrap();
        let bins = task::finish(BinMatrix::new(&source, &columns, 1)).unwrap();
        let mut rows =
            task::finish(Rows::new(bins, targets.weights.as_deref(), 1, settings.leaves)).unwrap();
        task::finish(rows.bins.fill_panels());
        let plain = columns.all.iter().map(|column| {
            let mut values = vec![0.0; targets.rows()];
            source.fill(column.feature, 0, &mut values);
            let bin = |value: f64| match &column.binning {
                Binning::Cuts(cuts) => find_bin(cuts, value).into(),
                Binning::Levels(levels) => level_bin(levels, value) as usize,
            };
            values.into_iter().map(bin).collect()
        });
        Self { plain: plain.collect(), settings, columns, rows }
    }

    pub fn set_gradients(&mut self, gradient: impl Fn(usize) -> [f32; 2]) {
        let gradients = self.rows.blocks.iter_mut().flat_map(|block| &mut block.gradients);
        gradients.enumerate().for_each(|(row, out)| *out = gradient(row));
    }

    fn pick(&mut self, leaf: u16) -> Vec<usize> {
        let mut picked = Vec::new();
        for (at, leaves) in self.rows.leaves[0].iter_mut().enumerate() {
            leaves.pick(leaf, &self.rows.blocks[at].sample);
            let start = self.rows.bins.blocks[at].rows.start;
            picked.extend(leaves.picked().iter().map(|&row| start + row as usize));
        }
        picked
    }
}

const ROWS: usize = 7001;

/// Every third row has no weight.
fn example(leaves: u16) -> Binned {
    let mut data = Data::mixed(ROWS, BuiltinLoss::Squared, 1);
    data.targets.weights = Some((0..ROWS).map(|row| (row % 3) as f64).collect());
    Binned::new(&data, json!({ "leaves": leaves }))
}

#[test]
fn partitions_equal_a_plain_loop() {
    for most_leaves in [256, 600] {
        let (mut binned, mut random) = (example(most_leaves), Random::new(2, 0));
        let mut expected = vec![0; ROWS];
        for to in 1..most_leaves {
            let (column, from) = (random.below(binned.plain.len()), expected[random.below(ROWS)]);
            let shape = &binned.columns.all[column];
            let moving = if let Binning::Levels(_) = shape.binning {
                let bits = (0..100).map(|byte| random.below(256) as u8 & !u8::from(byte == 0));
                let mut bits: Vec<u8> = bits.collect();
                if to % 2 == 0 {
                    bits[2..].fill(0);
                }
                BinSet::Bits(bits)
            } else {
                let first = shape.default_bin.unwrap_or(0) as u8 + 1 + random.below(3) as u8;
                BinSet::Range(first..=first.saturating_add(random.below(256) as u8))
            };
            let rows = expected.iter_mut().zip(&binned.plain[column]);
            rows.filter(|(leaf, bin)| **leaf == from && moving.contains(**bin))
                .for_each(|(leaf, _)| *leaf = to);
            let rule = BinRule { column, moving, from, to };
            for (leaves, block) in binned.rows.leaves[0].iter_mut().zip(&binned.rows.bins.blocks) {
                leaves.apply(&rule, &binned.rows.bins, block);
            }
            for leaf in [from, to] {
                let rows = (0..ROWS).filter(|&row| expected[row] == leaf && row % 3 > 0);
                assert_eq!(binned.pick(leaf), rows.collect::<Vec<_>>());
            }
        }
    }
}

#[test]
fn histograms_equal_a_plain_loop() {
    let (mut binned, noise) = (example(2), draws(ROWS, 3));
    let gradient = |row: usize| [noise[row] as f32 - 0.5, noise[ROWS - 1 - row] as f32];
    binned.set_gradients(gradient);
    let mut builder = DenseBuilder::new(&binned.rows.bins).unwrap();
    let grid = Grid::new(ROWS, [ROWS as f64; 2]);
    for step in 1..=5 {
        // Ever fewer rows.
        let rows = binned.pick(0);
        let words = binned.rows.blocks.iter_mut().flat_map(|block| &mut block.sample);
        words.zip(0..).for_each(|(word, index)| *word &= mix(step as u64, index));
        let drawn: Vec<bool> = (0..binned.plain.len()).map(|column| column % step == 0).collect();
        let picked = LeafRows {
            bins: &binned.rows.bins,
            rows: &binned.rows.blocks,
            leaves: &binned.rows.leaves[0],
            score: 0,
            grid,
            drawn: &drawn,
        };
        for group in task::finish(Group::all(&binned.columns, &binned.rows.bins, step)).unwrap() {
            let mut sums = vec![Sums::ZERO; group.bins()];
            if group.panel().is_some() {
                builder.start(group.columns.clone(), &binned.columns.all, &drawn);
                picked.add_dense(&mut builder, 0..binned.rows.blocks.len());
            }
            picked.add_sparse(&group, &mut sums, 0..binned.rows.blocks.len());
            for (column, places) in group.drawn(&drawn) {
                let mut expected = vec![Sums::ZERO; places.len()];
                for &row in &rows {
                    expected[binned.plain[column][row]] += grid.round(&gradient(row));
                }
                let mut found = &builder.sums(column)[..places.len().min(256)];
                if let Some(default) = binned.columns.all[column].default_bin.map(usize::from) {
                    found = &sums[places];
                    // The scan fills in the default bin.
                    expected[default] = found[default];
                }
                assert_eq!(found, expected);
            }
        }
    }
}

#[test]
fn a_compact_copy_holds_the_sampled_rows_in_both_layouts() {
    for width in [3, 12, 28, 37] {
        let columns = (0..width).map(|column| numbers(draws(ROWS, column))).collect();
        let mut data = Data::new(columns, draws(ROWS, 99));
        let is_sampled = |row: usize| row < 1500 || row > 4000 && row.is_multiple_of(5);
        data.targets.weights = Some((0..ROWS).map(|row| f64::from(is_sampled(row))).collect());
        let mut binned = Binned::new(&data, json!({}));
        binned.set_gradients(|row| [row as f32, 1.0]);
        let sample = binned.pick(0);
        let mut copy = task::finish(binned.rows.compact(sample.len(), 2)).unwrap().unwrap();
        copy.copy_sample(&mut binned.rows);
        for (block, rows) in copy.bins.blocks.iter().zip(&copy.blocks) {
            for (at, &row) in sample[block.rows.clone()].iter().enumerate() {
                assert_eq!(rows.gradients[at], [row as f32, 1.0]);
                for (column, plain) in binned.plain.iter().enumerate() {
                    let (panel, stride) = block.panel(column / 32);
                    let both = [block.column(column)[at], panel[at * stride + column % 32]];
                    assert_eq!(both, [plain[row] as u8; 2]);
                }
            }
        }
    }
}

#[test]
fn gain_bounds_never_rule_out_the_best_threshold() {
    let (mut settings, mut random) = (example(2).settings, Random::new(6, 0));
    for _ in 0..4000 {
        let mut one_of = |values: &[f64]| values[random.below(values.len())];
        let [rows, bins] = [[9.0, 60.0, 900.0], [3.0, 20.0, 256.0]].map(|of| one_of(&of) as usize);
        let (drift, curvature) = (one_of(&[0.0, 0.3, 1e4]), one_of(&[1.0, 1e-3]));
        let (missing_share, tree_size) = (one_of(&[0.0, 0.3]), one_of(&[1.0, 1e3, 1e7]));
        (settings.l1, settings.l2) = (one_of(&[0.0, 0.0, 1.0]), one_of(&[0.0, 0.0, 5.0, 1e40]));
        settings.min_leaf_rows = one_of(&[1.0, 4.0]) as u32;
        let grid = Grid::new(rows, [1.0 + drift, 1.0].map(|size| size * rows as f64 * tree_size));
        let mut running = vec![Sums::ZERO; bins];
        for _ in 0..rows {
            let bin = usize::from(random.uniform() > missing_share) * (1 + random.below(bins - 1));
            let row = [random.uniform() - 0.5 + drift, random.uniform() * curvature];
            running[bin] += grid.round(&row.map(|value| value as f32));
        }
        (1..bins).for_each(|bin| running[bin] = running[bin] + running[bin - 1]);
        let units = Units { row_weight: 1.0, hessian: 1.0, label: 1.0 };
        let criterion = Criterion::new(&settings, grid, &units);
        // Half of the leaves are held within a range that lies anywhere about their own value.
        let mut range = ValueRange::default();
        if random.below(2) == 0 {
            let value = criterion.value(&running[bins - 1], criterion.l2);
            range.low = value + (random.uniform() - 0.7) * value.abs();
            range.high = range.low + random.uniform() * value.abs();
        }
        let scan = Scan::new(&criterion, running[bins - 1], range);
        let sign = if missing_share > 0.0 { 0.0 } else { random.below(3) as f64 - 1.0 };
        let sides = running[1..].iter().flat_map(|&left| [left, left - running[0]]);
        let best = sides
            .filter(|&left| criterion.allows(&left) && criterion.allows(&(scan.total - left)))
            .filter_map(|left| scan.gain(left, criterion.l2, 0.0, sign))
            .reduce(f64::max);
        assert_eq!(scan.threshold(&running, 0.0, None, sign).map(|found| found.gain), best);
        assert!(best.is_none_or(|best| best <= scan.most_gain(&running)));
    }
}

#[test]
fn sums_hold_their_rows_and_derivatives_at_any_size() {
    for (rows, size) in [(1, 1e-30), (4095, 1.0), (4096, 3e30), (3_000_000, 0.3)] {
        let total = rows as f64 * f64::from(size);
        let grid = Grid::new(rows, [total; 2]);
        let sums = (0..rows).fold(Sums::ZERO, |sums, _| sums + grid.round(&[-size, size]));
        assert_eq!(grid.rows(&sums) as usize, rows);
        assert_near(sums.gradient() / grid.steps()[0], -total, 1e-7);
        assert_near(grid.hessian(&sums) / grid.steps()[1], total, 1e-5);
    }
}
