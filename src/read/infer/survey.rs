//! Counts what a column's cells could be, and chooses its type.

use super::dates::Dates;
use super::{Source, pace};
use crate::error::{Result, Warning, WarningCode};
use crate::num::memory;
use crate::options::{ColumnType, Decimal};
use crate::read::cells::{Cells, Run, form};
use crate::read::draft::{Draft, Typing};
use crate::read::places::Strays;
use crate::read::values::word::{self, Marker, quote};
use crate::read::values::{date, number};

/// A column with more distinct numbers than this is a measure, not a set of codes.
const FEW_NUMBERS: usize = 20;

/// The cells of one form.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub form: u32,
    pub count: u32,
    /// The largest digits among them. They serve as the example too.
    pub digits: u64,
}

impl Tally {
    pub fn example(&self) -> (u64, u64) {
        (self.form.into(), self.digits)
    }
}

/// How many cells show each sign of a decimal mark.
#[derive(Clone, Copy, Debug, Default)]
pub struct Marks {
    pub point: usize,
    pub comma: usize,
    /// As in 1.234, which is a number under either mark.
    pub open_point: usize,
    /// As in 1,234.
    pub open_comma: usize,
    /// Without either.
    pub bare: usize,
}

impl Marks {
    /// Counts `cells` cells that are like `text`, and returns it as a number if it can be one.
    pub fn add<'a>(&mut self, text: &'a str, cells: usize) -> Option<number::Written<'a>> {
        let readings = (number::parse(text, Decimal::Point), number::parse(text, Decimal::Comma));
        *match readings {
            (None, None) => return None,
            (Some(_), None) => &mut self.point,
            (None, Some(_)) => &mut self.comma,
            (Some(point), Some(comma)) if point.value == comma.value => &mut self.bare,
            (Some(point), Some(_)) if point.whole => &mut self.open_comma,
            (Some(_), Some(_)) => &mut self.open_point,
        } += cells;
        readings.0.or(readings.1)
    }

    /// The mark that the cells prove.
    pub fn shown(&self) -> Option<Decimal> {
        let mark = if self.comma > self.point { Decimal::Comma } else { Decimal::Point };
        (self.point + self.comma > 0).then_some(mark)
    }
}

#[derive(Debug, Default)]
struct Counts {
    /// Cells that are neither empty, markers nor infinite.
    filled: usize,
    doubtful_markers: usize,
    numbers: usize,
    dates: usize,
    fractions: usize,
    padded: usize,
    too_long: usize,
    /// Forms that are not numbers.
    word_forms: usize,
    units: Vec<(String, usize)>,
}

#[derive(Debug)]
pub struct Survey {
    pub kind: ColumnType,
    /// The forms in use, unless the column holds words.
    pub tallies: Vec<Tally>,
    pub marks: Marks,
    /// The commonest unit.
    pub unit: Option<String>,
    pub dates: Option<Dates>,
    pub has_na: bool,
    /// Why the type may not be the one that was meant.
    pub doubt: Option<Warning>,
}

impl Survey {
    pub async fn of(draft: &Draft, source: &Source<'_>) -> Result<Self> {
        let mut survey = Self {
            kind: draft.spec.kind,
            tallies: Vec::new(),
            marks: Marks::default(),
            unit: None,
            dates: None,
            has_na: false,
            doubt: None,
        };
        if draft.spec.holds_words() {
            return Ok(survey);
        }
        survey.tallies = tally(&draft.cells).await?;
        let counts = survey.count(draft).await;
        let open = matches!(draft.typing, Typing::Contents | Typing::Unneeded);
        let order = draft.spec.date_order;
        if survey.kind == ColumnType::Date {
            survey.dates = Some(Dates::read(draft, order, date::parse_expected).await?);
        } else if open && counts.dates * 2 > counts.filled {
            survey.dates = Some(Dates::read(draft, order, date::parse).await?);
        } else if open && counts.numbers > 0 && is_named_as_date(&draft.spec.name) {
            let dates = Dates::read(draft, order, date::parse_compact).await?;
            survey.dates = (dates.strays.count == 0).then_some(dates);
        }
        if open {
            survey.choose(draft, &counts, source).await?;
        }
        if !matches!(survey.kind, ColumnType::Number | ColumnType::Date) {
            (survey.tallies, survey.dates) = (Vec::new(), None);
        }
        Ok(survey)
    }

    async fn count(&mut self, draft: &Draft) -> Counts {
        let mut counts = Counts::default();
        let mut buffer = Vec::new();
        for (index, tally) in self.tallies.iter().enumerate() {
            pace(index).await;
            let cells = tally.count as usize;
            let text = draft.cells.spell(tally.example(), &mut buffer);
            if let form::NUMBER | form::DATE = tally.example().0 {
                let is_number = tally.example().0 == form::NUMBER;
                *if is_number { &mut counts.numbers } else { &mut counts.dates } += cells;
                counts.filled += cells;
            } else if word::is_missing(&draft.spec, text) {
                self.has_na |= text == "NA";
                counts.doubtful_markers +=
                    usize::from(word::marker(text) == Some(Marker::Doubtful));
            } else if let Some(number) = self.marks.add(text, cells) {
                counts.add_number(&number, cells);
            } else if !number::is_infinity(text) {
                counts.filled += cells;
                counts.word_forms += 1;
                counts.dates += if date::parse(text).is_some() { cells } else { 0 };
            }
        }
        let with_units: usize = counts.units.iter().map(|(_, cells)| cells).sum();
        let commonest = counts.units.iter().max_by_key(|(_, cells)| cells);
        self.unit = commonest.map(|(unit, _)| unit.clone());
        let misfits = with_units - commonest.map_or(0, |&(_, cells)| cells)
            + self.marks.point.min(self.marks.comma);
        counts.numbers = counts.numbers.saturating_sub(misfits);
        counts
    }

    async fn choose(&mut self, draft: &Draft, counts: &Counts, source: &Source<'_>) -> Result<()> {
        let &Counts { filled, numbers, padded, fractions, too_long, .. } = counts;
        self.kind = ColumnType::Category;
        if let Some(dates) = &self.dates {
            if dates.valid() >= filled - filled / 4 {
                self.kind = ColumnType::Date;
            } else if dates.valid() * 2 > filled {
                self.doubt = Some(doubt(draft, "dates", "", &dates.strays, source));
            }
            return Ok(());
        }
        let strays = filled - numbers;
        if strays + padded + too_long == 0 {
            // A column of nothing but NA or None may well mean them.
            if filled > 0 || counts.doubtful_markers == 0 {
                self.kind = ColumnType::Number;
            }
            return Ok(());
        }
        if numbers == 0 {
            return Ok(());
        }
        let many = self.has_many_numbers(&draft.cells).await?;
        let is_measure = many && fractions * 2 > numbers;
        let is_code = (padded > 0 && !is_measure) || (too_long > 0 && fractions == 0);
        let few_strays = if many {
            strays <= filled / 5 || (counts.word_forms <= 3 && numbers > filled / 10)
        } else {
            strays <= (filled / 100).max((filled / 10).min(10)).max((filled / 4).min(2))
        };
        let mostly_numbers = numbers * 2 > filled && (many || strays <= (filled / 10).max(2));
        if few_strays && !is_code {
            self.kind = ColumnType::Number;
        } else if is_code && many && strays + padded + too_long <= (filled / 100).max(1) {
            let odd =
                self.find(draft, |number| number.is_none_or(|n| n.padded || n.too_long)).await?;
            self.doubt = Some(doubt(draft, "plain numbers", ", which can be codes", &odd, source));
        } else if !is_code && (counts.word_forms == 0 || mostly_numbers) {
            let unit = self.unit.as_deref();
            let odd = self.find(draft, |number| !number.is_some_and(|n| n.suits(unit))).await?;
            self.doubt = Some(doubt(draft, "numbers of one kind", "", &odd, source));
        }
        Ok(())
    }

    /// Marks the forms whose example, as a number or not, is `wanted`. Missing ones never are.
    async fn forms_where(
        &self,
        cells: &Cells,
        wanted: &(dyn Fn(&str, Option<number::Written>) -> bool + Sync),
    ) -> Result<Vec<bool>> {
        let mut chosen = memory::filled(false, cells.form_count(), 1)?;
        let (mark, mut buffer) = (self.marks.shown().unwrap_or(Decimal::Point), Vec::new());
        for (index, tally) in self.tallies.iter().enumerate() {
            pace(index).await;
            let text = cells.spell(tally.example(), &mut buffer);
            chosen[tally.form as usize] = wanted(text, number::parse(text, mark));
        }
        Ok(chosen)
    }

    async fn has_many_numbers(&self, cells: &Cells) -> Result<bool> {
        let is_number = self.forms_where(cells, &|_, number| number.is_some()).await?;
        let mut seen = Vec::new();
        cells
            .scan(&mut |run| {
                for cell in run.cells().filter(|&(form, _)| is_number[form as usize]) {
                    if seen.len() <= FEW_NUMBERS && !seen.contains(&cell) {
                        seen.push(cell);
                    }
                }
                Ok(())
            })
            .await?;
        Ok(seen.len() > FEW_NUMBERS)
    }

    /// The filled cells that are `odd`.
    async fn find(
        &self,
        draft: &Draft,
        odd: impl Fn(Option<number::Written>) -> bool + Sync,
    ) -> Result<Strays> {
        let wanted = |text: &str, number: Option<number::Written>| {
            !word::is_missing(&draft.spec, text) && odd(number)
        };
        let is_odd = self.forms_where(&draft.cells, &wanted).await?;
        let mut found = Strays::default();
        draft
            .cells
            .scan(&mut |run| {
                for (row, &form) in (run.first_row..).zip(run.forms) {
                    if is_odd[form as usize] {
                        found.add(row, &|| draft.cells.text(row));
                    }
                }
                Ok(())
            })
            .await?;
        Ok(found)
    }
}

impl Counts {
    fn add_number(&mut self, number: &number::Written, cells: usize) {
        self.filled += cells;
        self.numbers += cells;
        self.fractions += if number.whole { 0 } else { cells };
        self.padded += if number.padded { cells } else { 0 };
        self.too_long += if number.too_long { cells } else { 0 };
        match self.units.iter_mut().find(|(unit, _)| unit == number.unit) {
            Some((_, count)) => *count += cells,
            None if number.unit.is_empty() => {}
            None => self.units.push((number.unit.to_owned(), cells)),
        }
    }
}

fn is_named_as_date(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["date", "day", "datum", "fecha"].iter().any(|word| name.contains(word)) || name.ends_with("dt")
}

async fn tally(cells: &Cells) -> Result<Vec<Tally>> {
    let mut tallies = memory::filled(Tally::default(), cells.form_count(), 1)?;
    cells
        .scan(&mut |run| {
            add_to_tallies(&run, &mut tallies);
            Ok(())
        })
        .await?;
    tallies.retain(|tally| tally.count > 0);
    tallies.shrink_to_fit();
    Ok(tallies)
}

fn add_to_tallies(run: &Run, tallies: &mut [Tally]) {
    for (form, digits) in run.cells() {
        let tally = &mut tallies[form as usize];
        (tally.form, tally.count) = (form as u32, tally.count + 1);
        if digits > tally.digits {
            tally.digits = digits;
        }
    }
}

fn doubt(draft: &Draft, mostly: &str, remark: &str, odd: &Strays, source: &Source) -> Warning {
    let message = format!(
        "Column {} holds mostly {mostly}, but is not read as such because of {}{remark}. \
         Set its type in `types` to settle it.",
        quote(&draft.spec.name),
        odd.list(source.places),
    );
    Warning::new(WarningCode::Ambiguous, message).in_column(&draft.spec.name).settled_by("types")
}
