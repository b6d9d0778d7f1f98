//! Gathers what there is to say about a column's cells, and words it.

use super::converted::Remark;
use crate::error::{Error, ErrorCode, Warning, WarningCode};
use crate::options::{ColumnType, DateOrder};
use crate::read::places::{Strays, infinite_message};
use crate::table::{Column, ColumnSpec, Places, Values};
use crate::wording::quote;

#[derive(Debug, Default)]
pub struct Remarks(Vec<(Remark, Strays)>);

impl Remarks {
    pub fn add(&mut self, remark: Remark, row: usize, text: &dyn Fn() -> String) {
        let position = self.0.iter().position(|(other, _)| *other == remark).unwrap_or_else(|| {
            self.0.push((remark, Strays::default()));
            self.0.len() - 1
        });
        self.0[position].1.add(row, text);
    }

    /// Warns of the cells. Where some are ambiguous, the column keeps the error for whoever uses it.
    pub fn report(self, column: &mut Column, places: &Places, warnings: &mut Vec<Warning>) {
        for (remark, cells) in self.0 {
            if remark == Remark::NoPercentSign && !may_be_fractions(column, cells.count) {
                continue;
            }
            let listed = cells.list(places);
            if let Remark::OpenMark | Remark::OpenOrder = remark {
                column.losses.fault = Some(ambiguity(&column.spec, &listed));
            }
            let (code, option, message) = wording(remark, &column.spec, cells.count, &listed);
            let warning = Warning::new(code, message).in_column(&column.spec.name);
            warnings.push(option.into_iter().fold(warning, Warning::settled_by));
        }
    }
}

/// Whether the `bare` numbers of a column of per cents stand beside signed ones, or are all below 1.
fn may_be_fractions(column: &Column, bare: usize) -> bool {
    let (Values::Numbers(numbers), rows) = (&column.values, column.values.len()) else {
        return false;
    };
    let largest = || (0..rows).map(|row| numbers.get(row).abs()).fold(0.0, f64::max);
    bare < rows - column.missing || (f64::MIN_POSITIVE..1.0).contains(&largest())
}

/// The error for the `listed` cells, which the spec cannot settle.
pub fn ambiguity(spec: &ColumnSpec, listed: &str) -> Error {
    let remark = if spec.kind == ColumnType::Date { Remark::OpenOrder } else { Remark::OpenMark };
    let (_, option, message) = wording(remark, spec, 1, listed);
    let error = Error::new(ErrorCode::Ambiguous, message).in_column(&spec.name);
    option.into_iter().fold(error, Error::settled_by)
}

fn wording(
    remark: Remark,
    spec: &ColumnSpec,
    cells: usize,
    listed: &str,
) -> (WarningCode, Option<&'static str>, String) {
    let (name, kind) = (quote(&spec.name), spec.kind);
    let count = match cells {
        1 => "1 cell counts".to_owned(),
        count => format!("{count} cells count"),
    };
    match remark {
        Remark::Stray => (
            WarningCode::StrayValues,
            Some("types"),
            format!(
                "Column {name} is read as {kind}s, so {count} as missing: {listed}. Correct the \
                 cells, list them in `missing`, or change the column's type in `types`."
            ),
        ),
        Remark::OtherOrder => (
            WarningCode::StrayValues,
            Some("dateOrder"),
            format!(
                "The dates in column {name} have the {} first, so {count} as missing: {listed}. \
                 `dateOrder` sets the other order.",
                if spec.date_order == Some(DateOrder::Mdy) { "month" } else { "day" },
            ),
        ),
        Remark::Infinite => {
            (WarningCode::InfiniteValues, None, infinite_message(&spec.name, listed))
        }
        Remark::OtherMark => (
            WarningCode::Ambiguous,
            Some("decimal"),
            format!(
                "Column {name} has numbers with another decimal mark than the model's: {listed}. \
                 They are read as written, but the likes of 1,234 and 1.234 go by the model's mark. \
                 Set `decimal` to the mark of this data."
            ),
        ),
        Remark::Bound => (
            WarningCode::BoundedValues,
            Some("types"),
            format!(
                "Column {name} has cells that give only a bound, and are read as that number: \
                 {listed}. To keep them apart from it, make the column a category in `types`."
            ),
        ),
        Remark::NoPercentSign => (
            WarningCode::Ambiguous,
            None,
            format!(
                "Column {name} holds per cents, but has numbers without the sign: {listed}. 12% is \
                 read as 12, not 0.12. If those are fractions, write them as per cents."
            ),
        ),
        Remark::OpenMark => (
            WarningCode::Ambiguous,
            Some("decimal"),
            format!(
                "In column {name}, a comma could mark decimals or thousands, and the model's \
                 training data did not show which: {listed}. Set the read option `decimal` to \".\" \
                 or \",\"."
            ),
        ),
        Remark::OpenOrder => (
            WarningCode::Ambiguous,
            Some("dateOrder"),
            format!(
                "In column {name}, the day or the month could come first, and the model's training \
                 data did not show which: {listed}. Set the read option `dateOrder` to \"dmy\" or \
                 \"mdy\"."
            ),
        ),
    }
}
