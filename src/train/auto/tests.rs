use super::blend::{Blend, Blender};
use super::statistics::{Categories, Statistics};
use crate::features::{FeatureKind, Frame};
use crate::learner::{Examples, Problem};
use crate::linear::Solver;
use crate::loss::{BuiltinLoss, Targets};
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
