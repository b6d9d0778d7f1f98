//! A column of dates or durations, whose cells of one form need not all be valid.

use super::converted::{Converted, Notation};
use super::remarks::Remarks;
use super::{cell, date};
use crate::error::Result;
use crate::num::memory;
use crate::read::cells::{Cells, Layouts, Recent};
use crate::read::values::date::zone::is_midnight;
use crate::table::{Cell, Column, ColumnSpec, Losses, Numbers, Values};

pub async fn convert(spec: ColumnSpec, cells: &Cells, remarks: &mut Remarks) -> Result<Column> {
    let (mut values, mut missing) = (memory::with_capacity(cells.len())?, 0);
    let mut converter = Converter::new(&spec, cells)?;
    let mut recent = Recent::new(cells.len(), Converted::MISSING);
    let mut days = Recent::new(cells.len(), f64::NAN);
    cells
        .scan(|chunk| {
            for (row, packed) in (chunk.first_row..).zip(chunk.cells()) {
                // Times seldom recur, but their days do.
                if let Some((day, time)) = converter.day_and_time(packed) {
                    // A day starts at a whole second, so rounding undoes that of the sum.
                    let start = || Ok((converter.convert(packed).value - time).round_ties_even());
                    let value = days.get_or((packed.0, day), start)? + time;
                    if !value.is_nan() {
                        values.push(value);
                        continue;
                    }
                }
                let Converted { value, remark, .. } =
                    recent.get_or(packed, || Ok(converter.convert(packed)))?;
                if let Some(remark) = remark {
                    remarks.add(remark, row, &|| cells.text(row));
                }
                missing += usize::from(value.is_nan());
                values.push(value);
            }
            Ok(())
        })
        .await?;
    let Converter { losses, .. } = converter;
    Ok(Column { spec, values: Values::Numbers(Numbers::Double(values)), missing, losses })
}

struct Converter<'a> {
    spec: &'a ColumnSpec,
    cells: &'a Cells,
    layouts: Layouts,
    losses: Losses,
    /// A sample is kept of each notation of dates, and of each form's other cells by their outcome.
    sampled: Vec<bool>,
    buffer: Vec<u8>,
}

impl<'a> Converter<'a> {
    fn new(spec: &'a ColumnSpec, cells: &'a Cells) -> Result<Self> {
        Ok(Self {
            spec,
            cells,
            layouts: Layouts::default(),
            losses: Losses { spelling: true, ..Losses::default() },
            sampled: memory::filled(false, Notation::DATES + 2 * cells.form_count(), 1)?,
            buffer: Vec::new(),
        })
    }

    /// The digits of a cell's day and its time, if its value is the start of that day plus the time.
    #[inline(always)]
    fn day_and_time(&self, packed: (u64, u64)) -> Option<(u64, f64)> {
        let (day, (time, zone)) = self.layouts.of(packed)?.day_and_time(packed.1)?;
        // Midnight is a notation of its own, so its sample cannot stand for the rest of its day.
        let is_usual = !is_midnight(time.round_ties_even());
        (is_usual && date::is_held_as_written(self.spec, zone.is_some())).then_some((day, time))
    }

    #[inline(never)]
    fn convert(&mut self, packed: (u64, u64)) -> Converted {
        let Self { spec, cells, layouts, losses, sampled, buffer } = self;
        let written = layouts.of(packed).and_then(|layout| layout.read(packed.1));
        let ordinary =
            written.map(|it| date::of_written(spec, &it)).filter(|it| !it.value.is_nan());
        let converted = ordinary.unwrap_or_else(|| {
            let cell = cells.cell(packed, buffer);
            let converted = cell::to_number(spec, cell);
            if let (Cell::Text(text), Notation::Date(_)) = (cell, converted.notation) {
                layouts.learn(packed, text);
            }
            converted
        });
        let class = match converted {
            Converted { notation: Notation::Date(class), .. } => usize::from(class),
            Converted { value, .. } => {
                Notation::DATES + 2 * packed.0 as usize + usize::from(value.is_nan())
            }
        };
        if !std::mem::replace(&mut sampled[class], true) {
            losses.keep(cells.cell(packed, buffer));
        }
        converted
    }
}
