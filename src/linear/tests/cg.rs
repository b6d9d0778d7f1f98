//! Conjugate gradient against a plain transcription, and its traps.

use serde_json::json;

use super::assert_all_near;
use super::case::{Case, weights_of};
use super::naive::{dot, plus};
use crate::loss::BuiltinLoss::{Logistic, Poisson, Squared};
use crate::testing::{assert_near, lines, trained};

/// Divides a gradient by the Hessian's diagonal, for columns that are centred under that Hessian.
fn precondition(hessian: &[Vec<f64>], gradient: &[f64]) -> Vec<f64> {
    let last = gradient.len() - 1;
    let mut scaled = vec![0.0; last + 1];
    scaled[last] = gradient[last] / hessian[last][last];
    for at in 0..last {
        let centre = hessian[last][at] / hessian[last][last];
        let diagonal = hessian[at][at] - centre * hessian[last][at];
        scaled[at] = (gradient[at] - centre * gradient[last]) / diagonal;
        scaled[last] -= centre * scaled[at];
    }
    scaled
}

/// The weights after each iteration, and how many steps were halved.
fn plain(case: &Case, iterations: u32) -> (Vec<Vec<f64>>, u32) {
    let mut weights = weights_of(&case.train(&json!({ "algorithm": "cd", "l1": 1e9 })));
    let (mut direction, mut old_gradient) = (vec![0.0; weights.len()], vec![0.0; weights.len()]);
    let (mut old_size, mut basis, mut halvings, mut path) = (f64::INFINITY, vec![], 0, vec![]);
    for iteration in 0..iterations {
        let (gradient, hessian) = (case.violations(&weights), case.ridge_hessian(&weights));
        if [0, 2, 8].contains(&iteration) {
            basis = hessian.clone();
        }
        let scaled = precondition(&basis, &gradient);
        let beta = (dot(&scaled, &plus(&gradient, -1.0, &old_gradient)) / old_size).max(0.0);
        old_size = dot(&scaled, &gradient);
        let beta = if beta * dot(&gradient, &direction) < old_size { beta } else { 0.0 };
        direction = direction.iter().zip(&scaled).map(|(old, new)| beta * old - new).collect();
        let bent: Vec<f64> = hessian.iter().map(|line| dot(line, &direction)).collect();
        let mut step = -dot(&gradient, &direction) / dot(&direction, &bent);
        while case.objective(&plus(&weights, step, &direction)) > case.objective(&weights) {
            (step, halvings) = (step / 2.0, halvings + 1);
        }
        (weights, old_gradient) = (plus(&weights, step, &direction), gradient);
        path.push(weights.clone());
    }
    (path, halvings)
}

/// Returns how many steps were halved. Each iterate is a run of its own, so a last step that was
/// applied twice would show.
fn assert_follows_the_plain_path(case: &Case) -> u32 {
    let (path, halvings) = plain(case, 5);
    for (iterations, expected) in (1..).zip(path) {
        let options = json!({ "algorithm": "cg", "iterations": iterations, "tolerance": 0 });
        assert_all_near(&weights_of(&case.train(&options)), &expected, 1e-7);
    }
    halvings
}

#[test]
fn directions_steps_and_the_renewed_preconditioner_follow_the_maths() {
    for loss in [Squared, Logistic, Poisson] {
        // A penalty this large decides the step.
        for l2 in [1e-3, 1.0] {
            assert_follows_the_plain_path(&Case::new(loss, 80, 9).penalised(0.0, l2));
        }
    }
}

#[test]
fn a_rejected_step_is_halved_with_the_penalty_counted_and_leaves_no_trace() {
    let mut case = Case::new(Logistic, 60, 6).penalised(0.0, 2e-3);
    case.offsets = case.rows.iter().map(|row| -4.0 * f64::from(row[0] > 0.0)).collect();
    assert!(assert_follows_the_plain_path(&case) > 0);
}

#[test]
fn a_quadratic_is_solved_in_as_many_steps_as_it_has_weights_at_any_scale() {
    for scale in [1.0, 1e-9] {
        let mut case = Case::new(Squared, 60, 5);
        case.labels.iter_mut().chain(&mut case.offsets).for_each(|value| *value *= scale);
        let model = case.train(&json!({ "algorithm": "cg", "iterations": 5, "tolerance": 0 }));
        assert_near(model.objective() / case.objective(&case.ridge()), 1.0, 1e-12);
    }
}

#[test]
fn a_crossed_value_is_squared_in_the_preconditioner() {
    // No two rows share a feature, so the true diagonal gives the minimum in one step.
    let text = lines("7 |a x:10 |b x:30", 6, |row| match row % 2 {
        0 => format!("{row} |a x{row}:{} |b y{row}:3", row + 2),
        _ => format!("{row} |a x{row}:0.5 |b y{row}:{}", 20 * row),
    });
    let options = json!({
        "algorithm": "cg", "interactions": ["ab"], "intercept": false, "l2": 0, "iterations": 1
    });
    assert_near(trained(&text, options).objective(), 0.0, 1e-20);
}
