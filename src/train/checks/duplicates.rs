//! Validation data that has copies of the training rows. A split of one table leaves none.
//!
//! A few held-out rows are hashed, one feature after another, and so are the training rows; a
//! training row drops out as soon as its hash matches none. Rows of a few coarse columns are often
//! equal by chance, so as many rows made up of unrelated cells measure that chance.

use hashbrown::HashSet;

use crate::error::{Result, Warning, WarningCode};
use crate::learner::Examples;
use crate::num::{Random, memory, mix};
use crate::task::pause;
use crate::train::split::bits;

const MOST_PROBES: usize = 1000;
const LEAST_SHARE: f64 = 0.01;
/// How many times more matches there must be than chance gives.
const ABOVE_CHANCE: usize = 4;

type Hashes = HashSet<u64, foldhash::fast::FixedState>;

/// Warns when held-out rows have copies, label and all, among the training rows.
pub async fn duplicates(training: Examples<'_>, held_out: Examples<'_>) -> Result<Option<Warning>> {
    let rows = held_out.frame.rows();
    let count = rows.min(MOST_PROBES);
    let row_of = |probe: usize| (probe as u64 * rows as u64 / count as u64) as usize;
    let mut random = Random::new(0, 0);
    let (mut real, mut made_up) = (vec![0; count], vec![0; count]);
    let mut candidates = memory::collect((0..training.frame.rows()).map(|row| (row as u32, 0)))?;
    let dense = training.frame.kinds().len();
    let mut work = 0;
    for part in 0..dense + 2 {
        for (probe, (real, made_up)) in real.iter_mut().zip(&mut made_up).enumerate() {
            *real = mix(*real, cell(held_out, part, row_of(probe)));
            // A sparse row is taken whole, so another row's would be no test of chance.
            let is_sparse = part == dense && held_out.frame.sparse().is_some();
            *made_up =
                mix(*made_up, if is_sparse { 1 } else { cell(held_out, part, random.below(rows)) });
        }
        let wanted: Hashes = real.iter().chain(&made_up).copied().collect();
        for block in candidates.chunks_mut(1 << 14) {
            for (row, hash) in block.iter_mut() {
                *hash = mix(*hash, cell(training, part, *row as usize));
            }
            work += block.len() + 2 * count;
            if work > 1 << 14 {
                work = 0;
                pause().await;
            }
        }
        candidates.retain(|(_, hash)| wanted.contains(hash));
        if candidates.is_empty() {
            return Ok(None);
        }
    }
    let mut found = Hashes::default();
    for (_, hash) in candidates {
        found.insert(hash);
    }
    let matches = |probes: &[u64]| probes.iter().filter(|&hash| found.contains(hash)).count();
    let (copies, by_chance) = (matches(&real), matches(&made_up));
    let share = copies as f64 / count as f64;
    let message = format!(
        "About {:.0}% of the validation rows have an identical copy among the training rows, so \
         their score may be better than new rows will get. Remove the copies, or pass all rows as \
         one table with a `validation` share.",
        100.0 * share
    );
    let suspect = share >= LEAST_SHARE && copies > ABOVE_CHANCE * by_chance + 1;
    Ok(suspect.then(|| Warning::new(WarningCode::DuplicateRows, message).settled_by("validation")))
}

/// A row's parts are its dense features, then all its sparse ones, then its label.
fn cell(examples: Examples<'_>, part: usize, row: usize) -> u64 {
    match part.checked_sub(examples.frame.kinds().len()) {
        None => bits(examples.frame.value(part, row)),
        Some(0) => examples.frame.sparse().map_or(0, |sparse| {
            let (indices, values) = sparse.row(row);
            let entries = indices.iter().zip(values);
            entries
                .fold(0, |hash, (&index, &value)| mix(mix(hash, index.into()), bits(value.into())))
        }),
        Some(_) => bits(examples.targets.labels[row]),
    }
}
