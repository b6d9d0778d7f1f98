//! Dates for the sample of held-out rows, so that predictions can be seen over time.

use super::job::Job;
use crate::error::Result;
use crate::loss::Targets;
use crate::metrics::{self, Metrics};
use crate::num::memory;
use crate::table::{Times, Values};

/// The date of each validation row or, without those, of each training row.
pub struct Timeline {
    column: String,
    times: Vec<f64>,
}

impl Timeline {
    /// By the date that the job splits by, or else the first that it learns from. Classes have none.
    pub fn of(job: &Job<'_>) -> Result<Option<Self>> {
        let candidates = job.indices.time.iter().chain(&job.indices.features);
        let date = candidates.map(|&column| &job.table.columns()[column].spec).find(|spec| {
            spec.times().is_some_and(|times| !matches!(times, Times::OfDay | Times::Yearless))
        });
        let Some(date) = date.filter(|_| job.classes.is_empty()) else { return Ok(None) };
        let (table, labelled) = match &job.validation {
            Some((table, labelled)) => (table, labelled),
            None => (&job.table, &job.labelled),
        };
        let column = table.columns().iter().find(|column| column.spec.name == date.name);
        let Some(Values::Numbers(seconds)) = column.map(|column| &column.values) else {
            return Ok(None);
        };
        let times = memory::collect(labelled.rows.iter().map(|&row| seconds.get(row as usize)))?;
        Ok(Some(Self { column: date.name.clone(), times }))
    }

    /// Dates the residuals of the rows `scored`, each of which lies at `position` among its own.
    pub fn mark(self, metrics: &mut Metrics, scored: &Targets, position: &dyn Fn(usize) -> usize) {
        let Some(residuals) = &mut metrics.residuals else { return };
        for (residual, row) in residuals.iter_mut().zip(metrics::sampled(scored)) {
            residual.time = Some(self.times[position(row)]).filter(|time| time.is_finite());
        }
        metrics.time_column = Some(self.column);
    }
}
