//! A column of numbers, quickly. One cell of each form is converted, and tells what to do with the
//! digits of all the others.

use super::converted::{Converted, Notation, Remark};
use super::number;
use super::remarks::Remarks;
use crate::error::Result;
use crate::num::memory;
use crate::read::cells::{Cells, Chunk, RUN, Tally, form};
use crate::read::values::float::{self, Divider, LARGEST_EXACT, POWERS_OF_TEN};
use crate::table::{Column, ColumnSpec, Losses, Numbers, Packed, Values};
use crate::task::Pace;

/// How the cells of one form get their values.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Rule {
    Missing,
    /// The digits times a power of ten.
    Scaled {
        negative: bool,
        exponent: i32,
    },
    Fixed(f64),
    /// The digits are a double's bits.
    Bits,
}

pub async fn convert(spec: ColumnSpec, cells: &Cells, remarks: &mut Remarks) -> Result<Column> {
    let mut rules = memory::filled(Rule::Missing, cells.form_count(), 1)?;
    let mut remark_of = memory::filled(None, cells.form_count(), 1)?;
    let (mut losses, mut missing) = (Losses::default(), 0);
    let (mut buffer, mut pace) = (Vec::new(), Pace::<{ 1 << 17 }>::default());
    for tally in cells.tallies() {
        let example = cells.cell(tally.example(), &mut buffer);
        let (rule, remark) = Rule::of(tally, number::convert(&spec, example));
        (rules[tally.form as usize], remark_of[tally.form as usize]) = (rule, remark);
        missing += if rule == Rule::Missing { tally.count as usize } else { 0 };
        losses.keep(example);
        pace.spend(0).await;
    }

    let markers: Vec<f64> = number::markers(&spec).collect();
    let mut store = Store::new(cells, &rules, markers.is_empty())?;
    let divisors = divisors(cells.tallies(), &rules)?;
    let are_shortest = cells.tallies().iter().all(|tally| form::are_all_shortest(tally.example()));
    let has_remarks = remark_of.iter().any(Option::is_some);
    cells
        .scan(|chunk| {
            losses.spelling = losses.spelling || !are_shortest && has_longer_spelling(&chunk);
            if has_remarks {
                for (row, &form) in (chunk.first_row..).zip(chunk.forms) {
                    if let Some(remark) = remark_of[form as usize] {
                        remarks.add(remark, row, &|| cells.text(row));
                    }
                }
            }
            let values = match &mut store {
                Store::Steps { steps, maps, .. } => return add_steps(&chunk, maps, steps),
                Store::Doubles(values) => values,
            };
            if add_doubles(&chunk, &rules, &divisors, values) && markers.is_empty() {
                return Ok(());
            }
            for (row, value) in (chunk.first_row..).zip(&mut values[chunk.first_row..]) {
                if value.is_infinite() {
                    remarks.add(Remark::Infinite, row, &|| cells.text(row));
                }
                if value.is_infinite() || markers.contains(value) {
                    (*value, missing) = (f64::NAN, missing + 1);
                }
            }
            Ok(())
        })
        .await?;
    let values = Values::Numbers(match store {
        Store::Steps { steps, base, divisor, .. } => Numbers::Decimal { steps, base, divisor },
        Store::Doubles(values) => Numbers::Double(values),
    });
    Ok(Column { spec, values, missing, losses })
}

fn has_longer_spelling(chunk: &Chunk) -> bool {
    chunk.cells().any(|(form, digits)| !form::is_shortest(form, digits))
}

fn add_steps(chunk: &Chunk, maps: &[(u32, u32)], steps: &mut Packed) -> Result<()> {
    let mut buffer = [0; RUN];
    for (step, (form, digits)) in buffer.iter_mut().zip(chunk.cells()) {
        let (slope, intercept) = maps[form as usize];
        *step = (digits as u32).wrapping_mul(slope).wrapping_add(intercept).into();
    }
    steps.extend(&buffer[..chunk.forms.len()])
}

/// What each form's digits are divided by, or NaN. Only a column with long numbers has any.
fn divisors(tallies: &[Tally], rules: &[Rule]) -> Result<Vec<f64>> {
    let divisor = |rule: &Rule| match *rule {
        Rule::Scaled { negative, exponent } => POWERS_OF_TEN
            .get(exponent.wrapping_neg() as usize)
            .map_or(f64::NAN, |&power| if negative { -power } else { power }),
        _ => f64::NAN,
    };
    let is_long = |tally: &Tally| {
        tally.digits > LARGEST_EXACT && !divisor(&rules[tally.form as usize]).is_nan()
    };
    if tallies.iter().any(is_long) {
        memory::collect(rules.iter().map(divisor))
    } else {
        Ok(Vec::new())
    }
}

/// Returns whether none of them is infinite.
fn add_doubles(chunk: &Chunk, rules: &[Rule], divisors: &[f64], values: &mut Vec<f64>) -> bool {
    values.resize(chunk.first_row + chunk.forms.len(), f64::NAN);
    let (values, mut has_infinite) = (&mut values[chunk.first_row..], false);
    if !divisors.is_empty() {
        divide_pairs(chunk, divisors, values);
    }
    for (value, (form, digits)) in values.iter_mut().zip(chunk.cells()) {
        if value.is_nan() {
            *value = rules[form as usize].value(digits);
            has_infinite |= value.is_infinite();
        }
    }
    !has_infinite
}

/// Whether a number is long cannot be predicted, so all are taken to be.
#[inline(never)]
fn divide_pairs(chunk: &Chunk, divisors: &[f64], values: &mut [f64]) {
    let divider = Divider::new();
    let pairs = chunk.forms.as_chunks().0.iter().zip(chunk.digits.as_chunks().0);
    for (out, (&[first, second], &digits)) in values.as_chunks_mut().0.iter_mut().zip(pairs) {
        let powers = [divisors[first as usize], divisors[second as usize]];
        // Adding zero turns -0 into 0.
        *out = (divider.divide(digits, powers) + 0.0).to_array();
    }
}

impl Rule {
    /// The rule of a form, and the remark on all its cells, by what its example came to.
    fn of(tally: &Tally, example: Converted) -> (Self, Option<Remark>) {
        let is_infinite = example.remark == Some(Remark::Infinite);
        let is_typed = matches!(tally.example().0, form::NUMBER | form::PERCENT);
        let short = form::short_number_scale(tally.example().0);
        let short = short.map(|(negative, exponent)| Notation::Decimal { negative, exponent });
        let rule = match short.unwrap_or(example.notation) {
            _ if example.value.is_nan() && !is_infinite => Self::Missing,
            _ if is_typed => Self::Bits,
            Notation::Decimal { negative, exponent }
                if tally.digits > 0 || example.value == 0.0 =>
            {
                Self::Scaled { negative, exponent }
            }
            _ => Self::Fixed(if is_infinite { f64::INFINITY } else { example.value }),
        };
        // The other cells of the form need not be infinite, so that is seen from each value.
        (rule, example.remark.filter(|_| !is_infinite))
    }

    #[inline]
    fn value(self, digits: u64) -> f64 {
        match self {
            Self::Scaled { negative, exponent } => {
                // Adding zero turns -0 into 0.
                float::compose(digits, exponent) * if negative { -1.0 } else { 1.0 } + 0.0
            }
            Self::Missing => f64::NAN,
            Self::Fixed(value) => value,
            Self::Bits => f64::from_bits(digits),
        }
    }
}

enum Store {
    /// `maps` has, for each form, the slope and intercept that take its digits to a step.
    Steps {
        steps: Packed,
        maps: Vec<(u32, u32)>,
        base: f64,
        divisor: f64,
    },
    Doubles(Vec<f64>),
}

impl Store {
    fn new(cells: &Cells, rules: &[Rule], may_pack: bool) -> Result<Self> {
        let span = Self::span(cells.tallies(), rules).filter(|_| may_pack);
        let Some((places, below, above)) = span else {
            return Ok(Self::Doubles(memory::with_capacity(cells.len())?));
        };
        let maps = rules.iter().map(|rule| match *rule {
            Rule::Scaled { negative, exponent } => {
                let slope = 10u32.wrapping_pow((places + exponent) as u32);
                (if negative { slope.wrapping_neg() } else { slope }, below + 1)
            }
            _ => (0, 0),
        });
        Ok(Self::Steps {
            steps: Packed::with_capacity((below + 1 + above).into(), cells.len())?,
            maps: memory::collect(maps)?,
            base: -f64::from(below + 1),
            divisor: POWERS_OF_TEN[places as usize],
        })
    }

    /// The most decimal places, and how many steps of that size the numbers reach below and above
    /// zero, if all of them fit in 32 bits.
    fn span(tallies: &[Tally], rules: &[Rule]) -> Option<(i32, u32, u32)> {
        let mut places = 0;
        for rule in rules {
            match rule {
                Rule::Scaled { exponent, .. } => places = places.max(-exponent),
                Rule::Fixed(_) | Rule::Bits => return None,
                Rule::Missing => {}
            }
        }
        POWERS_OF_TEN.get(places as usize)?;
        let mut reach = [0u32; 2];
        for tally in tallies.iter().filter(|tally| tally.digits > 0) {
            if let Rule::Scaled { negative, exponent } = rules[tally.form as usize] {
                let slope = 10u32.checked_pow((places + exponent) as u32)?;
                let side = &mut reach[usize::from(negative)];
                *side = u32::try_from(tally.digits).ok()?.checked_mul(slope)?.max(*side);
            }
        }
        let [above, below] = reach;
        below.checked_add(above)?.checked_add(1).map(|_| (places, below, above))
    }
}
