//! What splits must respect although no option says so: the order in time, and copied rows.

use crate::error::{Result, Warning, WarningCode};
use crate::options::{ColumnRef, Time};
use crate::train::job::Job;
use crate::train::split::{copies, ordering_date};
use crate::wording::quote;

/// Enough for the five folds of `auto`.
const FEWEST_STRETCHES: usize = 6;

/// Makes the date that the rows are in order of, if there is one, the job's `time`.
pub fn follow_time(job: &mut Job<'_>) -> Result<()> {
    // Groups usually span the whole time, so whoever names them has chosen how to split.
    if job.options.time.is_some() || job.options.group.is_some() {
        return Ok(());
    }
    let stretches = FEWEST_STRETCHES.max(job.folds.unwrap_or(0).saturating_add(1));
    let (rows, classes) = (&job.labelled.rows, job.splitter.classes.as_deref());
    let found = ordering_date(&job.table, &job.indices.features, rows, classes, stretches)?;
    let Some((column, times)) = found else { return Ok(()) };
    let name = job.table.columns()[column].spec.name.clone();
    let message = format!(
        "The rows are in order of {}, so splits hold out the latest rows, and the scores are \
         those to expect on later ones. If new rows will not be later, shuffle with `time: false`.",
        quote(&name)
    );
    let warning = Warning::new(WarningCode::TimeOrder, message);
    job.warnings.push(warning.in_column(&name).settled_by("time"));
    job.options.time = Some(Time::Column(ColumnRef::Name(name)));
    job.splitter.times = Some(times);
    Ok(())
}

/// Keeps rows that are equal in these columns and their label on one side of the job's splits.
pub async fn keep_copies_together(job: &mut Job<'_>, columns: &[usize]) -> Result<()> {
    // Rows of one time stay together anyway, and rows of different times are no copies.
    if job.splitter.times.is_some() {
        return Ok(());
    }
    let (rows, labels) = (&job.labelled.rows, &job.labelled.targets.labels);
    let Some(copies) = copies(&job.table, columns, rows, labels).await? else { return Ok(()) };
    let share = 100.0 * copies.repeats() as f64 / rows.len() as f64;
    let warning = |rest: &str| {
        let message = format!("About {share:.0}% of the rows are copies of others. {rest}");
        Warning::new(WarningCode::DuplicateRows, message)
    };
    job.warnings.push(if job.splitter.join(copies.firsts) {
        warning(
            "A row and its copies stay on one side of every split, so the scores hold for new rows, \
             but each copy still counts in training. Remove them if they are a mistake.",
        )
    } else {
        warning(
            "They link most groups, so splits follow `group` alone, and the scores may be better \
             than new rows will get. Remove them if they are a mistake.",
        )
        .settled_by("group")
    });
    Ok(())
}
