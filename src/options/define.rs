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
}

impl OptionSpec {
    pub fn applies_to(&self, algorithm: Algorithm) -> bool {
        self.algorithms.is_empty() || self.algorithms.contains(&algorithm)
    }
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
    Choice {
        choices: &'static [Choice],
    },
    /// An object whose keys are column names.
    ChoiceByColumn {
        choices: &'static [Choice],
    },
    String,
    Strings,
    /// A column's name, or its position from 0.
    Column,
    Columns,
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
macro_rules! options {
    ($(#[$meta:meta])* $name:ident { $(
        $(#[doc = $doc:literal])+
        $key:literal $field:ident: $type:ty, $kind:expr
        $(, default $default:literal)? $(, for $algorithms:expr)?;
    )+ }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub struct $name {$(
            $(#[doc = $doc])+
            $(#[doc = concat!("Default: ", stringify!($default), ".")])?
            #[serde(rename = $key, skip_serializing_if = "Option::is_none")]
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
                Self::from_json(serde_json::from_str(json).map_err(|error| {
                    let message = format!("The options are not JSON: {error}.");
                    $crate::error::Error::new($crate::error::ErrorCode::InvalidOption, message)
                })?)
            }
        }
    };
    (@either $first:expr $(, $second:expr)?) => { $first };
}
