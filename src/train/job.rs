//! A request to train, checked and resolved against its data, before anything is fitted.

use super::columns::{self, ColumnIndices};
use super::split::Splitter;
use super::{init, target};
use crate::error::{Error, ErrorCode, Result, Warning};
use crate::features::Held;
use crate::labels::{Label, Labelled, Roles};
use crate::loss::{BuiltinLoss, Setup};
use crate::metrics::Decision;
use crate::model::{Model, UsualLabels};
use crate::options::{ColumnType, LossName, Need, Situation, TrainOptions};
use crate::table::{Body, Table};

pub struct Request<'a> {
    /// Trees let go of it once they have their bins.
    pub table: Held<'a, Table>,
    pub options: &'a TrainOptions,
    /// Other data to validate on.
    pub validation: Option<&'a Table>,
    pub init: Option<&'a Model>,
}

#[derive(Clone)]
pub struct Job<'a> {
    pub table: Held<'a, Table>,
    /// With `algorithm`, `loss` and `seed` filled in.
    pub options: TrainOptions,
    pub situation: Situation,
    pub folds: Option<usize>,
    pub indices: ColumnIndices,
    pub roles: Roles,
    pub loss_name: LossName,
    /// Whether the loss was asked for, rather than chosen to suit the labels.
    pub names_loss: bool,
    pub classes: Vec<Label>,
    /// Settled by the checks.
    pub decision: Decision,
    /// The rows to learn from, which a `validation` share is still to be taken of.
    pub labelled: Labelled,
    /// Splits positions in `labelled`.
    pub splitter: Splitter,
    pub validation: Option<(Held<'a, Table>, Labelled)>,
    pub init: Option<&'a Model>,
    /// Of the table's rows, once the checks have settled the features.
    pub fingerprint: u64,
    /// Found by the checks, with those of any earlier rows.
    pub usual_labels: Option<UsualLabels>,
    /// The columns that the checks took out of the features.
    pub left_out: Vec<String>,
    pub warnings: Vec<Warning>,
}

impl<'a> Job<'a> {
    /// A job of cross-validation has `folds`.
    pub fn new(
        Request { table: held, options, validation, init }: Request<'a>,
        folds: Option<usize>,
    ) -> Result<Self> {
        options.check()?;
        let (table, asked_loss, mut options) = (&*held, options.loss, options.clone());
        if let Some(init) = init {
            options = init::inherit(&options, init)?;
            columns::name_columns_of(init, table, &mut options);
        }
        if table.rows() == 0 {
            return Err(Error::new(ErrorCode::EmptyData, "The data has no rows."));
        }
        let mut indices = ColumnIndices::new(table, &options)?;
        let mut roles = indices.roles(table);
        if let Some(init) = init {
            indices.keep_features_of(init, table, &options)?;
            roles.matrix_offsets |= init.roles.matrix_offsets;
            // The labels are read as the model's were, even under another name.
            if let (Some(target), Some(earlier)) = (&mut roles.target, &init.roles.target) {
                let name = std::mem::replace(target, earlier.clone()).name;
                target.name = name;
            }
        }
        let mut used = indices.features.iter().chain(&indices.target);
        if let Some(fault) = used.find_map(|&at| table.columns()[at].losses.fault.clone()) {
            return Err(fault);
        }
        let kinds = || indices.features.iter().map(|&column| table.columns()[column].spec.kind);
        let situation = Situation {
            has_validation_data: validation.is_some(),
            is_cross_validation: folds.is_some(),
            has_init: init.is_some(),
            has_text: kinds().any(|kind| kind == ColumnType::Text),
            has_namespaces: matches!(table.body, Body::Hashed(_)),
            standardizes: standardizes(table, &indices.features),
        };
        options.refuse_unused(situation)?;

        let mut warnings = table.warnings().to_vec();
        let raw = roles.raw_labels(table, &mut warnings)?;
        let (loss_name, classes) = match init {
            Some(init) => init::loss_and_classes(init, &raw, asked_loss)?,
            None => target::loss_and_classes(&raw, asked_loss)?,
        };
        options.algorithm = Some(options.algorithm());
        options.loss = Some(loss_name);
        options.seed = Some(options.seed.map_or_else(draw_seed, Ok)?);

        let setup = Setup { options: &options, classes: classes.len(), targets: None };
        let loss = BuiltinLoss::new(loss_name, setup)?;
        let labelled = roles.labelled(table, raw, (&loss, &classes), &mut warnings)?;
        let validation = validation
            .map(|other| {
                roles
                    .labelled_like_training(other, (&loss, &classes), &mut warnings)
                    .map(|rows| (Held::Borrowed(other), rows))
            })
            .transpose()?;
        let splits_rows = Need::Split.is_met(&options, situation);
        let strata =
            Some(&labelled.targets.labels[..]).filter(|_| splits_rows && !classes.is_empty());
        let splitter = indices.splitter(table, &labelled.rows, strata)?;
        Ok(Self {
            table: held,
            options,
            situation,
            folds,
            indices,
            roles,
            loss_name,
            names_loss: asked_loss.is_some(),
            classes,
            decision: Decision::default(),
            labelled,
            splitter,
            validation,
            init,
            fingerprint: 0,
            usual_labels: None,
            left_out: Vec::new(),
            warnings,
        })
    }

    pub fn seed(&self) -> u64 {
        self.options.seed.unwrap_or_default()
    }

    /// The loss, with parameters that follow this job's rows where they were not given.
    pub fn loss(&self) -> Result<BuiltinLoss> {
        let (classes, targets) = (self.classes.len(), Some(&self.labelled.targets));
        BuiltinLoss::new(self.loss_name, Setup { options: &self.options, classes, targets })
    }

    /// The labelled rows at these positions.
    pub fn rows_at(&self, positions: &[u32]) -> Result<Labelled> {
        let targets = self.labelled.targets.subset(positions)?;
        if targets.total_weight() == 0.0 {
            let message =
                "All the rows on one side of the split have weight 0. Leave such rows out.";
            return Err(Error::new(ErrorCode::BadWeight, message));
        }
        Ok(Labelled {
            rows: positions.iter().map(|&at| self.labelled.rows[at as usize]).collect(),
            targets,
        })
    }

    /// Narrows the job to the rows at these positions.
    pub fn keep(&mut self, positions: &[u32]) -> Result<()> {
        self.labelled = self.rows_at(positions)?;
        self.splitter = self.splitter.subset(positions);
        Ok(())
    }

    /// Moves the `validation` share, if there is one, from the labelled rows to the validation rows.
    pub fn hold_out(&mut self) -> Result<()> {
        let Some(share) = self.options.validation else { return Ok(()) };
        let split = self.splitter.holdout(share, self.seed())?;
        self.validation = Some((self.table.clone(), self.rows_at(&split.held_out)?));
        self.keep(&split.training)
    }
}

/// Whether these features are standardised when the user has not said.
pub fn standardizes(table: &Table, features: &[usize]) -> bool {
    features.iter().any(|&column| table.columns()[column].spec.kind != ColumnType::Text)
}

fn draw_seed() -> Result<u64> {
    getrandom::u32().map(u64::from).map_err(|_| {
        let message = "There is no source of random numbers here. Give a `seed`.";
        Error::new(ErrorCode::InvalidOption, message).settled_by("seed")
    })
}
