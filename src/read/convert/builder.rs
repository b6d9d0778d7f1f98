//! Builds a column from cells that come one at a time.

use std::borrow::Cow;

use super::cell;
use super::remarks::Remarks;
use crate::error::{Result, Warning};
use crate::num::memory;
use crate::read::cells::Dictionary;
use crate::table::{Cell, Column, ColumnSpec, Losses, Numbers, Packed, Places, Values, Words};

pub struct ColumnBuilder<'a> {
    spec: Cow<'a, ColumnSpec>,
    missing: usize,
    numbers: Vec<f64>,
    levels: Dictionary,
    codes: Packed,
    remarks: Remarks,
}

impl<'a> ColumnBuilder<'a> {
    pub fn new(spec: Cow<'a, ColumnSpec>) -> Self {
        let (missing, numbers, levels, codes, remarks) = Default::default();
        Self { spec, missing, numbers, levels, codes, remarks }
    }

    /// A builder by the spec of an `earlier` column, whose memory it takes over.
    #[cfg(any(test, feature = "predictor"))]
    pub fn reusing(earlier: Column) -> Self {
        let mut builder = Self::new(Cow::Owned(earlier.spec));
        if let Values::Numbers(Numbers::Double(mut numbers)) = earlier.values {
            numbers.clear();
            builder.numbers = numbers;
        }
        builder
    }

    pub fn push(&mut self, cell: Cell) -> Result<()> {
        if self.spec.holds_words() {
            let level = cell::to_word(&self.spec, cell).map(|word| self.levels.intern(&word));
            self.missing += usize::from(level.is_none());
            return self.codes.extend(&[level.transpose()?.map_or(0, |level| level as u64 + 1)]);
        }
        let converted = cell::to_number(&self.spec, cell);
        if let Some(remark) = converted.remark {
            self.remarks.add(remark, self.numbers.len(), &|| cell.spelled().into_owned());
        }
        self.missing += usize::from(converted.value.is_nan());
        memory::reserve(&mut self.numbers, 1)?;
        self.numbers.push(converted.value);
        Ok(())
    }

    pub fn finish(self, warnings: &mut Vec<Warning>) -> Column {
        let values = if self.spec.holds_words() {
            Values::Words(Words::new(self.levels.into_strings(), self.codes))
        } else {
            Values::Numbers(Numbers::Double(self.numbers))
        };
        let (spec, losses) = (self.spec.into_owned(), Losses::default());
        let mut column = Column { spec, values, missing: self.missing, losses };
        self.remarks.report(&mut column, &Places::default(), warnings);
        column
    }
}

/// A column whose every value is missing.
pub fn absent_column(spec: &ColumnSpec, rows: usize) -> Column {
    let codes = Packed::Zeros(rows);
    let values = if spec.holds_words() {
        Values::Words(Words::new(Default::default(), codes))
    } else {
        Values::Numbers(Numbers::Decimal { steps: codes, base: 0.0, divisor: 1.0 })
    };
    Column { spec: spec.clone(), values, missing: rows, losses: Losses::default() }
}
