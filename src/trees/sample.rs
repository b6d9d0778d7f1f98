//! The rows that a round learns from: all, a uniform draw, or GOSS.
//!
//! Both GOSS's top rows and the drawn ones are the rows with the largest keys, which are importance
//! in one case and a hash of seed, round and row in the other. The choice is made over all rows at
//! once, without a sort, and its size is exact.

use wide::{i16x8, u8x16};

use super::bins::Bins;
use super::block::{MOST_BLOCK_ROWS, WORD};
use super::partition::list_words;
use super::rows::{RowBlock, members};
use super::settings::{Sampling, Settings};
use crate::error::{Result, Warning, WarningCode};
use crate::num::{memory, mix, parallel};

/// The fewest rows that GOSS will learn from, and the fewest leaves that they must be able to fill.
const FEWEST_ROWS: usize = 100;
const FEWEST_LEAVES: usize = 4;

pub struct Sampler {
    /// The rows with weight; those kept for their gradients; those drawn from the rest.
    rows: usize,
    top: usize,
    drawn: usize,
    /// How many rounds use all rows before GOSS starts.
    warm_up: u32,
    too_small: bool,
    keys: Vec<Keys>,
    /// The keys at which the latest choices of top rows and of drawn ones ended.
    last_keys: [i16; 2],
}

/// Why rows are chosen.
#[derive(Clone, Copy)]
enum Choice {
    Top,
    Drawn,
}

/// A block's keys, which are negative for rows that cannot be chosen.
#[derive(Default)]
struct Keys {
    keys: Vec<i16x8>,
    first_row: usize,
    /// How many keys reach the one that was last tried, the one at which the choice ends, and the
    /// next higher.
    tried: usize,
    reaching: usize,
    above: usize,
    /// How many earlier rows have the key at which the choice ends.
    earlier_ties: usize,
}

/// A round's sample.
pub struct Sample {
    pub rows: usize,
    /// The factor on the derivatives of the drawn rows.
    pub amplification: f32,
}

impl Sampler {
    pub fn new(settings: &Settings, bins: &Bins, rows: usize) -> Result<Self> {
        let share = |rate: f64| ((rate * rows as f64).round() as usize).clamp(1, rows);
        let (top, drawn, warm_up) = match settings.sampling {
            Sampling::Uniform { rate } => (0, share(rate), 0),
            Sampling::Goss { top_rate, other_rate } => {
                let top = share(top_rate);
                (top, share(other_rate).min(rows - top), settings.learning_rate.recip() as u32)
            }
        };
        let leaves = (top + drawn) / settings.min_leaf_rows.max(1) as usize;
        let too_small = top > 0 && (top + drawn < FEWEST_ROWS || leaves < FEWEST_LEAVES);
        let mut keys = Vec::new();
        if top + drawn < rows && !too_small {
            for block in &bins.blocks {
                let block_keys = memory::filled(i16x8::ZERO, block.padded_rows() / 8, 1)?;
                keys.push(Keys {
                    keys: block_keys,
                    first_row: block.rows.start,
                    ..Keys::default()
                });
            }
        }
        Ok(Self { rows, top, drawn, warm_up, too_small, keys, last_keys: [0; 2] })
    }

    /// The rows of a sample, once the warm-up is over.
    pub fn size(&self) -> usize {
        if self.keys.is_empty() { self.rows } else { self.top + self.drawn }
    }

    /// Marks the sample of a round, counted from 0, and amplifies the derivatives that need it.
    pub async fn draw(&mut self, blocks: &mut [RowBlock], round: u32, seed: u64) -> Sample {
        if self.keys.is_empty() || round < self.warm_up {
            return Sample { rows: self.rows, amplification: 1.0 };
        }
        if self.top > 0 {
            self.choose(blocks, Choice::Top, mix(seed, 0)).await;
        }
        self.choose(blocks, Choice::Drawn, mix(seed, 1)).await;
        Sample { rows: self.size(), amplification: self.amplification() }
    }

    fn amplification(&self) -> f32 {
        if self.top == 0 { 1.0 } else { ((self.rows - self.top) as f64 / self.drawn as f64) as f32 }
    }

    /// Adds to the sample the other rows with the largest keys. Of those that tie for the last
    /// places, it takes evenly spaced ones from a random start.
    async fn choose(&mut self, blocks: &mut [RowBlock], choice: Choice, seed: u64) {
        let (count, amplification, is_first) = match choice {
            Choice::Top => (self.top, 1.0, true),
            Choice::Drawn => (self.drawn, self.amplification(), self.top == 0),
        };
        let cost = blocks[0].gradients.len();
        parallel::paced(self.keys.iter_mut().zip(&mut *blocks), cost, |(keys, block)| {
            if is_first {
                block.sample.fill(0);
            }
            match choice {
                Choice::Top => keys.of_importance(block),
                Choice::Drawn => keys.of_chance(seed),
            }
            keys.keep_open_rows(block);
        })
        .await;

        let (last, above) = self.last_key(count, self.last_keys[choice as usize]).await;
        self.last_keys[choice as usize] = last;
        let mut ties = 0;
        for keys in &mut self.keys {
            (keys.earlier_ties, ties) = (ties, ties + keys.reaching - keys.above);
        }

        let (wanted, ties) = ((count - above) as u64, ties as u64);
        parallel::paced(self.keys.iter().zip(blocks), cost, |(keys, block)| {
            let credit = (mix(!seed, 0) % ties + keys.earlier_ties as u64 * wanted) % ties;
            let chosen = &keys.chosen(last, (wanted, ties), credit)[..block.sample.len()];
            block.sample.iter_mut().zip(chosen).for_each(|(sample, chosen)| *sample |= chosen);
            if amplification != 1.0 {
                amplify(block, chosen, amplification);
            }
        })
        .await;
    }

    /// The largest key that at least `count` rows reach, and how many are above it. It is seldom
    /// far from the last round's, so the search gallops from that `guess`.
    async fn last_key(&mut self, count: usize, guess: i16) -> (i16, usize) {
        let (mut reached, mut too_high, mut above) = (-1i32, 1 << 15, 0);
        let (mut key, mut step, cost) = (i32::from(guess), 1, self.keys[0].keys.len() / 2);
        self.keys.iter_mut().for_each(|keys| keys.above = 0);
        while too_high - reached > 1 {
            if key <= reached || key >= too_high {
                key = reached.midpoint(too_high);
            }
            let count_block = |keys: &mut Keys| keys.tried = keys.count_from(key as i16);
            parallel::paced(self.keys.iter_mut(), cost, count_block).await;
            let reaching = self.keys.iter().map(|keys| keys.tried).sum();
            for keys in &mut self.keys {
                *(if reaching >= count { &mut keys.reaching } else { &mut keys.above }) =
                    keys.tried;
            }
            if reaching >= count {
                (reached, key) = (key, key + step);
            } else {
                (too_high, key, above) = (key, key - step, reaching);
            }
            step = (2 * step).min(1 << 15);
        }
        (reached as i16, above)
    }

    /// What the user should know of a run that ended after this many rounds in all.
    pub fn warnings(&self, rounds: u32) -> Vec<Warning> {
        let mut warnings = Vec::new();
        if self.top > 0 && rounds <= self.warm_up {
            let message = format!(
                "GOSS never sampled: its warm-up uses all rows for the first {} rounds \
                 (1 / `learningRate`), and training ended after {rounds}. Raise `iterations` or \
                 `learningRate`, or use `gbdt`.",
                self.warm_up
            );
            warnings.push(Warning::new(WarningCode::GossWarmup, message).settled_by("iterations"));
        }
        if self.too_small {
            let message = format!(
                "GOSS would keep only {} of {} rows, too few to grow trees on, so all rows were \
                 used. `gbdt` does the same without this warning.",
                self.top + self.drawn,
                self.rows
            );
            warnings
                .push(Warning::new(WarningCode::GossSmallData, message).settled_by("algorithm"));
        }
        warnings
    }
}

impl Keys {
    /// The sum over scores of |g h|, to the leading 15 bits of its single-precision form.
    fn of_importance(&mut self, block: &RowBlock) {
        const RUN: usize = 256;
        let keys: &mut [i16] = bytemuck::cast_slice_mut(&mut self.keys);
        for (index, keys) in keys[..block.rows].chunks_mut(RUN).enumerate() {
            let mut importance = [0.0f32; RUN];
            for gradients in block.gradients.chunks(block.rows) {
                let rows = importance.iter_mut().zip(&gradients[index * RUN..]);
                rows.for_each(|(sum, [gradient, hessian])| *sum += (gradient * hessian).abs());
            }
            keys.iter_mut()
                .zip(importance)
                .for_each(|(key, sum)| *key = (sum.to_bits() >> 16) as i16);
        }
    }

    /// Eleven bits leave few ties, and a last key that hardly moves from round to round.
    fn of_chance(&mut self, seed: u64) {
        let fours: &mut [u64] = bytemuck::cast_slice_mut(&mut self.keys);
        for (keys, index) in fours.iter_mut().zip(self.first_row as u64 / 4..) {
            *keys = mix(seed, index) & 0x07ff_07ff_07ff_07ff;
        }
    }

    /// Rules out rows without weight, and those that are in the sample already.
    fn keep_open_rows(&mut self, block: &RowBlock) {
        let lanes = i16x8::from_array(std::array::from_fn(|lane| 1 << lane));
        let open =
            block.weighted.iter().zip(&block.sample).map(|(weighted, taken)| weighted & !taken);
        for (keys, open) in self.keys.as_chunks_mut::<8>().0.iter_mut().zip(open) {
            if open != u64::MAX {
                for (keys, byte) in keys.iter_mut().zip(open.to_le_bytes()) {
                    *keys |= (i16x8::splat(byte.into()) & lanes).simd_eq(i16x8::ZERO);
                }
            }
        }
    }

    /// A bit for each key above the `last`, and for `wanted` of all the `ties` with it.
    fn chosen(
        &self,
        last: i16,
        (wanted, ties): (u64, u64),
        mut credit: u64,
    ) -> [u64; MOST_BLOCK_ROWS / WORD] {
        let (last, mut words) = (i16x8::splat(last), [0; _]);
        for (word, keys) in words.iter_mut().zip(self.keys.as_chunks().0) {
            *word = bits(keys, |keys| keys.simd_gt(last));
            for bit in members(bits(keys, |keys| keys.simd_eq(last))) {
                credit += wanted;
                if credit >= ties {
                    (credit, *word) = (credit - ties, *word | 1 << bit);
                }
            }
        }
        words
    }

    /// How many keys are at least this one, which is not negative.
    fn count_from(&self, key: i16) -> usize {
        let (limit, mut counts) = (i16x8::splat(key - 1), i16x8::ZERO);
        for keys in self.keys.as_chunks::<8>().0 {
            counts -= keys.iter().fold(i16x8::ZERO, |sum, &keys| sum + keys.simd_gt(limit));
        }
        counts.to_array().iter().map(|&count| count as usize).sum()
    }
}

/// A bit for each of a word's rows that passes the test.
#[inline(always)]
fn bits(keys: &[i16x8; WORD / 8], test: impl Fn(i16x8) -> i16x8) -> u64 {
    let sixteen = |at: usize| {
        let narrow = |keys: i16x8| test(keys) & i16x8::splat(0xff);
        u64::from(u8x16::narrow_i16x8(narrow(keys[at]), narrow(keys[at + 1])).to_bitmask())
    };
    sixteen(0) | sixteen(2) << 16 | sixteen(4) << 32 | sixteen(6) << 48
}

fn amplify(block: &mut RowBlock, words: &[u64], factor: f32) {
    let mut rows = [0; MOST_BLOCK_ROWS];
    let count = list_words(words, &mut rows);
    for gradients in block.gradients.chunks_mut(block.rows) {
        for row in rows[..count].iter().map(|&row| usize::from(row)) {
            gradients[row] = gradients[row].map(|value| value * factor);
        }
    }
}
