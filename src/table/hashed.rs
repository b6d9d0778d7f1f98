//! Vowpal Wabbit rows, hashed but not yet masked or crossed: `bits` and `interactions` belong to
//! training.

use super::Names;

/// The features that one row has in one namespace, as written: repeats stay, zeros are gone.
#[derive(Clone, Copy, Debug)]
pub struct Namespace<'a> {
    /// The first byte of the name, by which interactions choose it; a space for the default one.
    pub initial: u8,
    pub hashes: &'a [u32],
    pub values: &'a [f32],
}

#[derive(Clone, Debug, Default)]
pub struct HashedRows {
    /// Where each row's runs end.
    pub row_ends: Vec<u32>,
    /// A namespace's initial, and where its features end. They start where the last run's end.
    pub runs: Vec<(u8, u32)>,
    pub hashes: Vec<u32>,
    pub values: Vec<f32>,
    pub names: Names,
    /// The distinct names of the namespaces, the default one as the empty string.
    pub namespace_names: Vec<String>,
}

impl HashedRows {
    /// A row's namespaces in the order written. One initial can occur more than once.
    pub fn namespaces(&self, row: usize) -> impl Iterator<Item = Namespace<'_>> {
        (self.first_run(row)..self.first_run(row + 1)).map(|run| {
            let features = self.first_feature(run)..self.first_feature(run + 1);
            Namespace {
                initial: self.runs[run].0,
                hashes: &self.hashes[features.clone()],
                values: &self.values[features],
            }
        })
    }

    /// The hashes of all of a row's namespaces.
    pub fn hashes_of(&self, row: usize) -> &[u32] {
        let [start, end] = [row, row + 1].map(|row| self.first_feature(self.first_run(row)));
        &self.hashes[start..end]
    }

    fn first_run(&self, row: usize) -> usize {
        row.checked_sub(1).map_or(0, |previous| self.row_ends[previous] as usize)
    }

    fn first_feature(&self, run: usize) -> usize {
        run.checked_sub(1).map_or(0, |previous| self.runs[previous].1 as usize)
    }
}
