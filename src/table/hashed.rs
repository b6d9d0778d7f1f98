//! Vowpal Wabbit rows, hashed but not yet masked or crossed: `bits` and `interactions` belong to
//! training.

use std::ops::Range;

use super::Names;

/// The features that one row has in one namespace, as written: repeats stay, zeros are gone.
#[derive(Clone, Copy, Debug)]
pub struct Namespace<'a> {
    /// The first byte of the name, by which interactions choose it; a space for the default one.
    pub initial: u8,
    pub hashes: &'a [u32],
    pub values: &'a [f32],
}

/// Some sparse rows, as they were read. Positions count from the piece's own start.
#[derive(Clone, Debug, Default)]
pub struct Piece {
    /// Where each row's runs end, or in LibSVM, which has none, its features.
    pub row_ends: Vec<u32>,
    /// A namespace's initial, and where its features end. They start where the last run's end.
    pub runs: Vec<(u8, u32)>,
    /// Hashes, or LibSVM's indices.
    pub keys: Vec<u32>,
    pub values: Vec<f32>,
}

#[derive(Clone, Debug, Default)]
pub struct HashedRows {
    pub pieces: Vec<Piece>,
    /// Each row's piece, and its position there.
    pub places: Vec<(u32, u32)>,
    pub names: Names,
    /// The distinct names of the namespaces, the default one as the empty string.
    pub namespace_names: Vec<String>,
}

impl HashedRows {
    /// A row's namespaces in the order written. One initial can occur more than once.
    pub fn namespaces(&self, row: usize) -> impl Iterator<Item = Namespace<'_>> {
        let (piece, runs) = self.runs(row);
        runs.map(|run| {
            let (hashes, values) = piece.features(run..run + 1);
            Namespace { initial: piece.runs[run].0, hashes, values }
        })
    }

    /// The hashes and values of all of a row's namespaces.
    #[inline]
    pub fn features(&self, row: usize) -> (&[u32], &[f32]) {
        let (piece, runs) = self.runs(row);
        piece.features(runs)
    }

    #[inline]
    fn runs(&self, row: usize) -> (&Piece, Range<usize>) {
        let (piece, row) = self.places[row];
        let (piece, row) = (&self.pieces[piece as usize], row as usize);
        let first = if row == 0 { 0 } else { piece.row_ends[row - 1] };
        (piece, first as usize..piece.row_ends[row] as usize)
    }
}

impl Piece {
    #[inline]
    fn features(&self, runs: Range<usize>) -> (&[u32], &[f32]) {
        let start_of = |run: usize| if run == 0 { 0 } else { self.runs[run - 1].1 as usize };
        let (start, end) = (start_of(runs.start), start_of(runs.end));
        (&self.keys[start..end], &self.values[start..end])
    }
}
