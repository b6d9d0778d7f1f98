//! What a cell of a number or date column comes to.

#[derive(Clone, Copy, Debug)]
pub struct Converted {
    /// NaN if it is missing, or cannot be used.
    pub value: f64,
    pub remark: Option<Remark>,
    pub notation: Notation,
}

/// What the user must hear about a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remark {
    /// It is not of the column's type.
    Stray,
    /// It is a date only with day and month the other way round.
    OtherOrder,
    Infinite,
    /// It is a number only under the other decimal mark, and was read so.
    OtherMark,
    /// It is like `<5`.
    Bound,
    /// It has no sign in a column of per cents.
    NoPercentSign,
    /// It has two values, and the spec has no decimal mark to choose by.
    OpenMark,
    /// It has two values, and the spec has no order of day and month to choose by.
    OpenOrder,
}

/// How a cell was written, for callers that let one cell speak for its like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Other,
    /// Its digits, as one whole number, times a power of ten.
    Decimal {
        negative: bool,
        exponent: i32,
    },
    /// A number below [`Self::DATES`]. Dates that share it are treated alike by any spec.
    Date(u16),
}

impl Notation {
    pub const DATES: usize = 1 << 13;
}

impl Converted {
    pub const MISSING: Self = Self::of(f64::NAN);

    pub const fn of(value: f64) -> Self {
        Self { value, remark: None, notation: Notation::Other }
    }

    pub const fn unusable(remark: Remark) -> Self {
        Self { remark: Some(remark), ..Self::MISSING }
    }
}
