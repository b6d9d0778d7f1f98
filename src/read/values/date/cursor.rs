//! The steps that dates and times of day are read in.

use crate::read::values::float;

/// The text that is yet to be read.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    pub fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(self.0.iter().take_while(|byte| wanted(byte)).count());
        self.0 = rest;
        taken
    }

    #[inline]
    pub fn skip(&mut self, any_of: &[u8]) -> &'a [u8] {
        self.take_while(|byte| any_of.iter().any(|wanted| wanted == byte))
    }

    /// Passes over `text`, in any letter case, if it comes next.
    #[inline]
    pub fn eat(&mut self, text: &str) -> bool {
        let found =
            self.0.get(..text.len()).is_some_and(|n| n.eq_ignore_ascii_case(text.as_bytes()));
        self.0 = &self.0[if found { text.len() } else { 0 }..];
        found
    }

    /// A number of up to eight digits, and how many it has.
    pub fn number(&mut self) -> Option<(u32, usize)> {
        let mut value = 0;
        let digits = float::scan_digits(self.0, 0, &mut value);
        self.0 = &self.0[digits..];
        (1..=8).contains(&digits).then_some((value as u32, digits))
    }

    /// A number of one or two digits, up to `most`.
    pub fn small(&mut self, most: u32) -> Option<u32> {
        match self.number()? {
            (value, 1..=2) if value <= most => Some(value),
            _ => None,
        }
    }

    /// Which of the `lists` of names has the word that comes next, whole or cut short.
    pub fn name(&mut self, lists: &[&str]) -> Option<usize> {
        let mut ahead = *self;
        // The bytes of accented Latin letters count as letters.
        let word = ahead.take_while(|b| b.is_ascii_alphabetic() || (0x80..=0xc3).contains(b));
        if word.len() < 3 {
            return None;
        }
        let starts_so = |name: &[u8]| {
            name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        let has_word = |list: &&str| list.as_bytes().split(|&byte| byte == b' ').any(starts_so);
        let index = lists.iter().position(has_word)?;
        *self = ahead;
        Some(index)
    }
}
