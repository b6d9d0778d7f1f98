//! Vowpal Wabbit rows, hashed but not yet masked or crossed: `bits` and `interactions` belong to
//! training.

use hashbrown::HashMap;

use super::Strings;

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
}

/// The names that were remembered.
#[derive(Clone, Debug, Default)]
pub struct Names {
    /// Where a hash's name is in `features`.
    pub index: HashMap<u32, u32, foldhash::fast::FixedState>,
    pub features: Strings,
    pub namespaces: Vec<String>,
}

impl HashedRows {
    /// A row's namespaces in the order written. One initial can occur more than once.
    pub fn namespaces(&self, row: usize) -> impl Iterator<Item = Namespace<'_>> {
        let first = row.checked_sub(1).map_or(0, |previous| self.row_ends[previous]);
        (first as usize..self.row_ends[row] as usize).map(|run| {
            let from = run.checked_sub(1).map_or(0, |previous| self.runs[previous].1);
            let (initial, to) = self.runs[run];
            let features = from as usize..to as usize;
            Namespace {
                initial,
                hashes: &self.hashes[features.clone()],
                values: &self.values[features],
            }
        })
    }

    /// A feature's name, as `namespace^feature`, if it was remembered.
    pub fn name(&self, hash: u32) -> Option<&str> {
        self.names.index.get(&hash).map(|&index| self.names.features.get(index as usize))
    }

    /// The distinct names of the namespaces, the default one as the empty string.
    pub fn namespace_names(&self) -> &[String] {
        &self.names.namespaces
    }
}
