//! A chosen split, in the model's terms and in the partition's.

use super::info::{Cut, SplitInfo};
use crate::model::Test;
use crate::trees::binning::{Binning, Column, DENSE_BINS};
use crate::trees::partition::BinSet;
use crate::trees::sums::Sums;

pub struct Decision {
    pub test: Test,
    pub missing_left: bool,
    /// The bins whose rows move to a new leaf, their sums, and their side.
    pub moving: BinSet,
    pub moved: Sums,
    pub moves_left: bool,
}

impl Decision {
    pub fn new(column: &Column, info: &SplitInfo, total: Sums) -> Self {
        let (named, others) = (info.left, total - info.left);
        match (&column.binning, &info.cut) {
            (Binning::Cuts(cuts), &Cut::Threshold { last, missing_left }) => {
                let threshold = cuts.get(usize::from(last) - 1).copied().unwrap_or(f64::MAX);
                // The side with the default bin stays, or else the side with the missing one.
                let moves_left =
                    column.default_bin.map_or(!missing_left, |default| default > last.into());
                Self {
                    test: Test::AtMost(threshold),
                    missing_left,
                    moving: BinSet::Range(if moves_left { 1..=last } else { last + 1..=u8::MAX }),
                    moved: if moves_left { named } else { others },
                    moves_left,
                }
            }
            (Binning::Levels(levels), Cut::Categories(set)) => {
                // Levels without a bin must go where missing values do, so the test lists the
                // other side's.
                let lists_others = set.bins().contains(&0);
                let mut bits = vec![0; column.bins.max(DENSE_BINS).div_ceil(8)];
                let all = 0..if lists_others { column.bins } else { 0 };
                for bin in all.chain(set.bins().iter().map(|&bin| bin.into())) {
                    bits[bin / 8] ^= 1 << (bin % 8);
                }
                let moving = BinSet::Bits(bits);
                let codes = (0..).zip(levels).filter(|(_, bin)| moving.contains(**bin as usize));
                Self {
                    test: Test::OneOf(codes.map(|(code, _)| code).collect()),
                    missing_left: false,
                    moving,
                    moved: if lists_others { others } else { named },
                    moves_left: true,
                }
            }
            _ => unreachable!("a column's scan gives its own kind of cut"),
        }
    }
}
