//! The flags of a split's `decision_type`.

pub const CATEGORICAL: u8 = 1;
pub const MISSING_LEFT: u8 = 2;
pub const ZERO_IS_MISSING: u8 = 4;
pub const NAN_IS_MISSING: u8 = 8;
