//! A column's first patterns, as tests of all a cell's bytes at once. Times, amounts and phone
//! numbers seldom repeat, but have few patterns.

use bytemuck::cast;
use wide::u8x16;

use super::digits::{Digits, Picks, Window};
use super::form;

/// Each is tried in turn. The likes of 3/9/2024 2:05 PM have sixteen.
const MOST: usize = 24;

#[derive(Debug)]
struct Template {
    form: u64,
    length: usize,
    /// The least that each byte can be, and how much more.
    least: [u8x16; 2],
    spans: [u8x16; 2],
    open_digits: Picks,
}

#[derive(Debug, Default)]
pub struct Templates(Vec<Template>);

impl Templates {
    /// Takes in the pattern that a form is listed by.
    pub fn note(&mut self, pattern: &str, form: u64) {
        let is_new = self.0.iter().all(|known| known.form != form);
        if is_new && self.0.len() < MOST && pattern.len() <= size_of::<Window>() {
            self.0.push(Template::new(pattern.as_bytes(), form));
        }
    }

    /// What `form::split` makes of the first `length` bytes, if they have one of these patterns.
    #[inline(always)]
    pub fn split(&self, window: &Window, length: usize, digits: &Digits) -> Option<(u64, u64)> {
        let bytes: [u8x16; 2] = cast(*window);
        let fits = |template: &&Template| {
            let excess = |half: usize| {
                (bytes[half] - template.least[half]).saturating_sub(template.spans[half])
            };
            template.length == length && (excess(0) | excess(1)).simd_eq(u8x16::ZERO).all()
        };
        let template = self.0.iter().find(fits)?;
        let number = digits.pick(window, template.open_digits);
        (number > 0).then_some((template.form, number))
    }
}

impl Template {
    #[inline(never)]
    fn new(pattern: &[u8], form: u64) -> Self {
        let (mut least, mut spans, mut picks): (Window, Window, Window) =
            ([0; _], [u8::MAX; _], [u8::MAX; _]);
        least[..pattern.len()].copy_from_slice(pattern);
        spans[..pattern.len()].fill(0);
        let open = form::open_part(pattern).rev().filter(|&at| pattern[at].is_ascii_digit());
        for (at, pick) in open.zip(picks.iter_mut().rev()) {
            // Leading zeros belong to the pattern, so the first digit after them cannot be 0.
            let is_first = !pattern[..at].iter().any(|byte| matches!(byte, b'1'..=b'9'));
            least[at] = if is_first { b'1' } else { b'0' };
            (spans[at], *pick) = (b'9' - least[at], at as u8);
        }
        let [least, spans, open_digits] = [least, spans, picks].map(cast);
        Self { form, length: pattern.len(), least, spans, open_digits }
    }
}
