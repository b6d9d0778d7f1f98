//! Errors and warnings. Their codes are stable; their messages name the cause and the remedy.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The result of anything in tabfit that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ErrorCode {
    /// No option has this name.
    UnknownOption,
    /// An option's value is of the wrong type, out of range or at odds with another option.
    InvalidOption,
    /// The chosen algorithm, loss or input would ignore this option.
    UnusedOption,
    /// The algorithm cannot train this loss.
    UnsupportedLoss,
    /// What was passed as data is not data that tabfit can read.
    InvalidSource,
    /// The file is an old workbook, an archive or some other binary file.
    BinaryFile,
    /// The bytes are not text in the expected encoding.
    Encoding,
    /// There are no rows, or no columns to learn from.
    EmptyData,
    /// A row has more cells than the others, or too few where that leaves their columns in doubt.
    RaggedRow,
    /// A quote opens and does not close where a cell ends.
    BadQuote,
    /// A line of Vowpal Wabbit or LibSVM text cannot be read.
    BadLine,
    /// A cell cannot be used as what its column must hold.
    BadValue,
    /// The file can be read in more than one way.
    Ambiguous,
    /// A column that is needed is not in the data.
    MissingColumn,
    /// The data was read in a way that lost what the model needs.
    ColumnType,
    /// The labels do not suit the loss.
    BadLabel,
    /// The data has labels that training never saw.
    UnseenLabel,
    /// A row weight is negative, missing or not finite, or all are zero.
    BadWeight,
    /// There are too few rows or groups for the split that was asked for.
    TooFewRows,
    /// The input is past a stated limit.
    Limit,
    /// The job does not fit in memory.
    OutOfMemory,
    /// The bytes are not an intact model file.
    DamagedModel,
    /// The model file has a newer format version than this release reads.
    NewerModel,
    /// This kind of model does not offer what was asked for.
    Unsupported,
    /// Some columns follow from others, so their effects cannot be told apart.
    Collinear,
    /// The export format cannot express this model.
    NotExportable,
}

/// The kind of a [`Warning`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum WarningCode {
    /// Lines of the file were passed over.
    SkippedRows,
    /// Cells that are not of their column's type count as missing.
    StrayValues,
    /// Some categories of a column look like one, spelled in several ways.
    SimilarCategories,
    /// A duplicate or empty column name was made distinct.
    RenamedColumn,
    /// The file can be read in more than one way, and one was chosen.
    Ambiguous,
    /// A number that touches the bar in a Vowpal Wabbit line is a tag.
    NumericTag,
    /// An interaction crosses more namespaces than it seems to, or none.
    Interactions,
    /// Cells that a spreadsheet would run as formulas were written with an apostrophe.
    GuardedCells,
    /// Rows without a label were left out.
    BlankLabels,
    /// Infinite values count as missing.
    InfiniteValues,
    /// Categories that training never saw count as missing.
    UnseenCategories,
    /// Features that training never saw were passed over.
    UnseenFeatures,
    /// A number is far outside the range that training saw.
    OutOfRange,
    /// No row object has a property that the model uses, so it counts as missing.
    AbsentColumn,
    /// Cells such as <5 are read as their bound.
    BoundedValues,
    /// GOSS's warm-up is as long as the run, so nothing was sampled.
    GossWarmup,
    /// The data is too small for GOSS to sample, so all rows were used.
    GossSmallData,
    /// No tree has a split, so the model is a constant.
    NoSplits,
    /// The objective has no minimum, because the data is separable and there is no penalty.
    Separable,
    /// A table of coefficients leaves out a part of a date, or a blank, that other features determine.
    Collinear,
    /// The steps diverged.
    Diverged,
    /// The solver ended before it could certify the minimum.
    NotConverged,
    /// A column looks like an identifier or a row counter.
    Identifier,
    /// A column has one value throughout, or varies only by rounding.
    ConstantColumn,
    /// `auto` left out a column that the format in `exportable` cannot take.
    ColumnNotExportable,
    /// A column, or a sum of columns, gives the target away.
    Leak,
    /// Rows are copies of others, far more often than chance gives.
    DuplicateRows,
    /// The rows are in order of a date, so splits hold out the latest.
    TimeOrder,
    /// A few labels or weights lie far from all the others.
    Outliers,
    /// The target was taken for a quantity, but its few whole numbers may be classes.
    PossibleClasses,
    /// The loss adds the offset to a logarithm, but the offset does not look like one.
    OffsetScale,
    /// A class has very few rows.
    RareClass,
    /// The model finds no row of its rare class at its threshold.
    NeverPredicted,
    /// The threshold could not be found, or could not be kept from `init`.
    ThresholdNotSet,
    /// Too few rows were held out for intervals of this level.
    FewHeldOutRows,
    /// The model scores no better than a constant.
    NoBetterThanConstant,
    /// Going on made the validation loss worse than that of the model in `init`.
    WorseThanInit,
    /// The model in `init` keeps no evidence of its earlier rows, so it was only a start.
    NoEvidence,
    /// Going on added classes that the model in `init` never saw.
    NewClasses,
    /// `group` or `time` left `auto` no rows to hold out.
    NothingHeldOut,
    /// `stop`, `timeLimit` or the limit on a model file left part of the result undone.
    Unfinished,
    /// An imported model has an objective for which another loss stands in.
    SubstituteLoss,
}

/// A column of a table by name, or a position.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(untagged)]
pub(crate) enum Place {
    /// The character within a line of text, from 1.
    Position(u64),
    Column(String),
}

/// Why a call failed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Error(Box<ErrorDetails>);

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub(crate) struct ErrorDetails {
    code: ErrorCode,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<Place>,
    #[serde(skip_serializing_if = "Option::is_none")]
    option: Option<&'static str>,
}

impl Error {
    pub(crate) fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(ErrorDetails { code, message, line: None, column: None, option: None }))
    }

    pub(crate) fn at_line(mut self, line: u64) -> Self {
        self.0.line = Some(line);
        self
    }

    pub(crate) fn at_position(mut self, position: u64) -> Self {
        self.0.column = Some(Place::Position(position));
        self
    }

    pub(crate) fn in_column(mut self, name: &str) -> Self {
        self.0.column = Some(Place::Column(name.to_owned()));
        self
    }

    /// Names the option that settles the error, so that an app can offer it.
    pub(crate) fn settled_by(mut self, option: &'static str) -> Self {
        self.0.option = Some(option);
        self
    }

    /// The kind of error.
    pub fn code(&self) -> ErrorCode {
        self.0.code
    }

    /// The line of the file at fault, from 1.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }

    /// The option that settles the error, as JavaScript spells it.
    pub fn option(&self) -> Option<&str> {
        self.0.option
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

/// Something that did not stop a call, but that the user should know.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Warning {
    /// The kind of warning.
    pub code: WarningCode,
    /// The cause and the remedy.
    pub message: String,
    /// The columns that it is about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    /// The option that settles it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub option: Option<String>,
}

impl Warning {
    pub(crate) fn new(code: WarningCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), columns: Vec::new(), option: None }
    }

    pub(crate) fn in_column(mut self, name: &str) -> Self {
        self.columns.push(name.to_owned());
        self
    }

    pub(crate) fn settled_by(mut self, option: &str) -> Self {
        self.option = Some(option.to_owned());
        self
    }
}
