//! What Vowpal Wabbit text holds beside its rows: names, tags, labels that are words, and numbers
//! that may not be read as meant.

use std::ops::Range;

use crate::error::{Result, Warning, WarningCode};
use crate::limits::MAX_NAMES;
use crate::read::cells::Dictionary;
use crate::read::lines::Batch;
use crate::read::places::EXAMPLES;
use crate::read::sparse::Head;
use crate::read::sparse::line::{Fault, Line};
use crate::read::sparse::simd::Features;
use crate::table::{Annotations, Names, Strings};
use crate::wording::list_some;

const MAX_NAMESPACE_NAMES: usize = 1000;
/// Longer names are hashed whole, but not remembered.
const MAX_NAME_BYTES: usize = 256;

#[derive(Clone, Copy)]
pub enum Doubt {
    NumberAsTag,
    LabelBeforeTab,
}

const DOUBTS: [&str; 2] = [
    "a number touches the bar, so it is a tag and not a label or a weight, as in VW. Put a space \
     before the bar if that was not meant.",
    "a tab follows the label. As in VW, all before a tab is dropped, so there is no label. Put a \
     space in its place.",
];

/// What one thread noticed in a block of lines, as positions in the batch.
#[derive(Debug, Default)]
pub struct Notes {
    /// Features whose names were not yet known: hash, namespace and feature.
    features: Vec<(u32, Range<usize>, Range<usize>)>,
    /// The namespaces, each once.
    namespaces: Vec<Range<usize>>,
    doubts: [Vec<usize>; 2],
    /// Each with its row in the block.
    pub tags: Vec<(usize, Range<usize>)>,
    pub word_labels: Vec<(usize, Range<usize>)>,
    pub first_number_label: Option<usize>,
}

impl Notes {
    pub fn doubt(&mut self, doubt: Doubt, at: usize) {
        self.doubts[doubt as usize].push(at);
    }

    /// Notes the features whose names are not yet known.
    pub fn features(&mut self, features: &Features, namespace: &Range<usize>, known: &Names) {
        if known.len().max(self.features.len()) >= MAX_NAMES {
            return;
        }
        let mut from = 0;
        while let Some(feature) = known.first_unknown(features.keys(), from) {
            let name = features.name(feature);
            if !name.is_empty() && namespace.len() + name.len() <= MAX_NAME_BYTES {
                self.features.push((features.keys()[feature], namespace.clone(), name));
            }
            from = feature + 1;
        }
    }

    pub fn namespace(&mut self, text: &[u8], name: Range<usize>) {
        let is_new = self.namespaces.len() < MAX_NAMESPACE_NAMES
            && !self.namespaces.iter().any(|seen| text[seen.clone()] == text[name.clone()]);
        self.namespaces.extend(is_new.then_some(name));
    }
}

/// The notes of all blocks so far.
#[derive(Debug, Default)]
pub struct Findings {
    pub names: Names,
    pub namespace_names: Vec<String>,
    /// For each kind of doubt: how many lines raise it, and the first of them.
    doubts: [(usize, Vec<String>); 2],
    /// Those of the rows up to the last that has one.
    tags: Strings,
    label_words: Dictionary,
    /// As the file's first label is.
    labels_are_words: Option<bool>,
}

impl Findings {
    /// The first label that is not of the file's kind. A slip among numbers must not turn them
    /// into classes.
    pub fn mixed_labels(&mut self, notes: &mut Notes, batch: &Batch) -> Option<Fault> {
        let word = notes.word_labels.first().map(|(_, word)| word.start);
        let number = notes.first_number_label.take();
        let first = word.into_iter().chain(number).min()?;
        let (at, fault) = if *self.labels_are_words.get_or_insert(word == Some(first)) {
            (number?, "is a number, but the labels above are words. Make them all words.")
        } else {
            (word?, "is not a label like those above, which are numbers.")
        };
        Some(Line { text: batch.text, batch: batch.text.as_bytes(), at }.fault(fault))
    }

    /// Takes in the notes of a block, which `before` rows come before.
    pub fn take(
        &mut self,
        notes: &mut Notes,
        heads: &mut [Head],
        before: usize,
        batch: &Batch,
    ) -> Result<()> {
        for (row, word) in notes.word_labels.drain(..) {
            heads[row].label = self.label_words.intern(&batch.text[word])? as f64;
        }
        for (row, tag) in notes.tags.drain(..) {
            self.leave_untagged(before + row)?;
            self.tags.push(&batch.text[tag])?;
        }
        let mut name = String::new();
        for (hash, namespace, feature) in notes.features.drain(..) {
            if self.names.len() < MAX_NAMES && self.names.get(hash).is_none() {
                name.clear();
                if !namespace.is_empty() {
                    name.extend([&batch.text[namespace], "^"]);
                }
                name += &batch.text[feature];
                self.names.add(hash, &name)?;
            }
        }
        for namespace in notes.namespaces.drain(..).map(|range| &batch.text[range]) {
            let known = &mut self.namespace_names;
            if known.len() < MAX_NAMESPACE_NAMES && !known.iter().any(|other| other == namespace) {
                known.push(namespace.to_owned());
            }
        }
        for (offsets, (count, lines)) in notes.doubts.iter_mut().zip(&mut self.doubts) {
            *count += offsets.len();
            let examples = offsets.drain(..).take(EXAMPLES - lines.len());
            lines.extend(examples.map(|offset| format!("line {}", batch.place(offset).0)));
        }
        Ok(())
    }

    /// Gives an empty tag to the rows before `end` that have none.
    fn leave_untagged(&mut self, end: usize) -> Result<()> {
        (self.tags.len()..end).try_for_each(|_| self.tags.push("").map(drop))
    }

    /// Hands the tags and the words of the labels over to a table of this many rows.
    pub fn annotate(mut self, annotations: &mut Annotations, rows: usize) -> Result<()> {
        if self.tags.len() > 0 {
            self.leave_untagged(rows)?;
            annotations.tags = Some(self.tags);
        }
        if self.labels_are_words == Some(true) {
            annotations.label_words = Some(self.label_words.into_strings());
        }
        Ok(())
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let raised = self.doubts.iter().zip(DOUBTS).filter(|((count, _), _)| *count > 0);
        raised
            .map(|((count, lines), message)| {
                let message = format!("On {}, {message}", list_some(lines, *count));
                Warning::new(WarningCode::NumericTag, message)
            })
            .collect()
    }
}
