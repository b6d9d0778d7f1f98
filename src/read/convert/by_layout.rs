//! A column of dates, quickly. The first date of each form shows its layout, so that the others
//! need not be spelled and parsed before they are converted.

use super::converted::Converted;
use super::date;
use crate::error::Result;
use crate::num::memory;
use crate::read::cells::{Cells, form};
use crate::read::values::date::Layout;
use crate::table::ColumnSpec;

const UNTRIED: u8 = 0;
const NO_LAYOUT: u8 = 1;
const FIRST_LAYOUT: u8 = 2;

pub struct Layouts {
    /// For each form, one of the constants or a later layout.
    codes: Vec<u8>,
    layouts: Vec<Layout>,
}

impl Layouts {
    pub fn new(cells: &Cells) -> Result<Self> {
        Ok(Self { codes: memory::filled(UNTRIED, cells.form_count(), 1)?, layouts: Vec::new() })
    }

    /// Learns from a cell that was found to be a date.
    pub fn learn(&mut self, (form, digits): (u64, u64), text: &str) {
        let code = &mut self.codes[form as usize];
        if *code != UNTRIED || form < form::LISTED || digits == 0 {
            return;
        }
        *code = NO_LAYOUT;
        if let Ok(next) = u8::try_from(usize::from(FIRST_LAYOUT) + self.layouts.len())
            && let Some(layout) = Layout::of(text, form::open_part(text.as_bytes()))
        {
            self.layouts.push(layout);
            *code = next;
        }
    }

    /// A cell's value, if it is an ordinary date of a known layout.
    #[inline]
    pub fn convert(&self, spec: &ColumnSpec, (form, digits): (u64, u64)) -> Option<Converted> {
        let converted = date::of_written(spec, &self.of((form, digits))?.read(digits)?);
        (!converted.value.is_nan()).then_some(converted)
    }

    /// The digits of a cell's day and its time, if its value is the start of that day plus the time.
    #[inline(always)]
    pub fn day_and_time(
        &self,
        spec: &ColumnSpec,
        (form, digits): (u64, u64),
    ) -> Option<(u64, f64)> {
        let (day, (time, zone)) = self.of((form, digits))?.day_and_time(digits)?;
        date::is_held_as_written(spec, zone.is_some()).then_some((day, time))
    }

    #[inline(always)]
    fn of(&self, (form, digits): (u64, u64)) -> Option<&Layout> {
        let index = self.codes[form as usize].checked_sub(FIRST_LAYOUT).filter(|_| digits > 0)?;
        self.layouts.get(usize::from(index))
    }
}
