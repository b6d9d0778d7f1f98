//! Reads the features that are like most, many bytes at once: short ones, one space apart, that
//! are a name with or without a colon and a number.

use std::hint::black_box;
use std::ops::Range;

use wide::u8x16;

use super::line::Line;
use crate::read::values::float::{self, Short};
use crate::table::Piece;

const MOST: usize = 128;
const LONGEST: usize = 31;

/// A feature and the bytes after it, so that several can be read at once from anywhere in it.
pub type Window = [u8; 48];

/// Some neighbouring features whose values are not zero.
#[derive(Debug)]
pub struct Features {
    count: usize,
    keys: [u32; MOST],
    values: [f32; MOST],
    /// Where their names are in the batch.
    names: [(usize, usize); MOST],
}

impl Default for Features {
    fn default() -> Self {
        Self { count: 0, keys: [0; MOST], values: [0.0; MOST], names: [(0, 0); MOST] }
    }
}

impl Features {
    /// Reads up to the first word that needs a closer look, and returns where that is. `key_of`
    /// takes a feature, the length of its name, and whether it has a colon.
    #[inline(always)]
    pub fn read(
        &mut self,
        line: &Line,
        scale: f32,
        key_of: impl Fn(&Window, usize, bool) -> Option<u32>,
    ) -> usize {
        // V8 would build constant vectors anew in every turn.
        let [space, colon, bar, tab] = black_box([b' ', b':', b'|', b'\t']);
        let (space, colon) = (u8x16::splat(space), u8x16::splat(colon));
        let (bar, tab) = (u8x16::splat(bar), u8x16::splat(tab));
        let (batch, end, mut start, mut count) = (line.batch, line.text.len(), line.at, 0);
        while start < end
            && count < MOST
            && let Some(window) = batch[start..].first_chunk::<{ size_of::<Window>() }>()
        {
            let search = |half: usize| {
                let lanes = u8x16::from_array(window.as_chunks().0[half]);
                let is_mark = lanes.simd_eq(colon) | lanes.simd_eq(bar) | lanes.simd_eq(tab);
                (lanes.simd_eq(space).to_bitmask(), is_mark.to_bitmask())
            };
            let (mut spaces, mut marks) = search(0);
            if spaces == 0 {
                let (later_spaces, later_marks) = search(1);
                (spaces, marks) = (later_spaces << 16, marks | later_marks << 16);
            }
            let length = (spaces.trailing_zeros() as usize).min(end - start);
            let name = (marks.trailing_zeros() as usize).min(length);
            if name == 0 || length > LONGEST {
                break;
            }
            let value =
                if name == length { scale } else { value_after(window, name, length) * scale };
            let Some(key) = key_of(window, name, name < length).filter(|_| value.is_finite())
            else {
                break;
            };
            if value != 0.0 {
                (self.keys[count], self.values[count]) = (key, value);
                self.names[count] = (start, start + name);
                count += 1;
            }
            start += length + 1;
        }
        self.count = count;
        start.min(end)
    }

    /// Makes this one feature, or none if its value is zero.
    pub fn set(&mut self, key: u32, value: f32, name: Range<usize>) {
        (self.keys[0], self.values[0], self.names[0]) = (key, value, (name.start, name.end));
        self.count = usize::from(value != 0.0);
    }

    pub fn keys(&self) -> &[u32] {
        &self.keys[..self.count]
    }

    pub fn name(&self, feature: usize) -> Range<usize> {
        self.names[feature].0..self.names[feature].1
    }

    pub fn add_to(&self, piece: &mut Piece) {
        piece.keys.extend_from_slice(self.keys());
        piece.values.extend_from_slice(&self.values[..self.count]);
    }
}

/// The number between a colon and the feature's end, or NaN.
#[inline(always)]
fn value_after(window: &Window, colon: usize, end: usize) -> f32 {
    if window[colon] != b':' {
        return f32::NAN;
    }
    match window[colon + 1..].first_chunk().and_then(|bytes| Short::of(bytes, end - colon - 1)) {
        Some(short) => short.value() as f32,
        None => long_value(&window[colon + 1..end]),
    }
}

#[cold]
#[inline(never)]
fn long_value(text: &[u8]) -> f32 {
    match float::scan(text, 0) {
        Some((value, end)) if end == text.len() => value as f32,
        _ => f32::NAN,
    }
}
