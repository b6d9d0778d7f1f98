//! Which rows make up the header, and what the columns are called.

use std::ops::Range;

use super::evidence::{Evidence, is_value, is_year};
use super::sample::{Row, reach};
use crate::error::{Warning, WarningCode};
use crate::read::draft::{Given, NameMap};
use crate::read::places::EXAMPLES;
use crate::wording::{list_some, quote};

/// Unless `headerRows` asks for more.
const MOST_ROWS: usize = 3;

/// The rows of the header that has the row at `top`: groups may stand above it, and more below.
pub fn extent(rows: &[Row], top: usize, given: &Given) -> Range<usize> {
    if let Some(count) = given.options.header_rows {
        let start = top - usize::from(count > 1 && has_groups_above(rows, top));
        return start..rows.len().min(start + count as usize);
    }
    let start = top - usize::from(has_groups_above(rows, top));
    let known = |end: usize| {
        names(&rows[start..end]).iter().filter(|name| given.known(name).is_some()).count()
    };
    // A row that gets no prediction would shift the rest, so new data must follow the model.
    let most =
        given.like.as_ref().map_or(MOST_ROWS, |schema| schema.header_rows.unwrap_or(1) as usize);
    let mut end = top + 1;
    while end + 1 < rows.len() && end < start + MOST_ROWS {
        let row = &rows[end];
        // Any row would name an unnamed first column, which only counts below a longer header.
        let from = usize::from(end == start + 1);
        let faults_to = |end: usize| faults(&names(&rows[start..end])[from..]);
        let completes = faults_to(end + 1) < faults_to(end);
        let continues = || Evidence::of(row, &rows[end + 1..], given).continues_header(completes);
        let is_beside =
            !row.follows_blank && row.cells.len() > 1 && row.reach() <= rows[top].cells.len();
        if !(is_beside && (known(end + 1) > known(end) || (end < start + most && continues()))) {
            break;
        }
        end += 1;
    }
    start..end
}

/// Whether the row above `top`, which looked like a title, tells its names apart.
fn has_groups_above(rows: &[Row], top: usize) -> bool {
    let Some(above) = top.checked_sub(1).map(|above| &rows[above]) else { return false };
    !rows[top].follows_blank
        && !above.is_comment()
        && (2..=rows[top].cells.len()).contains(&above.reach())
        && above.cells.iter().all(|cell| !is_value(cell) || is_year(cell))
        && faults(&joined(&rows[top - 1..=top])) < faults(&names(&rows[top..=top]))
}

/// The header's first row, or all its rows joined where that names the columns better.
pub fn names(header: &[Row]) -> Vec<String> {
    let (first, all) = (joined(&header[..1]), joined(header));
    if all.len() > first.len() || faults(&all) < faults(&first) { all } else { first }
}

/// Each column's cells from the top down. A group spans the empty cells to its right.
fn joined(header: &[Row]) -> Vec<String> {
    let width = header.iter().map(Row::reach).fold(header[0].cells.len(), usize::max);
    let mut groups = vec![""; header.len()];
    let name = |position: usize| {
        let is_filled = |row: &Row| !row.cell(position).is_empty();
        let Some(highest) = header.iter().position(is_filled) else { return String::new() };
        for (group, row) in groups.iter_mut().zip(header).skip(highest) {
            *group = row.cell(position);
        }
        let mut parts: Vec<&str> = groups.iter().copied().filter(|part| !part.is_empty()).collect();
        // A cell that is merged downwards stands in each of its rows.
        parts.dedup();
        parts.join(" ")
    };
    (0..width).map(name).collect()
}

/// How many names are empty or repeat another.
fn faults(names: &[String]) -> usize {
    let mut distinct: Vec<&str> =
        names.iter().map(String::as_str).filter(|name| !name.is_empty()).collect();
    distinct.sort_unstable();
    distinct.dedup();
    names.len() - distinct.len()
}

/// Distinct names for a header's cells, and a warning for those that had to change.
pub fn distinct_names(cells: &[String]) -> (Vec<String>, Option<Warning>) {
    let mut taken: NameMap = cells.iter().map(|c| (c.clone(), 0)).collect();
    let (mut names, mut changes, mut changed) = (Vec::new(), Vec::new(), Vec::new());
    let reach = reach(cells);
    for (position, cell) in cells.iter().enumerate() {
        let base = if cell.is_empty() { format!("unnamed_{position}") } else { cell.clone() };
        let mut uses = taken.get(&base).map_or(0, |&uses| uses.max(usize::from(cell.is_empty())));
        let mut name = base.clone();
        while uses > 0 && taken.contains_key(&name) {
            uses += 1;
            name = format!("{base}_{uses}");
        }
        taken.insert(name.clone(), 1);
        taken.insert(base, uses.max(1));
        if name != *cell && position < reach {
            let old = if cell.is_empty() { "an empty name".to_owned() } else { quote(cell) };
            changes.push(format!("{old} (column {}) became {}", position + 1, quote(&name)));
            changed.push(name.clone());
        }
        names.push(name);
    }
    let warning = (!changes.is_empty()).then(|| {
        let changes = list_some(&changes[..changes.len().min(EXAMPLES)], changes.len());
        let message = format!("Columns need distinct names, so {changes}.");
        Warning { columns: changed, ..Warning::new(WarningCode::RenamedColumn, message) }
    });
    (names, warning)
}
