//! A column that is being read: its cells so far, and what is known about it beforehand.

use hashbrown::HashMap;

use super::cells::form::{self, Outline, Pattern};
use super::cells::{Cells, Dictionary, RUN, Spellings, Templates};
use super::typed::TypedCells;
use super::values::word;
use crate::error::{Error, ErrorCode, Result};
use crate::limits::{self, MAX_CELL_BYTES, MAX_COLUMNS};
use crate::options::{ColumnType, Format, ReadOptions};
use crate::table::{Cell, ColumnSpec, Overrides, Schema};
use crate::wording::{did_you_mean, quote};

pub type NameMap = HashMap<String, usize, foldhash::fast::FixedState>;

/// Who decides a column's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typing {
    Contents,
    Option,
    /// The model, which also decides the markers, the spellings and the date order.
    Model,
    /// The contents, in a column that the model passes over.
    Unneeded,
}

#[derive(Debug)]
pub struct Draft {
    pub spec: ColumnSpec,
    pub typing: Typing,
    pub cells: Cells,
    pub spellings: Spellings,
    pub templates: Templates,
}

/// What can be told of a cell without changing its column.
pub enum Glance {
    /// Its form and digits.
    Familiar(u64, u64),
    /// It is listed as it is once trimmed, and this is its hash. It is likely to be new.
    Word(u64),
    Unfamiliar,
}

impl Draft {
    /// Appends cells.
    pub fn extend<'a>(&mut self, mut cells: impl Iterator<Item = Cell<'a>>) -> Result<()> {
        self.extend_with(|draft| cells.next().map(|cell| draft.pack(cell)))
    }

    /// The same for cells as JavaScript packs them. Each of their texts is split once.
    pub fn extend_typed(&mut self, cells: &TypedCells) -> Result<()> {
        let (mut rows, mut of_text) = (0..cells.kinds.len(), vec![None; cells.texts.len()]);
        self.extend_with(|draft| {
            let row = rows.next()?;
            let Cell::Text(text) = cells.get(row) else { return Some(draft.pack(cells.get(row))) };
            let known = &mut of_text[cells.values[row] as usize];
            Some(known.map_or_else(|| draft.split(text).map(|packed| *known.insert(packed)), Ok))
        })
    }

    fn extend_with(
        &mut self,
        mut next: impl FnMut(&mut Self) -> Option<Result<(u64, u64)>>,
    ) -> Result<()> {
        let (mut forms, mut digits, mut count) = ([0; RUN], [0; RUN], 0);
        while let Some(packed) = next(self) {
            (forms[count], digits[count]) = packed?;
            count = (count + 1) % RUN;
            if count == 0 {
                self.cells.extend(&forms, &digits)?;
            }
        }
        self.cells.extend(&forms[..count], &digits[..count])
    }

    #[inline]
    fn pack(&mut self, cell: Cell) -> Result<(u64, u64)> {
        if let Cell::Text(text) = cell { self.split(text) } else { Ok(form::of_typed(cell)) }
    }

    /// The form and digits of a cell's text.
    pub fn split(&mut self, text: &str) -> Result<(u64, u64)> {
        let mut pattern = [0; form::MAX_PATTERN_BYTES];
        match self.outline(text, &mut pattern) {
            (Outline::Form(form), digits) => Ok((form, digits)),
            (Outline::Listed(text), _) if text.len() > MAX_CELL_BYTES => {
                Err(long_cell(&self.spec.name))
            }
            (Outline::Listed(text), digits) => {
                Ok((form::LISTED + self.cells.dictionary.intern(text)? as u64, digits))
            }
        }
    }

    #[inline(never)]
    pub fn glance(&self, text: &str) -> Glance {
        let (dictionary, mut pattern) = (&self.cells.dictionary, [0; form::MAX_PATTERN_BYTES]);
        let (text, digits) = match self.outline(text, &mut pattern) {
            (Outline::Form(form), digits) => return Glance::Familiar(form, digits),
            (Outline::Listed(text), digits) => (text, digits),
        };
        let (hash, is_word) = (Dictionary::hash(text), digits == 0);
        if is_word && dictionary.expects_new() {
            return Glance::Word(hash);
        }
        match dictionary.find(text, hash) {
            Some(number) => Glance::Familiar(form::LISTED + number as u64, digits),
            None if is_word && self.spellings.is_full() => Glance::Word(hash),
            None => Glance::Unfamiliar,
        }
    }

    #[inline(always)]
    fn outline<'a>(&self, text: &'a str, pattern: &'a mut Pattern) -> (Outline<'a>, u64) {
        let text = word::trim(text);
        let is_listed_missing = self.spec.missing.is_some() && self.spec.is_missing(text);
        form::split(if is_listed_missing { "" } else { text }, pattern)
    }
}

#[cold]
fn long_cell(name: &str) -> Error {
    let what = format!("A cell of column {}", quote(name));
    limits::exceeded(&what, MAX_CELL_BYTES, "bytes", "Shorten it.").in_column(name)
}

pub fn check_width(columns: usize) -> Result<()> {
    if columns <= MAX_COLUMNS {
        return Ok(());
    }
    let remedy = "Pass wide, sparse data as LibSVM text or CSR arrays.";
    Err(limits::exceeded("The table", MAX_COLUMNS, "columns", remedy))
}

/// The options and the model's schema, which every new column starts from.
#[derive(Debug)]
pub struct Given {
    pub options: ReadOptions,
    /// The model's schema, if it has columns.
    pub like: Option<Schema>,
    /// The format that the model reads, if it has none.
    pub sparse_like: Option<Format>,
    overrides: Overrides,
    positions: NameMap,
}

impl Given {
    pub fn new(options: &ReadOptions, like: Option<&Schema>) -> Result<Self> {
        options.check()?;
        let mut options = options.clone();
        word::trim_all(&mut options.missing);
        let sparse_like = like
            .filter(|schema| schema.columns.is_empty())
            .map(|schema| if schema.sparse_width.is_some() { Format::Libsvm } else { Format::Vw });
        let like = like.filter(|schema| !schema.columns.is_empty()).cloned();
        let specs = like.iter().flat_map(|schema| schema.columns.iter().enumerate());
        let positions = specs.map(|(position, spec)| (spec.name.clone(), position)).collect();
        Ok(Self { overrides: Overrides::from(&options), options, like, sparse_like, positions })
    }

    /// How the model read the column of this name.
    pub fn known(&self, name: &str) -> Option<&ColumnSpec> {
        Some(&self.like.as_ref()?.columns[*self.positions.get(name)?])
    }

    pub fn draft(&self, name: &str) -> Draft {
        let kind = self.options.types.as_ref().and_then(|types| types.get(name)).copied();
        let known = self.known(name).filter(|spec| kind.is_none_or(|kind| kind == spec.kind));
        let typing = match (known, kind) {
            (Some(_), _) => Typing::Model,
            (None, Some(_)) => Typing::Option,
            (None, None) if self.like.is_some() => Typing::Unneeded,
            (None, None) => Typing::Contents,
        };
        let fresh = || ColumnSpec {
            missing: self.options.missing.clone(),
            ..ColumnSpec::new(name, kind.unwrap_or(ColumnType::Number))
        };
        let spec = known.map_or_else(fresh, |spec| spec.with(&self.overrides).into_owned());
        let (cells, spellings, templates) = Default::default();
        Draft { spec, typing, cells, spellings, templates }
    }

    /// Refuses a `types` option that names a column which is not there.
    pub fn check_types(&self, drafts: &[Draft]) -> Result<()> {
        let (Some(types), None) = (&self.options.types, &self.like) else { return Ok(()) };
        let names = || drafts.iter().map(|draft| draft.spec.name.as_str());
        let present: NameMap = names().map(|name| (name.to_owned(), 0)).collect();
        let Some(absent) = types.keys().find(|name| !present.contains_key(name.as_str())) else {
            return Ok(());
        };
        let message = format!(
            "`types` names the column {}, which is not in the data.{}",
            quote(absent),
            did_you_mean(absent, names()),
        );
        Err(Error::new(ErrorCode::MissingColumn, message).in_column(absent).settled_by("types"))
    }
}
