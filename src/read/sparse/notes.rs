//! What Vowpal Wabbit text holds beside its rows: names, and numbers that may not be read as meant.

use std::ops::Range;

use crate::error::{Result, Warning, WarningCode};
use crate::limits::MAX_NAMES;
use crate::read::lines::Batch;
use crate::read::places::EXAMPLES;
use crate::table::Names;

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
    /// The names of the features of the namespace in hand.
    pub latest: Vec<Range<usize>>,
    /// Features whose names were not yet known: hash, namespace and feature.
    features: Vec<(u32, Range<usize>, Range<usize>)>,
    /// The namespaces, each once.
    namespaces: Vec<Range<usize>>,
    doubts: [Vec<usize>; 2],
}

impl Notes {
    pub fn doubt(&mut self, doubt: Doubt, at: usize) {
        self.doubts[doubt as usize].push(at);
    }

    /// Notes what is new of a namespace and its `latest` features, which have these hashes. In a
    /// loop of their own, the look-ups wait for memory side by side.
    pub fn end_namespace(
        &mut self,
        text: &[u8],
        name: Range<usize>,
        hashes: &[u32],
        known: &Names,
    ) {
        if known.len() < MAX_NAMES {
            for (&hash, feature) in hashes.iter().zip(&self.latest) {
                if !known.has(hash) && !feature.is_empty() {
                    self.features.push((hash, name.clone(), feature.clone()));
                }
            }
        }
        self.latest.clear();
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
}

impl Findings {
    pub fn take(&mut self, notes: &mut Notes, batch: &Batch) -> Result<()> {
        let mut name = String::new();
        for (hash, namespace, feature) in notes.features.drain(..) {
            let fits = namespace.len() + feature.len() <= MAX_NAME_BYTES;
            if fits && self.names.len() < MAX_NAMES && !self.names.has(hash) {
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

    pub fn warnings(&self) -> Vec<Warning> {
        let raised = self.doubts.iter().zip(DOUBTS).filter(|((count, _), _)| *count > 0);
        raised
            .map(|((count, lines), message)| {
                let more = count - lines.len();
                let more = if more > 0 { format!(" and {more} more") } else { String::new() };
                let message = format!("On {}{more}, {message}", lines.join(", "));
                Warning::new(WarningCode::NumericTag, message)
            })
            .collect()
    }
}
