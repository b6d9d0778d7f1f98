//! A chosen split, in the model's terms and in the partition's.

use super::columns::{Binning, Column, DENSE_BINS};
use super::partition::BinSet;
use super::split::{Candidate, Cut};
use super::sums::Sums;
use crate::model::Test;

pub struct Division {
    pub test: Test,
    pub missing_left: bool,
    /// The bins whose rows move to a new leaf, their sums, and their side.
    pub moving: BinSet,
    pub moved: Sums,
    pub moves_left: bool,
}

impl Division {
    pub fn new(column: &Column, candidate: &Candidate, total: Sums) -> Self {
        let (named, others) = (candidate.left, total - candidate.left);
        match (&column.binning, &candidate.cut) {
            (Binning::Cuts(cuts), &Cut::Threshold { last, missing_left }) => {
                let threshold = cuts.get(usize::from(last) - 1).copied().unwrap_or(f64::MAX);
                // The side with the usual bin stays, or else the side with the missing one.
                let moves_left = column.usual.map_or(!missing_left, |usual| usual > last.into());
                Self {
                    test: Test::AtMost(threshold),
                    missing_left,
                    moving: BinSet::Range(if moves_left { 1..=last } else { last + 1..=u8::MAX }),
                    moved: if moves_left { named } else { others },
                    moves_left,
                }
            }
            (Binning::Levels(levels), Cut::Categories(members)) => {
                // Levels without a bin must go where missing values do, so the test lists the
                // other side's.
                let lists_others = members.bins().contains(&0);
                let mut bits = vec![0; column.bins.max(DENSE_BINS).div_ceil(8)];
                let all = 0..if lists_others { column.bins } else { 0 };
                for bin in all.chain(members.bins().iter().map(|&bin| bin.into())) {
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
