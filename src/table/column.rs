//! One typed column.

use super::{Cell, CellOf, ColumnSpec, Overrides, Packed, Strings};
use crate::error::Error;
use crate::num::vector::widen;

#[derive(Clone, Debug)]
pub struct Column {
    pub spec: ColumnSpec,
    pub values: Values,
    /// The number of missing values.
    pub missing: usize,
    pub losses: Losses,
}

/// What reading a column did not keep. It tells whether the column can still be read another way.
#[derive(Clone, Debug, Default)]
pub struct Losses {
    /// Printing the values does not give back the cells, as with 1.50, in ways that no sample shows.
    pub spelling: bool,
    /// One cell of each way of writing that the values do not show.
    pub samples: Vec<CellOf<String>>,
    /// The options that it was read with.
    pub overrides: Overrides,
    /// Why some cells have no value. It is an error only for a model that uses the column.
    pub fault: Option<Error>,
}

impl Losses {
    pub fn keep(&mut self, cell: Cell) {
        self.samples.push(cell.map(|&text| text.to_owned()));
    }
}

#[derive(Clone, Debug)]
pub enum Values {
    /// Numbers, and dates as seconds since 1970.
    Numbers(Numbers),
    /// Categories and text.
    Words(Words),
}

impl Column {
    /// A column that lost nothing. This counts the missing values, so it takes a pass over them.
    pub fn new(spec: ColumnSpec, values: Values) -> Self {
        let rows = 0..values.len();
        let missing = match &values {
            Values::Numbers(numbers) => rows.filter(|&row| numbers.get(row).is_nan()).count(),
            Values::Words(words) => rows.filter(|&row| words.code(row).is_none()).count(),
        };
        Self { spec, values, missing, losses: Losses::default() }
    }
}

impl Values {
    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(Numbers::Single(values)) => values.len(),
            Self::Numbers(Numbers::Double(values)) => values.len(),
            Self::Numbers(Numbers::Decimal { steps, .. }) => steps.len(),
            Self::Words(words) => words.codes.len(),
        }
    }

    /// Fills `out` with the rows from `start` on. Words give their level plus one, or 0.
    pub fn fill(&self, start: usize, out: &mut [f64]) {
        match self {
            Self::Numbers(numbers) => numbers.fill(start, out),
            Self::Words(words) => words.codes.fill_doubles(start, out),
        }
    }

    /// As [`Self::fill`], with the first of these rows.
    pub fn gather(&self, rows: &[u32], out: &mut [f64]) {
        match self {
            Self::Words(words) => words.codes.gather_doubles(rows, out),
            &Self::Numbers(Numbers::Decimal { ref steps, base, divisor }) => {
                steps.gather_doubles(rows, out);
                out.iter_mut().for_each(|step| *step = decimal(*step, base, divisor));
            }
            Self::Numbers(numbers) => {
                out.iter_mut().zip(rows).for_each(|(out, &row)| *out = numbers.get(row as usize));
            }
        }
    }
}

/// Finite numbers, with NaN for a missing one.
#[derive(Clone, Debug)]
pub enum Numbers {
    Single(Vec<f32>),
    Double(Vec<f64>),
    /// Short decimals, as `(step + base) / divisor`; step 0 is missing. Both operands are exact,
    /// so the quotient is the very double that the decimal text would parse to.
    Decimal {
        steps: Packed,
        base: f64,
        divisor: f64,
    },
}

#[inline]
fn decimal(step: f64, base: f64, divisor: f64) -> f64 {
    let value = (step + base) / divisor;
    if step == 0.0 { f64::NAN } else { value }
}

impl Numbers {
    #[inline]
    pub fn get(&self, row: usize) -> f64 {
        match self {
            Self::Single(values) => f64::from(values[row]),
            Self::Double(values) => values[row],
            Self::Decimal { steps, base, divisor } => {
                decimal(f64::from(steps.get(row) as u32), *base, *divisor)
            }
        }
    }

    /// Fills `out` with the rows from `start` on.
    pub fn fill(&self, start: usize, out: &mut [f64]) {
        match self {
            Self::Single(values) => {
                let (pairs, last) = values[start..][..out.len()].as_chunks::<2>();
                let (out, last_out) = out.as_chunks_mut::<2>();
                out.iter_mut().zip(pairs).for_each(|(out, pair)| *out = widen(pair).to_array());
                last_out.iter_mut().zip(last).for_each(|(out, &value)| *out = value.into());
            }
            Self::Double(values) => out.copy_from_slice(&values[start..start + out.len()]),
            &Self::Decimal { ref steps, base, divisor } => {
                steps.fill_doubles(start, out);
                out.iter_mut().for_each(|step| *step = decimal(*step, base, divisor));
            }
        }
    }
}

/// Strings, each distinct one held once.
#[derive(Clone, Debug, Default)]
pub struct Words {
    levels: Strings,
    /// A row's level plus one, or 0 where it is missing.
    codes: Packed,
}

impl Words {
    /// `codes` holds each row's level plus one, or 0 where it is missing.
    pub fn new(levels: Strings, codes: Packed) -> Self {
        Self { levels, codes }
    }

    /// The number of distinct strings.
    pub fn level_count(&self) -> usize {
        self.levels.len()
    }

    pub fn level(&self, code: usize) -> &str {
        self.levels.get(code)
    }

    /// Which level a row holds, unless it is missing.
    #[inline]
    pub fn code(&self, row: usize) -> Option<usize> {
        (self.codes.get(row) as usize).checked_sub(1)
    }
}
