//! Cells that need a remark, and the warnings that point at them.

use crate::error::{Warning, WarningCode};
use crate::table::Places;
use crate::wording::{list_some, quote};

/// How many rows a message names.
pub const EXAMPLES: usize = 5;

/// Cells that could not be used, and the first few of them.
#[derive(Clone, Debug, Default)]
pub struct Strays {
    pub count: usize,
    examples: Vec<(usize, String)>,
}

impl Strays {
    pub fn add(&mut self, row: usize, text: &dyn Fn() -> String) {
        self.count += 1;
        if self.examples.len() < EXAMPLES {
            self.examples.push((row, quote(&text())));
        }
    }

    pub fn list(&self, places: &Places) -> String {
        let place = |(row, text): &(usize, String)| format!("{text} ({})", places.name(*row));
        list_some(&self.examples.iter().map(place).collect::<Vec<_>>(), self.count)
    }

    /// The warning that these are infinite, if there are any.
    pub fn infinite_warning(&self, name: &str, places: &Places) -> Option<Warning> {
        (self.count > 0).then(|| {
            let message = infinite_message(name, &self.list(places));
            Warning::new(WarningCode::InfiniteValues, message).in_column(name)
        })
    }
}

pub fn infinite_message(name: &str, listed: &str) -> String {
    format!("Infinite values in column {} count as missing: {listed}.", quote(name))
}

/// Keeps the first warnings of each code, and folds the rest into one that lists their columns.
pub fn abridge(warnings: Vec<Warning>) -> Vec<Warning> {
    const MOST_OF_A_CODE: usize = 20;
    let mut kept: Vec<Warning> = Vec::new();
    let mut rests: Vec<Warning> = Vec::new();
    for warning in warnings {
        if let Some(rest) = rests.iter_mut().find(|rest| rest.code == warning.code) {
            rest.columns.extend(warning.columns);
        } else if kept.iter().filter(|other| other.code == warning.code).count() < MOST_OF_A_CODE {
            kept.push(warning);
        } else {
            rests.push(warning);
        }
    }
    for mut rest in rests {
        if rest.columns.len() > 1 {
            let others = rest.columns.len() - 1;
            rest.message += &format!(" There is a like warning for {others} more of the columns.");
        }
        kept.push(rest);
    }
    kept
}
