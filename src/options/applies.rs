//! When an option applies, and what `init` passes on. Both follow each option's declaration.

use serde_json::{Map, Value};

use super::check::to_map;
use super::define::{Inherit, Need};
use super::{Algorithm, Family, OptionSpec, TrainOptions};
use crate::error::{Error, ErrorCode, Result};
use crate::wording::list;

/// What is known of a run apart from its options.
#[derive(Clone, Copy, Debug, Default)]
pub struct Situation {
    pub has_validation_data: bool,
    pub is_cross_validation: bool,
    pub has_init: bool,
    pub has_text: bool,
    pub has_namespaces: bool,
    /// The default of `standardize` for this data.
    pub standardizes: bool,
}

impl Need {
    pub const fn choice(option: &'static str, values: &'static [&'static str]) -> Self {
        Self::Choice { option, values }
    }

    pub fn is_met(self, options: &TrainOptions, situation: Situation) -> bool {
        // With `init`, `auto` runs one solver, and holds out no rows of its own.
        let holds_out = options.validation.is_some()
            || options.algorithm() == Algorithm::Auto && !situation.has_init;
        match self {
            Self::Choice { option, values } => {
                let chosen = to_map(options).remove(option).or_else(|| spec(option).default());
                chosen.is_some_and(|chosen| values.iter().any(|&value| chosen == value))
            }
            Self::Split => {
                holds_out || situation.is_cross_validation || options.searched().is_some()
            }
            Self::ValidationRows => holds_out || situation.has_validation_data,
            Self::NoValidationData => !situation.has_validation_data,
            Self::Hashing => situation.has_namespaces || situation.has_text,
            Self::Namespaces => situation.has_namespaces,
            Self::Init => situation.has_init,
        }
    }

    /// The end of "it would be ignored".
    fn lack(self) -> String {
        match self {
            Self::Choice { option, values } => {
                format!("without the {option} `{}`", values.join("` or `"))
            }
            Self::Split => "without a `validation` share".into(),
            Self::ValidationRows => "without `validation`".into(),
            Self::NoValidationData => "beside validation data".into(),
            Self::Hashing => "without Vowpal Wabbit input or free text".into(),
            Self::Namespaces => "without Vowpal Wabbit input".into(),
            Self::Init => "without `init`".into(),
        }
    }
}

impl Inherit {
    fn passes(self, from: Algorithm, to: Algorithm) -> bool {
        let families = [from.family(), to.family()];
        match self {
            Self::Always => true,
            Self::Never => false,
            Self::WithinFamily => families[0] == families[1] || families.contains(&Family::Auto),
            Self::AmongTrees => from == to || families == [Family::Trees; 2],
        }
    }
}

impl OptionSpec {
    fn default(&self) -> Option<Value> {
        serde_json::from_slice(self.default?.as_bytes()).ok()
    }

    /// Why a run would ignore this option, if it would.
    fn why_ignored(&self, options: &TrainOptions, situation: Situation) -> Option<String> {
        let algorithm = options.algorithm();
        if !self.algorithms.is_empty() && !self.algorithms.contains(&algorithm) {
            let users = list(self.algorithms.iter().map(|user| format!("`{user}`")));
            return Some(format!("by `{algorithm}`: it is for {users}"));
        }
        self.needs.filter(|need| !need.is_met(options, situation)).map(Need::lack)
    }

    /// Whether a value asks for nothing: it is the default, or turns the option off.
    fn is_neutral(&self, value: &Value, situation: Situation) -> bool {
        match (self.name, self.default()) {
            ("minLeafRows", _) => value == 20,
            ("standardize", _) => value == situation.standardizes,
            (_, Some(Value::Bool(default))) => value == default,
            (_, Some(Value::Number(default))) if value.is_number() => {
                value.as_f64() == default.as_f64()
            }
            (_, default) => {
                value == false
                    || value.as_array().is_some_and(Vec::is_empty)
                    || default.as_ref() == Some(value)
            }
        }
    }
}

impl TrainOptions {
    /// Refuses any option that this run would ignore, unless it is at its default.
    pub(crate) fn refuse_unused(&self, situation: Situation) -> Result<()> {
        self.check_search()?;
        for (name, value) in to_map(self) {
            let spec = spec(&name);
            if let Some(why) = spec.why_ignored(self, situation)
                && !spec.is_neutral(&value, situation)
            {
                let or_choose = match spec.needs {
                    Some(need @ Need::Choice { option, .. }) if !need.is_met(self, situation) => {
                        format!(", or set `{option}` so")
                    }
                    _ => String::new(),
                };
                let message = format!("`{name}` would be ignored {why}. Leave it out{or_choose}.");
                return Err(Error::new(ErrorCode::UnusedOption, message).settled_by(spec.name));
            }
        }
        Ok(())
    }

    /// These options, with what `earlier` passes on for those that are left out.
    pub(crate) fn inheriting(&self, earlier: &Self) -> Result<Self> {
        let from = earlier.algorithm();
        let to = self.algorithm.unwrap_or(from);
        let mut passed = to_map(earlier);
        passed.retain(|name, _| spec(name).inherit.passes(from, to));
        let all = self.or(passed.clone())?;
        // The model's encoding is kept, and with it whatever its options needed of the data.
        let situation = Situation { has_init: true, has_namespaces: true, ..Situation::default() };
        passed.retain(|name, _| spec(name).why_ignored(&all, situation).is_none());
        self.or(passed)
    }

    /// The options that repeat a run on their own, without its `init` or validation data. The
    /// algorithm's fixed defaults are written out, so that they hold even if a default changes.
    pub(crate) fn for_record(&self, situation: Situation) -> Result<Self> {
        let alone = Situation { has_init: false, has_validation_data: false, ..situation };
        let mut recorded = to_map(self);
        recorded.retain(|name, _| spec(name).needs.is_none_or(|need| need.is_met(self, alone)));
        let algorithm = self.algorithm();
        // Under `auto`, an option that is given overrules the plan, even at its default.
        if algorithm != Algorithm::Auto {
            for spec in Self::SPECS.iter().filter(|spec| spec.algorithms.contains(&algorithm)) {
                if let Some(default) = spec.default() {
                    recorded.entry(spec.name).or_insert(default);
                }
            }
        }
        Self::from_json(recorded.into())
    }

    fn or(&self, mut others: Map<String, Value>) -> Result<Self> {
        others.extend(to_map(self));
        Self::from_json(others.into())
    }
}

fn spec(name: &str) -> &'static OptionSpec {
    let found = TrainOptions::SPECS.iter().find(|spec| spec.name == name);
    found.expect("the options' fields and their specs come from one declaration")
}
