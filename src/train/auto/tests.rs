use super::blend::{Blender, merge};
use super::statistics::{Rule, Statistics};
use crate::features::{FeatureKind, Frame};
use crate::learner::{Examples, Problem};
use crate::loss::{BuiltinLoss, Targets};
use crate::model::{Linear, Scorer};
use crate::num::{SparseMatrix, mix};
use crate::table::Numbers;
use crate::task::finish;
use crate::testing::{assert_near, options};
use crate::train::Control;
use crate::train::driver::solve;

const RULE: Rule = Rule { fewest: 5, keep: 0, prior: 5.0 };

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
    let (_, view) = finish(Statistics::fit(examples, &BuiltinLoss::Logistic, RULE, 1)).unwrap();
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
    let (statistics, training) = finish(Statistics::fit(examples, &loss, RULE, 1)).unwrap();
    let view = finish(statistics.view(&frame)).unwrap();
    for algorithm in ["gbdt", "cg"] {
        let problem = Problem {
            training: Examples { frame: &training, targets: &targets },
            validation: None,
            loss,
            options: &options(serde_json::json!({"algorithm": algorithm, "iterations": 10})),
            init: None,
            earlier_iterations: 0,
        };
        let scorer = finish(solve(problem, &Control::new(&|| false, &|_| {}))).unwrap().scorer;
        let expected = finish(scorer.scores(&view, None)).unwrap();
        let restored = finish(statistics.restore(scorer)).unwrap();
        let found = finish(restored.scores(&frame, None)).unwrap();
        found.into_iter().zip(expected).for_each(|(a, b)| assert_near(a, b, 1e-12));
    }
}

#[test]
fn weights_cancel_opposite_errors_and_pass_over_a_bad_member() {
    let targets = Targets { labels: vec![0.0; 8], ..Targets::default() };
    let members: [&[f64]; 3] = [&[1.0; 8], &[50.0; 8], &[-3.0; 8]];
    let blender = Blender { loss: BuiltinLoss::Squared, targets: &targets, members: &members };
    assert_eq!(finish(blender.weights()).unwrap(), [0.75, 0.0, 0.25]);
}

#[test]
fn merged_linear_models_keep_their_own_stand_ins_for_missing_numbers() {
    let line = |mean: f64, slope: f64| Scorer {
        linear: Some(Linear { means: vec![mean], weights: vec![slope, 0.0] }),
        ..Scorer::constant(vec![1.0])
    };
    let columns = [(FeatureKind::Number, Numbers::Double(vec![10.0, f64::NAN]))];
    let merged = merge(vec![(line(2.0, 4.0), 0.5), (line(6.0, 8.0), 0.5)], &[FeatureKind::Number]);
    assert_eq!(finish(merged.scores(&Frame::of(&columns, None, 2), None)).unwrap(), [61.0, 29.0]);
}
