//! Goes on with new rows from a model that has trees, or is to get them.

use super::start::Start;
use crate::error::Result;
use crate::learner::Problem;
use crate::linear;
use crate::model::{Scorer, SeenRows, Summary, Tree};
use crate::options::{Algorithm, TrainOptions};
use crate::train::Control;
use crate::train::driver::{Fit, RunSettings, drive};
use crate::trees::{self, Novelty};

const LEAST_SHARE: f64 = 0.05;

/// Updates the linear term, then the trees that there are, and then grows new ones.
pub async fn update_trees(
    problem: Problem<'_>,
    start: &Start,
    all: &mut SeenRows,
    settings: RunSettings<'_>,
    control: &Control<'_>,
) -> Result<Fit> {
    let Problem { training: batch, loss, .. } = problem;
    // Refuses a loss or options that trees cannot train, before any work.
    trees::Settings::new(&problem)?;
    let mut scorer = start.scorer.clone();
    if !loss.is_smooth() {
        all.loss += start.share * (batch.mean_loss(&scorer, &loss).await? - all.loss);
    }
    let mut to_refit: fn(&Tree) -> bool = |_| true;
    if let Some(evidence) = start.scorer.linear().and_then(|linear| linear.evidence.as_ref()) {
        // A linear term has a weight for each new level or word, but would bend to reach a range.
        let is_range = |(_, novelty): &&(usize, Novelty)| matches!(novelty, Novelty::Outside(_));
        let ranges: Vec<_> = start.novelties.iter().filter(is_range).cloned().collect();
        trees::add_stumps(&mut scorer, batch, loss, &ranges).await?;
        trees::refit(&mut scorer, batch, loss, all, trees::is_stump).await?;
        to_refit = |tree| !trees::is_stump(tree);
        let problem = Problem { init: Some(&scorer), ..problem };
        scorer = update_linear(problem, &evidence.summary, all.linear_share, control).await?;
    } else {
        trees::add_stumps(&mut scorer, batch, loss, &start.novelties).await?;
    }
    for &class in &start.new_classes {
        trees::add_class(&mut scorer, batch, class, all).await?;
    }
    trees::refit(&mut scorer, batch, loss, all, to_refit).await?;
    let learner = trees::Incremental::new(Problem { init: Some(&scorer), ..problem }, all).await?;
    drive(learner, settings, control).await
}

/// Updates a linear term that has this `share` of a blend, under the penalty that it had.
async fn update_linear(
    problem: Problem<'_>,
    earlier: &Summary,
    share: f64,
    control: &Control<'_>,
) -> Result<Scorer> {
    let options = &TrainOptions {
        algorithm: Some(Algorithm::Cd),
        l1: Some(earlier.l1).filter(|&l1| l1 > 0.0),
        standardize: Some(earlier.standardize),
        intercept: problem.options.intercept,
        time_limit: problem.options.time_limit,
        ..TrainOptions::default()
    };
    let problem = Problem { options, validation: None, ..problem };
    // A blend takes only its share of the step that a linear model would make by itself. So for
    // the step the earlier rows count more often, and with them the penalty that balances them.
    let damped = Problem {
        options: &TrainOptions { l2: Some(earlier.l2), ..options.clone() },
        remembered: problem.remembered / share.clamp(LEAST_SHARE, 1.0),
        ..problem
    };
    let (solver, quiet) = (linear::Incremental::new(damped).await?, control.reporting_to(&|_| {}));
    let mut scorer = drive(solver, damped.into(), &quiet).await?.scorer;
    linear::remember(&problem, &mut scorer, None, None).await?;
    Ok(scorer)
}
