//! A category column as LightGBM's Python package looks it up in a DataFrame.

use foldhash::fast::FixedState;
use hashbrown::HashSet;
use serde_json::Value;

use crate::export::features::other_spellings;
use crate::read::{answer, parse_float};

pub struct Categories {
    /// LightGBM's codes in rising order, each with tabfit's.
    pub codes: Vec<(u32, u32)>,
    /// The cell that each of LightGBM's codes stands for, unless a cell is its own code.
    pub listed: Option<Vec<Value>>,
}

impl Categories {
    /// The levels come first. pandas reads `12` as a number and `true` as a boolean, which match no
    /// string and would silently count as missing, so the list goes on with those forms.
    pub fn of_levels(levels: &[String], yes_no: bool) -> Self {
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
        Self::listing(values)
    }

    pub fn of_numbers(numbers: &[f64]) -> Self {
        Self::listing(numbers.iter().map(|&number| number_value(number)).zip(0..).collect())
    }

    /// Whole numbers from 0 up, which LightGBM takes as its codes.
    pub fn in_place(numbers: &[f64]) -> Self {
        Self { codes: numbers.iter().map(|&number| number as u32).zip(0..).collect(), listed: None }
    }

    fn listing(cells: Vec<(Value, usize)>) -> Self {
        let codes = (0..).zip(cells.iter().map(|&(_, code)| code as u32)).collect();
        Self { codes, listed: Some(cells.into_iter().map(|(cell, _)| cell).collect()) }
    }

    /// The set of LightGBM's codes whose own is among `codes`, or of all the others.
    pub fn bitset(&self, codes: &[u32], complement: bool) -> Vec<u32> {
        let members =
            self.codes.iter().filter(|(_, own)| codes.binary_search(own).is_ok() != complement);
        let mut words = vec![0];
        for &(code, _) in members {
            words.resize(code as usize / 32 + 1, 0);
            words[code as usize / 32] |= 1 << (code % 32);
        }
        words
    }
}

fn number_value(number: f64) -> Value {
    if number as i64 as f64 == number { (number as i64).into() } else { number.into() }
}

/// The levels as numbers, if all are, and no two are the same number.
fn as_numbers(levels: &[String]) -> Option<Vec<Value>> {
    let mut seen = HashSet::with_hasher(FixedState::default());
    let number = |level: &String| {
        let number = parse_float(level).filter(|number| number.is_finite())?;
        let value = level.parse::<i64>().map_or(number_value(number), Value::from);
        seen.insert(value.to_string()).then_some(value)
    };
    levels.iter().map(number).collect()
}
