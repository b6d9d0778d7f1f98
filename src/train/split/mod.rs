//! Splits rows for validation: stratified by class, with groups kept together, or in order of time.

mod copies;
mod time;

pub use copies::{bits, copies};
pub use time::{ordering_date, times};

use crate::error::{Error, ErrorCode, Result};
use crate::num::{self, Random};

const RANDOM_STREAM: u64 = 0x5350_4c49;

/// Positions in rising order, on two sides that are not empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    pub training: Vec<u32>,
    pub held_out: Vec<u32>,
}

/// What a split must respect. Each vector has one value a row.
#[derive(Clone, Debug, Default)]
pub struct Splitter {
    pub rows: usize,
    pub classes: Option<Vec<u32>>,
    /// Small numbers; rows with the same one stay together.
    pub groups: Option<Vec<u32>>,
    pub times: Option<Vec<f64>>,
}

/// A group, or a row that is in none.
#[derive(Clone, Copy, Default)]
struct Unit {
    rows: u32,
    /// The rarest of its rows' classes.
    class: u32,
}

impl Splitter {
    pub fn subset(&self, positions: &[u32]) -> Self {
        fn pick<T: Copy>(values: &Option<Vec<T>>, positions: &[u32]) -> Option<Vec<T>> {
            values.as_ref().map(|values| positions.iter().map(|&at| values[at as usize]).collect())
        }
        Self {
            rows: positions.len(),
            classes: pick(&self.classes, positions),
            groups: pick(&self.groups, positions),
            times: pick(&self.times, positions),
        }
    }

    /// Keeps each row with the row at its position in `partners`, and so joins their groups. Tells
    /// whether it did: groups that would run together into one large one stay as they are.
    pub fn join(&mut self, partners: Vec<u32>) -> bool {
        let mut parents: Vec<usize> = (0..self.unit_count()).collect();
        for (row, partner) in partners.into_iter().enumerate() {
            let [a, b] = [row, partner as usize].map(|row| root(&mut parents, self.unit_of(row)));
            parents[a.max(b)] = a.min(b);
        }
        let group = |row| root(&mut parents, self.unit_of(row)) as u32;
        let joined: Vec<u32> = (0..self.rows).map(group).collect();
        let largest = |groups: &[u32]| {
            let mut sizes = vec![0; self.unit_count()];
            groups.iter().for_each(|&group| sizes[group as usize] += 1);
            sizes.into_iter().max().unwrap_or(0)
        };
        let can_split = |own: &Vec<u32>| largest(&joined) <= (2 * largest(own)).max(self.rows / 3);
        let joins = self.groups.as_ref().is_none_or(can_split);
        if joins {
            self.groups = Some(joined);
        }
        joins
    }

    /// Holds out about `share` of the rows: the latest, or some of each class.
    pub fn holdout(&self, share: f64, seed: u64) -> Result<Split> {
        if let Some(times) = self.times_by_group() {
            let cuts = cuts(&times, &[1.0 - share]);
            return self.split(|row| Some(times[row] >= cuts[0]));
        }
        let (units, order) = self.units(seed);
        let mut held = vec![false; units.len()];
        // A little more than is due, where that is what it takes to hold out anything.
        let mut due = (0.5 - share * self.rows as f64).max(0.0) + 1e-9;
        let sizes = self.class_sizes();
        for &unit in &order {
            let Unit { rows, class } = units[unit as usize];
            due += share * f64::from(rows);
            if due >= f64::from(rows) / 2.0 && sizes[class as usize] > 1 {
                held[unit as usize] = true;
                due -= f64::from(rows);
            }
        }
        self.keeping_every_class(held)
    }

    /// `count` splits that hold out each row once. With times, each holds out a later stretch, and
    /// trains on all that came before it; the first stretch is never held out.
    pub fn folds(&self, count: usize, seed: u64) -> Result<Vec<Split>> {
        if let Some(times) = self.times_by_group() {
            let shares: Vec<f64> =
                (1..=count).map(|fold| fold as f64 / (count + 1) as f64).collect();
            let cuts = cuts(&times, &shares);
            let fold = |fold: usize| {
                let end = cuts.get(fold + 1).copied().unwrap_or(f64::INFINITY);
                self.split(|row| (times[row] < end).then_some(times[row] >= cuts[fold]))
            };
            return (0..count).map(fold).collect();
        }
        let (units, order) = self.units(seed);
        let mut folds = vec![0; units.len()];
        // Each fold's rows of the class at hand, and in all.
        let mut loads = vec![(0, 0); count];
        for class in order.chunk_by(|&a, &b| units[a as usize].class == units[b as usize].class) {
            loads.iter_mut().for_each(|load| load.0 = 0);
            for &unit in class {
                let fold = (0..count).min_by_key(|&fold| loads[fold]).unwrap_or(0);
                let rows = units[unit as usize].rows;
                loads[fold] = (loads[fold].0 + rows, loads[fold].1 + rows);
                folds[unit as usize] = fold;
            }
        }
        let held = |fold: usize| folds.iter().map(|&own| own == fold).collect();
        (0..count).map(|fold| self.keeping_every_class(held(fold))).collect()
    }

    fn unit_of(&self, row: usize) -> usize {
        self.groups.as_ref().map_or(row, |groups| groups[row] as usize)
    }

    fn unit_count(&self) -> usize {
        (0..self.rows).map(|row| self.unit_of(row) + 1).max().unwrap_or(0)
    }

    fn class_of(&self, row: usize) -> usize {
        self.classes.as_ref().map_or(0, |classes| classes[row] as usize)
    }

    fn class_sizes(&self) -> Vec<usize> {
        let mut sizes = Vec::new();
        for class in (0..self.rows).map(|row| self.class_of(row)) {
            sizes.resize(sizes.len().max(class + 1), 0);
            sizes[class] += 1;
        }
        sizes
    }

    /// The units, and those that have rows in order of class, shuffled within each.
    fn units(&self, seed: u64) -> (Vec<Unit>, Vec<u32>) {
        let sizes = self.class_sizes();
        let mut units = vec![Unit::default(); self.unit_count()];
        for row in 0..self.rows {
            let (unit, class) = (&mut units[self.unit_of(row)], self.class_of(row));
            if unit.rows == 0 || sizes[class] < sizes[unit.class as usize] {
                unit.class = class as u32;
            }
            unit.rows += 1;
        }
        let mut by_class = vec![Vec::new(); sizes.len()];
        for (unit, number) in units.iter().zip(0..).filter(|(unit, _)| unit.rows > 0) {
            by_class[unit.class as usize].push(number);
        }
        let mut random = Random::new(seed, RANDOM_STREAM);
        by_class.iter_mut().for_each(|class| random.shuffle(class));
        (units, by_class.concat())
    }

    /// Each row's time; in a group, that of the group's latest row.
    fn times_by_group(&self) -> Option<Vec<f64>> {
        let mut latest = vec![f64::MIN; self.times.as_ref().map(|_| self.unit_count())?];
        for (row, &time) in self.times.iter().flatten().enumerate() {
            latest[self.unit_of(row)] = latest[self.unit_of(row)].max(time);
        }
        Some((0..self.rows).map(|row| latest[self.unit_of(row)]).collect())
    }

    /// The split that holds out these units, less those that a class needs to have a training row.
    fn keeping_every_class(&self, mut held: Vec<bool>) -> Result<Split> {
        let mut trained = vec![false; self.class_sizes().len()];
        for row in (0..self.rows).filter(|&row| !held[self.unit_of(row)]) {
            trained[self.class_of(row)] = true;
        }
        for row in 0..self.rows {
            if !std::mem::replace(&mut trained[self.class_of(row)], true) {
                held[self.unit_of(row)] = false;
            }
        }
        self.split(|row| Some(held[self.unit_of(row)]))
    }

    /// Sorts the rows by whether they are held out; `None` is neither side.
    fn split(&self, is_held_out: impl Fn(usize) -> Option<bool>) -> Result<Split> {
        let side = |held| {
            (0..self.rows as u32).filter(|&row| is_held_out(row as usize) == Some(held)).collect()
        };
        let split = Split { training: side(false), held_out: side(true) };
        if split.training.is_empty() || split.held_out.is_empty() {
            let scarce = match self {
                Self { times: Some(_), .. } => "distinct times",
                Self { groups: Some(_), .. } => "groups, or rows that are not copies,",
                Self { classes: Some(_), .. } => "rows of each class",
                _ => "rows",
            };
            let message = format!(
                "There are too few {scarce} among these {} rows to hold some out. Use fewer folds, \
                 another share, or no `validation`.",
                self.rows
            );
            return Err(Error::new(ErrorCode::TooFewRows, message).settled_by("validation"));
        }
        Ok(split)
    }
}

/// The group that this one has been joined to. The way there is halved for the next search.
fn root(parents: &mut [usize], mut group: usize) -> usize {
    while parents[group] != group {
        parents[group] = parents[parents[group]];
        group = parents[group];
    }
    group
}

/// For each rising share of the rows, the first time after it. Equal times are never parted, and
/// each cut is later than the one before it, as far as there are distinct times.
fn cuts(times: &[f64], shares: &[f64]) -> Vec<f64> {
    let mut sorted = times.to_vec();
    num::sort(&mut sorted);
    let mut previous = sorted[0];
    let cut = |share: &f64| {
        let after_previous = sorted.partition_point(|&time| time <= previous);
        let wanted = (share * sorted.len() as f64).round() as usize;
        previous = sorted[wanted.max(after_previous).min(sorted.len() - 1)];
        previous
    };
    shares.iter().map(cut).collect()
}
