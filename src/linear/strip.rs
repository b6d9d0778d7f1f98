//! Four dense columns side by side, and their kernels.
//!
//! Memory delivers four columns at once nearly as fast as one, and each pass that takes four reads
//! the rows' own vector a quarter as often.

use wide::f64x2;

use crate::num::vector::{constant, widen};

/// The columns in a strip.
pub const SIDE: usize = 4;

/// The same rows of some columns, each of which stands for (value - centre) factor.
#[derive(Clone, Copy)]
pub struct Strip<'a> {
    pub values: Values<'a>,
    pub centres: [f64; SIDE],
    pub factors: [f64; SIDE],
}

#[derive(Clone, Copy)]
pub enum Values<'a> {
    Singles([&'a [f32]; SIDE]),
    Doubles([&'a [f64]; SIDE]),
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
        Self { values, centres: [0.0; SIDE], factors: [1.0; SIDE] }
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
    pub fn sums<const SQUARES: bool>(&self, weights: &[f64]) -> [[f64; 2]; SIDE] {
        match self.values {
            Values::Singles(columns) => sums::<_, SQUARES>(self, columns, weights),
            Values::Doubles(columns) => sums::<_, SQUARES>(self, columns, weights),
        }
    }

    /// Adds each column times its weight to `out`.
    #[inline(always)]
    pub fn add_to(&self, out: &mut [f64], weights: [f64; SIDE]) {
        match self.values {
            Values::Singles(columns) => add_to(self, columns, out, weights),
            Values::Doubles(columns) => add_to(self, columns, out, weights),
        }
    }
}

/// Each column's first `count` pairs. The one length spares loops their bounds checks.
#[inline(always)]
fn pairs<T>([a, b, c, d]: [&[T]; SIDE], count: usize) -> [&[[T; 2]]; SIDE] {
    [
        &a.as_chunks().0[..count],
        &b.as_chunks().0[..count],
        &c.as_chunks().0[..count],
        &d.as_chunks().0[..count],
    ]
}

#[cfg_attr(for_size, optimize(speed), inline(never))]
fn sums<T: Float, const SQUARES: bool>(
    strip: &Strip,
    columns: [&[T]; SIDE],
    weights: &[f64],
) -> [[f64; 2]; SIDE] {
    let (weight_pairs, last) = weights.as_chunks::<2>();
    let (values, centres) = (pairs(columns, weight_pairs.len()), strip.centres.map(constant));
    let mut lanes = [[f64x2::ZERO; 2]; SIDE];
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
    std::array::from_fn(|place| {
        let ([sum, squares], factor) = (lanes[place].map(f64x2::reduce_add), strip.factors[place]);
        let (weight, value) =
            last.first().map_or((0.0, 0.0), |&w| (w, strip.value(weights.len() - 1, place)));
        [sum * factor + weight * value, squares * factor * factor + weight * value * value]
    })
}

#[cfg_attr(for_size, optimize(speed), inline(never))]
fn add_to<T: Float>(strip: &Strip, columns: [&[T]; SIDE], out: &mut [f64], weights: [f64; SIDE]) {
    let (out_pairs, last) = out.as_chunks_mut::<2>();
    let (values, centres) = (pairs(columns, out_pairs.len()), strip.centres.map(constant));
    let factors: [_; SIDE] = std::array::from_fn(|at| constant(weights[at] * strip.factors[at]));
    for (at, out) in out_pairs.iter_mut().enumerate() {
        let term = |place: usize| (T::pair(&values[place][at]) - centres[place]) * factors[place];
        *out = (f64::pair(out) + ((term(0) + term(1)) + (term(2) + term(3)))).to_array();
    }
    if let [out] = last {
        *out += (0..SIDE).map(|at| weights[at] * strip.value(2 * out_pairs.len(), at)).sum::<f64>();
    }
}
