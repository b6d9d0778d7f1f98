//! The features that get a row in the table: all that the data has, less each category's reference.

use crate::error::{Error, ErrorCode, Result};
use crate::features::{DenseFeature, Encoder, FeatureKind, FeatureName};
use crate::linear::objective::Objective;
use crate::model::Slots;
use crate::num::memory;
use crate::wording::{did_you_mean, quote};

pub struct Regressor {
    /// Its position among the objective's features.
    pub feature: usize,
    pub name: String,
    /// Whether tabfit made it of a blank or a date, so that no option could leave it out alone.
    pub is_derived: bool,
}

/// The intercept, and then the features in the order of the columns.
pub fn regressors(
    encoder: &Encoder,
    objective: &Objective<'_>,
    references: &[(String, String)],
) -> Result<Vec<Regressor>> {
    let (kinds, names, columns) =
        (encoder.kinds(), encoder.feature_names(), &objective.scaling.columns);
    let slots = Slots::new(&kinds);
    let categories = || names.iter().filter(|it| !it.levels.is_empty()).map(|it| &it.name[..]);
    if let Some((name, _)) = references.iter().find(|it| !categories().any(|name| name == it.0)) {
        let hint = did_you_mean(name, categories());
        let message =
            format!("`reference` names {}, which is no category of the model.{hint}", quote(name));
        return Err(Error::new(ErrorCode::InvalidOption, message).settled_by("reference"));
    }
    // An indicator or a sparse feature that no row has gets no row.
    let mut feature_of = memory::filled(None, objective.scaling.slots, 1)?;
    for (at, column) in columns.iter().enumerate() {
        let occurs = at < objective.scaling.dense_columns || column.square > 0.0;
        feature_of[column.slot] = occurs.then_some(at);
    }

    let mut all = Vec::new();
    // Without an intercept, the levels of the first category take its place.
    let mut has_base = objective.design().intercept;
    if has_base {
        all.push(Regressor { feature: columns.len(), name: "intercept".into(), is_derived: false });
    }
    let mut roles = encoder.dense_features();
    for (at, FeatureName { name, levels }) in names.iter().enumerate() {
        let is_date = matches!(roles.next(), Some((_, DenseFeature::Date(_))));
        let features = &feature_of[slots.first(at)..slots.first(at + 1)];
        let is_category = kinds.get(at).is_some_and(|&kind| kind != FeatureKind::Number);
        let is_blank = |place: usize| at < kinds.len() && place + 1 == features.len();
        let level = |place: usize| if is_blank(place) { "(missing)" } else { &levels[place] };
        let present = || (0..features.len()).filter_map(|place| Some((place, features[place]?)));

        let mut reference = None;
        if let Some((_, wanted)) = references.iter().find(|it| is_category && it.0 == *name) {
            let found = present().find(|&(place, _)| level(place) == wanted).ok_or_else(|| {
                let hint = did_you_mean(wanted, present().map(|(place, _)| level(place)));
                let message = format!(
                    "`reference` gives {} the level {}, which none of these rows has.{hint}",
                    quote(name),
                    quote(wanted)
                );
                Error::new(ErrorCode::InvalidOption, message)
                    .in_column(name)
                    .settled_by("reference")
            });
            reference = Some(found?);
        } else if is_category && has_base {
            let share =
                |(place, at): (usize, usize)| f64::from(!is_blank(place)) * columns[at].mean;
            // Equal shares may differ by rounding, and the first of them is taken.
            reference =
                present().reduce(|a, b| if share(b) > share(a) * (1.0 + 1e-9) { b } else { a });
        }
        has_base |= is_category && reference.is_none() && present().next().is_some();
        for (place, feature) in present().filter(|&it| Some(it) != reference) {
            let name = match is_category || is_blank(place) {
                true => format!("{name}={}", level(place)),
                false => name.clone(),
            };
            all.push(Regressor { feature, name, is_derived: is_date || is_blank(place) });
        }
    }
    Ok(all)
}
