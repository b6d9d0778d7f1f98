//! The macros that declare options, and the schema that they produce.

use serde::Serialize;

use super::Algorithm;

/// One option, as the checks and the generated types see it.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OptionSpec {
    pub name: &'static str,
    pub description: &'static str,
    #[serde(flatten)]
    pub kind: Kind,
    /// The default as JSON, where it is the same for all data. Otherwise the description gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<&'static str>,
    /// The algorithms that use it; empty for all.
    pub algorithms: &'static [Algorithm],
    /// What else it needs in order to apply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needs: Option<Need>,
    /// Whether it tunes the algorithm. If not, it describes the problem, and suits any algorithm.
    pub tuning: bool,
    #[serde(skip)]
    pub inherit: Inherit,
}

/// What a run must have, besides the right algorithm, for an option to mean anything.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Need {
    /// Another option has one of these values.
    Choice { option: &'static str, values: &'static [&'static str] },
    /// The rows are split: by a `validation` share, into folds, by `auto` or for a `"cv"` penalty.
    Split,
    /// Training is scored on unseen rows as it goes.
    ValidationRows,
    /// No other data was given to validate on.
    NoValidationData,
    /// Features are hashed: those of Vowpal Wabbit input, or the words of free text.
    Hashing,
    /// The input is Vowpal Wabbit text.
    Namespaces,
    /// Training goes on from a model.
    Init,
}

/// To which runs a model in `init` passes on an option that they leave out.
#[derive(Clone, Copy, Debug)]
pub enum Inherit {
    Always,
    /// It names columns, says how one run goes, or depends on the classes.
    Never,
    /// It means one thing to trees and another to linear models.
    WithinFamily,
    /// Trees agree on what it means, but each linear solver has its own scale.
    AmongTrees,
}

/// The values that an option takes.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Kind {
    Boolean,
    Integer {
        min: u64,
        max: u64,
    },
    /// A whole number from 1, or `false` for off.
    CountOrFalse,
    Number {
        min: f64,
        max: f64,
        exclusive_min: bool,
        exclusive_max: bool,
    },
    /// A number from 0, or `"cv"`.
    Penalty,
    Choice {
        choices: &'static [Choice],
    },
    /// An object whose keys are column names.
    ChoiceByColumn {
        choices: &'static [Choice],
    },
    /// An object that gives column names 1, -1, or 0 for neither.
    SignByColumn,
    String,
    Strings,
    /// A column's name, or its position from 0.
    Column,
    /// A column, or `false` for none.
    ColumnOrFalse,
    Columns,
    /// A class: a string, a number or a boolean.
    Label,
    /// A probability, `"f1"` or costs.
    Threshold,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Choice {
    pub value: &'static str,
    pub description: &'static str,
}

impl Kind {
    pub const POSITIVE: Self = Self::number(0.0, f64::MAX, true, false);
    pub const NOT_NEGATIVE: Self = Self::number(0.0, f64::MAX, false, false);
    /// Above 0, up to and including 1.
    pub const SHARE: Self = Self::number(0.0, 1.0, true, false);
    /// From 0 to 1, both included.
    pub const UNIT: Self = Self::number(0.0, 1.0, false, false);
    /// Strictly between 0 and 1.
    pub const FRACTION: Self = Self::number(0.0, 1.0, true, true);

    const fn number(min: f64, max: f64, exclusive_min: bool, exclusive_max: bool) -> Self {
        Self::Number { min, max, exclusive_min, exclusive_max }
    }

    pub const fn integer(min: u64, max: u64) -> Self {
        Self::Integer { min, max }
    }

    pub const fn choice(choices: &'static [Choice]) -> Self {
        Self::Choice { choices }
    }
}

/// Declares an enum whose variants are written as strings.
macro_rules! choices {
    ($(#[$meta:meta])* $name:ident { $($(#[doc = $doc:literal])+ $variant:ident = $text:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[doc = $doc])+ #[serde(rename = $text)] $variant,)+
        }

        impl $name {
            pub(crate) const CHOICES: &[$crate::options::define::Choice] = &[$(
                $crate::options::define::Choice {
                    value: $text,
                    description: concat!($($doc),+).trim_ascii(),
                },
            )+];
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str(Self::CHOICES[*self as usize].value)
            }
        }
    };
}

/// Declares a struct of optional fields, its schema, and a getter for each field with a default.
///
/// After an option's name, field, type and [`Kind`] come any of these, in this order:
///
/// | Clause | Says | Without it |
/// | --- | --- | --- |
/// | `with` | the module that reads and writes it as JSON | its type does |
/// | `default` | its value when left out | the description tells |
/// | `for` | the algorithms that it tunes | it describes the problem, for all of them |
/// | `needs` | what else a run must have: a [`Need`] | nothing |
/// | `inherit` | to which runs `init` passes it on: an [`Inherit`] | wherever it applies |
macro_rules! options {
    ($(#[$meta:meta])* $name:ident { $(
        $(#[doc = $doc:literal])+
        $key:literal $field:ident: $type:ty, $kind:expr
        $(, with $with:literal)? $(, default $default:literal)? $(, for $algorithms:expr)?
        $(, needs $needs:expr)? $(, inherit $inherit:ident)?;
    )+ }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub struct $name {$(
            $(#[doc = $doc])+
            $(#[doc = concat!("Default: ", stringify!($default), ".")])?
            #[serde(rename = $key, skip_serializing_if = "Option::is_none")]
            $(#[serde(default, with = $with)])?
            pub $field: Option<$type>,
        )+}

        impl $name {
            pub(crate) const SPECS: &[$crate::options::OptionSpec] = &[$(
                $crate::options::OptionSpec {
                    name: $key,
                    description: concat!($($doc),+).trim_ascii(),
                    kind: $kind,
                    default: options!(@either $(Some(stringify!($default)),)? None),
                    algorithms: options!(@either $($algorithms,)? &[]),
                    needs: options!(@either $(Some($needs),)? None),
                    tuning: options!(@given $($algorithms)?),
                    inherit: options!(@either
                        $($crate::options::define::Inherit::$inherit,)?
                        $crate::options::define::Inherit::Always),
                },
            )+];

            $($(
                pub(crate) fn $field(&self) -> $type {
                    self.$field.unwrap_or_else(|| $crate::options::check::from_literal(stringify!($default)))
                }
            )?)+

            /// Reads options from a JSON object with the JavaScript names, and checks each one.
            pub(crate) fn from_json(options: serde_json::Value) -> $crate::error::Result<Self> {
                $crate::options::check::parse(options, Self::SPECS)
            }

            /// Checks each option's range.
            pub(crate) fn check(&self) -> $crate::error::Result<()> {
                $crate::options::check::each(&$crate::options::check::to_map(self), Self::SPECS)
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::error::Error;

            /// Reads the text of a JSON object with the JavaScript names, and checks each option.
            fn from_str(json: &str) -> $crate::error::Result<Self> {
                Self::from_json(serde_json::from_slice(json.as_bytes()).map_err(|error| {
                    let message = format!("The options are not JSON: {error}.");
                    $crate::error::Error::new($crate::error::ErrorCode::InvalidOption, message)
                })?)
            }
        }
    };
    (@given) => { false };
    (@given $clause:expr) => { true };
    (@either $first:expr $(, $second:expr)?) => { $first };
}
