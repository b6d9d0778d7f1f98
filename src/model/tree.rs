//! One decision tree.

/// A tree with `splits.len() + 1` leaves. The root is split 0, or leaf 0 when there is no split.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    /// Which of a row's scores it adds to.
    pub score: u32,
    /// A split comes after its parent.
    pub splits: Vec<Split>,
    pub leaves: Vec<Leaf>,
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
    /// Category codes, in rising order.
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
            Test::OneOf(_) if value.is_nan() => self.missing_left,
            Test::OneOf(codes) => codes.binary_search(&(value as u32)).is_ok(),
        };
        [self.right, self.left][usize::from(left)]
    }
}

impl Tree {
    pub fn root(&self) -> Child {
        if self.splits.is_empty() { Child::Leaf(0) } else { Child::Split(0) }
    }

    /// How many of the rows that grew the tree passed each split.
    pub fn rows_at_splits(&self) -> Vec<u64> {
        let mut rows = vec![0; self.splits.len()];
        for (index, split) in self.splits.iter().enumerate().rev() {
            for child in [split.left, split.right] {
                rows[index] += match child {
                    Child::Split(below) => rows[below as usize],
                    Child::Leaf(leaf) => self.leaves[leaf as usize].rows.into(),
                };
            }
        }
        rows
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
