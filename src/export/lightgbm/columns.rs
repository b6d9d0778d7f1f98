//! Where each of the model's features lies among the columns that LightGBM is given.

use super::categories::Categories;
use crate::error::{Error, Result};
use crate::export::features::{Feature, Kind};
use crate::export::names;
use crate::export::refusal::refusal;
use crate::options::ExportFormat::Lightgbm;

/// The file lists every feature index up to the highest, in use or not.
const MAX_FEATURES: usize = 1 << 22;

/// A split on a category takes a bit for every value up to its highest. Codes below this are read
/// from the number's own column; others need a column of their own.
const MAX_CODE_IN_PLACE: f64 = 100_000.0;

/// One of the model's features, as LightGBM knows it.
pub struct Placed<'a> {
    pub feature: &'a Feature<'a>,
    pub column: usize,
    pub categories: Option<Categories>,
}

impl Placed<'_> {
    pub fn refusal(&self, what: &str, remedy: &str) -> Error {
        let name = &self.feature.name;
        refusal(Lightgbm, &format!("the use of \"{name}\" with {what}"), remedy).in_column(name)
    }

    pub fn tiny_values(&self) -> Error {
        let remedy = "Scale the column up, or export to ONNX.";
        self.refusal("values below 1e-35, which it reads as zero", remedy)
    }
}

/// Each feature's place, and the names of LightGBM's columns.
pub fn place<'a>(
    features: &'a [Feature<'a>],
    sparse_width: Option<usize>,
) -> Result<(Vec<Placed<'a>>, Vec<String>)> {
    let (mut placed, mut names) = (Vec::new(), Vec::new());
    for feature in features {
        let name = &feature.name;
        let is_small =
            |&code: &f64| code.fract() == 0.0 && (0.0..MAX_CODE_IN_PLACE).contains(&code);
        let (own_column, categories) = match feature.kind {
            Kind::Sparse { index } => {
                placed.push(Placed { feature, column: index as usize, categories: None });
                continue;
            }
            Kind::Number => (Some(name.clone()), None),
            Kind::Date(part) => (Some(format!("{name}:{}", part.name())), None),
            Kind::Category { levels, yes_no } => {
                (Some(name.clone()), Some(Categories::of_levels(levels, yes_no)))
            }
            Kind::Code(codes) if codes.iter().all(is_small) => {
                (None, Some(Categories::in_place(codes)))
            }
            Kind::Code(codes) => {
                (Some(format!("{name}:code")), Some(Categories::of_numbers(codes)))
            }
        };
        names.extend(own_column);
        placed.push(Placed { feature, column: names.len() - 1, categories });
    }
    if names.is_empty() {
        let names = sparse_names(&placed, sparse_width)?;
        return Ok((placed, names));
    }
    // Spaces part the names, and LightGBM writes them into JSON unescaped.
    let forbidden = |c: char| c.is_whitespace() || c.is_control() || "\",:[]{}\\".contains(c);
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    Ok((placed, names::acceptable(&names, &[], forbidden)))
}

fn sparse_names(placed: &[Placed], width: Option<usize>) -> Result<Vec<String>> {
    // LightGBM refuses a matrix of another width, so empty columns at the end count too.
    let last = width.unwrap_or(0).saturating_sub(1);
    let highest = placed.iter().map(|feature| feature.column).fold(last, usize::max);
    if highest >= MAX_FEATURES {
        let remedy = format!("It lists every index, so number the features below {MAX_FEATURES}.");
        return Err(refusal(Lightgbm, &format!("the feature index {highest}"), &remedy));
    }
    Ok((0..=highest).map(|index| format!("Column_{index}")).collect())
}
