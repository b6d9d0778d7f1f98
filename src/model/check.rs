//! Whether a model from outside holds together, so that using it cannot read out of range or walk
//! without end. Its numbers are finite already: each reader refuses any other.

use super::{Bounds, Child, Linear, Model, SeenRows, Slots, Term, Test, Tree, takes_threshold};
use crate::features::{DatePart, DenseFeature, FeatureKind};
use crate::limits::{MAX_CLASSES, MAX_LEAVES};
use crate::loss::{Link, Loss};
use crate::metrics::{Decision, Tally};

/// What is wrong, in words that can follow a colon.
type Fault = &'static str;

impl Model {
    /// Checks all that prediction uses.
    pub(crate) fn check(&self) -> Result<(), Fault> {
        let Self { encoder, loss, classes, scorer, bounds, intervals, .. } = self;
        require(encoder.is_sound(), "its columns do not fit together")?;
        let fits = loss.has_valid_parameters()
            && loss.classes().is_none_or(|count| (2..=MAX_CLASSES).contains(&count))
            && loss.classes().unwrap_or(0) == classes.len()
            && loss.scores() == scorer.base.len();
        require(fits, "its loss does not fit its classes")?;
        let fits = *bounds == Bounds::default()
            || loss.link() == Link::Identity && bounds.low <= bounds.high;
        require(fits, "its bounds do not fit its loss")?;
        let Decision { positive, threshold } = self.decision;
        let fits = positive.is_none_or(|class| class < classes.len())
            && threshold.is_none_or(|threshold| {
                (0.0..=1.0).contains(&threshold) && positive.is_some() && takes_threshold(loss)
            });
        require(fits, "its threshold does not fit its classes")?;

        let shape = Shape {
            dense: encoder.dense_features().map(|(_, feature)| feature).collect(),
            kinds: encoder.kinds(),
            features: encoder.features(),
            width: loss.scores(),
        };
        let fits = intervals.as_ref().is_none_or(|it| it.is_sound() && classes.is_empty());
        require(fits, "its intervals are broken")?;
        for term in scorer.terms.iter().chain(intervals.iter().flat_map(|it| &it.trees.terms)) {
            match term {
                Term::Linear(linear) => {
                    require(shape.fits_linear(linear), "its weights do not fit its columns")?
                }
                Term::Forest(forest) => {
                    let fits = forest.trees().iter().all(|tree| shape.fits_tree(tree));
                    require(fits, "one of its trees is broken")?
                }
            }
        }
        let in_order = matches!(scorer.terms[..], [] | [_] | [Term::Linear(_), Term::Forest(_)]);
        require(in_order, "its terms are out of order")
    }

    pub(crate) fn check_record(&self) -> Result<(), Fault> {
        let (encoder, trees) = (&self.encoder, self.scorer.trees().len());
        let fit = |seen: &SeenRows| seen.fit(&encoder.kinds(), encoder.features(), trees);
        let tally_fits = |tally: &Tally| tally.is_sound() && self.classes.len() == 2;
        let slots = Slots::new(&encoder.kinds()).first(encoder.features());
        let weights = slots.saturating_mul(self.scorer.base.len());
        let fits = self.record.constant.len() == self.scorer.base.len()
            && self.record.seen_rows.as_ref().is_none_or(fit)
            && self.record.tally.as_ref().is_none_or(tally_fits)
            && self.record.path.as_ref().is_none_or(|path| path.fits(weights))
            && self.record.importance.len() == self.encoder.column_count();
        require(fits, "its record of training does not fit it")
    }
}

fn require(holds: bool, fault: Fault) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(fault) }
}

/// What every term must fit.
struct Shape {
    dense: Vec<DenseFeature>,
    kinds: Vec<FeatureKind>,
    features: usize,
    width: usize,
}

impl Shape {
    fn fits_linear(&self, Linear { means, limits, weights, evidence }: &Linear) -> bool {
        let slots = Slots::new(&self.kinds);
        let sparse = slots.first(self.kinds.len())..slots.first(self.features);
        let numbers = (0..self.kinds.len()).filter(|&at| self.kinds[at] == FeatureKind::Number);
        // Linear models do not learn from the day of the year.
        let numbers =
            numbers.filter(|&at| self.dense[at] != DenseFeature::Date(DatePart::DayOfYear));
        let numbers: Vec<usize> = numbers.map(|feature| slots.first(feature)).collect();
        means.len() == self.kinds.len()
            && (limits.is_empty() || limits.len() == self.kinds.len())
            && limits.iter().all(|[low, high]| low <= high)
            && weights.has_shape(sparse.end, self.width)
            && evidence.as_ref().is_none_or(|it| it.fits(&numbers, sparse, self.width))
    }

    fn fits_tree(&self, Tree { score, splits, leaves, shrinkage }: &Tree) -> bool {
        let rows = leaves.iter().try_fold(0u32, |sum, leaf| sum.checked_add(leaf.rows));
        let fits = (*score as usize) < self.width
            && leaves.len() == splits.len() + 1
            && leaves.len() <= MAX_LEAVES
            && leaves.iter().all(|leaf| leaf.rows > 0 && leaf.hessian >= 0.0)
            && *shrinkage >= 0.0
            && rows.is_some();
        // Each node but the root is the child of one split, which comes before it.
        let mut has_parent = vec![false; 2 * leaves.len()];
        let mut adopts = |parent: usize, child: Child| {
            let in_range = match child {
                Child::Split(split) => (parent + 1..splits.len()).contains(&(split as usize)),
                Child::Leaf(leaf) => (leaf as usize) < leaves.len(),
            };
            in_range && !std::mem::replace(&mut has_parent[child.number() as usize], true)
        };
        fits && splits.iter().enumerate().all(|(index, split)| {
            self.fits_test(split.feature as usize, &split.test)
                && adopts(index, split.left)
                && adopts(index, split.right)
        })
    }

    fn fits_test(&self, feature: usize, test: &Test) -> bool {
        let levels = match self.kinds.get(feature) {
            Some(&FeatureKind::Category { levels }) => Some(levels),
            _ => None,
        };
        let fits = match test {
            Test::AtMost(_) | Test::NonZeroAtMost(_) => levels.is_none(),
            Test::OneOf(codes) => {
                let is_level = |&code: &u32| levels.is_none_or(|levels| (code as usize) < levels);
                codes.is_sorted_by(|a, b| a < b) && codes.last().is_none_or(is_level)
            }
        };
        fits && feature < self.features
    }
}
