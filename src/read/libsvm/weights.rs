//! Whether lines start with XGBoost's `label:weight`, which looks like a row without a label.

use crate::num;
use crate::read::values::float;

const SAMPLED_LINES: usize = 1000;
const SAMPLED_WORDS: usize = 50;

/// What the first word of the lines is taken for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    pub has_weights: bool,
    pub is_sure: bool,
}

/// A line whose first word is a pair of numbers.
struct Start {
    key: f64,
    value: f64,
    has_query: bool,
    /// The indices of the features that follow.
    later: Vec<f64>,
}

impl Start {
    fn of(line: &str) -> Option<Self> {
        let pair = |word: &str| {
            let (key, value) = word.split_once(':')?;
            Some((float::parse(key)?, float::parse(value)?))
        };
        let mut words = line.split_ascii_whitespace().take(SAMPLED_WORDS);
        let (key, value) = pair(words.next()?)?;
        let has_query = words.clone().next().is_some_and(|word| word.starts_with("qid:"));
        let later = words.filter_map(pair).map(|(index, _)| index).collect();
        Some(Self { key, value, has_query, later })
    }
}

/// Judges by the start of `text`. `trained` is the range of a model's labels, if they had weights.
pub fn judge(text: &str, trained: Option<[f64; 2]>) -> Verdict {
    let lines = text.split(['\n', '\r']).map(|line| line.split('#').next().unwrap_or(line));
    let lines: Vec<&str> =
        lines.filter(|line| !line.trim_ascii().is_empty()).take(SAMPLED_LINES).collect();
    let starts: Vec<Start> = lines.iter().filter_map(|line| Start::of(line)).collect();
    let sure = |has_weights| Verdict { has_weights, is_sure: true };

    let is_no_index = |start: &Start| {
        let Start { key, has_query, later, .. } = start;
        *key < 0.0 || key.fract() != 0.0 || *has_query || later.contains(key)
    };
    if starts.is_empty() || starts.iter().any(|start| start.value < 0.0) {
        return sure(false);
    } else if starts.iter().any(is_no_index) {
        return sure(true);
    }
    let mut keys: Vec<f64> = starts.iter().map(|start| start.key).collect();
    num::sort(&mut keys);
    keys.dedup();
    let is_key = |index: &f64| keys.binary_search_by(|key| key.total_cmp(index)).is_ok();
    // Indices may come in any order, but a file keeps to one habit.
    let breaks_order = starts.iter().all(|start| start.later.is_sorted())
        && starts.iter().any(|start| start.later.len() > 2 && start.key > start.later[0]);
    let has_weights = match trained {
        Some([least, most]) => least <= keys[0] && keys[keys.len() - 1] <= most,
        // Where labels are indices too, sooner or later one of them breaks the order.
        None => {
            keys.len() > 1
                && starts.len() == lines.len()
                && starts.iter().any(|start| start.value != 1.0)
                && !starts.iter().flat_map(|start| &start.later).any(is_key)
                && keys[0] == 0.0
        }
    };
    Verdict { has_weights: has_weights || breaks_order, is_sure: breaks_order || !has_weights }
}
