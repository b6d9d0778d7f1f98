//! The option `monotone`: what it cannot hold, and its way into the encoder.
//!
//! Every frame then knows its features' signs, so each solver, fold and member of `auto` sees them.

use super::columns::position;
use super::job::Job;
use crate::error::{Error, ErrorCode, Result};
use crate::features::{Encoder, Inputs};
use crate::loss::Loss;
use crate::options::{Algorithm, ColumnType};
use crate::wording::quote;

/// Takes over the constraints of `init`, and refuses those that the model could not keep. The
/// positive class is settled already.
pub fn settle(job: &mut Job<'_>) -> Result<()> {
    let refuse = |message: &str, option| {
        Err(Error::new(ErrorCode::InvalidOption, message).settled_by(option))
    };
    if let Some(init) = job.init {
        let mut earlier = init.options().clone();
        if init.positive_index() != job.decision.positive {
            earlier.reverse_monotone();
        }
        if job.options.monotone.is_some() && job.options.constraints().ne(earlier.constraints()) {
            let message = "With `init`, the model keeps the constraints that it has, so `monotone` \
                           cannot change. Leave it out, or train afresh.";
            return refuse(message, "monotone");
        }
        job.options.monotone = earlier.monotone;
    }
    let options = &job.options;
    if !options.is_monotone() {
        return Ok(());
    }
    if options.algorithm() == Algorithm::Cg {
        return refuse(
            "`cg` cannot hold a weight's sign, as `monotone` needs. Use `cd`.",
            "algorithm",
        );
    }
    if job.loss()?.scores() > 1 {
        let message = "`monotone` needs one score that can rise or fall, and `softmax` has one for \
                       each class. Train afresh without it, or on two classes with the loss `logistic`.";
        return refuse(message, "monotone");
    }
    for (name, _) in options.constraints().filter(|_| job.init.is_none()) {
        let column = position(&job.table, "monotone", &name.into())?;
        let fault = if job.indices.features.binary_search(&column).is_err() {
            "which the model does not learn from. Take it out of `monotone`"
        } else if job.table.columns()[column].spec.kind != ColumnType::Number {
            "which does not hold numbers. Give its values as numbers, or take it out of `monotone`"
        } else {
            continue;
        };
        let message = format!("`monotone` names {}, {fault}.", quote(name));
        return refuse(&message, "monotone").map_err(|error| error.in_column(name));
    }
    Ok(())
}

/// Gives a new encoder's columns their signs, which are those of the raw score.
pub fn constrain(encoder: &mut Encoder, job: &Job<'_>) -> Result<()> {
    let Inputs::Columns(inputs) = &mut encoder.inputs else { return Ok(()) };
    // Of two classes, the raw score is the last one's.
    let factor = if job.decision.positive == Some(0) { -1.0 } else { 1.0 };
    for (name, sign) in job.options.constraints() {
        let column = position(&job.table, "monotone", &name.into())?;
        // A column that the checks have left out is constant to the model.
        if let Some(input) = inputs.iter_mut().find(|input| input.column == column) {
            input.monotone = factor * f64::from(sign);
        }
    }
    Ok(())
}
