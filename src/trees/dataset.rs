//! All that boosting takes from a problem's frames.

use super::binning::{BinMatrix, Columns, FeatureValues};
use super::settings::Settings;
use super::validation::Validation;
use crate::error::Result;
use crate::learner::{Examples, Problem};
use crate::loss::{BuiltinLoss, Loss};
use crate::model::Scorer;

/// It borrows nothing, so the table can be freed before boosting takes its own memory.
pub struct Binned {
    pub(super) loss: BuiltinLoss,
    pub(super) settings: Settings,
    pub(super) columns: Columns,
    pub(super) bins: BinMatrix,
    /// The model that boosting starts from, and how many rounds went into it.
    pub(super) start: Scorer,
    pub(super) rounds: u32,
    /// Its scores, unless it is a constant, whose scores can wait until the table is freed.
    pub(super) scores: Option<Vec<f64>>,
    pub(super) validation: Option<Validation>,
}

impl Binned {
    pub async fn new(problem: Problem<'_>, settings: Settings) -> Result<Self> {
        let Problem { training: Examples { frame, targets }, loss, .. } = problem;
        let source = FeatureValues::new(frame, settings.min_leaf_rows).await?;
        let columns = Columns::fit(&source, targets, &settings).await?;
        let bins = BinMatrix::new(&source, &columns, loss.scores()).await?;
        drop(source);
        let (start, scores) = match problem.init {
            Some(init) => {
                (init.clone(), Some(init.scores(frame, targets.offsets.as_deref()).await?))
            }
            None => (Scorer::constant(targets.best_constant(&loss).await?), None),
        };
        let validation = match problem.validation {
            Some(rows) => Some(Validation::new(rows, &columns, &start, settings.leaves).await?),
            None => None,
        };
        let rounds = problem.earlier_iterations;
        Ok(Self { loss, settings, columns, bins, start, rounds, scores, validation })
    }
}
