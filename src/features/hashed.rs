//! Vowpal Wabbit rows as features: crossed, masked to `bits` and named.

use serde::{Deserialize, Serialize};

use super::crossing::{self, Cross};
use super::namespaces::{self, KeptRows};
use super::sparse_rows::{self, Block, Pace, SparseSource};
use super::vocabulary::{Census, Vocabulary};
use crate::error::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::num::{SparseMatrix, parallel};
use crate::options::{ColumnRef, TrainOptions};
use crate::read::namespace_hash;
use crate::table::HashedRows;

/// Eight bytes an entry, held by rows and again by the solver, fill WebAssembly's memory here.
const MOST_ENTRIES: f64 = 2.4e8;
const MOST_MARKED_SLOTS: u32 = 1 << 24;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hashing {
    pub mask: u32,
    pub crosses: Vec<Cross>,
    /// The ids of the namespaces that are passed over.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignored: Vec<u32>,
    pub vocabulary: Vocabulary,
}

impl Hashing {
    /// An encoding that knows no feature yet.
    pub fn new(
        rows: &HashedRows,
        chosen: &[u32],
        options: &TrainOptions,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let ignored = namespaces::ignored(rows, options.ignore.as_deref().unwrap_or_default())?;
        let (kept, mut used) = (KeptRows { all: rows, ignored: &ignored }, [false; 256]);
        for space in chosen.iter().flat_map(|&row| kept.namespaces(row as usize)) {
            used[usize::from(space.initial)] = true;
        }
        let present: Vec<u8> = (0..=255).filter(|&initial| used[usize::from(initial)]).collect();
        if present.is_empty() && !ignored.is_empty() {
            let message = "No namespace is left to learn from, besides those in `ignore`.";
            return Err(Error::new(ErrorCode::EmptyData, message).settled_by("ignore"));
        }
        let interactions = options.interactions.as_deref().unwrap_or_default();
        let crosses = crossing::spell_out(interactions, &present)?;
        let mut names = rows.namespace_names.clone();
        names.retain(|name| !ignored.contains(&namespace_hash(name)));
        warnings.extend(interactions.iter().filter_map(|text| surprise(text, &names)));
        let mask = (1 << options.bits()) - 1;
        Ok(Self { mask, crosses, ignored, vocabulary: Vocabulary::default() })
    }

    pub fn ignores(&self, namespace: &ColumnRef) -> bool {
        matches!(namespace, ColumnRef::Name(name) if self.ignored.contains(&namespace_hash(name.trim())))
    }

    fn kept<'a>(&'a self, rows: &'a HashedRows) -> KeptRows<'a> {
        KeptRows { all: rows, ignored: &self.ignored }
    }

    /// Adds the features of these rows.
    pub async fn learn(&mut self, rows: &HashedRows, chosen: &[u32]) -> Result<()> {
        let entries = self.entries(rows, chosen)?;
        let census = if self.crosses.is_empty()
            && self.ignored.is_empty()
            && self.mask < MOST_MARKED_SLOTS
        {
            self.census_of_slots(rows, chosen, entries).await?
        } else {
            self.census_of_features(rows, chosen).await?
        };
        self.vocabulary.extend(census, true);
        Ok(())
    }

    async fn census_of_features(&self, rows: &HashedRows, chosen: &[u32]) -> Result<Census> {
        let (mut census, mut pace) = (Census::default(), Pace::default());
        for &row in chosen {
            let (mut outcome, mut entries) = (Ok(()), 0);
            crossing::for_each_group(self.kept(rows), row as usize, &self.crosses, &mut |group| {
                entries += group.hashes.len();
                if outcome.is_ok() {
                    let name = |at: usize| name_of(rows, group.first_parts, group.last_parts[at]);
                    outcome = census.note(row, group.hashes, self.mask, &name);
                }
            });
            outcome?;
            pace.spend(entries).await;
        }
        Ok(census)
    }

    /// Of whole rows without crosses the names are known already, so the rows need only mark their slots. A bit
    /// for each fits the cache, where a census does not.
    async fn census_of_slots(
        &self,
        rows: &HashedRows,
        chosen: &[u32],
        entries: usize,
    ) -> Result<Census> {
        const ROWS_A_SHARE: usize = 256;
        let mut marks = vec![vec![0; self.mask as usize / 32 + 1]; parallel::threads()];
        let nanoseconds = ROWS_A_SHARE * (10 + entries / chosen.len().max(1));
        parallel::paced_with(
            &mut marks,
            chosen.chunks(ROWS_A_SHARE),
            nanoseconds,
            |marks, chosen| {
                mark_slots(rows, chosen, self.mask, marks);
            },
        )
        .await;
        let word_of = |word: u32| marks.iter().fold(0, |all, marks| all | marks[word as usize]);
        let is_used =
            |hash: u32| word_of((hash & self.mask) / 32) >> ((hash & self.mask) % 32) & 1 == 1;
        let mut pace = Pace::default();
        let mut census = Census::default();
        for (hash, name) in rows.names.iter().filter(|&(hash, _)| is_used(hash)) {
            census.note(0, &[hash], self.mask, &|_| name.to_owned())?;
            pace.spend(name.len()).await;
        }
        for word in 0..=self.mask / 32 {
            let mut bits = word_of(word);
            while bits != 0 {
                census.note_ids(&[32 * word + bits.trailing_zeros()])?;
                bits &= bits - 1;
            }
            pace.spend(0).await;
        }
        Ok(census)
    }

    /// The features of these rows, and how many of them training never saw.
    pub async fn matrix(&self, rows: &HashedRows, chosen: &[u32]) -> Result<(SparseMatrix, usize)> {
        let expected = self.entries(rows, chosen)?;
        // Pool threads must not be the ones to build the index.
        self.vocabulary.index();
        sparse_rows::build(&(self, rows), chosen, self.vocabulary.len(), expected).await
    }

    pub fn is_sound(&self) -> bool {
        self.vocabulary.is_sound() && self.crosses.iter().all(crossing::is_sound)
    }

    fn entries(&self, rows: &HashedRows, chosen: &[u32]) -> Result<usize> {
        let total = crossing::checked_total(self.kept(rows), chosen, &self.crosses)?;
        if total > MOST_ENTRIES {
            let message = format!(
                "These rows have {total} features in all, crossed ones included, and at most \
                 {MOST_ENTRIES} fit in memory. Use fewer rows or fewer `interactions`."
            );
            return Err(Error::new(ErrorCode::OutOfMemory, message));
        }
        Ok(total as usize)
    }
}

impl SparseSource for (&Hashing, &HashedRows) {
    fn most_entries(&self, row: usize) -> usize {
        crossing::count(self.0.kept(self.1), row, &self.0.crosses) as usize
    }

    fn write(&self, row: usize, block: &mut Block) {
        let (Hashing { mask, crosses, vocabulary, .. }, rows) = (self.0, self.0.kept(self.1));
        let (start, index) = (block.len(), vocabulary.index());
        crossing::for_each_group(rows, row, crosses, &mut |group| {
            block.push(index, *mask, group.hashes, group.values);
        });
        block.merge_from(start);
    }
}

fn mark_slots(rows: &HashedRows, chosen: &[u32], mask: u32, marks: &mut [u32]) {
    for &row in chosen {
        for &hash in rows.features(row as usize).0 {
            marks[(hash & mask) as usize / 32] |= 1 << ((hash & mask) % 32);
        }
    }
}

/// The parts' names between asterisks, or nothing if one of them was not remembered.
fn name_of(rows: &HashedRows, first_parts: &[u32], last_part: u32) -> String {
    let parts = first_parts.iter().chain([&last_part]);
    let names: Option<Vec<&str>> = parts.map(|&part| rows.names.get(part)).collect();
    names.map_or_else(String::new, |names| names.join("*"))
}

/// A warning if a letter of the interaction stands for several namespaces, or for none.
fn surprise(interaction: &str, names: &[String]) -> Option<Warning> {
    let meant_by = |letter: char| -> Vec<&str> {
        let initial = crossing::initial_of(letter);
        let starts_so =
            |name: &&str| letter == ':' || name.bytes().next().unwrap_or(b' ') == initial;
        let names = names.iter().map(String::as_str).filter(starts_so);
        names.map(|name| if name.is_empty() { "(default)" } else { name }).collect()
    };
    let message = if let Some(letter) =
        interaction.chars().find(|&letter| meant_by(letter).is_empty())
    {
        format!(
            "The interaction \"{interaction}\" crosses nothing: no namespace starts with \"{letter}\"."
        )
    } else if interaction.chars().any(|letter| letter != ':' && meant_by(letter).len() > 1) {
        const LISTED: usize = 100;
        let crossed = interaction.chars().fold(vec![String::new()], |before, letter| {
            let names = meant_by(letter);
            let joined = before.iter().flat_map(|left| {
                names.iter().map(move |name| {
                    if left.is_empty() { (*name).into() } else { format!("{left}*{name}") }
                })
            });
            joined.take(LISTED).collect()
        });
        let more = if crossed.len() == LISTED { " and more" } else { "" };
        format!(
            "Interactions choose namespaces by first letter, so \"{interaction}\" crosses {}{more}. \
             Give a namespace another first letter to keep it out.",
            crossed.join(", ")
        )
    } else {
        return None;
    };
    Some(Warning::new(WarningCode::Interactions, message).settled_by("interactions"))
}
