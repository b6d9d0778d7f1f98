//! The fast kernels against plain loops.

use super::*;
use crate::trees::bins::Bins;
use crate::trees::columns::{Binning, Columns, level_bin};
use crate::trees::cuts::find_bin;
use crate::trees::histogram::{Group, Picked};
use crate::trees::partition::{BinSet, Rule};
use crate::trees::refit::quantile;
use crate::trees::rows::RowBlock;
use crate::trees::source::Source;
use crate::trees::sums::{Grid, Sums};

/// A booster's view of some data.
pub struct Binned {
    pub settings: Settings,
    pub columns: Columns,
    pub bins: Bins,
    pub rows: Vec<RowBlock>,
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
            earlier_iterations: 0,
        })
        .unwrap();
        let source = task::finish(Source::new(frame, 1)).unwrap();
        let columns = task::finish(Columns::fit(&source, targets, &settings)).unwrap();
        let bins = task::finish(Bins::new(&source, &columns, 1, true)).unwrap();
        let rows = task::finish(RowBlock::all(&bins, targets, 1, settings.leaves)).unwrap();
        let plain = columns.all.iter().map(|column| {
            let mut values = vec![0.0; targets.rows()];
            source.fill(column.feature, 0, &mut values);
            let bin = |value: f64| match &column.binning {
                Binning::Cuts(cuts) => find_bin(cuts, value).into(),
                Binning::Levels(levels) => level_bin(levels, value) as usize,
            };
            values.into_iter().map(bin).collect()
        });
        Self { plain: plain.collect(), settings, columns, bins, rows }
    }

    pub fn set_gradients(&mut self, gradient: impl Fn(usize) -> [f32; 2]) {
        let gradients = self.rows.iter_mut().flat_map(|block| &mut block.gradients);
        gradients.enumerate().for_each(|(row, out)| *out = gradient(row));
    }

    fn pick(&mut self, leaf: u16) -> Vec<usize> {
        self.rows.iter_mut().for_each(|block| block.pick(leaf));
        let blocks = self.rows.iter().zip(&self.bins.blocks);
        blocks
            .flat_map(|(rows, block)| {
                rows.picked().iter().map(|&row| block.rows.start + row as usize)
            })
            .collect()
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
                BinSet::Bits(bits.collect())
            } else {
                let first = shape.usual.unwrap_or(0) as u8 + 1 + random.below(3) as u8;
                BinSet::Range(first..=first.saturating_add(random.below(256) as u8))
            };
            let rows = expected.iter_mut().zip(&binned.plain[column]);
            rows.filter(|(leaf, bin)| **leaf == from && moving.contains(**bin))
                .for_each(|(leaf, _)| *leaf = to);
            let rule = Rule { column, moving, from, to };
            for (rows, block) in binned.rows.iter_mut().zip(&binned.bins.blocks) {
                rows.leaves.apply(&rule, &binned.bins, block);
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
    let rows = binned.pick(0);
    let grid = Grid::new(ROWS, [ROWS as f64; 2]);
    for step in 1..=5 {
        let drawn: Vec<bool> = (0..binned.plain.len()).map(|column| column % step == 0).collect();
        let picked =
            Picked { bins: &binned.bins, rows: &binned.rows, score: 0, grid, drawn: &drawn };
        for group in task::finish(Group::all(&binned.columns, &binned.bins)).unwrap() {
            let mut sums = [vec![Sums::ZERO; group.length()]];
            picked.add_to(std::slice::from_ref(&group), &mut sums, 0..binned.rows.len());
            for (column, places) in group.drawn(&drawn) {
                let mut expected = vec![Sums::ZERO; places.len()];
                for &row in &rows {
                    expected[binned.plain[column][row]] += grid.round(&gradient(row));
                }
                // The scan fills in the usual bin.
                if let Some(usual) = binned.columns.all[column].usual.map(usize::from) {
                    expected[usual] = sums[0][places.start + usual];
                }
                assert_eq!(sums[0][places], expected);
            }
        }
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

#[test]
fn a_weighted_quantile_equals_that_of_repeated_values() {
    let weigh = |u: f64| ((u * 50.0).floor(), (u * 1e4) as u16 % 4 + 1);
    let values: Vec<_> = draws(301, 4).into_iter().map(weigh).collect();
    let mut repeated: Vec<f64> =
        values.iter().flat_map(|&(x, times)| vec![x; times.into()]).collect();
    repeated.sort_by(f64::total_cmp);
    for level in [0.001, 0.25, 0.5, 0.77, 0.999] {
        let mut values: Vec<_> = values.iter().map(|&(x, times)| (x, times.into())).collect();
        let rank = (level * repeated.len() as f64).ceil() as usize;
        assert_eq!(quantile(&mut values, level), repeated[rank - 1]);
    }
}
