//! Rows in order of how strongly the model believes them positive: curves and their areas.

use super::{CalibrationPoint, PrecisionRecallPoint, RocPoint, finite};
use crate::error::Result;
use crate::loss::Targets;
use crate::num::{ascending, memory};
use crate::task::pause;

/// The ROC curve gets a point whenever its two rates together have risen by this much.
const ROC_STEP: f64 = 0.01;
/// With at most this many distinct beliefs, each has its point.
const FEW_TIES: usize = 300;
const CALIBRATION_GROUPS: f64 = 10.0;

/// The rows that share one belief.
#[derive(Clone, Copy)]
pub struct Tie {
    pub belief: f64,
    pub positives: f64,
    pub negatives: f64,
}

pub struct Ranking {
    /// By falling belief.
    pub ties: Vec<Tie>,
    positives: f64,
    negatives: f64,
}

impl Ranking {
    /// `of_row` gives a row's belief and whether it is positive.
    pub async fn new(targets: &Targets, of_row: &dyn Fn(usize) -> (f64, bool)) -> Result<Self> {
        let mut order: Vec<(f64, u32)> = memory::with_capacity(targets.rows())?;
        let counted = (0..targets.rows()).filter(|&row| targets.weight(row) > 0.0);
        order.extend(counted.map(|row| (of_row(row).0, row as u32)));
        pause().await;
        order.sort_unstable_by(|a, b| ascending(b.0, a.0).then(a.1.cmp(&b.1)));
        pause().await;
        let mut ties = memory::with_capacity(order.len())?;
        for rows in order.chunk_by(|first, second| ascending(first.0, second.0).is_eq()) {
            let mut tie = Tie { belief: 0.0, positives: 0.0, negatives: 0.0 };
            for &(_, row) in rows {
                let (belief, positive) = of_row(row as usize);
                tie.belief = finite(belief);
                *(if positive { &mut tie.positives } else { &mut tie.negatives }) +=
                    targets.weight(row as usize);
            }
            ties.push(tie);
        }
        pause().await;
        Ok(Self::of(ties))
    }

    pub fn of(ties: Vec<Tie>) -> Self {
        let positives = ties.iter().map(|tie| tie.positives).sum();
        let negatives = ties.iter().map(|tie| tie.negatives).sum();
        Self { ties, positives, negatives }
    }

    fn has_both_sides(&self) -> bool {
        self.positives > 0.0 && self.negatives > 0.0
    }

    /// The chance that a positive row ranks above another row, with ties counted as a half.
    pub fn area(&self) -> Option<f64> {
        let (mut area, mut above) = (0.0, 0.0);
        for tie in &self.ties {
            area += tie.negatives * ((above + tie.positives / 2.0) / self.positives);
            above += tie.positives;
        }
        self.has_both_sides().then_some(area / self.negatives)
    }

    /// The mean, over the positive rows, of the precision at each one's belief.
    pub fn average_precision(&self) -> Option<f64> {
        let (mut sum, mut hits, mut called) = (0.0, 0.0, 0.0);
        for tie in &self.ties {
            (hits, called) = (hits + tie.positives, called + tie.positives + tie.negatives);
            sum += tie.positives * (hits / called);
        }
        (self.positives > 0.0).then(|| sum / self.positives)
    }

    /// The ROC curve, and the precision and recall at the lowest belief that each of its points takes in.
    pub fn curves(
        &self,
        of_probabilities: bool,
    ) -> (Option<Vec<RocPoint>>, Option<Vec<PrecisionRecallPoint>>) {
        let Some(roc) = self.roc(of_probabilities) else { return (None, None) };
        let (mut points, mut at, mut hits, mut called) = (Vec::new(), 0, 0.0, 0.0);
        for point in &roc {
            let start = at;
            while let Some(tie) = self.ties.get(at).filter(|tie| tie.belief >= point.threshold) {
                (hits, called) = (hits + tie.positives, called + tie.positives + tie.negatives);
                at += 1;
            }
            if at > start {
                let (precision, recall) = (hits / called, point.true_positive_rate);
                let threshold = self.ties[at - 1].belief;
                points.push(PrecisionRecallPoint { threshold, precision, recall });
            }
        }
        (Some(roc), Some(points))
    }

    /// Every point is exact. They lie evenly along the curve and also at the [`marks`], so that a
    /// threshold can be moved without the rows.
    fn roc(&self, of_probabilities: bool) -> Option<Vec<RocPoint>> {
        let top = self.ties.first().filter(|_| self.has_both_sides())?.belief;
        let point = |threshold: f64, true_positives: f64, false_positives: f64| RocPoint {
            threshold,
            true_positives,
            false_positives,
            true_negatives: self.negatives - false_positives,
            false_negatives: self.positives - true_positives,
            true_positive_rate: true_positives / self.positives,
            false_positive_rate: false_positives / self.negatives,
        };
        let mut marks = marks(of_probabilities, 100);
        if marks.last().is_some_and(|&mark| mark <= top) {
            marks.push(finite(top.next_up()));
        }
        let mut points = Vec::<RocPoint>::new();
        // A mark between the hundredths gets a point only if it takes in further rows.
        let add_mark = |points: &mut Vec<RocPoint>, mark: f64, hits: f64, misses: f64| {
            let is_repeat =
                |last: &RocPoint| (last.true_positives, last.false_positives) == (hits, misses);
            if (mark * 100.0).round() / 100.0 == mark || !points.last().is_some_and(is_repeat) {
                points.push(point(mark, hits, misses));
            }
        };
        let (mut hits, mut misses, mut travelled_before) = (0.0, 0.0, 0.0);
        let travelled = |hits: f64, misses: f64| hits / self.positives + misses / self.negatives;
        for (index, tie) in self.ties.iter().enumerate() {
            while let Some(mark) = marks.pop_if(|mark| *mark > tie.belief) {
                add_mark(&mut points, mark, hits, misses);
            }
            (hits, misses) = (hits + tie.positives, misses + tie.negatives);
            let on_mark = marks.pop_if(|mark| *mark == tie.belief).is_some();
            // Looking one tie ahead keeps the corner before a long straight stretch.
            let next = self.ties.get(index + 1);
            let far = next.is_none_or(|next| {
                travelled(hits + next.positives, misses + next.negatives) - travelled_before
                    > ROC_STEP
            });
            if on_mark || far || self.ties.len() <= FEW_TIES {
                points.push(point(tie.belief, hits, misses));
                travelled_before = travelled(hits, misses);
            }
        }
        marks.into_iter().rev().for_each(|mark| add_mark(&mut points, mark, hits, misses));
        Some(points)
    }

    /// Groups of about equal weight. A tie is never divided.
    pub fn calibration(&self) -> Vec<CalibrationPoint> {
        let total = self.positives + self.negatives;
        let mut points = Vec::new();
        let (mut below, mut current) = (0.0, -1.0);
        for tie in self.ties.iter().rev() {
            let weight = tie.positives + tie.negatives;
            let group = ((below + weight / 2.0) / total * CALIBRATION_GROUPS).floor();
            if group > current && group < CALIBRATION_GROUPS {
                points.push(CalibrationPoint { predicted: 0.0, observed: 0.0, weight: 0.0 });
                current = group;
            }
            if let Some(point) = points.last_mut() {
                point.predicted += weight * tie.belief;
                point.observed += tie.positives;
                point.weight += weight;
            }
            below += weight;
        }
        for point in &mut points {
            point.predicted /= point.weight;
            point.observed /= point.weight;
        }
        points
    }
}

/// The thresholds that people choose, rising. Of probabilities, these are the multiples of 1 / `steps`,
/// and near either end those whose distance from it has two significant digits, down to 1e-7.
pub fn marks(of_probabilities: bool, steps: u32) -> Vec<f64> {
    if !of_probabilities {
        return vec![0.0];
    }
    let scales = [1e8, 1e7, 1e6, 1e5, 1e4, 1e3].into_iter();
    let near_zero =
        scales.flat_map(|scale| (10..100).map(move |digits| (f64::from(digits), scale)));
    let mut marks = vec![0.0];
    marks.extend(near_zero.clone().map(|(digits, scale)| digits / scale));
    marks.extend((steps / 10..=steps - steps / 10).map(|step| f64::from(step) / f64::from(steps)));
    marks.extend(near_zero.rev().map(|(digits, scale)| (scale - digits) / scale));
    marks.push(1.0);
    marks
}
