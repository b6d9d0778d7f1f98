//! What follows a bar: `namespace[:scale] feature[:value] ...`

use std::ops::Range;

use super::hash::{hash, hash_window};
use super::notes::Notes;
use crate::read::sparse::Rows;
use crate::read::sparse::line::{Fault, Line, NOT_A_VALUE};
use crate::read::sparse::simd::Features;
use crate::read::values::{float, number};
use crate::table::Names;

impl Line<'_> {
    /// Passes over a name, and returns where it is.
    fn name(&mut self) -> Range<usize> {
        let start = self.at;
        while !matches!(self.peek(), None | Some(b' ' | b'\t' | b':' | b'|')) {
            self.at += 1;
        }
        start..self.at
    }

    /// Passes over a colon, if one comes next.
    #[inline]
    fn colon(&mut self) -> bool {
        let found = self.peek() == Some(b':');
        self.at += usize::from(found);
        found
    }
}

/// Reads from after a bar up to the next one, and returns where that is.
pub fn read_namespace(
    mut line: Line,
    rows: &mut Rows,
    notes: &mut Notes,
    known: &Names,
) -> Result<usize, Fault> {
    let Rows { piece, features, .. } = rows;
    let (bytes, namespace) = (line.text.as_bytes(), line.name());
    let (seed, mut scale) = (hash(&bytes[namespace.clone()], 0), 1.0);
    if !namespace.is_empty() && line.colon() {
        scale = line.value(b'|').ok_or_else(|| line.fault(NOT_A_VALUE))?;
    }
    let (first, mut nameless) = (piece.keys.len(), 0);
    while !matches!(line.skip_spaces(), None | Some(b'|')) {
        let from = line.at;
        line.at = read_short(&line, seed, scale, features);
        if line.at == from {
            read_any(&mut line, seed, scale, &mut nameless, features)?;
        }
        features.add_to(piece);
        notes.features(features, &namespace, known);
    }
    if piece.keys.len() > first {
        let initial = bytes[namespace.clone()].first().copied().unwrap_or(b' ');
        piece.runs.push((initial, seed, piece.keys.len() as u32));
        notes.namespace(bytes, namespace);
    }
    Ok(line.at)
}

fn read_short(line: &Line, seed: u32, scale: f32, features: &mut Features) -> usize {
    features.read(line, scale, |window, length, _| Some(hash_window(window, length, seed)))
}

/// Reads one feature of any kind. `nameless` counts those that are a value alone.
fn read_any(
    line: &mut Line,
    seed: u32,
    scale: f32,
    nameless: &mut u32,
    features: &mut Features,
) -> Result<(), Fault> {
    let (bytes, mut name) = (line.text.as_bytes(), line.name());
    let mut key = hash(&bytes[name.clone()], seed);
    let value = match if line.colon() { line.value(b'|') } else { Some(1.0) } {
        Some(value) if name.is_empty() => {
            key = key.wrapping_add(*nameless);
            *nameless += 1;
            value * scale
        }
        Some(value) => value * scale,
        None => {
            let word = word_value(*line)?;
            (line.at, name.end) = (word.end, word.end);
            key = hash(&bytes[word], key);
            1.0
        }
    };
    if !value.is_finite() {
        return Err(Line { at: name.start, ..*line }.fault("is too large once it is scaled."));
    }
    features.set(key, value, name);
    Ok(())
}

/// The word after a colon, as in `colour:red`. As in VW, it may follow spaces and hold a bar.
#[cold]
fn word_value(mut line: Line) -> Result<Range<usize>, Fault> {
    let colon = line.at - 1;
    line.skip_spaces();
    let word = line.word();
    if word.is_empty() {
        return Err(Fault::new(colon, "a colon has no value after it."));
    }
    // VW reads the number that starts "3kg" and silently drops the rest of the line.
    let is_number = float::scan(word.as_bytes(), 0).is_some() || number::is_infinity(word);
    if is_number && line.at > colon + 1 {
        return Err(line.fault("is apart from its colon. Remove the space."));
    } else if is_number || word.eq_ignore_ascii_case("nan") {
        return Err(line.fault(&format!("{NOT_A_VALUE} For a category, write name=value.")));
    }
    Ok(line.at..line.at + word.len())
}
