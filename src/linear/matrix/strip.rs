//! Four dense columns side by side, and their kernels.
//!
//! Memory delivers four columns at once nearly as fast as one, and each pass that takes four reads
//! the rows' own vector a quarter as often.

use wide::f64x2;

use crate::num::vector::widen;

/// The columns in a strip.
pub const STRIP: usize = 4;

/// The same rows of some columns, each of which stands for (value - centre) factor.
#[derive(Clone, Copy)]
pub struct Strip<'a> {
    pub values: Values<'a>,
    pub centres: [f64; STRIP],
    pub factors: [f64; STRIP],
}

#[derive(Clone, Copy)]
pub enum Values<'a> {
    Singles([&'a [f32]; STRIP]),
    Doubles([&'a [f64]; STRIP]),
}

/// A single or a double.
pub trait Float: Copy + Into<f64> {
    fn pair(values: &[Self; 2]) -> f64x2;
}

impl Float for f32 {
    #[inline(always)]
    fn pair(values: &[f32; 2]) -> f64x2 {
        widen(values)
    }
}

impl Float for f64 {
    #[inline(always)]
    fn pair(values: &[f64; 2]) -> f64x2 {
        f64x2::from_array(*values)
    }
}

impl<'a> Strip<'a> {
    /// Columns that stand for themselves.
    pub fn plain(values: Values<'a>) -> Self {
        Self { values, centres: [0.0; STRIP], factors: [1.0; STRIP] }
    }

    #[inline(always)]
    pub fn value(&self, row: usize, place: usize) -> f64 {
        let value = match self.values {
            Values::Singles(columns) => columns[place][row].into(),
            Values::Doubles(columns) => columns[place][row],
        };
        (value - self.centres[place]) * self.factors[place]
    }

    /// For each column x, the sum of w x and, if `SQUARES` are wanted, that of w x².
    #[inline(always)]
    pub fn sums<const SQUARES: bool>(&self, weights: &[f64]) -> [[f64; 2]; STRIP] {
        match self.values {
            Values::Singles(columns) => sums::<_, SQUARES>(self, columns, weights),
            Values::Doubles(columns) => sums::<_, SQUARES>(self, columns, weights),
        }
    }

    /// Writes some rows in pairs, each row times its scale. A last odd one is paired with zeros.
    #[inline(always)]
    pub fn gather(&self, rows: &[u32], scales: &[f64], out: &mut [[f64x2; STRIP]]) {
        match self.values {
            Values::Singles(columns) => gather(self, columns, rows, scales, out),
            Values::Doubles(columns) => gather(self, columns, rows, scales, out),
        }
    }

    /// Adds each column times its weight to `out`.
    #[inline(always)]
    pub fn add_to(&self, out: &mut [f64], weights: [f64; STRIP]) {
        match self.values {
            Values::Singles(columns) => add_to(self, columns, out, weights),
            Values::Doubles(columns) => add_to(self, columns, out, weights),
        }
    }
}

/// Something for each place of a strip. Unlike `array::from_fn`, it is always inlined.
#[inline(always)]
pub fn across<T>(of: impl Fn(usize) -> T) -> [T; STRIP] {
    [of(0), of(1), of(2), of(3)]
}

fn sums<T: Float, const SQUARES: bool>(
    strip: &Strip,
    columns: [&[T]; STRIP],
    weights: &[f64],
) -> [[f64; 2]; STRIP] {
    let (weight_pairs, last) = weights.as_chunks::<2>();
    let values = across(|place| &columns[place].as_chunks().0[..weight_pairs.len()]);
    let centres = across(|place| f64x2::splat(strip.centres[place]));
    let mut lanes = [[f64x2::ZERO; 2]; STRIP];
    for (at, weights) in weight_pairs.iter().enumerate() {
        for (place, [sum, squares]) in lanes.iter_mut().enumerate() {
            let value = T::pair(&values[place][at]) - centres[place];
            let term = f64::pair(weights) * value;
            *sum += term;
            if SQUARES {
                *squares += term * value;
            }
        }
    }
    let mut sums = [[0.0; 2]; STRIP];
    for (place, out) in sums.iter_mut().enumerate() {
        let ([sum, squares], factor) = (lanes[place], strip.factors[place]);
        *out = [sum.reduce_add() * factor, squares.reduce_add() * factor * factor];
        if let &[weight] = last {
            let value = (columns[place][weights.len() - 1].into() - strip.centres[place]) * factor;
            *out = [out[0] + weight * value, out[1] + weight * value * value];
        }
    }
    sums
}

fn gather<T: Float>(
    strip: &Strip,
    columns: [&[T]; STRIP],
    rows: &[u32],
    scales: &[f64],
    out: &mut [[f64x2; STRIP]],
) {
    let centres = across(|place| f64x2::splat(strip.centres[place]));
    let factors = across(|place| f64x2::splat(strip.factors[place]));
    for (at, (rows, out)) in rows.chunks(2).zip(out).enumerate() {
        let (first, second) = (rows[0], rows[rows.len() - 1]);
        let scales = [scales[2 * at], scales.get(2 * at + 1).copied().unwrap_or(0.0)];
        *out = across(
            #[inline(always)]
            |place| {
                let values = [columns[place][first as usize], columns[place][second as usize]];
                (f64x2::from_array([values[0].into(), values[1].into()]) - centres[place])
                    * factors[place]
                    * f64x2::from_array(scales)
            },
        );
    }
}

fn add_to<T: Float>(strip: &Strip, columns: [&[T]; STRIP], out: &mut [f64], weights: [f64; STRIP]) {
    let (out_pairs, last) = out.as_chunks_mut::<2>();
    let values = across(|place| &columns[place].as_chunks().0[..out_pairs.len()]);
    let centres = across(|place| f64x2::splat(strip.centres[place]));
    let factors = across(|place| f64x2::splat(weights[place] * strip.factors[place]));
    for (at, out) in out_pairs.iter_mut().enumerate() {
        let term = |place: usize| (T::pair(&values[place][at]) - centres[place]) * factors[place];
        *out = (f64::pair(out) + ((term(0) + term(1)) + (term(2) + term(3)))).to_array();
    }
    if let [out] = last {
        *out +=
            (0..STRIP).map(|at| weights[at] * strip.value(2 * out_pairs.len(), at)).sum::<f64>();
    }
}
