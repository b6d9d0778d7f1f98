//! The rows that a round learns from: all, a uniform draw, or gradient-based one-side sampling.
//!
//! GOSS (Ke et al. 2017, "LightGBM") keeps the `top` rows by the sum over scores of |g h|, draws
//! `drawn` of the rest, and multiplies the drawn rows' g and h by (rows - top) / drawn.
//!
//! Both the top rows and the drawn ones are the rows with the largest keys, which are importance
//! in one case and a hash of seed, round and row in the other. The choice is made over all rows at
//! once, without a sort, and its size is exact.

use super::keys::Keys;
use crate::error::{Result, Warning, WarningCode};
use crate::num::{mix, parallel};
use crate::trees::binning::{BinMatrix, MOST_BLOCK_ROWS};
use crate::trees::partition::list_words;
use crate::trees::rows::RowBlock;
use crate::trees::settings::{Sampling, Settings};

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

/// A round's sample.
pub struct Sample {
    pub rows: usize,
    /// The factor on the derivatives of the drawn rows.
    pub amplification: f32,
}

impl Sampler {
    pub fn new(settings: &Settings, bins: &BinMatrix, rows: usize) -> Result<Self> {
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
            keys = bins.blocks.iter().map(Keys::new).collect::<Result<_>>()?;
        }
        Ok(Self { rows, top, drawn, warm_up, too_small, keys, last_keys: [0; 2] })
    }

    /// The rows of a sample, once the warm-up is over.
    pub fn size(&self) -> usize {
        if self.keys.is_empty() { self.rows } else { self.top + self.drawn }
    }

    /// Marks the sample of a round, counted from 0, and amplifies the derivatives that need it.
    pub fn draw(&mut self, blocks: &mut [RowBlock], round: u32, seed: u64) -> Sample {
        if self.keys.is_empty() || round < self.warm_up {
            return Sample { rows: self.rows, amplification: 1.0 };
        }
        if self.top > 0 {
            self.choose(blocks, Choice::Top, mix(seed, 0));
        }
        self.choose(blocks, Choice::Drawn, mix(seed, 1));
        Sample { rows: self.size(), amplification: self.amplification() }
    }

    fn amplification(&self) -> f32 {
        if self.top == 0 { 1.0 } else { ((self.rows - self.top) as f64 / self.drawn as f64) as f32 }
    }

    /// Adds to the sample the other rows with the largest keys. Of those that tie for the last
    /// places, it takes evenly spaced ones from a random start.
    fn choose(&mut self, blocks: &mut [RowBlock], choice: Choice, seed: u64) {
        let (count, amplification, is_first) = match choice {
            Choice::Top => (self.top, 1.0, true),
            Choice::Drawn => (self.drawn, self.amplification(), self.top == 0),
        };
        let cost = blocks[0].gradients.len() * blocks.len();
        parallel::for_each_if_worth(
            cost,
            self.keys.iter_mut().zip(&mut *blocks),
            |(keys, block)| {
                if is_first {
                    block.sample.fill(0);
                }
                match choice {
                    Choice::Top => keys.of_importance(block),
                    Choice::Drawn => keys.of_chance(seed),
                }
                keys.keep_open_rows(block);
            },
        );

        let (last, above) = self.last_key(count, self.last_keys[choice as usize]);
        self.last_keys[choice as usize] = last;
        let mut ties = 0;
        for keys in &mut self.keys {
            (keys.earlier_ties, ties) = (ties, ties + keys.reaching - keys.above);
        }

        let (wanted, ties) = ((count - above) as u64, ties as u64);
        parallel::for_each_if_worth(cost, self.keys.iter().zip(blocks), |(keys, block)| {
            let credit = (mix(!seed, 0) % ties + keys.earlier_ties as u64 * wanted) % ties;
            let chosen = &keys.chosen(last, (wanted, ties), credit)[..block.sample.len()];
            block.sample.iter_mut().zip(chosen).for_each(|(sample, chosen)| *sample |= chosen);
            if amplification != 1.0 {
                amplify(block, chosen, amplification);
            }
        });
    }

    /// The largest key that at least `count` rows reach, and how many are above it. It is seldom
    /// far from the last round's, so the search gallops from that `guess`.
    fn last_key(&mut self, count: usize, guess: i16) -> (i16, usize) {
        let (mut reached, mut too_high, mut above) = (-1i32, 1 << 15, 0);
        let (mut key, mut step) = (i32::from(guess), 1);
        self.keys.iter_mut().for_each(|keys| keys.above = 0);
        while too_high - reached > 1 {
            if key <= reached || key >= too_high {
                key = reached.midpoint(too_high);
            }
            let count_block = |keys: &mut Keys| keys.tried = keys.count_from(key as i16);
            parallel::for_each_if_worth(self.rows / 16, self.keys.iter_mut(), count_block);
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

fn amplify(block: &mut RowBlock, words: &[u64], factor: f32) {
    let mut rows = [0; MOST_BLOCK_ROWS];
    let count = list_words(words, &mut rows);
    for gradients in block.gradients.chunks_mut(block.rows) {
        for row in rows[..count].iter().map(|&row| usize::from(row)) {
            gradients[row] = gradients[row].map(|value| value * factor);
        }
    }
}
