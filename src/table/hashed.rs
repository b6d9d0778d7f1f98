//! Vowpal Wabbit rows, hashed but not yet masked or crossed: `bits` and `interactions` belong to
//! training.

use std::ops::Range;

use super::{Names, Places};
use crate::error::Result;
use crate::num::memory;
use crate::task::pause;

/// The features that one row has in one namespace, as written: repeats stay, zeros are gone.
#[derive(Clone, Copy, Debug)]
pub struct Namespace<'a> {
    /// The first byte of the name, by which interactions choose it; a space for the default one.
    pub initial: u8,
    /// The hash of the whole name.
    pub id: u32,
    pub hashes: &'a [u32],
    pub values: &'a [f32],
}

/// Some sparse rows, as they were read. Positions count from the piece's own start.
#[derive(Clone, Debug, Default)]
pub struct Piece {
    /// Where each row's runs end, or in LibSVM, which has none, its features.
    pub row_ends: Vec<u32>,
    /// A namespace's initial and id, and where its features end. They start where the last run's end.
    pub runs: Vec<(u8, u32, u32)>,
    /// Hashes, or LibSVM's indices.
    pub keys: Vec<u32>,
    pub values: Vec<f32>,
}

#[derive(Clone, Debug)]
pub struct HashedRows {
    pieces: Vec<Piece>,
    extents: Vec<RowExtent>,
    pub names: Names,
    /// The line of each row.
    pub places: Places,
    /// The distinct names of the namespaces, the default one as the empty string.
    pub namespace_names: Vec<String>,
}

/// A row's piece, and its runs and features there.
#[derive(Clone, Debug)]
struct RowExtent {
    piece: u32,
    runs: Range<u32>,
    features: Range<u32>,
}

impl HashedRows {
    pub async fn new(
        pieces: Vec<Piece>,
        names: Names,
        namespace_names: Vec<String>,
    ) -> Result<Self> {
        let mut extents =
            memory::with_capacity(pieces.iter().map(|piece| piece.row_ends.len()).sum())?;
        for (piece, Piece { row_ends, runs, .. }) in (0..).zip(&pieces) {
            let (mut first_run, mut first) = (0, 0);
            for &end_run in row_ends {
                let end = if end_run > first_run { runs[end_run as usize - 1].2 } else { first };
                extents.push(RowExtent { piece, runs: first_run..end_run, features: first..end });
                (first_run, first) = (end_run, end);
            }
            pause().await;
        }
        Ok(Self { pieces, extents, names, places: Places::default(), namespace_names })
    }

    /// A row's namespaces in the order written. One initial can occur more than once.
    pub fn namespaces(&self, row: usize) -> impl Iterator<Item = Namespace<'_>> {
        let RowExtent { piece, runs, features } = &self.extents[row];
        let (piece, mut start) = (&self.pieces[*piece as usize], features.start as usize);
        piece.runs[runs.start as usize..runs.end as usize].iter().map(move |&(initial, id, end)| {
            let run = std::mem::replace(&mut start, end as usize)..end as usize;
            Namespace { initial, id, hashes: &piece.keys[run.clone()], values: &piece.values[run] }
        })
    }

    /// Whether any row has features in the namespace with this id.
    pub fn has_namespace(&self, id: u32) -> bool {
        self.pieces.iter().flat_map(|piece| &piece.runs).any(|run| run.1 == id)
    }

    /// The hashes and values of all of a row's namespaces.
    pub fn features(&self, row: usize) -> (&[u32], &[f32]) {
        let RowExtent { piece, features: Range { start, end }, .. } = self.extents[row];
        let (piece, row) = (&self.pieces[piece as usize], start as usize..end as usize);
        (&piece.keys[row.clone()], &piece.values[row])
    }
}
