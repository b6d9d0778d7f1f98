//! The plan and its outcome, in plain words.

use super::folds::Design;
use super::plan::Shape;
use crate::model::Member;

pub fn summary(shape: &Shape, design: Design, members: &[Member], was_cut_short: bool) -> String {
    let rows = shape.rows;
    let judging = match design {
        Design::Folds(1) => format!(
            "Each setting was judged on one held-out part of the {rows} rows, to save time, and \
             trained on all of them."
        ),
        Design::Folds(count) => format!(
            "Each setting was judged on {count} folds of the {rows} rows, and trained on all of them."
        ),
        Design::Holdout => {
            format!("With as many as {rows} rows, one holdout was enough to judge each setting.")
        }
        Design::Validation => "Each setting was judged on the validation rows.".to_owned(),
        Design::Blind => format!(
            "None of the {rows} rows could be held out, so nothing was compared, and there is no \
             score on unseen rows."
        ),
    };
    let chosen = members.iter().filter(|member| member.weight > 0.0);
    let chosen: Vec<String> =
        chosen.map(|member| format!("{} ({:.0}%)", member.name, 100.0 * member.weight)).collect();
    let choice = match members {
        [only] => format!("The model is {}.", only.name),
        _ => format!("The lowest loss on unseen rows came from: {}.", chosen.join(", ")),
    };
    let ending = if was_cut_short { " Training was ended before the plan was done." } else { "" };
    format!("{judging} {choice}{ending}")
}
