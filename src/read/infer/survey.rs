//! Counts what a column's cells could be, and chooses its type.

use super::dates::DateCounts;
use super::evidence::sample;
use super::keys;
use super::locale::Locale;
use super::numbers::NumberCounts;
use crate::error::{Result, Warning, WarningCode};
use crate::num::memory;
use crate::options::{ColumnType, Decimal, ReadOptions};
use crate::read::cells::Cells;
use crate::read::draft::{Draft, Typing};
use crate::read::places::EXAMPLES;
use crate::read::values::date::Shape;
use crate::read::values::word::{self, Marker};
use crate::read::values::{date, duration, number};
use crate::table::{Cell, Places};
use crate::task::Pace;
use crate::wording::{list, quote};

/// A column with more distinct values than this is a measure, not a set of codes.
const FEW_VALUES: usize = 20;
/// With fewer distinct numbers, the likes of `<5` and `3+` are classes of their own.
const FEWEST_BESIDE_BOUNDS: usize = 5;
/// With more, the ends of `120 bhp` or `5.2k` are not units that we fail to know.
const MOST_SUFFIXES: usize = 3;

/// What a column's cells show by themselves.
#[derive(Debug)]
pub struct Survey {
    kind: ColumnType,
    numbers: NumberCounts,
    dates: DateCounts,
    durations: bool,
    has_na: bool,
    /// Why the type may not be the one that was meant.
    doubt: Option<Warning>,
}

/// Of the cells that are neither empty, markers nor infinite.
#[derive(Debug, Default)]
struct Filled {
    cells: usize,
    /// For each form, whether its cells are among them.
    forms: Vec<bool>,
    /// Forms that are not numbers.
    word_forms: usize,
    /// Cells that are like no number, date or amount of time.
    plain_words: usize,
    /// Cells that look like dates or amounts of time, and those of them that name a day.
    times: usize,
    days: usize,
    /// Cells that would be numbers without a short suffix, and the first few of those suffixes.
    suffixed: usize,
    suffixes: Vec<String>,
    has_doubtful_markers: bool,
}

impl Survey {
    /// Surveys a column, and tallies its cells unless they are plainly words.
    pub async fn of(draft: &mut Draft, places: &Places) -> Result<Self> {
        let (numbers, dates, durations, has_na, doubt) = Default::default();
        let mut survey = Self { kind: draft.spec.kind, numbers, dates, durations, has_na, doubt };
        if draft.spec.holds_words() {
            return Ok(survey);
        }
        let is_open = draft.typing != Typing::Option;
        if is_open && keys::are_plainly_words(draft) {
            return Ok(Self { kind: ColumnType::Category, ..survey });
        }
        draft.cells.tally().await?;
        let filled = survey.count(draft).await?;
        let may_be_compact_dates = is_open && is_named_as_date(&draft.spec.name);
        let NumberCounts { padded, too_long, bounds, .. } = survey.numbers;
        let is_plain =
            survey.numbers.of_one_kind() == filled.cells && padded + too_long + bounds == 0;
        if survey.kind == ColumnType::Number && is_plain && !may_be_compact_dates {
            // A column of nothing but NA or None may well mean them.
            if is_open && filled.cells == 0 && filled.has_doubtful_markers {
                survey.kind = ColumnType::Category;
            }
            return Ok(survey);
        }
        if is_open && filled.cells > 0 && filled.plain_words == filled.cells {
            return Ok(Self { kind: ColumnType::Category, ..survey });
        }
        let rows = sample(&draft.cells, &filled.forms, filled.cells).await?;
        let column = Sampled { draft, places, filled, rows };
        match survey.kind {
            ColumnType::Date => survey.dates = DateCounts::of_expected(&draft.cells, &column.rows),
            _ if column.holds_durations() => survey.durations = true,
            _ if is_open => survey.choose(&column, may_be_compact_dates),
            _ => {}
        }
        Ok(survey)
    }

    /// What this column shows of its source.
    pub fn locale(&self) -> Locale {
        let (is_number, is_date) = (self.kind == ColumnType::Number, self.kind == ColumnType::Date);
        Locale {
            decimal: self.numbers.proven_mark().filter(|_| is_number),
            date_order: self.dates.proven_order().filter(|_| is_date),
            na_is_missing: self.has_na && (is_number || is_date),
            delimiter: None,
        }
    }

    pub fn found_words(&self) -> bool {
        matches!(self.kind, ColumnType::Category | ColumnType::Text)
    }

    /// Writes the type into the draft's spec, and all that a number or date column needs.
    #[inline(never)]
    pub fn decide(
        self,
        Draft { spec, cells, .. }: &mut Draft,
        options: &ReadOptions,
        locale: &Locale,
        places: &Places,
    ) -> Option<Warning> {
        (spec.kind, spec.durations) = (self.kind, self.durations);
        match self.kind {
            ColumnType::Number => self.numbers.decide(spec, options.decimal, locale, cells),
            ColumnType::Date => {
                self.dates.decide(spec, options.date_order, locale, (cells, places))
            }
            ColumnType::Category | ColumnType::Text => self.doubt,
        }
    }

    async fn count(&mut self, Draft { spec, cells, .. }: &Draft) -> Result<Filled> {
        let forms = memory::filled(false, cells.form_count(), 1)?;
        let mut filled = Filled { forms, ..Filled::default() };
        let (mut buffer, mut pace) = (Vec::new(), Pace::<{ 1 << 17 }>::default());
        for tally in cells.tallies() {
            pace.spend(0).await;
            let count = tally.count as usize;
            match cells.cell(tally.example(), &mut buffer) {
                Cell::Missing => continue,
                Cell::Number(_) => self.numbers.add_typed("", count),
                Cell::Percent(_) => self.numbers.add_typed("%", count),
                Cell::Date(_) | Cell::LocalTime(_) => filled.times += count,
                Cell::Boolean(_) => filled.word_forms += 1,
                Cell::Text(text) if spec.is_missing(text) => {
                    self.has_na |= text == "NA";
                    filled.has_doubtful_markers |= word::marker(text) == Some(Marker::Doubtful);
                    continue;
                }
                Cell::Text(text) if self.numbers.add(text, count) => {}
                Cell::Text(text) if number::is_infinity(text) => continue,
                Cell::Text(text) => filled.add_word(text, count),
            }
            filled.cells += count;
            filled.forms[tally.form as usize] = true;
        }
        Ok(filled)
    }

    #[inline(never)]
    fn choose(&mut self, column: &Sampled, may_be_compact_dates: bool) {
        let Sampled { draft, filled, rows, .. } = column;
        if filled.times > 0 && filled.times * 10 >= filled.cells {
            self.dates = DateCounts::of(&draft.cells, rows, date::parse);
        }
        if may_be_compact_dates && filled.times * 2 <= filled.cells {
            let compact = DateCounts::of(&draft.cells, rows, date::parse_compact);
            if compact.odd_rows.is_empty() {
                self.dates = compact;
            }
        }
        let dates = self.dates.valid();
        if dates > 0 && dates >= rows.len() - rows.len() / 4 {
            self.kind = ColumnType::Date;
        } else if dates * 2 > rows.len() || !self.holds_numbers(column) {
            self.kind = ColumnType::Category;
            let days = self.dates.distinct(|date| (date.year * 100 + date.month) * 100 + date.day);
            if self.doubt.is_none() && (dates * 2 > rows.len() || days > FEW_VALUES) {
                self.doubt = Some(column.doubt("dates", self.dates.odd_rows.iter().copied()));
            }
        }
    }

    /// Whether the column is one of numbers. If it nearly is, this notes why not.
    fn holds_numbers(&mut self, column: &Sampled) -> bool {
        let NumberCounts { padded, too_long, fractions, bounds, .. } = self.numbers;
        let Filled { cells, word_forms, suffixed, ref suffixes, has_doubtful_markers, .. } =
            column.filled;
        if cells == 0 {
            return !has_doubtful_markers;
        }
        let distinct = column.distinct(number::is_number);
        let classes = if distinct < FEWEST_BESIDE_BOUNDS { bounds } else { 0 };
        let numbers = self.numbers.of_one_kind().saturating_sub(classes);
        let (strays, many) = (cells - numbers, distinct > FEW_VALUES);

        let is_measure = many && fractions * 2 > numbers;
        let is_code = (padded > 0 && !is_measure) || (too_long > 0 && fractions == 0);
        let few_strays = if many {
            strays <= cells / 5 || (word_forms <= 3 && suffixed == 0 && strays <= numbers)
        } else {
            strays <= (cells / 100).max((cells / 10).min(10)).max((cells / 4).min(2))
        };
        if few_strays && !is_code {
            return true;
        }

        let mark = self.numbers.proven_mark().unwrap_or(Decimal::Point);
        if is_code {
            if many && strays + padded + too_long <= (cells / 100).max(1) {
                let odd = column.rows_where(|text| {
                    number::parse(text, mark).is_none_or(|n| n.padded || n.too_long)
                });
                self.doubt = Some(column.doubt("plain numbers, and not like codes", odd));
            }
            return false;
        }
        let is_set = distinct < FEWEST_BESIDE_BOUNDS && strays > (cells / 10).max(2);
        let has_unknown_unit = (numbers + suffixed) * 2 > cells
            && suffixes.len() <= MOST_SUFFIXES
            && column.distinct(|_| true) > FEW_VALUES;
        let is_near = (numbers > 0 && word_forms + classes == 0)
            || (numbers * 2 > cells && !is_set)
            || (many && numbers * 10 >= cells)
            || has_unknown_unit;
        if is_near {
            let unit = self.numbers.unit();
            let odd =
                column.rows_where(|text| !number::parse(text, mark).is_some_and(|n| n.suits(unit)));
            self.doubt = Some(column.doubt("numbers of one kind", odd));
        }
        false
    }
}

impl Filled {
    #[inline(never)]
    fn add_word(&mut self, text: &str, cells: usize) {
        self.word_forms += 1;
        let starts_with_digit = text.starts_with(|letter: char| letter.is_ascii_digit());
        let (shape, is_duration) =
            (date::parse(text).map(|date| date.shape), duration::parse(text).is_some());
        if shape.is_some() || is_duration || (text.len() < 20 && text.contains(':')) {
            self.times += cells;
            let names_day = !is_duration && matches!(shape, Some(Shape::Day | Shape::DayAndTime));
            self.days += if names_day { cells } else { 0 };
        } else if !starts_with_digit {
            self.plain_words += cells;
        } else {
            let digits = text.trim_end_matches(|letter: char| !letter.is_ascii_digit());
            let suffix = &text[digits.len()..];
            if suffix.len() <= 10 && number::is_number(digits) {
                self.suffixed += cells;
                let is_new = !self.suffixes.iter().any(|known| known == suffix);
                if is_new && self.suffixes.len() <= MOST_SUFFIXES {
                    self.suffixes.push(suffix.to_owned());
                }
            }
        }
    }
}

/// A column that needs a closer look, and the rows of a sample of its filled cells.
struct Sampled<'a> {
    draft: &'a Draft,
    places: &'a Places,
    filled: Filled,
    rows: Vec<usize>,
}

impl Sampled<'_> {
    fn cells(&self) -> &Cells {
        &self.draft.cells
    }

    /// How many distinct cells are `wanted`, up to one more than [`FEW_VALUES`].
    fn distinct(&self, wanted: impl Fn(&str) -> bool) -> usize {
        let mut distinct: Vec<_> = self.rows.iter().map(|&row| self.cells().get(row)).collect();
        distinct.sort_unstable();
        distinct.dedup();
        let mut buffer = Vec::new();
        let is_wanted = |&cell: &(u64, u64)| wanted(self.cells().spell(cell, &mut buffer));
        distinct.into_iter().filter(is_wanted).take(FEW_VALUES + 1).count()
    }

    /// Whether most cells are like 25:20, and not all could be times of day.
    #[inline(never)]
    fn holds_durations(&self) -> bool {
        let (cells, mut buffer) = (self.cells(), Vec::new());
        if (self.filled.times - self.filled.days) * 2 <= self.filled.cells {
            return false;
        }
        let is_duration =
            |&&row: &&usize| duration::parse(cells.spell(cells.get(row), &mut buffer)).is_some();
        if self.rows.iter().filter(is_duration).count() < self.rows.len() - self.rows.len() / 4 {
            return false;
        }
        // Each form's example is its largest, which the sample may lack.
        let examples = cells.tallies().iter().map(|tally| tally.example());
        let mut all = examples.chain(self.rows.iter().map(|&row| cells.get(row)));
        all.any(|cell| duration::is_beyond_clocks(cells.spell(cell, &mut buffer)))
    }

    /// The filled rows whose cells are `odd`.
    fn rows_where(&self, odd: impl Fn(&str) -> bool) -> impl Iterator<Item = usize> {
        let (cells, mut buffer) = (self.cells(), Vec::new());
        // Each form is judged when its first cell comes.
        let mut verdicts: Vec<_> =
            self.filled.forms.iter().map(|&is_filled| (!is_filled).then_some(false)).collect();
        (0..cells.len()).filter(move |&row| {
            let cell = cells.get(row);
            *verdicts[cell.0 as usize].get_or_insert_with(|| odd(cells.spell(cell, &mut buffer)))
        })
    }

    fn doubt(&self, nearly: &str, odd_rows: impl Iterator<Item = usize>) -> Warning {
        let example =
            |row| format!("{} ({})", quote(&self.cells().text(row)), self.places.name(row));
        let name = &self.draft.spec.name;
        let examples = list(odd_rows.take(EXAMPLES).map(example));
        let such_as = if examples.is_empty() { "" } else { ", such as " };
        let message = format!(
            "Column {} is read as words, although many of its cells look like {nearly}. Some \
             do not fit{such_as}{examples}. Set its type in `types` to settle it.",
            quote(name),
        );
        Warning::new(WarningCode::Ambiguous, message).in_column(name).settled_by("types")
    }
}

fn is_named_as_date(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["date", "day", "datum", "fecha"].iter().any(|word| name.contains(word)) || name.ends_with("dt")
}
