use super::blend::{Blend, Blender};
use super::candidate::Candidate;
use super::cost::Shape;
use super::folds::Resampling;
use super::members::Role;
use super::portfolio::Portfolio;
use super::report::Summary;
use super::statistics::{Categories, Statistics};
use crate::error::{Error, ErrorCode};
use crate::features::{FeatureKind, Frame};
use crate::learner::{Examples, Problem};
use crate::limits;
use crate::linear::Solver;
use crate::loss::{BuiltinLoss, Targets};
use crate::model::{Scorer, StopReason};
use crate::num::{SparseMatrix, mix};
use crate::table::Numbers;
use crate::task::finish;
use crate::testing::{assert_near, options};
use crate::train::Control;
use crate::train::driver::drive;
use crate::trees::{Binned, Booster, Settings};

fn codes(rows: usize, stream: u64, levels: u64) -> Vec<f64> {
    (0..rows as u64).map(|row| (mix(stream, row) % levels) as f64).collect()
}

#[test]
fn a_row_has_no_say_in_its_own_statistic() {
    let columns = [(
        FeatureKind::Category { levels: 100 },
        Numbers::Double((0..100).map(f64::from).collect()),
    )];
    let targets = Targets { labels: codes(100, 1, 2), ..Targets::default() };
    let examples = Examples { frame: &Frame::of(&columns, None, 100), targets: &targets };
    let (_, view) =
        finish(Statistics::fit(examples, &BuiltinLoss::Logistic, Categories::Statistics, 1))
            .unwrap();
    assert_eq!(view.kinds(), [FeatureKind::Number]);
    assert!((0..100).all(|row| view.value(0, row) == 0.0));
}

#[test]
fn what_is_learned_on_statistics_scores_the_same_on_levels() {
    let (rows, loss) = (300, BuiltinLoss::Softmax { classes: 3 });
    let mut shops = codes(rows, 1, 30);
    let labels =
        shops.iter().zip(codes(rows, 2, 2)).map(|(shop, luck)| (shop + luck) % 3.0).collect();
    shops.iter_mut().step_by(9).for_each(|shop| *shop = f64::NAN);
    let columns = [
        (FeatureKind::Category { levels: 30 }, Numbers::Double(shops)),
        (FeatureKind::Number, Numbers::Double(codes(rows, 3, 50))),
    ];
    let mut sparse = SparseMatrix::new(2);
    codes(rows, 2, 2).iter().for_each(|&luck| sparse.push_row(&[luck as u32], &[1.0]).unwrap());
    let (frame, targets) =
        (Frame::of(&columns, Some(sparse), rows), Targets { labels, ..Targets::default() });
    let examples = Examples { frame: &frame, targets: &targets };
    let (statistics, training) =
        finish(Statistics::fit(examples, &loss, Categories::Both, 1)).unwrap();
    let view = finish(statistics.view(&frame)).unwrap();
    for algorithm in ["gbdt", "cg"] {
        let problem = Problem {
            training: Examples { frame: &training, targets: &targets },
            validation: None,
            loss,
            options: &options(serde_json::json!({"algorithm": algorithm, "iterations": 10})),
            init: None,
            remembered: 0.0,
            earlier_iterations: 0,
        };
        let control = Control::new(&|| false, &|_| {});
        let fit = finish(async {
            if algorithm == "cg" {
                return drive(Solver::new(problem).await?, problem.into(), &control).await;
            }
            let binned = Binned::new(problem, Settings::new(&problem)?).await?;
            drive(Booster::new(binned, &targets).await?, problem.into(), &control).await
        });
        let scorer = fit.unwrap().scorer;
        let expected = finish(scorer.scores(&view, None)).unwrap();
        let restored = finish(statistics.restore(scorer)).unwrap();
        let found = finish(restored.scores(&frame, None)).unwrap();
        found.into_iter().zip(expected).for_each(|(a, b)| assert_near(a, b, 1e-12));
    }
}

#[test]
fn the_blend_cancels_opposite_errors_and_scales_up_members_that_stopped_early() {
    let targets = Targets { labels: vec![15.0, 5.0, 15.0, 5.0], ..Targets::default() };
    let members: [&[f64]; 3] = [&[15.0, 7.0, 13.0, 5.0], &[50.0; 4], &[11.0, 3.0, 17.0, 9.0]];
    let blender = Blender {
        loss: BuiltinLoss::Squared,
        constant: &[10.0],
        targets: &targets,
        members: &members,
    };
    let Blend { weights, scale, .. } = finish(blender.blend()).unwrap();
    assert_eq!(weights, [0.75, 0.0, 0.25]);
    assert_near(scale, 5.0 / 4.0, 0.011);
}

#[test]
fn a_member_that_meets_a_limit_is_left_out_unless_it_is_the_only_one() {
    let too_large = || Err(limits::exceeded("The model file", 9, "bytes", "Use less."));
    let trained = Candidate {
        l2: None,
        name: "some trees",
        role: Role::Pilot,
        scorer: Scorer::constant(vec![0.0]),
        scores: Vec::new(),
        loss: 0.0,
        separates_classes: false,
        iterations: 1,
        cost: 0.0,
        stop_reason: StopReason::Iterations,
        warnings: Vec::new(),
    };
    let mut portfolio = Portfolio::default();
    portfolio.add("some trees", Ok(trained)).unwrap();
    portfolio.add("a linear model", too_large()).unwrap();
    assert!(portfolio.add("others", Err(Error::new(ErrorCode::InvalidOption, "No."))).is_err());
    let Portfolio { tried, failed, .. } = portfolio.finish().unwrap();
    let summary = Summary {
        rows: 9,
        resampling: Resampling::Holdout,
        why_no_trees: None,
        members: &[],
        failed: &failed,
        was_over_budget: false,
        was_cut_short: false,
    };
    assert_eq!(tried.len(), 1);
    assert!(summary.text().contains("a linear model. The model file has more than 9 bytes"));

    let mut alone = Portfolio::default();
    alone.add("a linear model", too_large()).unwrap();
    assert_eq!(alone.finish().err().map(|error| error.code()), Some(ErrorCode::Limit));
}

#[test]
fn levels_and_classes_add_to_the_cost_and_only_more_data_to_the_budget() {
    let shape = |rows: usize, kind: FeatureKind, classes: usize| {
        let columns = [(kind, Numbers::Double(vec![0.0; rows]))];
        let loss =
            if classes > 1 { BuiltinLoss::Softmax { classes } } else { BuiltinLoss::Squared };
        Shape::of(&Frame::of(&columns, None, rows), &loss).unwrap()
    };
    let round = |shape: &Shape| shape.round(16, Categories::Levels);
    let plain = shape(20_000, FeatureKind::Number, 1);
    let levels = shape(20_000, FeatureKind::Category { levels: 5000 }, 1);
    assert!(round(&levels) > 2.0 * round(&plain));
    assert_eq!(levels.budget(), plain.budget());
    assert!(shape(60_000, FeatureKind::Number, 1).budget() > 2.0 * plain.budget());

    let [few, many] = [2, 1000].map(|classes| shape(2000, FeatureKind::Number, classes));
    assert_eq!(round(&many), 500.0 * round(&few));
    assert_eq!(many.budget(), few.budget());
    assert!(many.fold_models() < few.fold_models());
}
