//! Orders byte strings greedily: next comes the one with the largest share of its shingles (runs
//! of eight bytes) among the last few.

use std::collections::VecDeque;

/// Half of gzip's window, in bytes.
const WINDOW: usize = 16_000;
/// A shingle in this many strings is in the window anyway.
const COMMON: usize = 40;

pub fn order(strings: &[&[u8]]) -> Vec<usize> {
    let mut all: Vec<(u64, usize)> = Vec::new();
    for (owner, string) in strings.iter().enumerate() {
        let shingles = string.array_windows().map(|&bytes| u64::from_le_bytes(bytes));
        // A quarter of them, chosen by their hash, says enough.
        let sample =
            shingles.filter(|shingle| shingle.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 62 == 0);
        all.extend(sample.map(|shingle| (shingle, owner)));
    }
    all.sort_unstable();
    all.dedup();
    let shingles: Vec<_> = all.chunk_by(|a, b| a.0 == b.0).collect();
    let mut shingles_of = vec![Vec::new(); strings.len()];
    for (shingle, owners) in shingles.iter().enumerate() {
        owners.iter().for_each(|&(_, owner)| shingles_of[owner].push(shingle));
    }

    let (mut in_window, mut shared) = (vec![0; shingles.len()], vec![0; strings.len()]);
    let mut count = |string: usize, change: i32, shared: &mut [i32]| {
        for &shingle in &shingles_of[string] {
            let was_absent = in_window[shingle] == 0;
            in_window[shingle] += change;
            if (was_absent || in_window[shingle] == 0) && shingles[shingle].len() < COMMON {
                shingles[shingle].iter().for_each(|&(_, owner)| shared[owner] += change);
            }
        }
    };
    let mut left: Vec<usize> = (0..strings.len()).collect();
    let (mut order, mut window, mut bytes) = (Vec::new(), VecDeque::new(), 0);
    loop {
        let share =
            |string: usize| (shared[string] as usize * 1000) / (shingles_of[string].len() + 20);
        let Some(best) = (0..left.len()).max_by_key(|&at| share(left[at])) else { return order };
        let next = left.swap_remove(best);
        order.push(next);
        window.push_back(next);
        bytes += strings[next].len();
        count(next, 1, &mut shared);
        while let Some(oldest) = window.pop_front_if(|&mut oldest| bytes > WINDOW && oldest != next)
        {
            bytes -= strings[oldest].len();
            count(oldest, -1, &mut shared);
        }
    }
}
