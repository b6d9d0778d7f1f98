//! The held-out rows of two classes, counted by their scores, so that the threshold and the positive
//! class can change without the rows.

use serde::{Deserialize, Serialize};

use super::Metrics;
use super::decision::{Decision, beliefs, margin};
use super::ranking::{Ranking, Tie, marks};
use crate::error::Result;
use crate::loss::{Link, Targets};
use crate::num::memory;

/// Up to this many distinct scores are all kept.
const MOST_EXACT: usize = 4096;
/// Of more, neighbours merge until their shares of the two classes add up to this.
const LARGEST_GROUP: f64 = 0.004;

/// Groups of rows, by falling margin of the last class.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    /// Each group's lowest margin; and its highest, unless all groups have just one.
    lows: Vec<f64>,
    highs: Vec<f64>,
    /// Its weight of the first class, and of the last.
    firsts: Vec<f64>,
    lasts: Vec<f64>,
    /// The rows' metrics with the other class as positive, less all that the groups give.
    pub other: Metrics,
}

impl Tally {
    /// With a group for each distinct margin in the row-major scores.
    pub async fn new(targets: &Targets, scores: &[f64], other: Metrics) -> Result<Self> {
        let width = scores.len() / targets.rows();
        let of_row = |row| (margin(&scores[row * width..][..width]), targets.labels[row] > 0.0);
        let ranking = Ranking::new(targets, &of_row).await?;
        let column = |field: fn(&Tie) -> f64| memory::collect(ranking.ties.iter().map(field));
        let mut other = other.without_thresholds();
        other.set_confusion(None);
        Ok(Self {
            lows: column(|tie| tie.belief)?,
            highs: Vec::new(),
            firsts: column(|tie| tie.negatives)?,
            lasts: column(|tie| tie.positives)?,
            other,
        })
    }

    pub fn is_sound(&self) -> bool {
        let groups = self.lows.len();
        [self.firsts.len(), self.lasts.len()] == [groups; 2]
            && [0, groups].contains(&self.highs.len())
    }

    /// Merges groups if they are many, but never across `threshold`, a thousandth, or a probability of
    /// either class that has two significant digits. So the counts there stay exact.
    pub fn thinned(self, link: Link, threshold: Option<f64>) -> Self {
        if self.lows.len() <= MOST_EXACT {
            return self;
        }
        let marks = marks(link.has_probabilities(), 1000);
        let cell = |belief: f64| {
            (
                marks.partition_point(|&mark| mark <= belief),
                threshold.is_some_and(|it| it <= belief),
            )
        };
        let totals: [f64; 2] = [self.firsts.iter().sum(), self.lasts.iter().sum()];
        let mut thin = Self { other: self.other, ..Self::default() };
        let (mut open, mut size) = (None, 0.0);
        for (at, &margin) in self.lows.iter().enumerate() {
            let (first, last) = (self.firsts[at], self.lasts[at]);
            let share = (first / totals[0]).max(0.0) + (last / totals[1]).max(0.0);
            // The two ends stay alone, since curves start just beyond them.
            let is_inner = at > 0 && at + 1 < self.lows.len();
            let own = is_inner.then(|| beliefs(link, margin).map(cell));
            if own.is_none() || own != open || size + share > LARGEST_GROUP {
                thin.highs.push(margin);
                thin.lows.push(margin);
                thin.firsts.push(0.0);
                thin.lasts.push(0.0);
                (open, size) = (own, 0.0);
            }
            let group = thin.lows.len() - 1;
            thin.lows[group] = margin;
            thin.firsts[group] += first;
            thin.lasts[group] += last;
            size += share;
        }
        thin
    }

    /// The groups by falling belief in a class: each as a tie at its lowest belief, and its highest.
    fn groups(&self, link: Link, class: usize) -> impl Iterator<Item = (Tie, f64)> {
        let count = self.lows.len();
        (0..count).map(move |place| {
            let at = if class == 1 { place } else { count - 1 - place };
            let ends = [*self.highs.get(at).unwrap_or(&self.lows[at]), self.lows[at]];
            let ends = ends.map(|margin| beliefs(link, margin)[class]);
            let weights = [self.firsts[at], self.lasts[at]];
            let (positives, negatives) = (weights[class], weights[1 - class]);
            (Tie { belief: ends[class], positives, negatives }, ends[1 - class])
        })
    }

    /// The threshold with the best F1 score, halfway between two rows. `None` unless both classes occur.
    pub fn best_f1(&self, link: Link, positive: usize) -> Option<f64> {
        let totals: [f64; 2] = [self.firsts.iter().sum(), self.lasts.iter().sum()];
        let (mut hits, mut called, mut best, mut threshold) = (0.0, 0.0, 0.0, None);
        let mut groups = self.groups(link, positive).peekable();
        while let Some((tie, _)) = groups.next() {
            (hits, called) = (hits + tie.positives, called + tie.positives + tie.negatives);
            let below = groups.peek().map_or(-tie.belief, |next| next.1);
            let f1 = 2.0 * hits / (called + totals[positive]);
            if f1 > best && (below < tie.belief || groups.peek().is_none()) {
                let halfway = tie.belief.midpoint(below);
                (best, threshold) = (f1, Some(if halfway > below { halfway } else { tie.belief }));
            }
        }
        threshold.filter(|_| totals[1 - positive] > 0.0)
    }

    /// Writes into the rows' metrics the curves of the positive class, and the counts at the threshold.
    /// A threshold within a group is taken as the group's lowest, and the metrics say so.
    pub fn restate(&self, link: Link, decision: Decision, metrics: &mut Metrics) {
        let positive = decision.positive.unwrap_or(1);
        let (mut ties, mut confusion) = (Vec::<Tie>::new(), vec![vec![0.0; 2]; 2]);
        let mut threshold = decision.threshold;
        for (tie, highest) in self.groups(link, positive) {
            // Without a threshold, a margin of zero means the first class.
            let likelier = highest > 0.0 || highest == 0.0 && positive == 0;
            let is_called = threshold.map_or(likelier, |threshold| highest >= threshold);
            if is_called {
                threshold = threshold.map(|threshold| threshold.min(tie.belief));
            }
            let predicted = if is_called { positive } else { 1 - positive };
            confusion[positive][predicted] += tie.positives;
            confusion[1 - positive][predicted] += tie.negatives;
            // Far from zero, distinct margins have one probability.
            match ties.last_mut().filter(|last| last.belief == tie.belief) {
                Some(last) => {
                    last.positives += tie.positives;
                    last.negatives += tie.negatives;
                }
                None => ties.push(tie),
            }
        }
        (metrics.roc, metrics.precision_recall) =
            Ranking::of(ties).curves(link.has_probabilities());
        metrics.threshold = threshold;
        metrics.set_confusion(Some(confusion));
    }
}
