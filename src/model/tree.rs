//! One decision tree.

/// LightGBM reads any value up to this size as zero.
pub const NEAR_ZERO: f64 = 1e-35_f32 as f64;

/// A tree with `splits.len() + 1` leaves. The root is split 0, or leaf 0 when there is no split.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    /// Which of a row's scores it adds to.
    pub score: u32,
    /// A split comes after its parent.
    pub splits: Vec<Split>,
    pub leaves: Vec<Leaf>,
    /// The learning rate that its leaves hold; 0 if that is not known.
    pub shrinkage: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    pub feature: u32,
    pub test: Test,
    pub missing_left: bool,
    pub left: Child,
    pub right: Child,
    pub gain: f64,
}

/// Which values go left.
#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    /// A finite threshold.
    AtMost(f64),
    /// The same, where a value within [`NEAR_ZERO`] of zero counts as missing. Only imported.
    NonZeroAtMost(f64),
    /// Category codes, in rising order. In an imported tree, also the whole parts of a number.
    OneOf(Vec<u32>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Child {
    Split(u32),
    Leaf(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leaf {
    /// With the learning rate applied.
    pub value: f64,
    /// How many of the rows that grew the tree ended here; at least one.
    pub rows: u32,
    /// The sum of their Hessians, in rows of mean weight; 0 if that is not known.
    pub hessian: f32,
}

impl Leaf {
    pub fn new(value: f64, rows: u32) -> Self {
        Self { value, rows, hessian: 0.0 }
    }
}

impl Child {
    /// Split k is 2k, and leaf k is 2k + 1.
    pub fn number(self) -> u32 {
        match self {
            Self::Split(split) => 2 * split,
            Self::Leaf(leaf) => 2 * leaf + 1,
        }
    }

    pub fn from_number(number: u32) -> Self {
        if number % 2 == 1 { Self::Leaf(number / 2) } else { Self::Split(number / 2) }
    }
}

impl Split {
    /// Has no branch on a number's side, which could not be predicted.
    #[inline(always)]
    pub fn child_for(&self, value: f64) -> Child {
        let left = match &self.test {
            Test::AtMost(threshold) => (value <= *threshold) | (value.is_nan() & self.missing_left),
            Test::NonZeroAtMost(threshold) if value.abs() > NEAR_ZERO => value <= *threshold,
            Test::NonZeroAtMost(_) => self.missing_left,
            Test::OneOf(_) if value.is_nan() => self.missing_left,
            Test::OneOf(codes) => value >= 0.0 && codes.binary_search(&(value as u32)).is_ok(),
        };
        [self.right, self.left][usize::from(left)]
    }
}

impl Tree {
    pub fn new(score: u32, splits: Vec<Split>, leaves: Vec<Leaf>) -> Self {
        Self { score, splits, leaves, shrinkage: 0.0 }
    }

    /// The most that it takes in a model file, where no whole number can be narrowed.
    pub fn most_saved_bytes(&self) -> usize {
        let codes = |split: &Split| match &split.test {
            Test::OneOf(codes) => codes.len(),
            Test::AtMost(_) | Test::NonZeroAtMost(_) => 0,
        };
        50 * self.leaves.len() + 4 * self.splits.iter().map(codes).sum::<usize>()
    }

    pub fn root(&self) -> Child {
        if self.splits.is_empty() { Child::Leaf(0) } else { Child::Split(0) }
    }

    /// How many of the rows that grew the tree passed each split.
    pub fn rows_at_splits(&self) -> Vec<u64> {
        rows_at_splits(self.splits.iter().map(|split| [split.left, split.right]), &self.leaves)
    }

    /// The mean of its leaves over the rows that grew it.
    pub fn expected_value(&self) -> f64 {
        let rows: f64 = self.leaves.iter().map(|leaf| f64::from(leaf.rows)).sum();
        self.leaves.iter().map(|leaf| leaf.value * (f64::from(leaf.rows) / rows)).sum()
    }

    /// The leaf that a row reaches, given its value of each feature.
    #[cfg(test)]
    pub fn leaf_for(&self, value_of: impl Fn(usize) -> f64) -> &Leaf {
        let mut node = self.root();
        loop {
            match node {
                Child::Leaf(leaf) => return &self.leaves[leaf as usize],
                Child::Split(split) => {
                    let split = &self.splits[split as usize];
                    node = split.child_for(value_of(split.feature as usize));
                }
            }
        }
    }
}

/// How many rows passed each split, given each split's children.
pub fn rows_at_splits(
    children: impl DoubleEndedIterator<Item = [Child; 2]> + ExactSizeIterator,
    leaves: &[Leaf],
) -> Vec<u64> {
    let mut rows = vec![0; children.len()];
    for (index, children) in children.enumerate().rev() {
        for child in children {
            rows[index] += match child {
                Child::Split(below) => rows[below as usize],
                Child::Leaf(leaf) => leaves[leaf as usize].rows.into(),
            };
        }
    }
    rows
}

/// The highest number that is at most `threshold` once it is rounded to single precision.
pub fn before_rounding(threshold: f64) -> f64 {
    let nearest = threshold as f32;
    let below = if f64::from(nearest) > threshold { nearest.next_down() } else { nearest };
    match f64::from(below).midpoint(below.next_up().into()) {
        tie if !tie.is_finite() => threshold,
        tie if tie as f32 == below => tie,
        tie => tie.next_down(),
    }
}

#[cfg(test)]
mod tests {
    use super::before_rounding;

    #[test]
    fn a_moved_threshold_parts_doubles_as_rounding_would() {
        for threshold in [0.15, -0.15, 0.5, 1.0 + f64::from(f32::EPSILON), 0.0, 16_777_217.0] {
            let moved = before_rounding(threshold);
            assert!(f64::from(moved as f32) <= threshold);
            assert!(f64::from(moved.next_up() as f32) > threshold);
        }
    }
}
