//! Finds a totals row at the foot of a table.

use crate::error::{Result, Warning, WarningCode};
use crate::options::{ColumnType, Decimal};
use crate::read::cells::{Cells, form};
use crate::read::draft::Draft;
use crate::read::places::Places;
use crate::read::values::number;
use crate::read::values::word::{self, quote};
use crate::table::{Column, Values};
use crate::task::pause;

const LABELS: [&str; 18] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "subtotal",
    "overall",
    "all",
    "average",
    "mean",
    "summe",
    "gesamt",
    "totale",
    "totaal",
    "totalt",
    "summa",
    "итого",
    "合计",
    "合計",
];

/// Looks for a last row that is labelled as totals. If it adds up, it is taken out.
pub async fn take_labelled(drafts: &mut [Draft], places: &Places) -> Result<Option<Warning>> {
    let Some(last) = drafts[0].cells.len().checked_sub(1).filter(|&last| last >= 2) else {
        return Ok(None);
    };
    let filled = drafts.iter().map(|draft| (draft, draft.cells.text(last)));
    // The markers that a model keeps as values must not change which rows there are.
    let is_marker =
        |draft: &Draft, text: &str| draft.spec.missing.is_none() && word::marker(text).is_some();
    let filled = filled.filter(|(draft, text)| !text.is_empty() && !is_marker(draft, text));
    let (numbers, words): (Vec<_>, Vec<_>) = filled.partition(|(_, text)| number::is_number(text));
    let [(labelled, label)] = &words[..] else { return Ok(None) };
    if numbers.is_empty() || !is_label(label) || occurs_above(&labelled.cells, last).await? {
        return Ok(None);
    }
    let mut adds_up = false;
    for (draft, _) in numbers {
        adds_up = adds_up || last_is_sum(&draft.cells).await?;
    }
    let (place, label) = (places.name(last), quote(label));
    let warning = if adds_up {
        drafts.iter_mut().try_for_each(|draft| draft.cells.resize(last))?;
        let message = format!(
            "The last row ({place}, {label}) holds the totals of the others, and was left out. \
             Set `skipFooter` to 1 to confirm that, or to 0 to keep it."
        );
        Warning::new(WarningCode::SkippedRows, message)
    } else {
        kept_warning(&format!("{place}, {label}"))
    };
    Ok(Some(warning.settled_by("skipFooter")))
}

/// Warns of a last row that has no known label, but whose every number is the sum of those above.
pub async fn find_unlabelled(columns: &[Column], rows: usize, places: &Places) -> Option<Warning> {
    let last = rows.checked_sub(1).filter(|&last| last >= 3)?;
    let mut sums = 0;
    for column in columns.iter().filter(|column| column.spec.kind == ColumnType::Number) {
        let Values::Numbers(numbers) = &column.values else { continue };
        let (total, mut sum, mut terms) = (numbers.get(last), 0.0, 0);
        if total.is_nan() {
            continue;
        }
        for row in 0..last {
            let value = numbers.get(row);
            if value.abs() > 0.0 {
                (sum, terms) = (sum + value, terms + 1);
            }
            if row % (1 << 18) == 0 {
                pause().await;
            }
        }
        if (sum - total).abs() > 1e-9 * total.abs() {
            return None;
        }
        sums += usize::from(terms >= 3);
    }
    (sums > 0).then(|| kept_warning(&places.name(last)).settled_by("skipFooter"))
}

fn kept_warning(place: &str) -> Warning {
    let message = format!(
        "The last row ({place}) looks like totals, but is read as data. \
         Set `skipFooter` to 1 to leave it out, or to 0 to confirm that it is data."
    );
    Warning::new(WarningCode::Ambiguous, message)
}

fn is_label(text: &str) -> bool {
    let plain = text.trim_end_matches([':', ' ']).to_ascii_lowercase();
    LABELS.contains(&plain.as_str()) || plain == "Итого" || plain.starts_with("total ")
}

async fn occurs_above(cells: &Cells, last: usize) -> Result<bool> {
    let (label, mut count) = (cells.get(last), 0);
    cells
        .scan(|run| {
            count += run.cells().filter(|&cell| cell == label).count();
            Ok(())
        })
        .await?;
    Ok(count > 1)
}

/// Whether the last cell is the sum of the others, under either decimal mark and up to rounding.
async fn last_is_sum(cells: &Cells) -> Result<bool> {
    for mark in [Decimal::Point, Decimal::Comma] {
        let (mut sum, mut latest, mut buffer) = (0.0, 0.0, Vec::new());
        cells
            .scan(|run| {
                for cell in run.cells().filter(|&(form, _)| form != form::EMPTY) {
                    sum += latest;
                    latest = number::parse(cells.spell(cell, &mut buffer), mark)
                        .map_or(0.0, |n| n.value);
                }
                Ok(())
            })
            .await?;
        if latest != 0.0 && (sum - latest).abs() <= 2e-3 * latest.abs() {
            return Ok(true);
        }
    }
    Ok(false)
}
