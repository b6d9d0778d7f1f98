//! Which bin a number is in.

use wide::{f64x2, u64x2};

/// How many searches run in step and without branches, so that none waits for its loads.
const LANES: usize = 8;

const CELLS: usize = 1024;

/// A number's bin: 0 if it is missing, else one more than the number of cuts below it.
pub fn find_bin(cuts: &[f64], value: f64) -> u8 {
    if value.is_nan() { 0 } else { 1 + cuts.partition_point(|&cut| cut < value) as u8 }
}

/// [`find_bin`] for many numbers. It looks up the first bin of a number's cell, which as a rule
/// leaves one or two comparisons.
pub struct BinLookup {
    cells: Cells,
    first_bins: [u8; CELLS],
    /// Each bin's cut, and infinity for as far as a search can look beyond them.
    ends: [f64; 512],
    first_step: usize,
}

impl BinLookup {
    pub fn new(cuts: &[f64]) -> Self {
        let cells = Cells::new(cuts);
        let mut ends = [f64::INFINITY; _];
        ends[1..=cuts.len()].copy_from_slice(cuts);
        let mut first_bins = [0u8; CELLS];
        for pair in cuts.chunks(2) {
            let found = cells.of(f64x2::from_array([pair[0], pair[pair.len() - 1]]));
            found[..pair.len()].iter().for_each(|&cell| first_bins[cell as usize % CELLS] += 1);
        }
        let (mut bin, mut most_cuts) = (1, 0);
        for first_bin in &mut first_bins[1..] {
            let cuts = std::mem::replace(first_bin, bin);
            (bin, most_cuts) = (bin + cuts, most_cuts.max(usize::from(cuts)));
        }
        Self { cells, first_bins, ends, first_step: (most_cuts + 1).next_power_of_two() / 2 }
    }

    /// Both lists are padded to a multiple of eight.
    pub fn find(&self, values: &[f64], bins: &mut [u8]) {
        let cells = self.cells;
        for (values, out) in values.as_chunks::<LANES>().0.iter().zip(bins.as_chunks_mut().0) {
            let mut bins = [0; LANES];
            for (&pair, bins) in values.as_chunks().0.iter().zip(bins.as_chunks_mut().0) {
                let first_bin = |cell: u64| usize::from(self.first_bins[cell as usize % CELLS]);
                *bins = cells.of(f64x2::from_array(pair)).map(first_bin);
            }
            let mut step = self.first_step;
            while step > 0 {
                for (bin, &value) in bins.iter_mut().zip(values) {
                    *bin += step * usize::from(self.ends[(*bin + step - 1) % 512] < value);
                }
                step /= 2;
            }
            *out = bins.map(|bin| bin as u8);
        }
    }
}

/// Rising cells that are narrow between the quartiles of the cuts, and widen outwards as floating
/// point numbers do. Cell 0 is for missing values.
#[derive(Clone, Copy)]
struct Cells {
    centre: f64x2,
    scale: f64x2,
    range: [f64x2; 2],
}

impl Cells {
    fn new(cuts: &[f64]) -> Self {
        let quartile = |index: usize| cuts.get(cuts.len() * index / 4).copied().unwrap_or(0.0);
        let scale = (4.0 / (quartile(3) - quartile(1))).clamp(1e-300, 1e300);
        let range = [2.0, 31.8].map(crate::num::vector::constant);
        Self { centre: f64x2::splat(quartile(2)), scale: f64x2::splat(scale), range }
    }

    /// Only the result modulo [`CELLS`] counts.
    #[inline(always)]
    fn of(&self, values: f64x2) -> [u64; 2] {
        let (offsets, [nearest, farthest]) = (values - self.centre, self.range);
        let distances = (offsets.abs() * self.scale + nearest).fast_min(farthest);
        // The exponent's last two bits and seven of the fraction count from 0 to 510.
        let steps: u64x2 = distances.to_bits() >> 45u32;
        let above = steps + u64x2::splat(CELLS as u64 / 2);
        let is_below = offsets.simd_lt(f64x2::ZERO).to_bits();
        ((above ^ is_below) & values.simd_eq(values).to_bits()).to_array()
    }
}
