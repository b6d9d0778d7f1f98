//! Drafts to typed columns, in two stages: `infer` gives a column its spec, unless a model has, and
//! `convert` gives its cells their values.

use std::task::Poll;

use super::convert;
use super::draft::{Draft, Typing};
use super::infer::{self, Locale, Survey};
use super::places;
use crate::error::{Result, Warning};
use crate::num::parallel;
use crate::options::{ColumnType, ReadOptions};
use crate::table::{Column, Overrides, Places, Values};
use crate::task::{self, pause};

/// What is known about the source as a whole.
pub struct Context<'a> {
    pub options: &'a ReadOptions,
    pub places: &'a Places,
    pub delimiter: Option<u8>,
}

/// Turns drafts of equal length into typed columns.
pub async fn finish(
    mut drafts: Vec<Draft>,
    context: &Context<'_>,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Column>> {
    let rows = drafts.first().map_or(0, |draft| draft.cells.len());
    let surveys = together(drafts.iter_mut().map(|draft| survey(draft, context)), rows).await?;
    let shown: Vec<Locale> = surveys.iter().flatten().map(Survey::locale).collect();
    let locale = Locale::of(&shown, context.delimiter);

    let tasks = drafts.into_iter().zip(surveys);
    let tasks = tasks.map(|(draft, survey)| column(draft, survey, &locale, context));
    let (columns, found): (_, Vec<_>) = together(tasks, rows).await?.into_iter().unzip();
    warnings.extend(places::abridge(found.into_iter().flatten().collect()));
    Ok(columns)
}

/// Tallies a column's cells, and surveys them unless the model knows the column.
async fn survey(draft: &mut Draft, context: &Context<'_>) -> Result<Option<Survey>> {
    if draft.typing == Typing::Model {
        if draft.spec.kind == ColumnType::Number {
            draft.cells.tally().await?;
        }
        return Ok(None);
    }
    let survey = Survey::of(draft, context.places).await?;
    if survey.found_words() {
        draft.cells.forget_tallies();
    }
    Ok(Some(survey))
}

async fn column(
    mut draft: Draft,
    survey: Option<Survey>,
    locale: &Locale,
    &Context { options, places, .. }: &Context<'_>,
) -> Result<(Column, Vec<Warning>)> {
    let infers = survey.is_some();
    let mut warnings = Vec::new();
    warnings.extend(survey.and_then(|survey| survey.decide(&mut draft, options, locale, places)));
    let Draft { mut spec, typing, cells, .. } = draft;
    let mut column = if spec.holds_words() {
        let cells = cells.spell_out().await?;
        if infers {
            infer::words::decide(&mut spec, &cells, typing, locale);
        }
        convert::column::of_words(spec, cells).await?
    } else {
        convert::column::of_numbers(spec, &cells, places, &mut warnings).await?
    };
    if let (Values::Words(words), ColumnType::Category, true) =
        (&column.values, column.spec.kind, infers)
    {
        warnings.extend(infer::lookalikes::warning(&column.spec.name, words));
    }
    column.losses.overrides = Overrides::from(options);
    warnings.retain(|_| typing != Typing::Unneeded);
    Ok((column, warnings))
}

/// Runs a task for each column on all threads, a few pages at a time. Only a few are under way at
/// once, since each holds its column twice.
async fn together<T: Send, F: Future<Output = Result<T>> + Send>(
    tasks: impl ExactSizeIterator<Item = F>,
    rows: usize,
) -> Result<Vec<T>> {
    let at_once = (3 * parallel::threads()).max((1 << 16) / (rows + 200));
    let mut results: Vec<Option<T>> = (0..tasks.len()).map(|_| None).collect();
    let mut tasks = tasks.enumerate();
    let mut running = Vec::new();
    loop {
        let more = tasks.by_ref().take(at_once - running.len());
        running.extend(more.map(|(position, task)| (position, Box::pin(task), Poll::Pending)));
        if running.is_empty() {
            return Ok(results.into_iter().flatten().collect());
        }
        parallel::for_each(running.iter_mut(), |(_, task, state)| {
            *state = task::resume(task.as_mut())
        });
        for (position, _, state) in running.extract_if(.., |(.., state)| state.is_ready()) {
            if let Poll::Ready(result) = state {
                results[position] = Some(result?);
            }
        }
        pause().await;
    }
}
