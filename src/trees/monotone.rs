//! Monotone constraints: under a split on a constrained number, no leaf on its low side lies above
//! any on its high side (or below, if the score is to fall).
//!
//! While a tree grows, each leaf has a [`ValueRange`]. A split on a constrained number must order
//! its two values, and hands down their midpoint as a bound, as in LightGBM's `basic` method. Leaf
//! values that are set in any other way are put back in order by [`enforce`].

use crate::model::{Child, Split, Test, Tree};

/// The values that a leaf may take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ValueRange {
    pub low: f64,
    pub high: f64,
}

impl Default for ValueRange {
    fn default() -> Self {
        Self { low: f64::NEG_INFINITY, high: f64::INFINITY }
    }
}

impl ValueRange {
    #[inline]
    pub fn clamp(self, value: f64) -> f64 {
        if value < self.low {
            self.low
        } else if value > self.high {
            self.high
        } else {
            value
        }
    }

    /// The ranges of a left and a right child with these values, which `order` has put in order.
    pub fn divide(self, [left, right]: [f64; 2], order: f64) -> [Self; 2] {
        let middle = self.clamp(left).midpoint(self.clamp(right));
        let (below, above) = (Self { high: middle, ..self }, Self { low: middle, ..self });
        match order {
            0.0 => [self; 2],
            1.0 => [below, above],
            _ => [above, below],
        }
    }
}

/// 1 if a split's right side must not lie below its left, -1 if not above, and otherwise 0. One that
/// only parts the missing values from all numbers is free.
pub fn order(test: &Test, sign: f64) -> f64 {
    if *test == Test::AtMost(f64::MAX) { 0.0 } else { sign }
}

/// Moves the leaves that break a constraint, as little as their rows allow. `sign` gives a feature's.
pub fn enforce(tree: &mut Tree, sign: &dyn Fn(usize) -> f64) {
    // Clamping a subtree keeps the order within it, so the splits below come first.
    for Split { feature, test, left, right, .. } in tree.splits.iter().rev() {
        let sides = match order(test, sign(*feature as usize)) {
            0.0 => continue,
            1.0 => [*left, *right],
            _ => [*right, *left],
        };
        let [lower, upper] = sides.map(|side| leaves_under(&tree.splits, side));
        let leaves = &mut tree.leaves;
        let mut high = lower.iter().fold(f64::NEG_INFINITY, |top, &at| top.max(leaves[at].value));
        let mut low = upper.iter().fold(f64::INFINITY, |least, &at| least.min(leaves[at].value));
        if high <= low {
            continue;
        }
        // The squared moves are least where the two sides pull on their border equally.
        let pull = |side: &[usize], border: f64, sign: f64| -> f64 {
            let beyond = |at: usize| (sign * (leaves[at].value - border)).max(0.0);
            side.iter().map(|&at| f64::from(leaves[at].rows) * beyond(at)).sum()
        };
        for _ in 0..f64::MANTISSA_DIGITS {
            let border = low.midpoint(high);
            let is_pulled_up = pull(&lower, border, 1.0) > pull(&upper, border, -1.0);
            *(if is_pulled_up { &mut low } else { &mut high }) = border;
        }
        lower.iter().for_each(|&at| leaves[at].value = leaves[at].value.min(low));
        upper.iter().for_each(|&at| leaves[at].value = leaves[at].value.max(low));
    }
}

fn leaves_under(splits: &[Split], node: Child) -> Vec<usize> {
    let (mut pending, mut leaves) = (vec![node], Vec::new());
    while let Some(node) = pending.pop() {
        match node {
            Child::Leaf(leaf) => leaves.push(leaf as usize),
            Child::Split(at) => {
                pending.extend([splits[at as usize].left, splits[at as usize].right])
            }
        }
    }
    leaves
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Leaf;
    use crate::testing::assert_near;

    #[test]
    fn leaves_out_of_order_meet_at_their_weighted_mean_and_others_stay() {
        let split = |feature, left, right| Split {
            feature,
            test: Test::AtMost(0.0),
            missing_left: true,
            left,
            right,
            gain: 1.0,
        };
        let splits = vec![
            split(0, Child::Split(1), Child::Leaf(2)),
            split(1, Child::Leaf(0), Child::Leaf(1)),
        ];
        let leaves = vec![Leaf::new(5.0, 3), Leaf::new(-9.0, 1), Leaf::new(1.0, 1)];
        for (sign, expected) in [(1.0, [4.0, -9.0, 4.0]), (-1.0, [5.0, -4.0, -4.0])] {
            let mut tree = Tree::new(0, splits.clone(), leaves.clone());
            enforce(&mut tree, &|feature| if feature == 0 { sign } else { 0.0 });
            for (leaf, expected) in tree.leaves.iter().zip(expected) {
                assert_near(leaf.value, expected, 1e-12);
            }
        }
    }
}
