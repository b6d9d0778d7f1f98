//! The words and numbers of one line.

use crate::error::{Error, ErrorCode};
use crate::read::lines::Batch;
use crate::read::values::float;
use crate::wording::quote;

/// What is wrong at a byte of the batch.
#[derive(Debug)]
pub struct Fault {
    pub at: usize,
    pub code: ErrorCode,
    pub message: String,
}

impl Fault {
    pub fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at, code: ErrorCode::BadLine, message: message.into() }
    }

    pub fn error(self, batch: &Batch, format: &str) -> Error {
        let (line, position) = batch.place(self.at);
        let message =
            format!("Line {line}, column {position} of this {format} text: {}", self.message);
        Error::new(self.code, message).at_line(line).at_position(position)
    }
}

/// A position within a line. `text` is the batch up to the line's end, so positions are the batch's.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    /// The whole batch, for reading many bytes at once.
    pub batch: &'a [u8],
    pub at: usize,
}

impl<'a> Line<'a> {
    #[inline(always)]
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

    /// The fault that the word here `is_wrong` in the way described.
    #[cold]
    pub fn fault(self, is_wrong: &str) -> Fault {
        Fault::new(self.at, format!("{} {is_wrong}", quote(self.word())))
    }
}

pub const NOT_A_VALUE: &str = "is not a finite number that single precision can hold.";
