//! How a column writes its dates: the order of day and month, the century and the zone.

use super::evidence::is_outweighed;
use super::locale::Locale;
use crate::error::{Warning, WarningCode};
use crate::num;
use crate::options::DateOrder::{self, Dmy, Mdy};
use crate::options::Decimal;
use crate::read::cells::{Cells, Layouts};
use crate::read::values::date::zone::{self, is_midnight};
use crate::read::values::date::{self, Shape, Written};
use crate::read::values::float;
use crate::table::{Calendar, Cell, ColumnSpec, Places, Times, iso_date};
use crate::wording::quote;

/// Where nothing says otherwise, two digits mean a year from this one on.
const FIRST_YEAR: u32 = 1940;
/// Years that lie this far apart need not be of one run.
const WIDE_GAP: u32 = 25;

pub type Parser = fn(&str) -> Option<Written>;

/// What a sample of a column's filled cells shows.
#[derive(Debug, Default)]
pub struct DateCounts {
    /// The cells that are dates in some order, with their rows.
    written: Vec<(usize, Written)>,
    /// The rows of those that are none.
    pub odd_rows: Vec<usize>,
    /// Whole days; times without a zone; instants; times of day; days without a year.
    days: usize,
    local: usize,
    zoned: usize,
    of_day: usize,
    yearless: usize,
    /// Cells that are dates only with the day first, and only with the month first.
    proofs: [usize; 2],
    ticks: Option<f64>,
}

impl DateCounts {
    #[inline(never)]
    pub fn of(cells: &Cells, rows: &[usize], parse: Parser) -> Self {
        let (mut counts, mut buffer) = (Self::default(), Vec::new());
        let mut layouts = Layouts::default();
        for &row in rows {
            let packed = cells.get(row);
            if let Some(written) = layouts.of(packed).and_then(|layout| layout.read(packed.1)) {
                counts.add_written(row, Some(written));
                continue;
            }
            match cells.cell(packed, &mut buffer) {
                // Apps make a day's Date at midnight, either their own or UTC's.
                Cell::Date(time) if is_midnight(zone::to_local(time / 1000.0)) => counts.days += 1,
                Cell::Date(time) => counts.add_time(time / 1000.0, true),
                Cell::LocalTime(time) => counts.add_time(time / 1000.0, false),
                cell => {
                    let text = cell.spelled();
                    counts.add_written(row, parse(&text).inspect(|_| layouts.learn(packed, &text)));
                }
            }
        }
        if counts.are_days_of_months() {
            let written = std::mem::take(&mut counts.written);
            counts = Self { odd_rows: counts.odd_rows, ..Self::default() };
            written
                .iter()
                .for_each(|&(row, date)| counts.add_written(row, Some(date.among_yearless())));
        }
        counts
    }

    /// Whether the cells are like Jan-05, and their numbers run as days do, up to 30 or 31.
    fn are_days_of_months(&self) -> bool {
        let dates = || self.written.iter().map(|(_, date)| date);
        let is_day =
            |date: &Written| date.shape == Shape::ShortMonth && (1..=31).contains(&date.year);
        dates().all(is_day)
            && dates().any(|date| date.year >= 30)
            && self.distinct(|date| date.year) > 20
    }

    /// As [`Self::of`], for a column that must hold dates. They may be counts since 1970.
    pub fn of_expected(cells: &Cells, rows: &[usize]) -> Self {
        let counts = Self::of(cells, rows, date::parse_expected);
        let numbers = counts.odd_rows.iter().filter_map(|&row| float::parse(&cells.text(row)));
        let mut numbers: Vec<f64> =
            numbers.filter(|&n| date::since_1970(n, None).is_some()).collect();
        if numbers.len() * 2 <= rows.len() {
            return counts;
        }
        num::sort_by(&mut numbers, |a, b| a.abs().total_cmp(&b.abs()));
        let ticks = date::ticks_of(numbers[numbers.len() / 2]);
        let mut counts = Self { ticks, ..Self::default() };
        for seconds in numbers.into_iter().filter_map(|number| date::since_1970(number, ticks)) {
            counts.add_time(seconds, true);
        }
        counts
    }

    fn add_time(&mut self, seconds: f64, is_zoned: bool) {
        *match (is_midnight(seconds), is_zoned) {
            (true, _) => &mut self.days,
            (false, true) => &mut self.zoned,
            (false, false) => &mut self.local,
        } += 1;
    }

    fn add_written(&mut self, row: usize, written: Option<Written>) {
        // Read from 2000 on, each year that could be a leap year is one.
        let readings = [Dmy, Mdy].map(|order| written?.seconds(order, 2000));
        let (Some(written), Some(seconds)) = (written, readings[0].or(readings[1])) else {
            return self.odd_rows.push(row);
        };
        if let Some(invalid) = readings.iter().position(Option::is_none) {
            self.proofs[1 - invalid] += 1;
        }
        match written.shape {
            Shape::Time => self.of_day += 1,
            Shape::Yearless => self.yearless += 1,
            Shape::Day | Shape::ShortMonth | Shape::DayAndTime => {
                self.add_time(seconds, written.zone.is_some())
            }
        }
        self.written.push((row, written));
    }

    /// What most of the cells are, and how many are that.
    fn commonest(&self) -> (Times, usize) {
        let &Self { days, local, zoned, of_day, yearless, .. } = self;
        let dated = days + local + zoned;
        match () {
            () if of_day > dated.max(yearless) => (Times::OfDay, of_day),
            () if yearless > dated => (Times::Yearless, yearless),
            () if is_outweighed(local + zoned, days) => (Times::Days, dated),
            () => (if zoned > local { Times::Zoned } else { Times::Local }, dated),
        }
    }

    /// How many cells are dates of the commonest sort, in the order that suits the most.
    pub fn valid(&self) -> usize {
        let (times, cells) = self.commonest();
        // A few of the likes of "Set 1" are no days of September.
        let (months, days) = (self.distinct(|date| date.month), self.distinct(|date| date.day));
        if times == Times::Yearless && months < 2 && days < 10 {
            return 0;
        }
        cells.saturating_sub(self.proofs[0].min(self.proofs[1]))
    }

    /// How many values the cells have in a field.
    #[inline(never)]
    pub fn distinct(&self, field: impl Fn(&Written) -> u32) -> usize {
        let mut values: Vec<u32> = self.written.iter().map(|(_, date)| field(date)).collect();
        values.sort_unstable();
        values.dedup();
        values.len()
    }

    fn open(&self) -> impl Iterator<Item = &(usize, Written)> {
        self.written.iter().filter(|(_, date)| date.has_two_readings())
    }

    /// The order that more cells need, however few.
    fn needed_order(&self) -> Option<DateOrder> {
        (self.proofs != [0, 0]).then_some(if self.proofs[1] > self.proofs[0] { Mdy } else { Dmy })
    }

    /// The order that the cells prove.
    pub fn proven_order(&self) -> Option<DateOrder> {
        let proofs = self.proofs[0].max(self.proofs[1]);
        self.needed_order().filter(|_| !is_outweighed(proofs, self.open().count()))
    }

    /// The order in which the dates are one day of successive months, if there is one. That day
    /// must be the first, unless the dates run over several years.
    fn monthly_order(&self, several_years: bool) -> Option<DateOrder> {
        let dates = self.written.iter().map(|(_, date)| date).filter(|date| date.open_order);
        let is_monthly = |day: fn(&Written) -> u32, month: fn(&Written) -> u32| {
            let on = |wanted: u32| dates.clone().filter(|date| day(date) == wanted).count();
            let usual = (1..=if several_years { 12 } else { 1 }).map(on).max().unwrap_or(0);
            usual * 10 >= dates.clone().count() * 9 && self.distinct(month) >= 3
        };
        let fields: [fn(&Written) -> u32; 2] = [|date| date.day, |date| date.month];
        match self.commonest().0 {
            Times::Days if is_monthly(fields[0], fields[1]) => Some(Dmy),
            Times::Days if is_monthly(fields[1], fields[0]) => Some(Mdy),
            _ => None,
        }
    }

    /// The order of a column that proves none, and whether it is safe to assume.
    fn guess_order(&self, locale: &Locale, dotted: bool) -> (DateOrder, bool) {
        if let Some(order) = locale.date_order.or(dotted.then_some(Dmy)) {
            return (order, true);
        }
        let several_years = self.distinct(|date| date.year) > 1;
        if let Some(order) = self.monthly_order(several_years) {
            return (order, several_years);
        }
        let continental = locale.delimiter == Some(b';') || locale.decimal == Some(Decimal::Comma);
        (self.needed_order().unwrap_or(if continental { Dmy } else { Mdy }), false)
    }

    /// The first of the hundred years that two digits mean, such that the column's years run
    /// without a jump of a century.
    #[inline(never)]
    fn first_year(&self) -> u32 {
        let dates = || self.written.iter().map(|(_, date)| date);
        let mut years: Vec<u32> = dates().filter_map(Written::short_year).collect();
        if years.is_empty() {
            let (first, last) = dates().fold((FIRST_YEAR, 0), |(first, last), date| {
                (first.min(date.year), last.max(date.year))
            });
            // A year such as 9999 stands for "never", and says nothing of the century.
            return first.max(last.saturating_sub(99)).min(1970);
        }
        // Counted from the usual first year, the gap before the first of them is the usual cut.
        years.iter_mut().for_each(|year| *year = (*year + 100 - FIRST_YEAR % 100) % 100);
        years.sort_unstable();
        years.dedup();
        let usual = (years[0] + 100 - years[years.len() - 1], years[0]);
        let gaps = years.windows(2).map(|pair| (pair[1] - pair[0], pair[1]));
        let widest = gaps.fold(usual, |widest, gap| if gap.0 > widest.0 { gap } else { widest });
        let (gap, start) = if usual.0 >= WIDE_GAP { usual } else { widest };
        // The middle of the run lies in the usual hundred years, and the cut in the middle of the gap.
        let half_run = (100 - gap) / 2;
        FIRST_YEAR + (start + half_run) % 100 - half_run - gap / 2
    }

    /// Writes the conventions into `spec`, and warns if the order of day and month is a guess.
    pub fn decide(
        &self,
        spec: &mut ColumnSpec,
        given: Option<DateOrder>,
        locale: &Locale,
        (cells, places): (&Cells, &Places),
    ) -> Option<Warning> {
        let first_year = self.first_year() as u16;
        spec.calendar = Calendar { times: self.commonest().0, first_year, ticks: self.ticks };
        spec.date_order = given.or(self.proven_order());
        let &(row, example) = self.open().next().filter(|_| spec.date_order.is_none())?;
        let (order, is_sure) = self.guess_order(locale, example.dotted);
        spec.date_order = Some(order);
        let message = format!(
            "The dates in column {} do not show whether the day or the month comes first. {} ({}) \
             is read as {}. Set `dateOrder` to \"dmy\" or \"mdy\" to settle it.",
            quote(&spec.name),
            quote(&cells.text(row)),
            places.name(row),
            iso_date(example.seconds(order, first_year)?),
        );
        let warning = Warning::new(WarningCode::Ambiguous, message);
        (!is_sure).then(|| warning.in_column(&spec.name).settled_by("dateOrder"))
    }
}
