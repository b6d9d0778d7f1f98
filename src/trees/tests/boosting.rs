//! Whole runs: what they report, and what must not change their bits.

use super::*;

#[test]
fn every_loss_learns_and_reports_the_scores_that_its_model_gives() {
    for loss in LOSSES {
        let (mut data, held_out) = (Data::mixed(5000, loss, 1), Data::mixed(1500, loss, 2));
        data.targets.weights = Some(draws(5000, 3).iter().map(|u| (u * 8.0).floor()).collect());
        for options in [
            json!({ "iterations": 12, "learningRate": 0.3, "rowSample": 0.8, "columnSample": 0.8 }),
            json!({ "iterations": 12, "learningRate": 0.3, "algorithm": "goss", "leaves": 12 }),
            json!({ "iterations": 2, "leaves": 400, "minLeafRows": 2, "l2": 1 }),
        ] {
            let extras = Extras { validation: Some(&held_out), ..Extras::default() };
            let outcome = data.train_with(options, extras).unwrap();
            assert_near(outcome.steps.last().unwrap().objective, outcome.loss(&data), 1e-12);
            assert_eq!(outcome.validation_scores, outcome.scores(&held_out));
            let constant = held_out.targets.best_constant(&loss).repeat(1500);
            assert!(outcome.loss(&held_out) < held_out.targets.mean_loss(&loss, &constant));
            assert_eq!(outcome.warnings, []);
        }
    }
}

#[cfg(feature = "threads")]
#[test]
fn any_number_of_threads_gives_the_same_bits() {
    for (loss, algorithm) in [(LOSSES[1], "gbdt"), (LOSSES[2], "goss"), (LOSSES[5], "goss")] {
        let data = Data::mixed(20_000, loss, 4);
        let options = json!({ "iterations": 4, "learningRate": 0.5, "algorithm": algorithm });
        let run = |threads: usize| {
            let outcome =
                crate::num::parallel::with_threads(threads, || data.train(options.clone()));
            (outcome.trees().to_vec(), outcome.steps[3].objective)
        };
        let alone = run(1);
        assert!([2, 3, 16].into_iter().all(|threads| run(threads) == alone));
    }
}
