//! The stated limits. Each is above what people really bring; docs/files.md lists them.

use crate::error::{Error, ErrorCode};

/// Bytes in one cell of a table.
pub const MAX_CELL_BYTES: usize = 16 << 20;
/// Bytes in one line of text, or in one CSV row with its quoted line breaks.
pub const MAX_LINE_BYTES: usize = 64 << 20;
/// Columns of a table or a dense matrix.
pub const MAX_COLUMNS: usize = 100_000;
/// The highest feature index in LibSVM text or CSR arrays.
pub const MAX_SPARSE_INDEX: u32 = i32::MAX as u32 - 1;
/// Classes of a target.
pub const MAX_CLASSES: usize = 1_000;
/// Leaves of a tree, which also bounds the depth of every walk.
pub const MAX_LEAVES: usize = 4096;
/// Features that interactions may make of one row.
pub const MAX_CROSSED_PER_ROW: usize = 1_000_000;
/// Crosses of namespaces that `interactions` may spell out.
pub const MAX_CROSSES: usize = 10_000;
/// Names of hashed features that are remembered. Further features work, but have no name.
pub const MAX_NAMES: usize = 250_000;
/// Values in one explanation, which are rows x scores x columns: 1 GiB.
pub const MAX_EXPLAINED_VALUES: usize = 1 << 27;
/// Features times classes of a linear model with every weight. A file holds 16 bytes for each, and
/// a solver up to 20 doubles.
pub const MAX_LINEAR_WEIGHTS: usize = 20_000_000;
/// The same for a penalty path, which has a solver for each fold.
pub const MAX_PATH_WEIGHTS: usize = 3_000_000;
/// Rows times classes of a linear fit, whose solver holds up to 9 doubles for each.
pub const MAX_LINEAR_SCORES: usize = 50_000_000;
/// Features in a table of coefficients, whose work grows with the cube of their number.
pub const MAX_SUMMARISED: usize = 2_000;
/// Bytes in a model file.
pub const MAX_MODEL_BYTES: usize = 512 << 20;
/// How many times its own size a gzip file may unpack to, once it is past [`GZIP_FREE_BYTES`].
pub const MAX_GZIP_EXPANSION: usize = 500;
/// Unpacked bytes that any gzip file may give, however small it is.
pub const GZIP_FREE_BYTES: usize = 64 << 20;

/// The error for input past a limit: `what` has more than `limit` of `unit`.
pub fn exceeded(what: &str, limit: usize, unit: &str, remedy: &str) -> Error {
    let message = format!("{what} has more than {limit} {unit}, which is the limit. {remedy}");
    Error::new(ErrorCode::Limit, message)
}
