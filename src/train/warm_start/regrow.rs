//! The model of `init`, laid out for the features and the classes that there now are.

use crate::error::Result;
use crate::features::{DatePart, DenseFeature, Encoder, FeatureKind, Renumbering};
use crate::labels::Label;
use crate::model::{
    Forest, Intervals, Linear, Marginals, Model, Path, Scorer, Slots, Term, Test, Tree,
};
use crate::trees::Novelty;

/// The score of a new class starts this far below the lowest base score.
const NEW_CLASS: f64 = 3.0;

pub struct Growth<'a> {
    init: &'a Model,
    encoder: &'a Encoder,
    renumbering: Renumbering,
    /// For each class, its position among those of `init`.
    classes: Vec<Option<usize>>,
}

impl<'a> Growth<'a> {
    pub fn new(init: &'a Model, encoder: &'a Encoder, classes: &[Label]) -> Self {
        let old = |class| init.classes.iter().position(|known| known == class);
        let (renumbering, classes) =
            (init.encoder.renumbering(encoder), classes.iter().map(old).collect());
        Self { init, encoder, renumbering, classes }
    }

    pub fn new_classes(&self) -> impl Iterator<Item = usize> {
        (0..self.classes.len()).filter(|&class| self.classes[class].is_none())
    }

    /// It scores the old classes as `init` does, and gives what is new no weight.
    pub fn scorer(&self) -> Result<Scorer> {
        let mut scorer = Scorer::constant(self.scores(&self.init.scorer.base));
        for term in &self.init.scorer.terms {
            scorer = scorer.with(match term {
                Term::Linear(linear) => Term::Linear(self.linear(linear)?),
                Term::Forest(forest) => Term::Forest(Forest::new(
                    forest.trees().iter().map(|tree| self.tree(tree)).collect(),
                )),
            });
        }
        Ok(scorer)
    }

    pub fn intervals(&self) -> Option<Intervals> {
        let mut intervals = self.init.intervals.clone()?;
        intervals
            .trees
            .edit_trees(|trees| trees.iter_mut().for_each(|tree| *tree = self.tree(tree)));
        Some(intervals)
    }

    /// Constant scores of `init`, with low ones for the new classes.
    pub fn scores(&self, old: &[f64]) -> Vec<f64> {
        if self.new_classes().next().is_none() {
            return old.to_vec();
        }
        let old = if self.leaves_two_classes() { &[-old[0] / 2.0, old[0] / 2.0] } else { old };
        let low = old.iter().copied().fold(f64::MAX, f64::min) - NEW_CLASS;
        self.classes.iter().map(|class| class.map_or(low, |class| old[class])).collect()
    }

    pub fn marginals(&self, old: &Marginals) -> Marginals {
        let mut new = old.clone();
        for (feature, values) in
            new.features.iter_mut().zip(new.quantiles.chunks_mut(Marginals::QUANTILES))
        {
            if let Some(codes) = self.codes(*feature as usize) {
                values.iter_mut().for_each(|code| {
                    *code = codes.get(*code as usize).map_or(0.0, |&new| new.into())
                });
            }
            *feature = self.renumbering.features[*feature as usize];
        }
        new
    }

    /// The features that have values which `init` never saw.
    pub fn novelties(&self) -> Vec<(usize, Novelty)> {
        let (kinds, mut novelties) = (self.encoder.kinds(), Vec::new());
        for (feature, (input, role)) in self.encoder.dense_features().enumerate() {
            let ranges =
                [self.init.encoder.columns()[input].range, self.encoder.columns()[input].range];
            match (kinds[feature], self.codes(feature), ranges) {
                (FeatureKind::Category { levels }, Some(old), _) => {
                    let new = (0..levels as u32).filter(|code| old.binary_search(code).is_err());
                    novelties.push((feature, Novelty::Levels(new.collect())));
                }
                (_, _, [Some(old), Some(new)]) if old != new => {
                    let range = match role {
                        DenseFeature::Number => old,
                        DenseFeature::Date(part @ DatePart::Time) => old.map(|end| part.of(end)),
                        _ => continue,
                    };
                    novelties.push((feature, Novelty::Outside(range)));
                }
                _ => {}
            }
        }
        let is_new =
            |&feature: &usize| self.renumbering.features.binary_search(&(feature as u32)).is_err();
        let sparse = (kinds.len()..self.encoder.features()).filter(is_new);
        novelties.extend(sparse.map(|feature| (feature, Novelty::Present)));
        novelties
    }

    /// Whether one score of log odds becomes a score for each class.
    fn leaves_two_classes(&self) -> bool {
        self.init.scorer.base.len() == 1 && self.classes.len() > 2
    }

    fn codes(&self, feature: usize) -> Option<&[u32]> {
        self.renumbering.codes.get(feature)?.as_deref()
    }

    fn tree(&self, old: &Tree) -> Tree {
        let mut tree = old.clone();
        // Log odds are the second class's score, less the first's.
        let class = if self.leaves_two_classes() { 1 } else { old.score as usize };
        if self.new_classes().next().is_some() {
            tree.score = self.classes.iter().take_while(|&&old| old != Some(class)).count() as u32;
        }
        for split in &mut tree.splits {
            if let (Test::OneOf(listed), Some(codes)) =
                (&mut split.test, self.codes(split.feature as usize))
            {
                listed.iter_mut().for_each(|code| *code = codes[*code as usize]);
            }
            split.feature = self.renumbering.features[split.feature as usize];
        }
        tree
    }

    /// The path that chose the penalty. Its weights say nothing of new classes.
    pub fn path(&self) -> Option<Path> {
        let (mut path, width) = (self.init.record.path.clone()?, self.init.scorer.base.len());
        if self.new_classes().next().is_some() {
            path.drop_weights();
        }
        let slots = self.slots();
        let mut places = vec![0; slots.len()];
        (0..).zip(slots).for_each(|(new, old)| old.into_iter().for_each(|old| places[old] = new));
        for at in &mut path.positions {
            *at = places[*at as usize / width] * width as u32 + *at % width as u32;
        }
        Some(path)
    }

    /// For each slot, its position among those of `init`.
    fn slots(&self) -> Vec<Option<usize>> {
        let (old, new) =
            (Slots::new(&self.init.encoder.kinds()), Slots::new(&self.encoder.kinds()));
        let mut slots = vec![None; new.first(self.encoder.features())];
        for (feature, &now) in self.renumbering.features.iter().enumerate() {
            for (code, slot) in (old.first(feature)..old.first(feature + 1)).enumerate() {
                let place = match self.codes(feature) {
                    Some(codes) => codes
                        .get(code)
                        .map_or(new.missing(feature), |&code| new.first(feature) + code as usize),
                    None => new.first(now as usize) + code,
                };
                slots[place] = Some(slot);
            }
        }
        slots
    }

    fn linear(&self, linear: &Linear) -> Result<Linear> {
        let (slots, width) = (self.slots(), self.init.scorer.base.len());
        if self.leaves_two_classes() {
            let old = Slots::new(&self.init.encoder.kinds());
            let two = linear.as_two_scores(old.first(self.renumbering.features.len()))?;
            two.regrown(2, &slots, &self.classes)
        } else if width > 1 {
            linear.regrown(width, &slots, &self.classes)
        } else {
            linear.regrown(1, &slots, &[Some(0)])
        }
    }
}
