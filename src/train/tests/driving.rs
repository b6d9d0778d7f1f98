use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::tables::shops;
use crate::error::{Result, Warning, WarningCode};
use crate::features::{Frame, Held};
use crate::learner::{Examples, Learner, Outlook, Problem, Step};
use crate::loss::{BuiltinLoss, Targets};
use crate::model::{Model, Progress, Scorer, StopReason};
use crate::table::{Carried, Table};
use crate::task::{finish, pause};
use crate::testing::{lines, message, options, table};
use crate::train::driver::{Fit, drive};
use crate::train::{Control, Request, Training};

/// A constant model that takes a list of values in turn. The one label is 0.
struct Scripted {
    values: Vec<f64>,
    taken: usize,
    kept: f64,
    last_outlook: Outlook,
}

impl Learner for Scripted {
    fn default_iterations(&self) -> u32 {
        self.values.len() as u32
    }

    async fn step(&mut self) -> Result<Step> {
        self.taken += 1;
        // A step without a value never ends.
        while self.taken > self.values.len() {
            pause().await;
        }
        let outlook =
            if self.taken == self.values.len() { self.last_outlook } else { Outlook::Improving };
        Ok(Step {
            objective: self.values[self.taken - 1],
            passes: self.taken as f64,
            rows: None,
            outlook,
        })
    }

    async fn validation_scores(&mut self) -> Result<&[f64]> {
        Ok(&self.values[self.taken - 1..self.taken])
    }

    fn keep(&mut self) {
        self.kept = self.values[self.taken - 1];
    }

    fn finish(self) -> Result<(Scorer, Vec<Warning>)> {
        Ok((Scorer::constant(vec![self.kept]), Vec::new()))
    }
}

fn run(values: &[f64], last_outlook: Outlook, json: Value, stop_after: u32) -> Fit {
    let (frame, targets) =
        (Frame::of(&[], None, 1), Targets { labels: vec![0.0], ..Targets::default() });
    let examples = Examples { frame: &frame, targets: &targets };
    let options = options(json);
    let problem = Problem {
        training: examples,
        validation: options.validation.map(|_| examples),
        loss: BuiltinLoss::Squared,
        options: &options,
        init: None,
        remembered: 0.0,
        earlier_iterations: 0,
    };
    let reported = Cell::new(0);
    let (stop, report) =
        (|| reported.get() >= stop_after, |_: &_| reported.set(reported.get() + 1));
    let learner = Scripted { values: values.into(), taken: 0, kept: f64::NAN, last_outlook };
    let fit = finish(drive(learner, problem.into(), &Control::new(&stop, &report))).unwrap();
    assert_eq!(reported.get() as usize, fit.history.len());
    fit
}

fn outcome(fit: &Fit) -> (StopReason, usize, f64) {
    assert_eq!(fit.kept.objective, fit.scorer.base[0]);
    (fit.stop_reason, fit.history.len(), fit.scorer.base[0])
}

const DIP: [f64; 6] = [4.0, 1.0, 2.0, 3.0, 5.0, 6.0];

#[test]
fn early_stopping_waits_its_patience_and_keeps_the_best_model() {
    let fit = run(&DIP, Outlook::Improving, json!({ "validation": 0.5, "earlyStopping": 2 }), 99);
    assert_eq!(outcome(&fit), (StopReason::EarlyStopping, 4, 1.0));
    assert_eq!(fit.history[0].validation, Some(8.0));
}

#[test]
fn without_early_stopping_the_last_model_is_kept() {
    for json in [json!({}), json!({ "validation": 0.5, "earlyStopping": false })] {
        assert_eq!(
            outcome(&run(&DIP, Outlook::Improving, json, 99)),
            (StopReason::Iterations, 6, 6.0)
        );
    }
}

#[test]
fn stopping_and_the_time_limit_return_the_best_model_so_far() {
    let stopped = run(&DIP, Outlook::Improving, json!({ "validation": 0.5 }), 3);
    assert_eq!(outcome(&stopped), (StopReason::Stopped, 3, 1.0));
    let late = run(&DIP, Outlook::Improving, json!({ "timeLimit": 1e-12 }), 99);
    assert_eq!(outcome(&late), (StopReason::TimeLimit, 1, 4.0));
}

#[test]
fn a_step_that_outlasts_the_time_limit_is_dropped() {
    let fit = run(&DIP, Outlook::Improving, json!({ "iterations": 7, "timeLimit": 1 }), 99);
    assert_eq!(fit.stop_reason, StopReason::TimeLimit);
    assert_eq!(fit.scorer.base[0], DIP[fit.history.len() - 1]);
}

#[test]
fn a_run_that_is_overdue_before_its_first_iteration_gives_the_constant() {
    let rows =
        table(&lines("a,shop,y", 40, |row| format!("{},s{},{}", row % 7, row % 3, row % 2 * 3)));
    let control = Control::new(&|| false, &|_| {});
    std::thread::sleep(Duration::from_millis(650));
    for algorithm in ["auto", "gbdt", "cd"] {
        let json =
            json!({ "target": "y", "algorithm": algorithm, "loss": "squared", "timeLimit": 0.01 });
        let options = &options(json);
        let request =
            Request { table: Held::Borrowed(&rows), options, validation: None, init: None };
        let saved = finish(crate::train::run(request, &control)).unwrap().save().unwrap();
        let model = Model::load(&saved).unwrap();
        assert_eq!((model.stop_reason(), model.record.objective), (StopReason::TimeLimit, 1.125));
        assert!(message(model.warnings(), WarningCode::Unfinished).contains("a constant"));
        assert_eq!(model.predict(&rows).unwrap().values, [1.5; 40]);
    }
}

#[test]
fn auto_that_is_overdue_after_a_member_keeps_that_member() {
    let rows = table(&shops(0..100));
    let options = options(json!({ "target": "y", "seed": 1 }));
    let (stopped, asked) = (Cell::new(false), Cell::new(0));
    // Time passes once every phase has had the chance to see the request.
    let stop = || {
        asked.set(asked.get() + u32::from(stopped.get()));
        if asked.get() == 2 {
            std::thread::sleep(Duration::from_millis(900));
        }
        stopped.get()
    };
    let report = |_: &Progress| stopped.set(true);
    let model = Training::new(&rows, &options).on_progress(&report).stop_when(&stop).run().unwrap();
    assert!(message(model.warnings(), WarningCode::Unfinished).contains("one member"));
    let (members, held_out) = (&model.report().unwrap().members, model.held_out().unwrap());
    assert_eq!((members[0].weight, members[0].loss), (1.0, held_out.loss));
    assert!(Model::load(&model.save().unwrap()).is_ok() && !model.scorer.terms.is_empty());
}

#[test]
fn converged_is_said_only_of_the_model_that_is_returned() {
    assert_eq!(run(&DIP, Outlook::Converged, json!({}), 99).stop_reason, StopReason::Converged);
    let earlier = run(&DIP, Outlook::Converged, json!({ "validation": 0.5 }), 99);
    assert_eq!(outcome(&earlier), (StopReason::EarlyStopping, 6, 1.0));
}

#[test]
fn divergence_ends_with_the_last_finite_model_and_a_warning() {
    let fit = run(&[2.0, 9.0, f64::INFINITY, 1.0], Outlook::Improving, json!({}), 99);
    assert_eq!(outcome(&fit), (StopReason::Iterations, 2, 9.0));
    assert_eq!(fit.warnings[0].code, WarningCode::Diverged);
}

#[test]
fn trees_let_go_of_the_table_unless_they_validate_on_it() {
    for (given, is_held) in [
        (json!({ "algorithm": "gbdt", "iterations": 1 }), false),
        (json!({ "algorithm": "gbdt", "iterations": 1, "validation": 0.2 }), true),
    ] {
        let values: Vec<f64> = (0..100).map(f64::from).collect();
        let carried = Carried { labels: Some(values.clone()), ..Carried::default() };
        let table = Arc::new(Table::from_dense(&values, 1, carried).unwrap());
        let (watched, held) = (Arc::downgrade(&table), Cell::new(None));
        let report = |_: &Progress| held.set(Some(watched.strong_count() > 0));
        let options = &options(given);
        let request = Request { table: Held::Shared(table), options, validation: None, init: None };
        finish(crate::train::run(request, &Control::new(&|| false, &report))).unwrap();
        assert_eq!(held.get(), Some(is_held));
    }
}
