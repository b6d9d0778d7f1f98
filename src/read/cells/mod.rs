//! A column's cells before its type is known: compact, and with nothing lost.

pub mod decimals;
mod dictionary;
mod digits;
pub mod form;
mod layouts;
mod recent;
mod spellings;
mod templates;

pub use dictionary::Dictionary;
pub use digits::Digits;
pub use layouts::Layouts;
pub use recent::Recent;
pub use spellings::{Spelling, Spellings};
pub use templates::Templates;

use crate::error::Result;
use crate::num::memory;
use crate::table::{Cell, Packed, Strings};
use crate::task::{self, pause};

/// Cells in a page. Pages are never moved, and each is as narrow as its own cells allow.
const PAGE: usize = 1 << 14;
/// Pages that are gone through between two pauses.
const PAGES_A_PAUSE: usize = 4;
pub type Pace = task::Pace<{ PAGES_A_PAUSE * PAGE }>;
/// Cells that are packed or unpacked at once.
pub const RUN: usize = 512;

#[derive(Debug, Default)]
pub struct Cells {
    pages: Vec<Page>,
    len: usize,
    pub dictionary: Dictionary,
    /// Whether cells have been seen to repeat, and until then how many of the full pages' are filled.
    repeats: bool,
    filled: usize,
    tallies: Vec<Tally>,
}

/// The cells of one form.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub form: u32,
    pub count: u32,
    /// The largest digits among them. They serve as the example too.
    pub digits: u64,
}

impl Tally {
    pub fn example(&self) -> (u64, u64) {
        (self.form.into(), self.digits)
    }
}

/// A column's cells as whole strings.
pub struct SpelledOut {
    pub strings: Strings,
    /// Each cell's index among the strings plus [`form::LISTED`], or [`form::EMPTY`].
    pub pages: Vec<Packed>,
    /// How many cells there are of each of those numbers.
    pub counts: Vec<u32>,
    /// No cell was text.
    pub only_booleans: bool,
}

impl SpelledOut {
    /// The index of each string that any cell holds, and how many do.
    #[inline]
    pub fn used(&self) -> impl Iterator<Item = (usize, usize)> {
        let counts = self.counts[form::LISTED as usize..].iter().map(|&count| count as usize);
        counts.enumerate().filter(|&(_, count)| count > 0)
    }
}

#[derive(Debug, Default)]
struct Page {
    forms: Packed,
    digits: Packed,
}

/// Neighbouring cells, unpacked.
pub struct Chunk<'a> {
    pub first_row: usize,
    pub forms: &'a [u64],
    pub digits: &'a [u64],
}

impl Chunk<'_> {
    /// Each cell's form and digits.
    pub fn cells(&self) -> impl Iterator<Item = (u64, u64)> {
        self.forms.iter().copied().zip(self.digits.iter().copied())
    }
}

impl Cells {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> usize {
        let pages = self.pages.iter().map(|page| page.forms.bytes() + page.digits.bytes());
        pages.sum::<usize>() + self.dictionary.strings().bytes()
    }

    /// One more than the highest form in use.
    pub fn form_count(&self) -> usize {
        form::LISTED as usize + self.dictionary.strings().len()
    }

    pub fn extend(&mut self, mut forms: &[u64], mut digits: &[u64]) -> Result<()> {
        while !forms.is_empty() {
            if self.len == self.pages.len() * PAGE {
                self.look_for_keys();
                let page = match self.pages.last() {
                    Some(last) => Page {
                        forms: Packed::with_capacity(last.forms.ceiling(), PAGE)?,
                        digits: Packed::with_capacity(last.digits.ceiling().min(1), PAGE)?,
                    },
                    None => Page::default(),
                };
                self.pages.push(page);
            }
            let count = forms.len().min(PAGE - self.len % PAGE);
            let page = &mut self.pages[self.len / PAGE];
            page.forms.extend(&forms[..count])?;
            page.digits.extend(&digits[..count])?;
            (forms, digits) = (&forms[count..], &digits[count..]);
            self.len += count;
        }
        Ok(())
    }

    /// With another page full, the cells count as keys if nearly each has been a new string.
    fn look_for_keys(&mut self) {
        let Some(page) = self.pages.last().filter(|_| !self.repeats) else { return };
        self.filled += (0..PAGE).filter(|&row| page.forms.get(row) != form::EMPTY).count();
        self.repeats = self.dictionary.strings().len() < self.filled - self.filled / 64;
        self.dictionary.takes_keys = !self.repeats && self.filled >= PAGE / 2;
    }

    /// Adds empty cells, or drops the last ones, so that there are `length`.
    pub fn resize(&mut self, length: usize) -> Result<()> {
        while self.len < length {
            let empty = &[form::EMPTY; RUN][..RUN.min(length - self.len)];
            self.extend(empty, empty)?;
        }
        if length < self.len {
            self.pages.truncate(length / PAGE + 1);
            self.pages[length / PAGE].forms.truncate(length % PAGE);
            self.pages[length / PAGE].digits.truncate(length % PAGE);
            self.len = length;
        }
        Ok(())
    }

    pub fn is_blank(&self) -> bool {
        self.pages.iter().all(|page| page.forms.ceiling() == form::EMPTY)
    }

    /// The form and digits of one cell.
    pub fn get(&self, row: usize) -> (u64, u64) {
        let page = &self.pages[row / PAGE];
        (page.forms.get(row % PAGE), page.digits.get(row % PAGE))
    }

    /// The text of a form with its digits.
    pub fn spell<'a>(&'a self, (form, digits): (u64, u64), buffer: &'a mut Vec<u8>) -> &'a str {
        form::spell(form, digits, self.dictionary.strings(), buffer)
    }

    /// The cell that a form and its digits stand for.
    #[inline]
    pub fn cell<'a>(&'a self, packed: (u64, u64), buffer: &'a mut Vec<u8>) -> Cell<'a> {
        form::typed(packed.0, packed.1).unwrap_or_else(|| Cell::Text(self.spell(packed, buffer)))
    }

    /// The text of one cell.
    pub fn text(&self, row: usize) -> String {
        self.spell(self.get(row), &mut Vec::new()).to_owned()
    }

    /// Shows `visit` all cells in order.
    pub async fn scan(&self, mut visit: impl FnMut(Chunk) -> Result<()>) -> Result<()> {
        for (index, pages) in self.pages.chunks(PAGES_A_PAUSE).enumerate() {
            scan(pages, index * PAGES_A_PAUSE * PAGE, &mut visit)?;
            pause().await;
        }
        Ok(())
    }

    /// Counts the cells of each form, for [`Self::tallies`].
    pub async fn tally(&mut self) -> Result<()> {
        let mut tallies = memory::filled(Tally::default(), self.form_count(), 1)?;
        self.scan(|chunk| {
            for (form, digits) in chunk.cells() {
                let tally = &mut tallies[form as usize];
                (tally.form, tally.count) = (form as u32, tally.count + 1);
                if digits > tally.digits {
                    tally.digits = digits;
                }
            }
            Ok(())
        })
        .await?;
        tallies.retain(|tally| tally.count > 0);
        tallies.shrink_to_fit();
        self.tallies = tallies;
        Ok(())
    }

    /// The forms in use, as they were when the cells were tallied.
    pub fn tallies(&self) -> &[Tally] {
        &self.tallies
    }

    pub fn forget_tallies(&mut self) {
        self.tallies = Vec::new();
    }

    /// Puts the whole text of every cell in the dictionary.
    pub async fn spell_out(mut self) -> Result<SpelledOut> {
        let is_boolean = |row| matches!(self.get(row).0, form::EMPTY | form::FALSE | form::TRUE);
        let only_booleans =
            self.dictionary.strings().len() == 0 && (0..self.len.min(1 << 16)).all(is_boolean);
        let mut recent = Recent::new(self.len, form::EMPTY);
        let (mut buffer, mut text) = (Vec::new(), String::new());
        let (mut pages, mut listed) = (Vec::new(), Vec::new());
        let mut pace = Pace::default();
        for page in self.pages {
            pace.spend(PAGE).await;
            if page.is_spelled_out() {
                pages.push(page.forms);
                continue;
            }
            let mut forms = Packed::default();
            scan(&[page], 0, &mut |chunk| {
                listed.clear();
                for (form, digits) in chunk.cells() {
                    if digits == 0 && (form >= form::LISTED || form == form::EMPTY) {
                        listed.push(form);
                        continue;
                    }
                    listed.push(recent.get_or((form, digits), || {
                        text.clear();
                        text += form::spell(form, digits, self.dictionary.strings(), &mut buffer);
                        Ok(form::LISTED + self.dictionary.intern(&text)? as u64)
                    })?);
                }
                forms.extend(&listed)
            })?;
            pages.push(forms);
        }
        merge_repeats(&mut pages, &self.dictionary).await?;
        let strings = self.dictionary.into_strings();
        let mut counts = memory::filled(0, form::LISTED as usize + strings.len(), 1)?;
        for page in &pages {
            page.count_into(&mut counts);
            pace.spend(PAGE).await;
        }
        Ok(SpelledOut { strings, pages, counts, only_booleans })
    }
}

/// Gives the cells of a string that was listed again the form that it first had.
async fn merge_repeats(pages: &mut [Packed], dictionary: &Dictionary) -> Result<()> {
    let (repeats, listed) = (dictionary.repeats()?, form::LISTED as u32);
    if repeats.is_empty() {
        return Ok(());
    }
    let mut firsts = memory::collect(0..listed + dictionary.strings().len() as u32)?;
    repeats.iter().for_each(|&(again, first)| firsts[(listed + again) as usize] = listed + first);
    let mut pace = Pace::default();
    for page in pages {
        let forms = std::mem::take(page);
        page.extend_mapped(&forms, &firsts)?;
        pace.spend(PAGE).await;
    }
    Ok(())
}

impl Page {
    /// Whether all its cells are empty or in the dictionary as they are.
    #[inline(never)]
    fn is_spelled_out(&self) -> bool {
        let is_listed = |row| !(form::EMPTY + 1..form::LISTED).contains(&self.forms.get(row));
        self.digits.ceiling() == 0 && (0..self.forms.len()).all(is_listed)
    }
}

#[inline(never)]
fn scan(
    pages: &[Page],
    first_row: usize,
    visit: &mut dyn FnMut(Chunk) -> Result<()>,
) -> Result<()> {
    let (mut forms, mut digits) = ([0; RUN], [0; RUN]);
    for (page, first_row) in pages.iter().zip((first_row..).step_by(PAGE)) {
        for start in (0..page.forms.len()).step_by(RUN) {
            let count = RUN.min(page.forms.len() - start);
            let (forms, digits) = (&mut forms[..count], &mut digits[..count]);
            page.forms.fill(start, forms);
            page.digits.fill(start, digits);
            visit(Chunk { first_row: first_row + start, forms, digits })?;
        }
    }
    Ok(())
}
