//! The mean over the classes of each one's area under the ROC curve, against all the others.
//!
//! A class's area is the weight of the pairs of one of its rows and another row in which its own has
//! the higher belief, with ties as a half, over the weight of all such pairs (Mann and Whitney 1947).
//! With each class's own rows sorted first, the others can pass by in blocks.

use std::ops::Range;

use crate::error::Result;
use crate::loss::Targets;
use crate::num::{ascending, memory, parallel};

const NANOSECONDS_A_SEARCH: usize = 30;

pub struct OneVsRest<'a> {
    targets: &'a Targets,
    classes: Vec<Class>,
}

#[derive(Default)]
struct Class {
    /// Its rows by falling belief, each with the weight of those before it.
    rows: Vec<(f64, f64)>,
    weight: f64,
    /// The weight of the other rows so far, and of each times the share of this class above it.
    others: f64,
    area: f64,
}

impl<'a> OneVsRest<'a> {
    /// `in_label` has each row's belief in its own class.
    pub fn new(targets: &'a Targets, classes: usize, in_label: &[f64]) -> Result<Self> {
        let mut classes: Vec<Class> = (0..classes).map(|_| Class::default()).collect();
        for (row, &belief) in in_label.iter().enumerate() {
            let rows = &mut classes[targets.labels[row] as usize].rows;
            memory::reserve(rows, 1)?;
            rows.push((belief, targets.weight(row)));
        }
        parallel::for_each(classes.iter_mut(), |class| {
            class.rows.sort_unstable_by(|a, b| ascending(b.0, a.0).then(a.1.total_cmp(&b.1)));
            for (_, weight) in &mut class.rows {
                (*weight, class.weight) = (class.weight, class.weight + *weight);
            }
        });
        Ok(Self { targets, classes })
    }

    /// Takes these rows' beliefs in every class.
    pub async fn add(&mut self, rows: Range<usize>, beliefs: &[f64]) {
        let (targets, count) = (self.targets, self.classes.len());
        let cost = rows.len() * NANOSECONDS_A_SEARCH;
        parallel::paced(self.classes.iter_mut().enumerate(), cost, |(index, class)| {
            for (row, &belief) in rows.clone().zip(beliefs[index..].iter().step_by(count)) {
                if targets.labels[row] as usize != index && class.weight > 0.0 {
                    class.others += targets.weight(row);
                    class.area += targets.weight(row) * class.share_above(belief);
                }
            }
        })
        .await;
    }

    /// Over the classes that occur, if at least two do.
    pub fn mean(&self) -> Option<f64> {
        let counted = || self.classes.iter().filter(|class| class.others > 0.0);
        let total: f64 = counted().map(|class| class.area / class.others).sum();
        (counted().count() > 0).then(|| total / counted().count() as f64)
    }
}

impl Class {
    fn share_above(&self, belief: f64) -> f64 {
        if self.rows.last().is_some_and(|lowest| lowest.0 > belief) {
            return 1.0;
        }
        let before = |at: usize| self.rows.get(at).map_or(self.weight, |row| row.1);
        let above = self.rows.partition_point(|row| row.0 > belief);
        let tied = match self.rows.get(above) {
            Some(next) if next.0 == belief => self.rows.partition_point(|row| row.0 >= belief),
            _ => above,
        };
        before(above).midpoint(before(tied)) / self.weight
    }
}
