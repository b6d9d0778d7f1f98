//! One line of Vowpal Wabbit text, hashed as VW hashes it:
//! `[label [weight [initial]]] [tag]|namespace[:scale] feature[:value] ... |...`

use std::ops::Range;

use wide::u8x16;

use super::notes::{Doubt, Notes};
use super::{Fault, Line, NOT_A_VALUE, Piece};
use crate::read::values::{float, number};
use crate::table::Names;

/// VW's hash: digits count as their value, anything else is hashed with MurmurHash3.
#[inline]
fn hash(name: &[u8], seed: u32) -> u32 {
    let mut value = 0;
    if float::scan_digits(name, 0, &mut value) == name.len() {
        (value as u32).wrapping_add(seed)
    } else {
        murmur3::murmur3_32_of_slice(name, seed)
    }
}

pub(super) fn read_line(
    mut line: Line,
    piece: &mut Piece,
    notes: &mut Notes,
    names: &Names,
) -> Result<(), Fault> {
    if { line }.skip_spaces().is_none() {
        return Ok(());
    }
    let bar = memchr::memchr(b'|', &line.text.as_bytes()[line.at..]).map(|bar| line.at + bar);
    let header = Line { text: &line.text[..bar.unwrap_or(line.text.len())], at: line.at };
    let [label, weight, offset] = read_header(header, notes)?;
    if bar.is_none() && label.is_nan() {
        return Err(line.fault("starts a line that has no bar. Features follow a \"|\"."));
    }
    piece.labels.push(label);
    piece.weights.push(weight);
    piece.offsets.push(offset);
    line.at = header.text.len();
    while line.peek().is_some() {
        line.at += 1;
        line.at = read_namespace(line, piece, notes, names)?;
    }
    piece.row_ends.push(piece.runs.len() as u32);
    Ok(())
}

/// The label, the weight and the initial score.
fn read_header(mut header: Line, notes: &mut Notes) -> Result<[f64; 3], Fault> {
    let start = header.at;
    let dropped = header.text[start..].split_once('\t').map(|(dropped, _)| dropped);
    header.at += dropped.map_or(0, |dropped| dropped.len() + 1);
    let (mut numbers, mut count) = ([f64::NAN, 1.0, 0.0], 0);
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
    #[inline(always)]
    fn name(&mut self) -> Range<usize> {
        let start = self.at;
        if let Some(&lanes) = self.text.as_bytes()[start..].first_chunk() {
            let equals = |byte: u8| u8x16::from_array(lanes).simd_eq(u8x16::splat(byte));
            let ends = (equals(b' ') | equals(b'\t') | equals(b':') | equals(b'|')).to_bitmask();
            self.at += (ends | 1 << 16).trailing_zeros() as usize;
            if ends != 0 {
                return start..self.at;
            }
        }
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
fn read_namespace(
    mut line: Line,
    piece: &mut Piece,
    notes: &mut Notes,
    names: &Names,
) -> Result<usize, Fault> {
    let bytes = line.text.as_bytes();
    let namespace = line.name();
    let seed = hash(&bytes[namespace.clone()], 0);
    let mut scale = 1.0;
    if !namespace.is_empty() && line.colon() {
        scale = line.value(b'|').ok_or_else(|| line.fault(NOT_A_VALUE))?;
    }
    let (first, mut nameless) = (piece.keys.len(), 0);
    while !matches!(line.skip_spaces(), None | Some(b'|')) {
        let mut name = line.name();
        let mut key = hash(&bytes[name.clone()], seed);
        let value = match if line.colon() { line.value(b'|') } else { Some(1.0) } {
            Some(value) if name.is_empty() => {
                key = key.wrapping_add(nameless);
                nameless += 1;
                value * scale
            }
            Some(value) => value * scale,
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
        if value != 0.0 {
            piece.keys.push(key);
            piece.values.push(value);
            notes.latest.push(name);
        }
    }
    if piece.keys.len() > first {
        let initial = bytes[namespace.clone()].first().copied().unwrap_or(b' ');
        piece.runs.push((initial, piece.keys.len() as u32));
        notes.end_namespace(bytes, namespace, &piece.keys[first..], names);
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
