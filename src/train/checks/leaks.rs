//! Columns that give the target away.
//!
//! With the rows in order of such a column, neighbours have nearly the same label. The test compares
//! the distance between neighbours' labels with that between random rows' labels, as Chatterjee's
//! correlation does, so it sees any function of the column and not only a straight line.

use super::{about, class_sizes, sums};
use crate::error::{Result, Warning, WarningCode};
use crate::features::{Encoder, FeatureKind, Frame};
use crate::learner::Examples;
use crate::loss::Targets;
use crate::num::{Random, argsort, ascending, mix};
use crate::task::pause;

const FEWEST_ROWS: usize = 20;
/// Every column is tried on this many rows, and only the suspects on the whole sample.
const GLANCE: usize = 128;
const SAMPLE: usize = 2000;
/// The most that neighbours may differ, as a share of chance, at a glance and on the whole sample.
const SUSPECT: f64 = 0.3;
const LEAK: f64 = 0.025;

pub async fn find(
    Examples { frame, targets }: Examples<'_>,
    classes: Option<usize>,
    encoder: &Encoder,
) -> Result<Vec<Warning>> {
    if frame.kinds().is_empty() {
        return Ok(Vec::new());
    }
    let rows = sample(targets, classes);
    if rows.len() < FEWEST_ROWS {
        return Ok(Vec::new());
    }
    let labels: Vec<f64> = rows.iter().map(|&row| targets.labels[row]).collect();
    // A glance must hold several rows of each class to see them lie together.
    let glanced = rows.len().min(GLANCE.max(8 * classes.unwrap_or(0)));
    let glance = Sample::new(&rows[..glanced], &labels[..glanced], classes.is_some());
    let whole = Sample::new(&rows, &labels, classes.is_some());
    let mut leaking = Vec::new();
    for feature in 0..frame.kinds().len() {
        let suspect = glance.disorder(frame, feature).is_none_or(|disorder| disorder < SUSPECT);
        if suspect && whole.disorder(frame, feature).is_some_and(|disorder| disorder < LEAK) {
            leaking.push(feature);
        }
        if feature % 16 == 15 {
            pause().await;
        }
    }
    let summed = match classes {
        None => sums::find(frame, &rows, &labels, &leaking).await?,
        Some(_) => Vec::new(),
    };
    let (names, owners) = (encoder.column_names(), encoder.feature_columns());
    let columns = |features: &[usize]| {
        let mut columns: Vec<String> = features.iter().map(|&f| names[owners[f]].clone()).collect();
        columns.dedup();
        columns
    };
    let remedy = "The model uses what it is given, so its scores may be false: if these values \
                  will not be known when you predict, leave them out with `ignore`.";
    let alone = about(WarningCode::Leak, columns(&leaking), |columns| {
        format!("The target can be read almost exactly from {columns}. {remedy}")
    });
    let together = about(WarningCode::Leak, columns(&summed), |columns| {
        format!("Adding or subtracting {columns} gives the target almost exactly. {remedy}")
    });
    Ok(alone.into_iter().chain(together).collect())
}

/// Rows in random order, with as many of each class as there are, up to an equal share.
fn sample(targets: &Targets, classes: Option<usize>) -> Vec<usize> {
    let sizes = classes.map_or_else(|| vec![targets.rows()], |count| class_sizes(targets, count));
    let quota = (SAMPLE / sizes.len()).max(8) as u64;
    let size_of = |row: usize| sizes[classes.map_or(0, |_| targets.labels[row] as usize)] as u64;
    let drawn = |row: usize| ((mix(0, row as u64) >> 32) * size_of(row)) >> 32 < quota;
    let mut rows = Vec::new();
    for row in 0..targets.rows() {
        if drawn(row) {
            rows.push(row);
        }
    }
    Random::new(0, 0).shuffle(&mut rows);
    rows
}

struct Sample<'a> {
    rows: &'a [usize],
    /// Each row's class, or the rank of its label.
    places: Vec<u32>,
    of_classes: bool,
    /// The mean distance between two rows' labels.
    chance: f64,
    /// The sum of the distances between neighbours when the rows are in order of the label itself.
    least: f64,
}

impl<'a> Sample<'a> {
    fn new(rows: &'a [usize], labels: &[f64], of_classes: bool) -> Self {
        let order = argsort(labels);
        let count = rows.len() as f64;
        let (mut places, mut below, mut chance, mut least) = (vec![0; rows.len()], 0, 0.0, 0.0);
        for tie in order.chunk_by(|&a, &b| labels[a as usize] == labels[b as usize]) {
            tie.iter().for_each(|&index| places[index as usize] = below);
            below += tie.len() as u32;
            let (size, above) = (tie.len() as f64, count - f64::from(below));
            if above > 0.0 {
                chance += 2.0 * above * size * if of_classes { 1.0 } else { f64::from(below) };
                least += if of_classes { 1.0 } else { size };
            }
        }
        Self { rows, places, of_classes, chance: chance / (count * count), least }
    }

    /// How much neighbours' labels differ, from 0 for a leak to about 1 for noise. None when the
    /// sample cannot tell.
    fn disorder(&self, frame: &Frame<'_>, feature: usize) -> Option<f64> {
        let values = frame.values_at(feature, self.rows);
        let order = argsort(&values);
        let ties =
            |pair: &[u32]| ascending(values[pair[0] as usize], values[pair[1] as usize]).is_eq();
        let ordered = frame.kinds()[feature] == FeatureKind::Number;
        let (mut distance, mut pairs) = (0.0, 0.0);
        for pair in order.windows(2).filter(|pair| ordered || ties(pair)) {
            let apart = self.places[pair[0] as usize].abs_diff(self.places[pair[1] as usize]);
            distance += f64::from(if self.of_classes { apart.min(1) } else { apart });
            pairs += 1.0;
        }
        let (least, by_chance) = (if ordered { self.least } else { 0.0 }, self.chance * pairs);
        let telling = 2.0 * pairs >= order.len() as f64 && by_chance > 4.0 * self.least + 5.0;
        telling.then(|| (distance - least) / (by_chance - least))
    }
}
