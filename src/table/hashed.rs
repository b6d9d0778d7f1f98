//! Vowpal Wabbit rows, hashed but not yet masked or crossed: `bits` and `interactions` belong to
//! training.

use hashbrown::HashMap;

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
    row_ends: Vec<u32>,
    /// A namespace's initial, and where its features start and end.
    runs: Vec<(u8, u32, u32)>,
    hashes: Vec<u32>,
    values: Vec<f32>,
    names: HashMap<u32, String, foldhash::fast::FixedState>,
    namespace_names: Vec<String>,
}

impl HashedRows {
    /// A row's namespaces in the order written. One initial can occur more than once.
    pub fn namespaces(&self, row: usize) -> impl Iterator<Item = Namespace<'_>> {
        let first = row.checked_sub(1).map_or(0, |previous| self.row_ends[previous]);
        self.runs[first as usize..self.row_ends[row] as usize].iter().map(|&(initial, from, to)| {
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
        self.names.get(&hash).map(String::as_str)
    }

    /// The distinct names of the namespaces, the default one as the empty string.
    pub fn namespace_names(&self) -> &[String] {
        &self.namespace_names
    }
}
