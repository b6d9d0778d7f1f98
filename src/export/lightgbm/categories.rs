//! A category column as LightGBM's Python package looks it up in a DataFrame.

use foldhash::fast::FixedState;
use hashbrown::HashSet;
use serde_json::Value;

use crate::export::columns::other_spellings;
use crate::read::{answer, parse_float};

/// The values that a cell may hold, each with tabfit's code. LightGBM's code is the position.
///
/// The levels come first. pandas reads `12` as a number and `true` as a boolean, which match no
/// string and would silently count as missing, so the list goes on with those forms.
pub struct Categories(Vec<(Value, usize)>);

impl Categories {
    pub fn new(levels: &[String], yes_no: bool) -> Self {
        let mut values: Vec<_> =
            levels.iter().map(|level| level.as_str().into()).zip(0..).collect();
        if let Some(numbers) = as_numbers(levels) {
            values.extend(numbers.into_iter().zip(0..));
        } else if yes_no {
            let boolean = |(level, code): (&String, _)| Some((answer(level)?.1.into(), code));
            values.extend(levels.iter().zip(0..).filter_map(boolean));
        }
        if yes_no {
            values.extend(
                other_spellings(levels).into_iter().map(|(word, code)| (word.into(), code)),
            );
        }
        Self(values)
    }

    pub fn listed(&self) -> Value {
        self.0.iter().map(|(value, _)| value.clone()).collect()
    }

    /// The 32-bit words of the set of values whose code is among `codes`, or of all the others.
    pub fn bitset(&self, codes: &[u32], complement: bool) -> Vec<u32> {
        let member = |code: usize| codes.binary_search(&(code as u32)).is_ok() != complement;
        let word = |values: &[(Value, usize)]| {
            values.iter().rev().fold(0, |word, &(_, code)| word << 1 | u32::from(member(code)))
        };
        let mut words: Vec<u32> = self.0.chunks(32).map(word).collect();
        words.resize(words.iter().rposition(|&word| word != 0).unwrap_or(0) + 1, 0);
        words
    }
}

/// The levels as numbers, if all are, and no two are the same number.
fn as_numbers(levels: &[String]) -> Option<Vec<Value>> {
    let mut seen = HashSet::with_hasher(FixedState::default());
    let number = |level: &String| {
        let number = parse_float(level).filter(|number| number.is_finite())?;
        let whole =
            level.parse::<i64>().ok().or((number as i64 as f64 == number).then_some(number as i64));
        let value = whole.map_or(Value::from(number), Value::from);
        seen.insert(value.to_string()).then_some(value)
    };
    levels.iter().map(number).collect()
}
