//! One typed column.

use super::ColumnSpec;

#[derive(Clone, Debug)]
pub struct Column {
    pub spec: ColumnSpec,
    pub values: Values,
}

#[derive(Clone, Debug)]
pub enum Values {
    /// Numbers, and dates as seconds since 1970.
    Numbers(Numbers),
    /// Categories and text.
    Words(Words),
}

/// Finite numbers, with NaN for a missing one.
#[derive(Clone, Debug)]
pub enum Numbers {
    Single(Vec<f32>),
    Double(Vec<f64>),
}

impl Numbers {
    #[inline]
    pub fn get(&self, row: usize) -> f64 {
        match self {
            Self::Single(values) => f64::from(values[row]),
            Self::Double(values) => values[row],
        }
    }

    /// Fills `out` with the rows from `start` on.
    pub fn fill(&self, start: usize, out: &mut [f64]) {
        match self {
            Self::Single(values) => {
                out.iter_mut().zip(&values[start..]).for_each(|(out, &value)| *out = value.into());
            }
            Self::Double(values) => out.copy_from_slice(&values[start..start + out.len()]),
        }
    }
}

/// Strings, each distinct one held once.
#[derive(Clone, Debug, Default)]
pub struct Words {
    levels: Vec<String>,
    codes: Vec<u32>,
}

impl Words {
    const MISSING: u32 = u32::MAX;

    /// The number of distinct strings.
    pub fn level_count(&self) -> usize {
        self.levels.len()
    }

    pub fn level(&self, code: usize) -> &str {
        &self.levels[code]
    }

    /// Which level a row holds, unless it is missing.
    #[inline]
    pub fn code(&self, row: usize) -> Option<usize> {
        Some(self.codes[row]).filter(|&code| code != Self::MISSING).map(|code| code as usize)
    }
}
