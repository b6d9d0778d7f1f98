//! Reads a table's labels, weights and offsets, and refuses those that a loss cannot take.

use super::{Label, Roles};
use crate::error::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::features::{Held, column_like, find_column};
use crate::loss::{BuiltinLoss, Domain, Link, Targets};
use crate::num::{ln, memory};
use crate::table::{Body, ColumnSpec, Origin, Table, Values};
use crate::wording::{list, quoted_list};

/// Squares and sums of labels, weights and offsets up to this size stay finite.
const LARGEST: f64 = 1e100;

/// The rows of a table that have a label, and their targets.
#[derive(Clone, Debug)]
pub struct Labelled {
    pub rows: Vec<u32>,
    pub targets: Targets,
}

/// Every row's label, before there are classes.
pub struct RawLabels {
    /// A number, or a position in `levels`; NaN where there is no label.
    pub values: Vec<f64>,
    pub levels: Option<Vec<Label>>,
    /// They are a column that `types` could have read otherwise.
    pub are_typed: bool,
}

impl RawLabels {
    pub fn label(&self, value: f64) -> Label {
        // Adding zero turns -0 into 0.
        self.levels
            .as_ref()
            .map_or(Label::Number(value + 0.0), |levels| levels[value as usize].clone())
    }
}

impl Roles {
    pub fn raw_labels(&self, table: &Table, warnings: &mut Vec<Warning>) -> Result<RawLabels> {
        let Some(spec) = &self.target else {
            let labels = table
                .carried
                .labels
                .as_ref()
                .ok_or_else(|| Error::new(ErrorCode::BadLabel, no_labels(table)))?;
            let words = table.annotations.label_words.as_ref();
            let levels =
                words.map(|words| words.iter().map(|word| Label::Text(word.into())).collect());
            return Ok(RawLabels {
                values: memory::collect(labels.iter().copied())?,
                levels,
                are_typed: false,
            });
        };
        let column = column_for(table, spec, warnings)?;
        let (mut values, levels) = match &column.values {
            Values::Numbers(_) => (numbers_in(table, &column)?, None),
            Values::Words(cells) => {
                let label = |code: usize| match cells.level(code) {
                    text if spec.boolean => Label::Boolean(text == "true"),
                    text => Label::Text(text.to_owned()),
                };
                let code = |row: usize| cells.code(row).map_or(f64::NAN, |code| code as f64);
                let levels = Some((0..cells.level_count()).map(label).collect());
                (memory::collect((0..table.rows()).map(code))?, levels)
            }
        };
        table.totals.iter().for_each(|&row| values[row as usize] = f64::NAN);
        Ok(RawLabels { values, levels, are_typed: !matches!(table.origin, Origin::Arrays) })
    }

    /// The rows that have labels, with classes as their positions in `classes`.
    pub fn labelled(
        &self,
        table: &Table,
        raw: RawLabels,
        (loss, classes): (&BuiltinLoss, &[Label]),
        warnings: &mut Vec<Warning>,
    ) -> Result<Labelled> {
        let rows = rows_with_labels(&raw.values)?;
        if rows.is_empty() {
            return Err(Error::new(ErrorCode::BadLabel, "No row has a label."));
        }
        let totals = if self.target.is_some() { &table.totals[..] } else { &[] };
        warnings.extend(totals_left_out(table, totals));
        warnings.extend(self.blank_labels(table.rows() - rows.len() - totals.len()));
        let mut labels = if classes.is_empty() {
            numbers_for(raw, loss, table)?
        } else {
            self.class_positions(raw, classes)?
        };
        if rows.len() < labels.len() {
            labels.retain(|label| !label.is_nan());
        }

        let weights = values_for(table, &self.weight, &table.carried.weights, &rows, warnings)?;
        if let Some(weights) = &weights {
            let fault = weights.iter().position(|weight| !(0.0..=LARGEST).contains(weight));
            if let Some(at) = fault {
                let message = format!(
                    "The weight in {} is {}. Every weight must be a finite number, 0 or more.",
                    table.places.name(rows[at] as usize),
                    spelled(weights[at])
                );
                return Err(named(Error::new(ErrorCode::BadWeight, message), &self.weight));
            }
            if weights.iter().all(|&weight| weight == 0.0) {
                return Err(named(
                    Error::new(ErrorCode::BadWeight, "Every weight is 0."),
                    &self.weight,
                ));
            }
        }
        let offsets = self.offsets(table, &rows, loss, warnings)?;
        Ok(Labelled { rows, targets: Targets { labels, weights, offsets } })
    }

    /// The labelled rows of other data. If it lacks the weight column, its rows weigh the same.
    pub fn labelled_like_training(
        &self,
        table: &Table,
        task: (&BuiltinLoss, &[Label]),
        warnings: &mut Vec<Warning>,
    ) -> Result<Labelled> {
        let mut roles = self.clone();
        roles.weight.take_if(|weight| find_column(table, &weight.name, 0).is_err());
        roles.labelled(table, roles.raw_labels(table, warnings)?, task, warnings)
    }

    /// The offsets of these rows, with the logarithms of their exposures, if there are any.
    pub fn offsets(
        &self,
        table: &Table,
        rows: &[u32],
        loss: &BuiltinLoss,
        warnings: &mut Vec<Warning>,
    ) -> Result<Option<Vec<f64>>> {
        let offsets = self.given_offsets(table, rows, loss, warnings)?;
        let Some(mut sums) = values_for(table, &self.exposure, &None, rows, warnings)? else {
            return Ok(offsets);
        };
        for (at, exposure) in sums.iter_mut().enumerate() {
            if !(f64::MIN_POSITIVE..=LARGEST).contains(exposure) {
                let message = format!(
                    "The exposure in {} is {}. Every row needs one above 0: correct it, or leave \
                     the row out.",
                    table.places.name(rows[at] as usize),
                    spelled(*exposure)
                );
                return Err(named(Error::new(ErrorCode::BadValue, message), &self.exposure));
            }
            *exposure = ln(*exposure) + offsets.as_ref().map_or(0.0, |offsets| offsets[at]);
        }
        Ok(Some(sums))
    }

    fn given_offsets(
        &self,
        table: &Table,
        rows: &[u32],
        loss: &BuiltinLoss,
        warnings: &mut Vec<Warning>,
    ) -> Result<Option<Vec<f64>>> {
        let offsets = values_for(table, &self.offset, &table.carried.offsets, rows, warnings)?;
        if self.matrix_offsets && offsets.is_none() {
            let message = "The model was trained with `offsets`, but this data has none. Pass a \
                           matrix with its `offsets`; zeros give the prediction without them.";
            return Err(Error::new(ErrorCode::MissingColumn, message).settled_by("offsets"));
        }
        let Some(offsets) = offsets.filter(|offsets| offsets.iter().any(|&offset| offset != 0.0))
        else {
            return Ok(None);
        };
        if loss.link() == Link::Softmax {
            let message = "Under softmax an offset would add the same to every class, and change \
                           nothing. Leave the offsets out.";
            let error = Error::new(ErrorCode::UnusedOption, message);
            return Err(if self.offset.is_some() { error.settled_by("offset") } else { error });
        }
        match offsets.iter().position(|offset| !(-LARGEST..=LARGEST).contains(offset)) {
            None => Ok(Some(offsets)),
            Some(at) => {
                let (row, offset) = (table.places.name(rows[at] as usize), spelled(offsets[at]));
                let message =
                    format!("The offset in {row} is {offset}. Every row needs a finite one.");
                Err(named(Error::new(ErrorCode::BadValue, message), &self.offset))
            }
        }
    }

    fn blank_labels(&self, count: usize) -> Option<Warning> {
        let message = match count {
            0 => return None,
            1 => "1 row has no label, and was left out.".to_owned(),
            _ => format!("{count} rows have no label, and were left out."),
        };
        let warning = Warning::new(WarningCode::BlankLabels, message);
        Some(self.target.iter().fold(warning, |warning, target| warning.in_column(&target.name)))
    }

    fn class_positions(&self, mut raw: RawLabels, classes: &[Label]) -> Result<Vec<f64>> {
        let position = |label: &Label| classes.iter().position(|class| class == label);
        // Sparse formats write the lower of two classes as 0 or as -1.
        let signed = self.target.is_none()
            && matches!(classes, [Label::Number(0.0 | -1.0), Label::Number(1.0)]);
        let mut known = Vec::new();
        match &raw.levels {
            Some(levels) => {
                for (code, level) in levels.iter().enumerate() {
                    known.extend(position(level).map(|class| (code as f64, class as f64)));
                }
            }
            None if signed => known = vec![(-1.0, 0.0), (0.0, 0.0), (1.0, 1.0)],
            None => {
                for (class, label) in classes.iter().enumerate() {
                    if let Label::Number(number) = *label {
                        known.push((number, class as f64));
                    }
                }
            }
        }
        let (mut unseen, mut next) = (Vec::<String>::new(), 0);
        while let Some(row) =
            translate(&mut raw.values, next, &known).filter(|_| unseen.len() < 100)
        {
            let label = raw.label(raw.values[row]).to_string();
            unseen.extend(Some(label).filter(|label| !unseen.contains(label)));
            next = row + 1;
        }
        if unseen.is_empty() {
            return Ok(raw.values);
        }
        let known: Vec<String> = classes.iter().map(Label::to_string).collect();
        let message = format!(
            "The data has labels that training never saw: {}. The model's classes are {}.",
            quoted_list(unseen.iter().map(String::as_str)),
            quoted_list(known.iter().map(String::as_str))
        );
        Err(named(Error::new(ErrorCode::UnseenLabel, message), &self.target))
    }
}

/// What to say of data without a target column that carries no labels either.
pub fn no_labels(table: &Table) -> &'static str {
    match (&table.origin, &table.body) {
        (Origin::Arrays, _) => "The data has no labels. Pass them as `labels`.",
        (_, Body::Columns(_)) => {
            "The model was trained on a matrix, so it knows no column of labels. Pass a matrix \
             with its `labels`."
        }
        (_, Body::Sparse(_)) => {
            "No line has a label. Start each with its label, or set `labelWeights` if the lines \
             start with label:weight."
        }
        (_, Body::Hashed(_)) => "No line has a label. Start each with its label, and a space.",
    }
}

fn totals_left_out(table: &Table, totals: &[u32]) -> Option<Warning> {
    (!totals.is_empty()).then(|| {
        let message = format!(
            "Rows that hold the totals or averages of others were left out: {}. Set `skipFooter` \
             to 0 to keep them.",
            list(totals.iter().map(|&row| table.places.name(row as usize)))
        );
        Warning::new(WarningCode::SkippedRows, message).settled_by("skipFooter")
    })
}

/// Replaces values by the rising list of `known` ones, from `start` up to the first that it lacks.
fn translate(values: &mut [f64], start: usize, known: &[(f64, f64)]) -> Option<usize> {
    for (row, value) in (start..).zip(&mut values[start..]).filter(|(_, value)| !value.is_nan()) {
        match known.get(known.partition_point(|pair| pair.0 < *value)) {
            Some(&(from, to)) if from == *value => *value = to,
            _ => return Some(row),
        }
    }
    None
}

fn rows_with_labels(labels: &[f64]) -> Result<Vec<u32>> {
    let mut rows = memory::with_capacity(labels.len())?;
    rows.extend((0..).zip(labels).filter(|(_, label)| !label.is_nan()).map(|(row, _)| row));
    Ok(rows)
}

fn numbers_for(raw: RawLabels, loss: &BuiltinLoss, table: &Table) -> Result<Vec<f64>> {
    let (least, most) = match loss.properties().domain {
        Domain::Numbers { least, most } => (least.max(-LARGEST), most.min(LARGEST)),
        Domain::TwoClasses | Domain::Classes => (0.0, LARGEST),
    };
    let Some(row) = raw.values.iter().position(|&label| label < least || label > most) else {
        return Ok(raw.values);
    };
    let (name, label) = (loss.name(), raw.values[row]);
    let rule = if most < LARGEST {
        format!("The {name} loss needs shares from {least} to {most}.")
    } else if label.abs() > LARGEST {
        "Labels must be from -1e100 to 1e100.".to_owned()
    } else if label == 0.0 {
        format!("The {name} loss needs labels above 0. With zeros among them, use `tweedie`.")
    } else {
        format!("The {name} loss takes no negative labels. Correct them, or use `squared`.")
    };
    let message = format!("The label in {} is {}. {rule}", table.places.name(row), spelled(label));
    Err(Error::new(ErrorCode::BadLabel, message))
}

fn column_for<'a>(
    table: &'a Table,
    spec: &ColumnSpec,
    warnings: &mut Vec<Warning>,
) -> Result<Held<'a>> {
    column_like(&table.columns()[find_column(table, &spec.name, 0)?], spec, warnings)
}

fn numbers_in(table: &Table, column: &Held) -> Result<Vec<f64>> {
    let Values::Numbers(numbers) = &column.values else {
        let name = &column.spec.name;
        let message = format!("The column \"{name}\" must hold numbers, but holds words.");
        return Err(Error::new(ErrorCode::BadValue, message).in_column(name));
    };
    let mut values = memory::filled(0.0, table.rows(), 1)?;
    numbers.fill(0, &mut values);
    Ok(values)
}

/// Some rows of a column of numbers, or else of what the data carries.
fn values_for(
    table: &Table,
    spec: &Option<ColumnSpec>,
    carried: &Option<Vec<f64>>,
    rows: &[u32],
    warnings: &mut Vec<Warning>,
) -> Result<Option<Vec<f64>>> {
    let pick = |values: &Vec<f64>| memory::collect(rows.iter().map(|&row| values[row as usize]));
    match spec {
        Some(spec) => pick(&numbers_in(table, &column_for(table, spec, warnings)?)?).map(Some),
        None => carried.as_ref().map(pick).transpose(),
    }
}

fn spelled(number: f64) -> String {
    match number.abs() {
        size if size.is_nan() => "missing".into(),
        size if size > LARGEST => "too large".into(),
        _ => number.to_string(),
    }
}

fn named(error: Error, column: &Option<ColumnSpec>) -> Error {
    column.iter().fold(error, |error, spec| error.in_column(&spec.name))
}
