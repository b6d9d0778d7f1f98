//! Table to numbers: the fitted encoder, and the frame of features that it makes of a table.

mod crossing;
mod dates;
mod encoder;
mod fit;
mod frame;
mod growth;
mod hashed;
mod levels;
mod lookup;
mod namespaces;
mod ranges;
mod sparse_rows;
mod terms;
#[cfg(test)]
mod tests;
mod text;
mod view;
mod vocabulary;
mod words;

pub use dates::DatePart;
pub use encoder::{DenseFeature, Encoder, Encoding, FeatureName, Input, Inputs};
pub use frame::{FeatureKind, Frame};
pub use growth::Renumbering;
pub use hashed::Hashing;
pub use lookup::{Held, column_like, find_column};
pub use text::TextEncoding;
pub use vocabulary::Vocabulary;
pub use words::TextColumn;
