//! A model's scores of its held-out rows, from which thresholds and intervals are learned.

use crate::error::Result;
use crate::features::Frame;
use crate::learner::Examples;
use crate::loss::{BuiltinLoss, Targets};
use crate::num::{memory, mix};

/// The most rows that intervals learn from, and the most of their values that are copied.
const MOST_ROWS: usize = 20_000;
const MOST_VALUES: usize = 1 << 20;

/// Of two classes all the rows, and of numbers a sample of those with weight.
pub struct Unseen {
    pub targets: Targets,
    /// Row-major, with the offsets and within the bounds.
    pub scores: Vec<f64>,
    /// Of numbers, where the features are dense and not too many.
    pub frame: Option<Frame<'static>>,
}

impl Unseen {
    /// `None` for more than two classes, which have neither.
    pub async fn new(
        Examples { frame, targets }: Examples<'_>,
        scores: Vec<f64>,
        loss: &BuiltinLoss,
    ) -> Result<Option<Self>> {
        if let Some(classes) = loss.classes() {
            return Ok((classes == 2).then(|| Self {
                targets: targets.clone(),
                scores,
                frame: None,
            }));
        }
        let mut rows = memory::collect(0..targets.rows() as u32)?;
        rows.retain(|&row| targets.weight(row as usize) > 0.0);
        if rows.len() > MOST_ROWS {
            // One row from each stretch, at a place that varies, so that no period can bias them.
            let stretches = rows.chunks_exact(rows.len().div_ceil(MOST_ROWS));
            let draw = |all: &[u32]| all[(mix(0, all[0].into()) % all.len() as u64) as usize];
            rows = stretches.map(draw).collect();
        }
        let is_small = frame.sparse().is_none() && frame.features() <= MOST_VALUES / rows.len();
        Ok(Some(Self {
            targets: targets.subset(&rows)?,
            scores: rows.iter().map(|&row| scores[row as usize]).collect(),
            frame: if is_small { Some(frame.copy_of(&rows).await?) } else { None },
        }))
    }
}
