//! One line of Vowpal Wabbit text, hashed as VW hashes it:
//! `[label [weight [initial]]] [tag]|namespace[:scale] feature[:value] ... |...`

use std::ops::Range;

use super::line::{Fault, Line, NOT_A_VALUE};
use super::notes::{Doubt, Notes};
use super::usual::{Run, Window};
use super::{Block, UNSTATED};
use crate::read::values::{float, number};
use crate::table::Names;

/// VW's hash: digits count as their value, anything else is hashed with MurmurHash3.
fn hash(name: &[u8], seed: u32) -> u32 {
    let mut value = 0;
    if float::scan_digits(name, 0, &mut value) == name.len() {
        (value as u32).wrapping_add(seed)
    } else {
        murmur3::murmur3_32_of_slice(name, seed)
    }
}

/// [`hash`] of a window's first bytes. The last few are masked, which saves a branch on their number.
#[inline(always)]
fn hash_usual(window: &Window, length: usize, seed: u32) -> u32 {
    let mut value = 0;
    if window[0].is_ascii_digit() && float::scan_digits(window, 0, &mut value) == length {
        return (value as u32).wrapping_add(seed);
    }
    let scramble =
        |word: u32| word.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593);
    let (mut rest, mut left, mut state) = (&window[..], length, seed);
    while let Some((&word, later)) = rest.split_first_chunk() {
        let word = u32::from_le_bytes(word);
        if left < 4 {
            state ^= scramble(word & !(u32::MAX << (8 * left)));
            break;
        }
        state = (state ^ scramble(word)).rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64);
        (rest, left) = (later, left - 4);
    }
    state ^= length as u32;
    state = (state ^ state >> 16).wrapping_mul(0x85eb_ca6b);
    state = (state ^ state >> 13).wrapping_mul(0xc2b2_ae35);
    state ^ state >> 16
}

pub(super) fn read_line(mut line: Line, block: &mut Block, names: &Names) -> Result<(), Fault> {
    if { line }.skip_spaces().is_none() {
        return Ok(());
    }
    let bar = memchr::memchr(b'|', &line.text.as_bytes()[line.at..]).map(|bar| line.at + bar);
    let header = Line { text: &line.text[..bar.unwrap_or(line.text.len())], ..line };
    let carried @ [label, ..] = read_header(header, &mut block.notes)?;
    if bar.is_none() && label.is_nan() {
        return Err(line.fault("starts a line that has no bar. Features follow a \"|\"."));
    }
    block.carried.push(carried);
    line.at = header.text.len();
    while line.peek().is_some() {
        line.at += 1;
        line.at = read_namespace(line, block, names)?;
    }
    block.piece.row_ends.push(block.piece.runs.len() as u32);
    Ok(())
}

/// The label, the weight and the initial score.
fn read_header(mut header: Line, notes: &mut Notes) -> Result<[f64; 3], Fault> {
    let start = header.at;
    let dropped = header.text[start..].bytes().position(|byte| byte == b'\t');
    let dropped = dropped.map(|length| &header.text[start..start + length]);
    header.at += dropped.map_or(0, |dropped| dropped.len() + 1);
    let (mut numbers, mut count) = (UNSTATED, 0);
    while header.skip_spaces().is_some() {
        let word = header.word();
        let mut after = Line { at: header.at + word.len(), ..header };
        let touches_bar = after.peek().is_none();
        if touches_bar || (word.starts_with('\'') && after.skip_spaces().is_none()) {
            if float::parse(word).is_some() {
                notes.doubt(Doubt::NumberAsTag, header.at);
            }
            break;
        }
        match (float::parse(word).filter(|number| number.is_finite()), numbers.get_mut(count)) {
            (Some(number), Some(slot)) => *slot = number,
            (Some(_), None) => {
                return Err(header.fault(
                    "is a fourth number. Give a label, a weight and an initial score at most.",
                ));
            }
            (None, _) => return Err(header.fault(what_is_wrong(word, count))),
        }
        (header, count) = (after, count + 1);
    }
    if count == 0 && dropped.is_some_and(|text| float::scan(text.as_bytes(), 0).is_some()) {
        notes.doubt(Doubt::LabelBeforeTab, start);
    }
    Ok(numbers)
}

fn what_is_wrong(word: &str, position: usize) -> &'static str {
    let starts_with_number = float::scan(word.as_bytes(), 0).is_some();
    match word.matches(':').count() {
        _ if matches!(word, "shared" | "ccb" | "slates") => {
            "starts a multi-line example, which is not supported."
        }
        1 if starts_with_number => "is a cost-sensitive label, which is not supported.",
        2.. if starts_with_number => "is a contextual bandit label, which is not supported.",
        _ if starts_with_number && word.contains(',') => {
            "has a comma. Multi-label examples are not supported, and the decimal mark is a point."
        }
        _ if position == 0 => "is not a label. Labels are finite numbers.",
        _ => "is not a finite number. A tag starts with ' or touches the bar.",
    }
}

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
fn read_namespace(mut line: Line, block: &mut Block, known: &Names) -> Result<usize, Fault> {
    let Block { piece, notes, run, .. } = block;
    let (bytes, namespace) = (line.text.as_bytes(), line.name());
    let (seed, mut scale) = (hash(&bytes[namespace.clone()], 0), 1.0);
    if !namespace.is_empty() && line.colon() {
        scale = line.value(b'|').ok_or_else(|| line.fault(NOT_A_VALUE))?;
    }
    let (first, mut nameless) = (piece.keys.len(), 0);
    while !matches!(line.skip_spaces(), None | Some(b'|')) {
        let from = line.at;
        line.at = read_usual(&line, seed, scale, run);
        if line.at == from {
            read_any(&mut line, seed, scale, &mut nameless, run)?;
        }
        run.add_to(piece);
        notes.features(run, &namespace, known);
    }
    if piece.keys.len() > first {
        let initial = bytes[namespace.clone()].first().copied().unwrap_or(b' ');
        piece.runs.push((initial, piece.keys.len() as u32));
        notes.namespace(bytes, namespace);
    }
    Ok(line.at)
}

fn read_usual(line: &Line, seed: u32, scale: f32, run: &mut Run) -> usize {
    run.read(line, scale, |window, length, _| Some(hash_usual(window, length, seed)))
}

/// Reads one feature of any kind. `nameless` counts those that are a value alone.
fn read_any(
    line: &mut Line,
    seed: u32,
    scale: f32,
    nameless: &mut u32,
    run: &mut Run,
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
    run.set(key, value, name);
    Ok(())
}

/// The word after a colon, as in `colour:red`. As in VW, it may follow spaces and hold a bar.
#[cold]
fn word_value(mut line: Line) -> Result<Range<usize>, Fault> {
    let colon = line.at - 1;
    line.skip_spaces();
    let word = line.word();
    if word.is_empty() {
        return Err(Fault(colon, "a colon has no value after it.".into()));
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
