//! Decides what each column holds once all its cells are in, and converts them.
//!
//! Every column is surveyed first, so that one whose own cells leave the decimal mark or the date
//! order open can follow the others.

mod dates;
mod habits;
mod lookalikes;
mod numbers;
mod survey;
pub mod totals;
mod words;

use std::pin::Pin;
use std::task::Poll;

use habits::Habits;
use survey::Survey;

use super::draft::{Draft, Typing};
use super::places::{self, Places};
use crate::error::{Result, Warning};
use crate::num::parallel;
use crate::options::{ColumnType, ReadOptions};
use crate::table::Column;
use crate::task::{self, pause};

/// What is known about the source as a whole.
pub struct Source<'a> {
    pub options: &'a ReadOptions,
    pub places: &'a Places,
    pub delimiter: Option<u8>,
}

/// A column and what there is to say about it.
type Settled = (Column, Vec<Warning>);

/// Turns drafts of equal length into typed columns.
pub async fn settle(
    drafts: Vec<Draft>,
    source: &Source<'_>,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Column>> {
    let rows = drafts.first().map_or(0, |draft| draft.cells.len());
    let surveys = together(drafts.iter().map(|draft| Survey::of(draft, source)), rows).await?;
    let habits = Habits::of(&surveys);
    let conversions = drafts
        .into_iter()
        .zip(surveys)
        .map(|(draft, survey)| convert(draft, survey, &habits, source));
    let (columns, found): (_, Vec<_>) = together(conversions, rows).await?.into_iter().unzip();
    warnings.extend(places::abridge(found.into_iter().flatten().collect()));
    Ok(columns)
}

async fn convert(
    mut draft: Draft,
    mut survey: Survey,
    habits: &Habits,
    source: &Source<'_>,
) -> Result<Settled> {
    draft.spec.kind = survey.kind;
    if survey.kind != ColumnType::Date {
        draft.spec.date_order = None;
    }
    let (needed, doubt) = (draft.typing != Typing::Unneeded, survey.doubt.take());
    let (column, mut warnings) = match survey.kind {
        ColumnType::Number => numbers::convert(draft, survey, habits, source).await?,
        ColumnType::Date => dates::convert(draft, survey, habits, source).await?,
        ColumnType::Category | ColumnType::Text => words::convert(draft, habits).await?,
    };
    warnings.extend(doubt);
    warnings.retain(|_| needed);
    Ok((column, warnings))
}

/// A task with its position and its state.
type Running<F> = (usize, Pin<Box<F>>, Poll<<F as Future>::Output>);

/// Runs a task for each column on all threads, a few pages at a time, and returns the results in
/// order. Only a few are under way at once, since each holds its column twice.
async fn together<T: Send, F: Future<Output = Result<T>> + Send>(
    mut tasks: impl Iterator<Item = F>,
    rows: usize,
) -> Result<Vec<T>> {
    const STEPS_A_ROUND: usize = 4;
    let at_once = (3 * parallel::threads()).max((1 << 16) / (rows + 200));
    let mut running: Vec<Running<F>> = Vec::new();
    let mut results: Vec<Option<T>> = Vec::new();
    loop {
        for task in tasks.by_ref().take(at_once - running.len()) {
            running.push((results.len(), Box::pin(task), Poll::Pending));
            results.push(None);
        }
        if running.is_empty() {
            return Ok(results.into_iter().flatten().collect());
        }
        parallel::for_each(running.iter_mut(), |(_, task, state)| {
            for _ in 0..STEPS_A_ROUND {
                if state.is_pending() {
                    *state = task::resume(task.as_mut());
                }
            }
        });
        for (index, _, state) in running.extract_if(.., |(_, _, state)| state.is_ready()) {
            if let Poll::Ready(result) = state {
                results[index] = Some(result?);
            }
        }
        pause().await;
    }
}

/// Pauses now and then in a loop over a column's forms or levels.
async fn pace(index: usize) {
    if index % 8192 == 8191 {
        pause().await;
    }
}
