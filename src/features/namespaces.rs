//! Vowpal Wabbit rows without the namespaces that `ignore` names.

use crate::error::{Error, ErrorCode, Result};
use crate::options::ColumnRef;
use crate::read::namespace_hash;
use crate::table::{HashedRows, Namespace};
use crate::wording::{did_you_mean, quote, quoted_list};

/// The ids of the namespaces in `ignore`, each of which the rows must have.
pub fn ignored(rows: &HashedRows, ignore: &[ColumnRef]) -> Result<Vec<u32>> {
    let names = || rows.namespace_names.iter().map(String::as_str);
    let id = |entry: &ColumnRef| {
        let ColumnRef::Name(name) = entry else {
            let message = "Namespaces have no positions. Give `ignore` their names.";
            return Err(Error::new(ErrorCode::InvalidOption, message).settled_by("ignore"));
        };
        let id = namespace_hash(name.trim());
        if rows.has_namespace(id) {
            return Ok(id);
        }
        let message = format!(
            "`ignore` names the namespace {}, which the data does not have.{} The namespaces are {}.",
            quote(name),
            did_you_mean(name, names()),
            quoted_list(names())
        );
        Err(Error::new(ErrorCode::MissingColumn, message).in_column(name).settled_by("ignore"))
    };
    ignore.iter().map(id).collect()
}

#[derive(Clone, Copy)]
pub struct KeptRows<'a> {
    pub all: &'a HashedRows,
    /// The ids of the namespaces to pass over.
    pub ignored: &'a [u32],
}

impl<'a> KeptRows<'a> {
    pub fn namespaces(self, row: usize) -> impl Iterator<Item = Namespace<'a>> {
        self.all.namespaces(row).filter(move |space| !self.ignored.contains(&space.id))
    }

    /// Visits the hashes and values of a row's features, all at once if none is left out.
    pub fn for_features(self, row: usize, mut visit: impl FnMut(&[u32], &[f32])) {
        if self.ignored.is_empty() {
            let (hashes, values) = self.all.features(row);
            return visit(hashes, values);
        }
        self.namespaces(row).for_each(|space| visit(space.hashes, space.values));
    }
}
