//! The training loss and every row's derivatives, in one pass.

use wide::{f32x4, f64x2};

use super::binning::BinMatrix;
use super::rows::{RowBlock, Rows};
use super::sums::GradientPair;
use super::units::Units;
use crate::error::Result;
use crate::loss::{BuiltinLoss, Link, Loss, Targets};
use crate::num::vector::narrow_and_interleave;
use crate::num::{memory, parallel};

/// About how many scores are worked on at a time.
const RUN: usize = 512;

pub struct Gradients<'a> {
    loss: BuiltinLoss,
    targets: &'a Targets,
    total_weight: f64,
    pub units: Units,
    /// Each thread's room for gradients and Hessians.
    scratch: Vec<[Vec<f64>; 2]>,
    by_block: Vec<Totals>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub loss: f64,
    /// About the sums of the absolute gradients and of the Hessians.
    pub derivatives: [f64; 2],
}

impl<'a> Gradients<'a> {
    pub fn new(loss: BuiltinLoss, targets: &'a Targets, bins: &BinMatrix) -> Result<Self> {
        let room = || memory::filled(0.0, RUN.max(loss.scores()), 1);
        let scratch = (0..parallel::threads()).map(|_| Ok([room()?, room()?]));
        Ok(Self {
            loss,
            targets,
            total_weight: targets.total_weight(),
            units: Units::new(&loss, targets),
            scratch: scratch.collect::<Result<_>>()?,
            by_block: memory::filled(Totals::default(), bins.blocks.len(), 1)?,
        })
    }

    /// Adds the leaves' `values` of the latest trees to the row-major scores, and writes the
    /// derivatives there. The loss that it returns is the mean.
    pub async fn update(
        &mut self,
        values: &[Vec<f64>],
        scores: &mut [f64],
        Rows { bins, blocks, leaves }: &mut Rows,
    ) -> Totals {
        let pass = Pass { loss: self.loss, targets: self.targets, units: self.units };
        let (width, block_rows) = (self.loss.scores(), bins.block_rows);
        let blocks = blocks.iter_mut().zip(scores.chunks_mut(block_rows * width));
        let blocks = blocks.zip(&mut self.by_block).enumerate();
        let cost = 10 * block_rows * width;
        parallel::paced_with(
            &mut self.scratch,
            blocks,
            cost,
            |scratch, (index, ((rows, scores), totals))| {
                for (score, values) in values.iter().enumerate() {
                    leaves[score][index].add_values(values, scores, score, width);
                }
                *totals = pass.block(index * block_rows, scores, rows, scratch);
            },
        )
        .await;
        let sum = |part: fn(&Totals) -> f64| self.by_block.iter().map(part).sum::<f64>();
        Totals {
            loss: sum(|block| block.loss) / self.total_weight,
            derivatives: [sum(|block| block.derivatives[0]), sum(|block| block.derivatives[1])],
        }
    }
}

/// Whether every row counts as having a Hessian of 1, because many have none.
pub fn has_unit_hessian(loss: &BuiltinLoss) -> bool {
    !loss.is_smooth() || loss.straight_beyond().is_some()
}

/// The factor on Hessians that allows for the trees of all classes moving at once.
pub fn caution(loss: &BuiltinLoss) -> f64 {
    let classes = loss.scores() as f64;
    if loss.link() == Link::Softmax { classes / (classes - 1.0) } else { 1.0 }
}

struct Pass<'a> {
    loss: BuiltinLoss,
    targets: &'a Targets,
    units: Units,
}

impl Pass<'_> {
    fn block(
        &self,
        start: usize,
        scores: &[f64],
        block: &mut RowBlock,
        [gradients, hessians]: &mut [Vec<f64>; 2],
    ) -> Totals {
        let width = self.loss.scores();
        let caution = caution(&self.loss);
        let scales = [1.0 / self.units.hessian / self.units.label, caution / self.units.hessian];
        let (run, mut loss) = ((RUN / width).max(1), 0.0);
        for offset in (0..block.rows).step_by(run) {
            let rows = start + offset..start + block.rows.min(offset + run);
            let (labels, weights) =
                (&self.targets.labels[rows.clone()], self.targets.weights_of(rows.clone()));
            let scores = &scores[offset * width..][..rows.len() * width];
            let (gradients, hessians) =
                (&mut gradients[..scores.len()], &mut hessians[..scores.len()]);
            loss += self.loss.total_with_derivatives(labels, weights, scores, gradients, hessians);
            if has_unit_hessian(&self.loss) {
                for row in 0..labels.len() {
                    hessians[row] = weights.map_or(1.0, |weights| weights[row]);
                    // A quantile often is a common label. Rows on it must not count as above it.
                    gradients[row] = if scores[row] == labels[row] { 0.0 } else { gradients[row] };
                }
            }
            for (score, pairs) in block.gradients.chunks_mut(block.rows).enumerate() {
                let out = &mut pairs[offset..][..labels.len()];
                narrow([&gradients[score..], &hessians[score..]], width, scales, out);
            }
        }
        Totals { loss, derivatives: absolute_sums(&block.gradients) }
    }
}

/// Scales every `step`th gradient and Hessian, and writes them in single precision.
fn narrow(
    [gradients, hessians]: [&[f64]; 2],
    step: usize,
    scales: [f64; 2],
    out: &mut [GradientPair],
) {
    let mut done = 0;
    if step == 1 {
        let [gradient_scale, hessian_scale] = scales.map(f64x2::splat);
        let pairs = gradients.as_chunks().0.iter().zip(hessians.as_chunks().0);
        for (out, (&gradients, &hessians)) in
            out.as_flattened_mut().as_chunks_mut().0.iter_mut().zip(pairs)
        {
            let (gradients, hessians) = (
                f64x2::from_array(gradients) * gradient_scale,
                f64x2::from_array(hessians) * hessian_scale,
            );
            *out = narrow_and_interleave(gradients, hessians).to_array();
        }
        done = out.len() / 2 * 2;
    }
    for (row, out) in out.iter_mut().enumerate().skip(done) {
        *out =
            [(gradients[row * step] * scales[0]) as f32, (hessians[row * step] * scales[1]) as f32];
    }
}

fn absolute_sums(gradients: &[GradientPair]) -> [f64; 2] {
    let (eights, rest) = gradients.as_flattened().as_chunks::<16>();
    let mut last = [0.0; 16];
    last[..rest.len()].copy_from_slice(rest);
    let add = |sums: f32x4, values: &[f32; 16]| {
        let [a, b, c, d] = bytemuck::cast::<_, [f32x4; 4]>(*values).map(f32x4::abs);
        sums + ((a + b) + (c + d))
    };
    let sums = add(eights.iter().fold(f32x4::ZERO, add), &last).to_array().map(f64::from);
    [sums[0] + sums[2], sums[1] + sums[3]]
}
