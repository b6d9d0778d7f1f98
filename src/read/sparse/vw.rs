//! One line of Vowpal Wabbit text, hashed as VW hashes it:
//! `[label [weight [initial]]] [tag]|namespace[:scale] feature[:value] ... |...`

use std::ops::Range;

use super::line::{Fault, Feature, Line, NOT_A_VALUE};
use super::notes::{Doubt, Notes};
use super::{Block, UNSTATED};
use crate::limits::MAX_NAMES;
use crate::read::values::{float, number};
use crate::table::Names;

/// VW's hash: digits count as their value, anything else is hashed with MurmurHash3.
#[inline(never)]
fn hash(name: &[u8], seed: u32) -> u32 {
    let mut value = 0;
    if float::scan_digits(name, 0, &mut value) == name.len() {
        (value as u32).wrapping_add(seed)
    } else {
        murmur3::murmur3_32_of_slice(name, seed)
    }
}

/// [`hash`] of a feature's name. Its last bytes are masked, which saves a branch on their number.
#[inline(always)]
fn hash_usual(&Feature { window, name, .. }: &Feature, seed: u32) -> u32 {
    if window[0].is_ascii_digit() {
        let mut value = 0;
        if float::scan_digits(window, 0, &mut value) == name {
            return (value as u32).wrapping_add(seed);
        }
    }
    let scramble =
        |word: u32| word.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593);
    let (words, mut state, mut at) = (window.as_chunks::<4>().0, seed, 0);
    while at < name / 4 {
        state ^= scramble(u32::from_le_bytes(words[at]));
        state = state.rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64);
        at += 1;
    }
    let tail = u32::from_le_bytes(words[at]) & !(u32::MAX << (8 * (name % 4)));
    state ^= scramble(tail) ^ name as u32;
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

/// What a namespace gives to each of its features.
struct Space<'a> {
    name: Range<usize>,
    seed: u32,
    scale: f32,
    /// The features whose names need no note.
    known: &'a Names,
}

impl Space<'_> {
    #[inline(always)]
    fn add(&self, block: &mut Block, name: Range<usize>, key: u32, value: f32) {
        if value != 0.0 {
            block.piece.keys.push(key);
            block.piece.values.push(value);
            if self.known.len() < MAX_NAMES && !self.known.has(key) {
                block.notes.feature(key, &self.name, name);
            }
        }
    }

    /// Reads on up to the first word that needs a closer look, and returns where that is.
    #[cfg_attr(for_size, optimize(speed), inline(never))]
    fn read_usual_features(&self, mut line: Line, block: &mut Block) -> usize {
        while let Some(feature) = line.usual_feature()
            && let value = feature.value * self.scale
            && value.is_finite()
        {
            let key = hash_usual(&feature, self.seed);
            self.add(block, line.at..line.at + feature.name, key, value);
            line.pass(feature.length);
        }
        line.at
    }
}

/// Reads from after a bar up to the next one, and returns where that is.
fn read_namespace(mut line: Line, block: &mut Block, known: &Names) -> Result<usize, Fault> {
    let (bytes, name) = (line.text.as_bytes(), line.name());
    let mut space = Space { seed: hash(&bytes[name.clone()], 0), name, scale: 1.0, known };
    if !space.name.is_empty() && line.colon() {
        space.scale = line.value(b'|').ok_or_else(|| line.fault(NOT_A_VALUE))?;
    }
    let (first, mut nameless) = (block.piece.keys.len(), 0);
    loop {
        line.skip_spaces();
        line.at = space.read_usual_features(line, block);
        if matches!(line.skip_spaces(), None | Some(b'|')) {
            break;
        }
        let mut name = line.name();
        let mut key = hash(&bytes[name.clone()], space.seed);
        let value = match if line.colon() { line.value(b'|') } else { Some(1.0) } {
            Some(value) if name.is_empty() => {
                key = key.wrapping_add(nameless);
                nameless += 1;
                value * space.scale
            }
            Some(value) => value * space.scale,
            None => {
                let word = word_value(line)?;
                (line.at, name.end) = (word.end, word.end);
                key = hash(&bytes[word], key);
                1.0
            }
        };
        if !value.is_finite() {
            return Err(Line { at: name.start, ..line }.fault("is too large once it is scaled."));
        }
        space.add(block, name, key, value);
    }
    if block.piece.keys.len() > first {
        let initial = bytes[space.name.clone()].first().copied().unwrap_or(b' ');
        block.piece.runs.push((initial, block.piece.keys.len() as u32));
        block.notes.namespace(bytes, space.name);
    }
    Ok(line.at)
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
