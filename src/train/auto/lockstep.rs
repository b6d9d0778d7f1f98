//! Several learners as one, so that the driver stops them all by their pooled validation loss.

use std::sync::Mutex;

use super::separation::{self, separates};
use crate::error::{Result, Warning};
use crate::learner::{Learner, Outlook, Step};
use crate::loss::{BuiltinLoss, Targets};
use crate::model::Scorer;
use crate::num::{memory, parallel};
use crate::task::finish;

/// The cost, in nanoseconds, of the longest step that may run without a pause, and of one that is
/// too short to share among threads.
const LONGEST_STEP: f64 = 8e6;
const TINY_STEP: f64 = 0.5e6;

/// What the learners came to.
#[derive(Default)]
pub struct FoldResults {
    /// Each learner's model.
    pub scorers: Vec<Scorer>,
    /// The kept models' validation scores, one learner's after another's.
    pub scores: Vec<f64>,
    /// The iterations in the first learner's model.
    pub iterations: u32,
}

pub struct Lockstep<'a, L> {
    entries: Vec<Entry<L>>,
    stepping: Stepping,
    scores: Vec<f64>,
    iterations: u32,
    best_iteration: u32,
    /// The labels of the validation rows, if the run is to end once their classes are told apart.
    to_separate: Option<(BuiltinLoss, &'a Targets)>,
    is_separated: bool,
    results: &'a mut FoldResults,
}

#[derive(Clone, Copy)]
pub struct Stepping {
    /// Whether each learner steps on one thread, rather than each in turn on all.
    pub side_by_side: bool,
    /// The first learner is kept for this many times the best number of iterations. With more
    /// rows than the others, it bears more.
    stretch: f64,
}

impl Stepping {
    /// For this many learners, whose steps have this cost. No result depends on the threads.
    pub fn new(learners: usize, cost: f64, stretch: f64) -> Self {
        let fills_threads = 2 * learners > parallel::threads();
        Self { side_by_side: cost < if fills_threads { LONGEST_STEP } else { TINY_STEP }, stretch }
    }
}

struct Entry<L> {
    learner: L,
    last: Option<Step>,
}

impl<L: Learner> Entry<L> {
    async fn step(&mut self) -> Result<()> {
        if self.last.is_none_or(|step| step.outlook == Outlook::Improving) {
            self.last = Some(self.learner.step().await?);
        }
        Ok(())
    }
}

impl<'a, L> Lockstep<'a, L> {
    pub fn new(
        learners: Vec<L>,
        stepping: Stepping,
        to_separate: Option<(BuiltinLoss, &'a Targets)>,
        results: &'a mut FoldResults,
    ) -> Self {
        let entries = learners.into_iter().map(|learner| Entry { learner, last: None }).collect();
        Self {
            entries,
            stepping,
            scores: Vec::new(),
            iterations: 0,
            best_iteration: 0,
            to_separate,
            is_separated: false,
            results,
        }
    }
}

impl<L: Learner + Send> Learner for Lockstep<'_, L> {
    fn default_iterations(&self) -> u32 {
        self.entries[0].learner.default_iterations()
    }

    async fn step(&mut self) -> Result<Step> {
        if self.stepping.side_by_side {
            let failure = Mutex::new(Ok(()));
            parallel::for_each(self.entries.iter_mut(), |entry| {
                if let Err(error) = finish(entry.step()) {
                    failure.lock().into_iter().for_each(|mut slot| *slot = Err(error.clone()));
                }
            });
            failure.into_inner().unwrap_or(Ok(()))?;
        } else {
            for entry in &mut self.entries {
                entry.step().await?;
            }
        }
        self.iterations += 1;
        if f64::from(self.iterations) <= f64::from(self.best_iteration) * self.stepping.stretch {
            self.entries[0].learner.keep();
            self.results.iterations = self.iterations;
        }
        let steps = self.entries.iter().filter_map(|entry| entry.last);
        let together = |first: Step, other: Step| Step {
            passes: first.passes + other.passes,
            outlook: if other.outlook == Outlook::Improving {
                other.outlook
            } else {
                first.outlook
            },
            ..first
        };
        let step = steps.reduce(together).expect("there is a learner");
        let ends = self.is_separated && step.outlook == Outlook::Improving;
        Ok(if ends { Step { outlook: Outlook::Exhausted, ..step } } else { step })
    }

    async fn validation_scores(&mut self) -> Result<&[f64]> {
        self.scores.clear();
        for entry in &mut self.entries {
            let own = entry.learner.validation_scores().await?;
            memory::reserve(&mut self.scores, own.len())?;
            self.scores.extend(own);
        }
        Ok(&self.scores)
    }

    fn keep(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.learner.keep());
        (self.best_iteration, self.results.iterations) = (self.iterations, self.iterations);
        self.is_separated = self.to_separate.is_some_and(|(loss, targets)| {
            separates(&loss, targets, &self.scores, separation::TO_STOP)
        });
        std::mem::swap(&mut self.scores, &mut self.results.scores);
    }

    /// The scorer is a placeholder, since the models go to the results. The warnings are the
    /// first learner's.
    fn finish(self) -> Result<(Scorer, Vec<Warning>)> {
        let finished = self.entries.into_iter().map(|entry| entry.learner.finish());
        let warnings: Vec<_>;
        (self.results.scorers, warnings) = finished.collect::<Result<_>>()?;
        Ok((Scorer::constant(Vec::new()), warnings.into_iter().next().unwrap_or_default()))
    }
}
