//! A model's features as both formats see them, each with the raw column that it comes from.

use super::refusal::{hashed_refusal, refusal};
use crate::error::Result;
use crate::features::{DatePart, DenseFeature, Encoder, FeatureKind, Inputs};
use crate::options::{ColumnType, ExportFormat};
use crate::read::{NO_YES, answer};
use crate::wording::quoted_list;

pub struct Feature<'a> {
    /// The position of its column among those that the model uses.
    pub column: usize,
    /// The column's name.
    pub name: String,
    pub kind: Kind<'a>,
}

#[derive(Clone, Copy)]
pub enum Kind<'a> {
    Number,
    /// A feature of LibSVM or CSR rows, which tabfit holds in single precision.
    Sparse {
        index: u32,
    },
    Category {
        levels: &'a [String],
        yes_no: bool,
    },
    /// The position of a number among these rising values. It follows the number's own feature.
    Code(&'a [f64]),
    Date(DatePart),
}

impl Kind<'_> {
    /// How many codes it has, if a linear term has a weight for each.
    pub fn levels(self) -> Option<usize> {
        match self {
            Self::Number | Self::Sparse { .. } => None,
            Self::Category { levels, .. } => Some(levels.len()),
            Self::Code(values) => Some(values.len()),
            Self::Date(part) => match part.kind() {
                FeatureKind::Number => None,
                FeatureKind::Category { levels } | FeatureKind::Cycle { levels } => Some(levels),
            },
        }
    }
}

/// Whether exported models can take a column of this type.
pub fn can_express(kind: ColumnType) -> bool {
    kind != ColumnType::Text
}

pub fn features_of(encoder: &Encoder, format: ExportFormat) -> Result<Vec<Feature<'_>>> {
    let inputs = match &encoder.inputs {
        Inputs::Columns(inputs) => inputs,
        Inputs::Hashed(_) => return Err(hashed_refusal(format)),
        Inputs::Sparse(vocabulary) => {
            let feature = |(column, &index): (usize, &u32)| Feature {
                column,
                name: vocabulary.name(column),
                kind: Kind::Sparse { index },
            };
            return Ok(vocabulary.ids().iter().enumerate().map(feature).collect());
        }
    };
    let specs = inputs.iter().map(|input| encoder.spec(input));
    let texts: Vec<&str> =
        specs.filter(|spec| !can_express(spec.kind)).map(|spec| spec.name.as_str()).collect();
    if let Some(first) = texts.first() {
        let what = format!("the hashed text of {}", quoted_list(texts.iter().copied()));
        let remedy = format!(
            "Leave such columns out with `ignore`, or let `auto` do so with `exportable: \"{format}\"`."
        );
        return Err(refusal(format, &what, &remedy).in_column(first).settled_by("exportable"));
    }
    let features = encoder.dense_features().map(|(column, feature)| {
        let (input, spec) = (&inputs[column], encoder.spec(&inputs[column]));
        let kind = match feature {
            DenseFeature::Number => Kind::Number,
            DenseFeature::Code => Kind::Code(&input.codes),
            DenseFeature::Category => Kind::Category {
                levels: input.levels(),
                yes_no: spec.boolean || spec.no_yes.is_some(),
            },
            DenseFeature::Date(part) => Kind::Date(part),
        };
        Feature { column, name: spec.name.clone(), kind }
    });
    Ok(features.collect())
}

/// The other spellings that tabfit reads as the levels of a yes/no column, each with its code.
pub fn other_spellings(levels: &[String]) -> Vec<(String, usize)> {
    let mut spellings: Vec<(String, usize)> = Vec::new();
    for (code, level) in levels.iter().enumerate() {
        let Some((_, yes)) = answer(level) else { continue };
        for word in NO_YES.map(|pair| pair[usize::from(yes)]) {
            let capitalised = word[..1].to_ascii_uppercase() + &word[1..];
            for spelling in [word.to_owned(), capitalised, word.to_ascii_uppercase()] {
                if !levels.contains(&spelling) && spellings.iter().all(|known| known.0 != spelling)
                {
                    spellings.push((spelling, code));
                }
            }
        }
    }
    spellings
}
