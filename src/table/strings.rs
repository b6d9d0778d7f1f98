//! A list of strings in pages, so that growing never copies much and a string costs four bytes.

use std::ops::Range;

use crate::error::Result;
use crate::num::memory;

const PAGE: usize = 4096;

#[derive(Clone, Debug, Default)]
pub struct Strings {
    pages: Vec<Page>,
}

#[derive(Clone, Debug, Default)]
struct Page {
    text: String,
    ends: Vec<u32>,
}

impl Page {
    #[inline]
    fn range(&self, index: usize) -> Range<usize> {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        start as usize..self.ends[index] as usize
    }
}

impl Strings {
    #[inline]
    pub fn len(&self) -> usize {
        self.pages.last().map_or(0, |last| (self.pages.len() - 1) * PAGE + last.ends.len())
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> &str {
        let page = &self.pages[index / PAGE];
        &page.text[page.range(index % PAGE)]
    }

    /// As [`Self::get`], without the checks of text.
    #[inline]
    pub fn bytes_of(&self, index: usize) -> &[u8] {
        let page = &self.pages[index / PAGE];
        &page.text.as_bytes()[page.range(index % PAGE)]
    }

    pub fn bytes(&self) -> usize {
        self.pages.iter().map(|page| page.text.len() + size_of_val(&page.ends[..])).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.pages.iter().flat_map(|page| (0..page.ends.len()).map(|at| &page.text[page.range(at)]))
    }

    /// Appends a string and returns its index.
    pub fn push(&mut self, text: &str) -> Result<usize> {
        let index = self.len();
        if index.is_multiple_of(PAGE) {
            self.add_page()?;
        }
        let page = &mut self.pages[index / PAGE];
        page.text.try_reserve(text.len()).map_err(|_| memory::exhausted())?;
        page.text.push_str(text);
        page.ends.push(u32::try_from(page.text.len()).map_err(|_| memory::exhausted())?);
        Ok(index)
    }

    /// A page is likely to need as much room as the one before.
    #[cold]
    fn add_page(&mut self) -> Result<()> {
        let mut page = Page::default();
        if let Some(full) = self.pages.last_mut() {
            full.text.shrink_to_fit();
            let room = full.text.len().min(PAGE * 64);
            page.text.try_reserve_exact(room).map_err(|_| memory::exhausted())?;
            memory::reserve(&mut page.ends, PAGE)?;
        }
        self.pages.push(page);
        Ok(())
    }

    /// Frees the page that ends just before `index`, for a caller that is moving the strings out.
    pub fn release_before(&mut self, index: usize) {
        if index > 0 && index.is_multiple_of(PAGE) {
            self.pages[index / PAGE - 1] = Page::default();
        }
    }
}
