//! A model's input as both formats see it: one raw column for each feature.

use super::refusal;
use crate::error::Result;
use crate::features::{Encoder, Encoding, Inputs};
use crate::options::{ColumnType, ExportFormat};
use crate::read::{NO_YES, answer};
use crate::wording::quoted_list;

pub struct Column<'a> {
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
}

/// Whether exported models can take a column of this type.
pub fn can_express(kind: ColumnType) -> bool {
    matches!(kind, ColumnType::Number | ColumnType::Category)
}

pub fn columns_of(encoder: &Encoder, format: ExportFormat) -> Result<Vec<Column<'_>>> {
    let inputs = match &encoder.inputs {
        Inputs::Columns(inputs) => inputs,
        Inputs::Hashed(_) => return Err(super::hashed_refusal(format)),
        Inputs::Sparse(vocabulary) => {
            let column = |(name, &index)| Column { name, kind: Kind::Sparse { index } };
            return Ok(encoder
                .column_names()
                .into_iter()
                .zip(vocabulary.ids())
                .map(column)
                .collect());
        }
    };
    let specs = || inputs.iter().map(|input| encoder.spec(input));
    if let Some(first) = specs().find(|spec| !can_express(spec.kind)) {
        let alike = specs().filter(|spec| spec.kind == first.kind);
        let names = quoted_list(alike.map(|spec| spec.name.as_str()));
        let what = match first.kind {
            ColumnType::Date => {
                format!("the features that tabfit derives from the dates in {names}")
            }
            _ => format!("the hashed text of {names}"),
        };
        let remedy = format!(
            "Leave such columns out with `ignore`, or let `auto` do so with `exportable: \"{format}\"`."
        );
        return Err(refusal(format, &what, &remedy)
            .in_column(&first.name)
            .settled_by("exportable"));
    }
    let columns = inputs.iter().zip(specs()).map(|(input, spec)| Column {
        name: spec.name.clone(),
        kind: match &input.encoding {
            Encoding::Category(levels) => {
                Kind::Category { levels, yes_no: spec.boolean || spec.no_yes.is_some() }
            }
            _ => Kind::Number,
        },
    });
    Ok(columns.collect())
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
