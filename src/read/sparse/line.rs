//! The words and numbers of one line.

use wide::u8x16;

use crate::read::values::float::{self, Short};
use crate::read::values::word::quote;

/// Room for a usual feature, and for reading several bytes at once from anywhere in it.
pub const WINDOW: usize = 48;

/// What is wrong at a byte of the batch.
#[derive(Debug)]
pub struct Fault(pub usize, pub String);

/// A position within a line. `text` is the batch up to the line's end, so positions are the batch's.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    /// The whole batch, for reading many bytes at once.
    pub batch: &'a [u8],
    pub at: usize,
}

impl<'a> Line<'a> {
    #[inline]
    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    /// Passes over spaces and tabs, and returns the next byte.
    #[inline]
    pub fn skip_spaces(&mut self) -> Option<u8> {
        while matches!(self.peek(), Some(b' ' | b'\t')) {
            self.at += 1;
        }
        self.peek()
    }

    /// The text up to the next space or tab.
    pub fn word(self) -> &'a str {
        let rest = &self.text[self.at..];
        &rest[..rest.bytes().position(|byte| matches!(byte, b' ' | b'\t')).unwrap_or(rest.len())]
    }

    /// The number that starts here, if it is finite in single precision and `ends` the word.
    pub fn value(&mut self, ends: u8) -> Option<f32> {
        let (value, end) = float::scan(self.text.as_bytes(), self.at)?;
        let next = self.text.as_bytes().get(end).copied().unwrap_or(b' ');
        let value = Some(value as f32).filter(|value| value.is_finite())?;
        (next == b' ' || next == b'\t' || next == ends).then(|| {
            self.at = end;
            value
        })
    }

    /// The word here, if it is like most: short, and a name with or without a colon and a number.
    /// Its end is found first, so that the next word need not wait for this one to be understood.
    #[inline(always)]
    pub fn usual_feature(&self) -> Option<Feature<'a>> {
        let window: &[u8; WINDOW] = self.batch.get(self.at..)?.first_chunk()?;
        let (mut spaces, mut marks) = (0, 0);
        for (half, &lanes) in window.as_chunks().0[..2].iter().enumerate() {
            let equals = |byte: u8| u8x16::from_array(lanes).simd_eq(u8x16::splat(byte));
            spaces |= equals(b' ').to_bitmask() << (16 * half);
            marks |= (equals(b':') | equals(b'|') | equals(b'\t')).to_bitmask() << (16 * half);
        }
        let length = (spaces.trailing_zeros() as usize).min(self.text.len() - self.at);
        let name = (marks.trailing_zeros() as usize).min(length);
        if name == 0 || length == 32 {
            return None;
        }
        let value = if name == length {
            1.0
        } else if window[name] != b':' {
            return None;
        } else if let Some(short) = Short::of(window[name + 1..].first_chunk()?, length - name - 1)
        {
            short.value()
        } else {
            float::scan(&window[..length], name + 1).filter(|&(_, end)| end == length)?.0
        };
        Some(Feature { window, name, length, value: value as f32 })
    }

    /// Passes over a word of this length, and the space after it.
    #[inline(always)]
    pub fn pass(&mut self, length: usize) {
        self.at = self.text.len().min(self.at + length + 1);
    }

    /// The fault that the word here `is_wrong` in the way described.
    #[cold]
    pub fn fault(self, is_wrong: &str) -> Fault {
        Fault(self.at, format!("{} {is_wrong}", quote(self.word())))
    }
}

/// A word of under 32 bytes.
pub struct Feature<'a> {
    /// The bytes from its start on.
    pub window: &'a [u8; WINDOW],
    /// The lengths of its name, and of all of it.
    pub name: usize,
    pub length: usize,
    pub value: f32,
}

pub const NOT_A_VALUE: &str = "is not a finite number that single precision can hold.";
