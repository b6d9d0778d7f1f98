//! Trees for a class that no earlier row had.
//!
//! A batch may hold that class alone, so the rows to tell it from are drawn from the marginals. With
//! the other scores held, softmax is the logistic loss of the class's score less the logarithm of
//! the sum of the others' exponentials.

use super::hessians::scale_hessians;
use super::marginals::{DrawnRows, with_drawn_rows};
use crate::error::Result;
use crate::features::Frame;
use crate::learner::{Examples, Learner, Problem};
use crate::loss::{BuiltinLoss, Targets};
use crate::model::{Scorer, SeenRows, Tree};
use crate::num::{Random, exp, ln};
use crate::options::{Algorithm, TrainOptions};
use crate::trees::{Binned, Booster, Settings};

const DRAWN_ROWS: usize = 1000;
const ROUNDS: usize = 60;

/// Gives a new class its trees. `all` counts the batch too, but for its marginals.
pub async fn add_class(
    scorer: &mut Scorer,
    Examples { frame, targets }: Examples<'_>,
    class: usize,
    all: &SeenRows,
) -> Result<()> {
    let Some(marginals) = &all.marginals else { return Ok(()) };
    let random = Random::new(all.fingerprint, class as u64);
    let DrawnRows { dense, sparse } = with_drawn_rows(frame, marginals, DRAWN_ROWS, random)?;
    let (batch, rows) = (targets.rows(), targets.rows() + DRAWN_ROWS);
    let frame = &Frame::of(&dense, sparse, rows);

    let scores = scorer.scores(frame, None).await?;
    let drawn_weight = (all.weight - targets.total_weight()).max(0.0) / DRAWN_ROWS as f64;
    let label = |row: usize| f64::from(row < batch && targets.labels[row] == class as f64);
    let weight = |row: usize| if row < batch { targets.weight(row) } else { drawn_weight };
    let targets = &Targets {
        labels: (0..rows).map(label).collect(),
        weights: Some((0..rows).map(|row| weight(row) / all.row_weight()).collect()),
        offsets: Some(scores.chunks(scorer.base.len()).map(|row| log_odds(row, class)).collect()),
    };
    let options = &TrainOptions {
        algorithm: Some(Algorithm::Gbdt),
        learning_rate: Some(0.2),
        leaves: Some(6),
        min_leaf_rows: Some(1),
        l2: Some(1.0),
        column_sample: Some(0.6),
        ..TrainOptions::default()
    };
    let problem = Problem {
        training: Examples { frame, targets },
        validation: None,
        loss: BuiltinLoss::Logistic,
        options,
        init: None,
        remembered: 0.0,
        earlier_iterations: 0,
    };
    // Thresholds drawn at random do not hug the few rows that there may be.
    let settings = Settings { random_thresholds: true, ..Settings::new(&problem)? };
    let mut booster = Booster::new(Binned::new(problem, settings).await?, targets).await?;
    for _ in 0..ROUNDS {
        booster.step().await?;
    }
    booster.keep();
    let (mut own, _) = booster.finish()?;
    scale_hessians(&mut own, targets.total_weight() / targets.rows_with_weight() as f64);
    scorer.base[class] += own.base[0];
    let own = own.edit_trees(std::mem::take).into_iter();
    scorer.edit_trees(|trees| trees.extend(own.map(|tree| Tree { score: class as u32, ..tree })));
    Ok(())
}

fn log_odds(scores: &[f64], class: usize) -> f64 {
    let others = || scores[..class].iter().chain(&scores[class + 1..]);
    let top = others().copied().fold(f64::MIN, f64::max);
    scores[class] - top - ln(others().map(|score| exp(score - top)).sum())
}
