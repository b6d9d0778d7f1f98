//! The layout of each form of dates. The first date of a form shows it, so that the others need not
//! be spelled and parsed.

use super::form;
use crate::read::values::date::Layout;

/// Later forms get none. A column with so many is not one of dates in a few layouts.
const MOST_FORMS: u64 = 4096;

/// For each form that has been tried, its layout if it has one.
#[derive(Default)]
pub struct Layouts(Vec<Option<Option<Layout>>>);

impl Layouts {
    /// Learns from a cell that was found to be a date.
    pub fn learn(&mut self, (form, digits): (u64, u64), text: &str) {
        if (form::LISTED..MOST_FORMS).contains(&form) && digits > 0 {
            self.0.resize(self.0.len().max(form as usize + 1), None);
            let layout = || Layout::of(text, form::open_part(text.as_bytes()));
            self.0[form as usize].get_or_insert_with(layout);
        }
    }

    #[inline(always)]
    pub fn of(&self, (form, digits): (u64, u64)) -> Option<&Layout> {
        self.0.get(form as usize)?.as_ref()?.as_ref().filter(|_| digits > 0)
    }
}
