//! Decides what each column holds once all its cells are in, and converts them.
//!
//! Every column is surveyed first, so that one whose own cells leave the decimal mark or the date
//! order open can follow the others.

mod dates;
mod locale;
mod lookalikes;
mod numbers;
mod survey;
mod words;

use std::pin::Pin;
use std::task::Poll;

use locale::Locale;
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
pub async fn infer(
    drafts: Vec<Draft>,
    source: &Source<'_>,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Column>> {
    let rows = drafts.first().map_or(0, |draft| draft.cells.len());
    let mut surveys: Vec<Option<Survey>> = drafts.iter().map(|_| None).collect();
    let mut tasks = drafts.iter().zip(&mut surveys).map(|(draft, slot)| -> Task {
        Box::pin(async move { Survey::of(draft, source).await.map(|survey| *slot = Some(survey)) })
    });
    together(&mut tasks, rows).await?;
    let surveys: Vec<Survey> = surveys.into_iter().flatten().collect();
    let locale = &Locale::of(&surveys);

    let mut settled: Vec<Option<Settled>> = drafts.iter().map(|_| None).collect();
    let mut tasks =
        drafts.into_iter().zip(surveys).zip(&mut settled).map(|((draft, survey), slot)| -> Task {
            Box::pin(async move {
                convert(draft, survey, locale, source).await.map(|done| *slot = Some(done))
            })
        });
    together(&mut tasks, rows).await?;
    drop(tasks);
    let (columns, found): (_, Vec<_>) = settled.into_iter().flatten().unzip();
    warnings.extend(places::abridge(found.into_iter().flatten().collect()));
    Ok(columns)
}

async fn convert(
    mut draft: Draft,
    mut survey: Survey,
    locale: &Locale,
    source: &Source<'_>,
) -> Result<Settled> {
    draft.spec.kind = survey.kind;
    if survey.kind != ColumnType::Date {
        draft.spec.date_order = None;
    }
    let (needed, doubt) = (draft.typing != Typing::Unneeded, survey.doubt.take());
    let (column, mut warnings) = match survey.kind {
        ColumnType::Number => numbers::convert(draft, survey, locale, source).await?,
        ColumnType::Date => dates::convert(draft, survey, locale, source).await?,
        ColumnType::Category | ColumnType::Text => words::convert(draft, locale).await?,
    };
    warnings.extend(doubt);
    warnings.retain(|_| needed);
    Ok((column, warnings))
}

type Task<'a> = Pin<Box<dyn Future<Output = Result<()>> + Send + 'a>>;

/// Runs a task for each column on all threads, a few pages at a time. Only a few are under way at
/// once, since each holds its column twice.
async fn together<'a>(tasks: &mut dyn Iterator<Item = Task<'a>>, rows: usize) -> Result<()> {
    const STEPS_A_ROUND: usize = 4;
    let at_once = (3 * parallel::threads()).max((1 << 16) / (rows + 200));
    let mut running = Vec::new();
    loop {
        while running.len() < at_once
            && let Some(task) = tasks.next()
        {
            running.push((task, Poll::Pending));
        }
        if running.is_empty() {
            return Ok(());
        }
        parallel::for_each(running.iter_mut(), |(task, state)| {
            for _ in 0..STEPS_A_ROUND {
                if state.is_pending() {
                    *state = task::resume(task.as_mut());
                }
            }
        });
        for (_, state) in &running {
            if let Poll::Ready(Err(error)) = state {
                return Err(error.clone());
            }
        }
        running.retain(|(_, state)| state.is_pending());
        pause().await;
    }
}

/// Pauses now and then in a loop over a column's forms or levels.
async fn pace(index: usize) {
    if index % 8192 == 8191 {
        pause().await;
    }
}
