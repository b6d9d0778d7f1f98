//! Converts a column of numbers, under one decimal mark.

use super::locale::Locale;
use super::survey::{Marks, Survey};
use super::{Settled, Source, pace};
use crate::error::{Result, Warning, WarningCode};
use crate::num::memory;
use crate::options::{ColumnType, Decimal};
use crate::read::cells::{Cells, RUN, Run, form};
use crate::read::draft::{Draft, Typing};
use crate::read::places::Strays;
use crate::read::values::float::{self, POWERS_OF_TEN};
use crate::read::values::number;
use crate::read::values::word::{self, quote};
use crate::table::{Column, ColumnSpec, Losses, Numbers, Packed, Values};

/// What the cells of one form come to.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Meaning {
    Missing,
    Stray,
    /// The digits times a power of ten.
    Scaled {
        negative: bool,
        exponent: i32,
    },
    Fixed(f64),
    /// The digits are a double's bits.
    Bits,
}

pub async fn convert(
    draft: Draft,
    survey: Survey,
    locale: &Locale,
    source: &Source<'_>,
) -> Result<Settled> {
    let Draft { mut spec, typing, cells, .. } = draft;
    let mut warnings = Vec::new();
    let mut losses = Losses::default();
    spec.decimal = source.options.decimal.or(survey.marks.shown()).or(spec.decimal);
    if spec.decimal.is_none() && survey.marks.open_point + survey.marks.open_comma > 0 {
        let (mark, sure) = guess_mark(&survey, locale, source.delimiter);
        (spec.decimal, losses.guess) = (Some(mark), true);
        warnings.extend((!sure).then(|| open_mark_warning(&spec.name, &survey, &cells, mark)));
    }
    // Whole numbers among decimal commas will have commas too, should new data have fractions.
    spec.decimal = spec.decimal.or(locale.decimal.filter(|&mark| mark == Decimal::Comma));
    if typing != Typing::Model {
        spec.unit.clone_from(&survey.unit);
    }

    let mut meanings = memory::filled(Meaning::Missing, cells.form_count(), 1)?;
    let (mut buffer, mut missing, mut bare, mut with_unit) = (Vec::new(), 0, false, false);
    let mut largest = 0f64;
    for (index, tally) in survey.tallies.iter().enumerate() {
        pace(index).await;
        let (form, digits) = tally.example();
        let text = cells.spell((form, digits), &mut buffer);
        let meaning = meaning_of(form, digits, text, &spec);
        meanings[form as usize] = meaning;
        if meaning != Meaning::Missing {
            largest = largest.max(meaning.value(digits).abs());
            losses.spelling |= !form::is_plain(form) && form != form::NUMBER;
            with_unit |= text.contains('%');
            bare |= !text.contains('%') && meaning != Meaning::Stray;
        } else {
            missing += tally.count as usize;
            losses.markers.extend((form != form::EMPTY).then(|| text.to_owned()));
        }
    }
    let may_be_fractions = with_unit || (largest > 0.0 && largest < 1.0);
    if bare && may_be_fractions && spec.unit.as_deref() == Some("%") {
        let message = format!(
            "Column {} holds per cents, but has numbers without the sign. 12% is read as 12, not \
             0.12. If those are fractions, write them as per cents.",
            quote(&spec.name)
        );
        warnings.push(Warning::new(WarningCode::Ambiguous, message).in_column(&spec.name));
    }

    let markers: Vec<f64> = spec.missing.iter().flatten().filter_map(|m| float::parse(m)).collect();
    let mut store = Store::new(&survey, &meanings, markers.is_empty(), cells.len())?;
    let (mut strays, mut infinite) = (Strays::default(), Strays::default());
    let has_strays = meanings.contains(&Meaning::Stray);
    cells
        .scan(&mut |run| {
            if has_strays {
                let rows = (run.first_row..).zip(run.forms);
                for (row, _) in rows.filter(|&(_, &form)| meanings[form as usize] == Meaning::Stray)
                {
                    strays.add(row, &|| cells.text(row));
                }
            }
            losses.spelling = losses.spelling || has_longer_spelling(&run);
            match &mut store {
                Store::Steps { steps, lines, .. } => add_steps(&run, lines, steps),
                Store::Doubles(values) => {
                    if add_doubles(&run, &meanings, values) && markers.is_empty() {
                        return Ok(());
                    }
                    for (row, value) in (run.first_row..).zip(&mut values[run.first_row..]) {
                        if value.is_infinite() {
                            infinite.add(row, &|| cells.text(row));
                            *value = f64::NAN;
                        } else if markers.contains(value) {
                            (*value, missing) = (f64::NAN, missing + 1);
                        }
                    }
                    Ok(())
                }
            }
        })
        .await?;
    warnings.extend(strays.warning(&spec.name, ColumnType::Number, source.places));
    warnings.extend(infinite.infinite_warning(&spec.name, source.places));
    missing += strays.count + infinite.count;
    let values = Values::Numbers(match store {
        Store::Steps { steps, base, divisor, .. } => Numbers::Decimal { steps, base, divisor },
        Store::Doubles(values) => Numbers::Double(values),
    });
    Ok((Column { spec, values, missing, losses }, warnings))
}

fn has_longer_spelling(run: &Run) -> bool {
    run.cells().any(|(form, digits)| !form::is_shortest(form, digits))
}

fn add_steps(run: &Run, lines: &[(u32, u32)], steps: &mut Packed) -> Result<()> {
    let mut buffer = [0; RUN];
    for (step, (form, digits)) in buffer.iter_mut().zip(run.cells()) {
        let (slope, intercept) = lines[form as usize];
        *step = (digits as u32).wrapping_mul(slope).wrapping_add(intercept).into();
    }
    steps.extend(&buffer[..run.forms.len()])
}

/// Returns whether none of them is infinite.
fn add_doubles(run: &Run, meanings: &[Meaning], values: &mut Vec<f64>) -> bool {
    let mut has_infinite = false;
    for (form, digits) in run.cells() {
        let value = meanings[form as usize].value(digits);
        has_infinite |= value.is_infinite();
        values.push(value);
    }
    !has_infinite
}

fn meaning_of(form: u64, digits: u64, text: &str, spec: &ColumnSpec) -> Meaning {
    match form {
        form::NUMBER => return Meaning::Bits,
        form::FALSE | form::TRUE => return Meaning::Fixed(f64::from(u8::from(form == form::TRUE))),
        _ => {}
    }
    let number = number::parse(text, spec.decimal.unwrap_or(Decimal::Point));
    match number.filter(|number| number.suits(spec.unit.as_deref())) {
        Some(number) if digits == 0 && number.value != 0.0 => Meaning::Fixed(number.value),
        Some(number) => Meaning::Scaled { negative: number.negative, exponent: number.exponent },
        None if word::is_missing(spec, text) => Meaning::Missing,
        None if number::is_infinity(text) => Meaning::Fixed(f64::INFINITY),
        None => Meaning::Stray,
    }
}

impl Meaning {
    #[inline]
    fn value(self, digits: u64) -> f64 {
        match self {
            Self::Scaled { negative, exponent } => {
                // Adding zero turns -0 into 0.
                float::compose(digits, exponent) * if negative { -1.0 } else { 1.0 } + 0.0
            }
            Self::Missing | Self::Stray => f64::NAN,
            Self::Fixed(value) => value,
            Self::Bits => f64::from_bits(digits),
        }
    }
}

enum Store {
    /// `lines` has, for each form, the slope and intercept that take its digits to a step.
    Steps {
        steps: Packed,
        lines: Vec<(u32, u32)>,
        base: f64,
        divisor: f64,
    },
    Doubles(Vec<f64>),
}

impl Store {
    fn new(survey: &Survey, meanings: &[Meaning], may_pack: bool, rows: usize) -> Result<Self> {
        let Some((places, below, above)) = Self::span(survey, meanings).filter(|_| may_pack) else {
            return Ok(Self::Doubles(memory::with_capacity(rows)?));
        };
        let lines = meanings.iter().map(|meaning| match *meaning {
            Meaning::Scaled { negative, exponent } => {
                let slope = 10u32.wrapping_pow((places + exponent) as u32);
                (if negative { slope.wrapping_neg() } else { slope }, below + 1)
            }
            _ => (0, 0),
        });
        Ok(Self::Steps {
            steps: Packed::with_capacity((below + 1 + above).into(), rows)?,
            lines: memory::collect(lines)?,
            base: -f64::from(below + 1),
            divisor: POWERS_OF_TEN[places as usize],
        })
    }

    /// The most decimal places, and how many steps of that size the numbers reach below and above
    /// zero, if all of them fit in 32 bits.
    fn span(survey: &Survey, meanings: &[Meaning]) -> Option<(i32, u32, u32)> {
        let mut places = 0;
        for meaning in meanings {
            match meaning {
                Meaning::Scaled { exponent, .. } => places = places.max(-exponent),
                Meaning::Fixed(_) | Meaning::Bits => return None,
                Meaning::Missing | Meaning::Stray => {}
            }
        }
        POWERS_OF_TEN.get(places as usize)?;
        let mut reach = [0u32; 2];
        for tally in survey.tallies.iter().filter(|tally| tally.digits > 0) {
            if let Meaning::Scaled { negative, exponent } = meanings[tally.form as usize] {
                let slope = 10u32.checked_pow((places + exponent) as u32)?;
                let side = &mut reach[usize::from(negative)];
                *side = u32::try_from(tally.digits).ok()?.checked_mul(slope)?.max(*side);
            }
        }
        let [above, below] = reach;
        below.checked_add(above)?.checked_add(1).map(|_| (places, below, above))
    }
}

/// The mark of a column that has only the likes of 1.234 or 1,234, and whether it is safe to assume.
fn guess_mark(survey: &Survey, locale: &Locale, delimiter: Option<u8>) -> (Decimal, bool) {
    let Marks { open_point, open_comma, bare, .. } = survey.marks;
    let (semicolons, commas) = (delimiter == Some(b';'), delimiter == Some(b','));
    let has_unit = |units: &[&str]| survey.unit.as_deref().is_some_and(|u| units.contains(&u));
    match locale.decimal {
        _ if open_point > 0 && open_comma > 0 => (locale.decimal.unwrap_or(Decimal::Point), false),
        Some(Decimal::Point) => (Decimal::Point, true),
        // Between commas, a cell such as "3,4" is as likely a list as a number.
        Some(Decimal::Comma) if commas && open_point > 0 => (Decimal::Point, false),
        Some(Decimal::Comma) => (Decimal::Comma, true),
        None if open_point > 0 => (Decimal::Point, !semicolons && !has_unit(&["€", "EUR"])),
        None if has_unit(&["$", "£"]) => (Decimal::Point, true),
        None if semicolons => (Decimal::Comma, false),
        None => (Decimal::Point, commas && bare > 0),
    }
}

fn open_mark_warning(name: &str, survey: &Survey, cells: &Cells, mark: Decimal) -> Warning {
    let mut buffer = Vec::new();
    let example = survey.tallies.iter().find_map(|tally| {
        let text = cells.spell(tally.example(), &mut buffer);
        let chosen = number::parse(text, mark)?.value;
        let other = number::parse(text, number::other_mark(mark))?.value;
        (chosen != other)
            .then(|| format!("{} is read as {chosen}, but could be {other}", quote(text)))
    });
    let message = format!(
        "In column {}, {}. Set `decimal` to \".\" or \",\" to settle it.",
        quote(name),
        example.unwrap_or_default(),
    );
    Warning::new(WarningCode::Ambiguous, message).in_column(name).settled_by("decimal")
}
