//! The layout of each form of dates. The first date of a form shows it, so that the others need not
//! be spelled and parsed.

use super::form;
use crate::read::values::date::Layout;

const UNTRIED: u8 = 0;
const NO_LAYOUT: u8 = 1;
const FIRST_LAYOUT: u8 = 2;

pub struct Layouts {
    /// For each form, one of the constants or a later layout.
    codes: Vec<u8>,
    layouts: Vec<Layout>,
}

impl Layouts {
    pub fn new(forms: usize) -> Self {
        Self { codes: vec![UNTRIED; forms], layouts: Vec::new() }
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

    #[inline(always)]
    pub fn of(&self, (form, digits): (u64, u64)) -> Option<&Layout> {
        let index = self.codes[form as usize].checked_sub(FIRST_LAYOUT).filter(|_| digits > 0)?;
        self.layouts.get(usize::from(index))
    }
}
