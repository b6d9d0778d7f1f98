//! Converts a column of dates, in one order of day and month.

use super::locale::Locale;
use super::survey::Survey;
use super::{Settled, Source};
use crate::error::{Result, Warning, WarningCode};
use crate::num::memory;
use crate::options::{ColumnType, DateOrder, Decimal};
use crate::read::cells::form;
use crate::read::draft::Draft;
use crate::read::places::Strays;
use crate::read::values::date;
use crate::read::values::word::{self, quote};
use crate::table::{Column, Losses, Numbers, Values, iso_date};

type Parser = fn(&str) -> Option<date::Written>;

/// A column read in one order, with what the other order would have made of it.
#[derive(Debug)]
pub struct Dates {
    order: DateOrder,
    seconds: Vec<f64>,
    pub strays: Strays,
    missing: usize,
    /// Cells that are dates only with the day first, and only with the month first.
    only: [usize; 2],
    /// The first row that is another date in each order, and whether it is written with points.
    open: Option<(usize, bool)>,
}

/// What one cell comes to with the day first and with the month first.
#[derive(Clone, Copy)]
enum Reading {
    Missing,
    Either { seconds: [Option<f64>; 2], dotted: bool },
}

impl Dates {
    /// Reads all cells, with the day first unless `order` says otherwise.
    pub async fn read(draft: &Draft, order: Option<DateOrder>, parse: Parser) -> Result<Self> {
        let mut dates = Self {
            order: order.unwrap_or(DateOrder::Dmy),
            seconds: memory::with_capacity(draft.cells.len())?,
            strays: Strays::default(),
            missing: 0,
            only: [0; 2],
            open: None,
        };
        let (mut buffer, mut latest) = (Vec::new(), ((form::EMPTY, 0), Reading::Missing));
        draft
            .cells
            .scan(&mut |run| {
                for (row, cell) in (run.first_row..).zip(run.cells()) {
                    if cell != latest.0 {
                        latest = (cell, read_cell(draft, cell, parse, &mut buffer));
                    }
                    dates.add(draft, row, latest.1);
                }
                Ok(())
            })
            .await?;
        Ok(dates)
    }

    fn add(&mut self, draft: &Draft, row: usize, reading: Reading) {
        let Reading::Either { seconds, dotted } = reading else {
            self.missing += 1;
            return self.seconds.push(f64::NAN);
        };
        match seconds {
            [Some(_), None] => self.only[0] += 1,
            [None, Some(_)] => self.only[1] += 1,
            [first, second] if first != second => self.open = self.open.or(Some((row, dotted))),
            _ => {}
        }
        let chosen = seconds[usize::from(self.order == DateOrder::Mdy)];
        if chosen.is_none() {
            self.strays.add(row, &|| draft.cells.text(row));
        }
        self.seconds.push(chosen.unwrap_or(f64::NAN));
    }

    /// How many cells are dates in the order that suits the most.
    pub fn valid(&self) -> usize {
        let here = self.seconds.len() - self.missing - self.strays.count;
        here - self.only[usize::from(self.order == DateOrder::Mdy)] + self.only[0].max(self.only[1])
    }

    /// The order that the cells prove.
    pub fn shown_order(&self) -> Option<DateOrder> {
        let order = if self.only[1] > self.only[0] { DateOrder::Mdy } else { DateOrder::Dmy };
        (self.only != [0, 0]).then_some(order)
    }
}

fn read_cell(draft: &Draft, cell: (u64, u64), parse: Parser, buffer: &mut Vec<u8>) -> Reading {
    if cell.0 == form::DATE {
        return Reading::Either { seconds: [Some(f64::from_bits(cell.1)); 2], dotted: false };
    }
    let text = draft.cells.spell(cell, buffer);
    match parse(text) {
        _ if word::is_missing(&draft.spec, text) => Reading::Missing,
        Some(date) => {
            let day_first = date.seconds(DateOrder::Dmy);
            let month_first =
                if date.open_order { date.seconds(DateOrder::Mdy) } else { day_first };
            Reading::Either { seconds: [day_first, month_first], dotted: date.dotted }
        }
        None => Reading::Either { seconds: [None; 2], dotted: false },
    }
}

pub async fn convert(
    mut draft: Draft,
    survey: Survey,
    locale: &Locale,
    source: &Source<'_>,
) -> Result<Settled> {
    let mut dates = survey.dates.expect("a survey reads the dates of a date column");
    let mut losses = Losses { spelling: true, ..Losses::default() };
    let mut order = draft.spec.date_order.or(dates.shown_order());
    let mut unsure_row = None;
    if let (None, Some((row, dotted))) = (order, dates.open) {
        let continental = source.delimiter == Some(b';') || locale.decimal == Some(Decimal::Comma);
        let usual = if dotted || continental { DateOrder::Dmy } else { DateOrder::Mdy };
        (order, losses.guess) = (locale.date_order.or(Some(usual)), true);
        unsure_row = (locale.date_order.is_none() && !dotted).then_some(row);
    }
    if order.is_some_and(|order| order != dates.order) {
        dates.seconds = Vec::new();
        dates = Dates::read(&draft, order, date::parse_expected).await?;
    }
    draft.spec.date_order = order;

    let name = &draft.spec.name;
    let mut stray_warning = dates.strays.warning(name, ColumnType::Date, source.places);
    let other_order = dates.only[usize::from(dates.order == DateOrder::Dmy)];
    if let Some(warning) = stray_warning.as_mut().filter(|_| other_order > 0) {
        warning.message += &format!(
            " The order of day and month is \"{}\"; `dateOrder` sets the other.",
            dates.order
        );
        warning.option = Some("dateOrder".into());
    }
    let order_warning = unsure_row.map(|row| {
        let message = format!(
            "No date in column {} shows whether the day or the month comes first. {} ({}) is read \
             as {}. Set `dateOrder` to \"dmy\" or \"mdy\" to settle it.",
            quote(name),
            quote(&draft.cells.text(row)),
            source.places.name(row),
            iso_date(dates.seconds[row]),
        );
        Warning::new(WarningCode::Ambiguous, message).in_column(name).settled_by("dateOrder")
    });
    let missing = dates.missing + dates.strays.count;
    let values = Values::Numbers(Numbers::Double(dates.seconds));
    let warnings = order_warning.into_iter().chain(stray_warning).collect();
    Ok((Column { spec: draft.spec, values, missing, losses }, warnings))
}
