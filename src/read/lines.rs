//! Chunks of bytes to batches of whole lines.
//!
//! Where a batch ends depends on the contents alone, so the size of the chunks changes nothing.

use std::ops::{Add, Range};

use super::binary;
use crate::error::{Error, ErrorCode, Result};
use crate::limits::{self, MAX_LINE_BYTES};
use crate::num::memory;

const BATCH_BYTES: usize = 1 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Whole lines of text, each with its line end.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    pub text: &'a str,
    /// The number of the first line, from 1.
    pub line: u64,
    pub is_last: bool,
}

/// A stretch of text. What a consumer leaves of a batch comes again at the start of the next.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub bytes: usize,
    pub lines: u64,
}

impl Add for Extent {
    type Output = Self;

    fn add(self, next: Self) -> Self {
        Self { bytes: self.bytes + next.bytes, lines: self.lines + next.lines }
    }
}

#[derive(Debug)]
pub struct Lines {
    buffer: Vec<u8>,
    /// The length at which the buffer is next handed on.
    full: usize,
    line: u64,
    started: bool,
    skip_top: u64,
    skip_bottom: usize,
}

impl Batch<'_> {
    /// The line that the byte at `offset` is on, and its character within that line, from 1.
    pub fn place(&self, offset: usize) -> (u64, u64) {
        place(&self.text.as_bytes()[..offset], self.line)
    }

    /// The text in blocks of about `size` bytes, each of whole lines.
    pub fn blocks(&self, size: usize) -> impl Iterator<Item = Range<usize>> {
        let (bytes, mut end) = (self.text.as_bytes(), 0);
        std::iter::from_fn(move || {
            let start = Some(end).filter(|&start| start < bytes.len())?;
            end = next_line(bytes, bytes.len().min(start + size) - 1).1;
            Some(start..end)
        })
    }

    /// The rest of the batch after `used`.
    pub fn after(&self, used: Extent) -> Self {
        Self { text: &self.text[used.bytes..], line: self.line + used.lines, ..*self }
    }
}

fn place(before: &[u8], mut line: u64) -> (u64, u64) {
    let mut start = 0;
    while let (end, next) = next_line(before, start)
        && end < before.len()
    {
        (start, line) = (next, line + 1);
    }
    (line, 1 + before[start..].iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u64)
}

/// Where the line around `at` ends, and where the next starts. LF, CRLF and CR all end a line.
pub fn next_line(bytes: &[u8], at: usize) -> (usize, usize) {
    match memchr::memchr2(b'\n', b'\r', &bytes[at..]) {
        Some(length) => (at + length, after_line_end(bytes, at + length)),
        None => (bytes.len(), bytes.len()),
    }
}

#[inline]
pub fn after_line_end(bytes: &[u8], end: usize) -> usize {
    end + 1 + usize::from(bytes[end] == b'\r' && bytes.get(end + 1) == Some(&b'\n'))
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

impl Lines {
    pub fn new(skip_top: u32, skip_bottom: u32) -> Self {
        Self {
            buffer: Vec::new(),
            full: BATCH_BYTES,
            line: 1,
            started: false,
            skip_top: skip_top.into(),
            skip_bottom: skip_bottom as usize,
        }
    }

    /// Hands each full batch to `consume`, which tells how much of it was used.
    pub fn push(
        &mut self,
        mut chunk: &[u8],
        consume: &mut impl FnMut(Batch) -> Result<Extent>,
    ) -> Result<()> {
        while !chunk.is_empty() {
            let (now, later) = chunk.split_at(chunk.len().min(self.full - self.buffer.len()));
            memory::reserve(&mut self.buffer, now.len())?;
            self.buffer.extend_from_slice(now);
            if self.buffer.len() == self.full {
                self.hand_on(false, consume)?;
            }
            chunk = later;
        }
        Ok(())
    }

    pub fn finish(&mut self, consume: &mut impl FnMut(Batch) -> Result<Extent>) -> Result<()> {
        self.hand_on(true, consume)?;
        self.buffer = Vec::new();
        Ok(())
    }

    fn hand_on(
        &mut self,
        is_last: bool,
        consume: &mut impl FnMut(Batch) -> Result<Extent>,
    ) -> Result<()> {
        if !std::mem::replace(&mut self.started, true) {
            binary::refuse(&self.buffer)?;
            let marks = self.buffer.chunks(3).take_while(|&bytes| bytes == BYTE_ORDER_MARK);
            self.buffer.drain(..3 * marks.count());
        }
        if is_last {
            // DOS ended files with Ctrl-Z.
            self.buffer.pop_if(|byte| *byte == 0x1a);
            if self.buffer.last().is_some_and(|byte| !is_line_end(byte)) {
                self.buffer.push(b'\n');
            }
        }
        // A CR at the very end may be half of a CRLF.
        let certain = self.buffer.len() - usize::from(!is_last && self.buffer.ends_with(b"\r"));
        let whole =
            memchr::memrchr2(b'\n', b'\r', &self.buffer[..certain]).map_or(0, |end| end + 1);
        let mut start = 0;
        while self.line <= self.skip_top && start < whole {
            (start, self.line) = (next_line(&self.buffer, start).1, self.line + 1);
        }
        let end = start + before_footer(&self.buffer[start..whole], self.skip_bottom);
        let text = self.as_text(&self.buffer[start..end])?;
        let used = consume(Batch { text, line: self.line, is_last })?;
        self.line += used.lines;
        self.buffer.drain(..start + used.bytes);

        let unfinished = self.buffer.len() - (whole - end);
        if unfinished > MAX_LINE_BYTES {
            let remedy = "Is this a text file with one row a line?";
            // Before a line without an end there may be short ones that wait for more to be seen.
            let whole = whole - (start + used.bytes);
            let is_endless = self.buffer.len() - whole > unfinished / 2;
            let line =
                if is_endless { place(&self.buffer[..whole], self.line).0 } else { self.line };
            let what = format!("Line {line}");
            return Err(limits::exceeded(&what, MAX_LINE_BYTES, "bytes", remedy).at_line(line));
        }
        // What is left is looked at again, so the steps grow with it.
        let step = self.buffer.len().max(BATCH_BYTES).min(MAX_LINE_BYTES + 1 - unfinished);
        self.full = self.buffer.len() + step;
        Ok(())
    }

    fn as_text<'a>(&self, bytes: &'a [u8]) -> Result<&'a str> {
        if let Some(text) = as_plain_ascii(bytes) {
            return Ok(text);
        }
        let text = str::from_utf8(bytes).map_err(|error| {
            let (line, position) = place(&bytes[..error.valid_up_to()], self.line);
            let message = format!(
                "Line {line} has bytes that are not UTF-8, at character {position}. Set `encoding` \
                 to the file's own, such as \"windows-1252\", or save it as UTF-8."
            );
            let error = Error::new(ErrorCode::Encoding, message).settled_by("encoding");
            error.at_line(line).at_position(position)
        })?;
        let Some(offset) = memchr::memchr(0, bytes) else { return Ok(text) };
        let (line, position) = place(&bytes[..offset], self.line);
        let message = format!(
            "Line {line} has a zero byte, at character {position}, so the file is binary or \
             damaged. Export the data again as text."
        );
        Err(Error::new(ErrorCode::BinaryFile, message).at_line(line).at_position(position))
    }
}

/// The bytes as text, if all are ASCII and none is zero. Other threads wait for this check, and
/// the standard library's takes five times as long in WebAssembly.
fn as_plain_ascii(bytes: &[u8]) -> Option<&str> {
    let least = bytes.iter().fold(i8::MAX, |least, &byte| least.min(byte as i8));
    // SAFETY: no byte has its top bit set, and ASCII is UTF-8.
    (least > 0).then(|| unsafe { str::from_utf8_unchecked(bytes) })
}

/// Where the last `count` lines that hold anything start.
fn before_footer(bytes: &[u8], count: usize) -> usize {
    let mut end = bytes.len();
    for _ in 0..count {
        let Some(last) = bytes[..end].iter().rposition(|byte| !b"\r\n \t,;|".contains(byte)) else {
            return 0;
        };
        end = memchr::memrchr2(b'\n', b'\r', &bytes[..last]).map_or(0, |previous| previous + 1);
    }
    end
}

#[test]
fn plain_ascii_is_told_from_any_other_byte_anywhere() {
    for (byte, at) in (0..=255).flat_map(|byte| (0..70).map(move |at| (byte, at))) {
        let mut bytes = [b'a'; 70];
        bytes[at] = byte;
        assert_eq!(as_plain_ascii(&bytes), str::from_utf8(&bytes).ok().filter(|_| byte != 0));
    }
}
