//! The plan and its outcome, in plain words.

use super::folds::Resampling;
use crate::error::Error;
use crate::model::Member;

pub struct Summary<'a> {
    pub rows: usize,
    pub resampling: Resampling,
    pub why_no_trees: Option<&'a str>,
    pub members: &'a [Member],
    /// The members that met a limit.
    pub failed: &'a [(&'a str, Error)],
    pub was_over_budget: bool,
    pub was_cut_short: bool,
}

impl Summary<'_> {
    pub fn text(&self) -> String {
        let ending = self.was_cut_short.then_some("Training ended before the plan was done.");
        let (judging, choice) = (self.judging(), self.choice());
        let budget = self.was_over_budget.then_some("Some members would have taken too long.");
        let failure =
            |(name, error): &(&str, Error)| format!("Left out at a limit: {name}. {error}");
        let failures: Vec<String> = self.failed.iter().map(failure).collect();
        let mut sentences = vec![self.why_no_trees, Some(&judging), Some(&choice), budget];
        sentences.extend(failures.iter().map(|failure| Some(failure.as_str())).chain([ending]));
        sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    fn judging(&self) -> String {
        let rows = self.rows;
        match self.resampling {
            Resampling::Folds(1) => format!(
                "Each setting was judged on one held-out part of the {rows} rows, and trained on \
                 all of them."
            ),
            Resampling::Folds(count) => format!(
                "Each setting was judged on {count} held-out folds of the {rows} rows, and trained \
                 on all of them."
            ),
            Resampling::Holdout => {
                format!(
                    "With as many as {rows} rows, one holdout was enough to judge each setting."
                )
            }
            Resampling::Validation => "Each setting was judged on the validation rows.".to_owned(),
            Resampling::None => {
                "No rows could be held out, so no settings were compared.".to_owned()
            }
        }
    }

    fn choice(&self) -> String {
        if let [only] = self.members {
            return format!("The result is {}.", only.name);
        }
        let chosen = self.members.iter().filter(|member| member.weight > 0.0);
        let share = |member: &Member| format!("{} ({:.0}%)", member.name, 100.0 * member.weight);
        let chosen: Vec<String> = chosen.map(share).collect();
        format!("The blend with the lowest loss on unseen rows is: {}.", chosen.join(", "))
    }
}
