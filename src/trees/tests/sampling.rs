//! GOSS and uniform draws.

use super::kernels::Binned;
use super::*;
use crate::trees::sampling::Sampler;

const ROWS: usize = 3001;

/// Draws samples of rows with these gradients. Each gives every row's factor, which is 0 outside it.
fn sampler(gradients: &[f32], options: Value) -> impl FnMut(u64) -> Vec<f32> {
    let data = Data::new(vec![numbers(draws(ROWS, 0))], draws(ROWS, 1));
    let mut binned = Binned::new(&data, options);
    let mut sampler = Sampler::new(&binned.settings, &binned.rows.bins, ROWS).unwrap();
    move |seed| {
        binned.set_gradients(|row| [gradients[row], 1.0]);
        let sample = sampler.draw(&mut binned.rows.blocks, 1000, seed);
        let mut factors = Vec::new();
        for block in &binned.rows.blocks {
            for (row, &[gradient, factor]) in block.gradients.iter().enumerate() {
                assert_eq!(gradient, gradients[factors.len()] * factor);
                factors.push(factor * (block.sample[row / 64] >> (row % 64) & 1) as f32);
            }
        }
        assert_eq!(factors.iter().filter(|&&factor| factor > 0.0).count(), sample.rows);
        factors
    }
}

fn count(factors: &[f32], wanted: f32) -> usize {
    factors.iter().filter(|&&factor| factor == wanted).count()
}

fn gradients() -> Vec<f32> {
    draws(ROWS, 2).iter().map(|u| (u * u - 0.2) as f32).collect()
}

#[test]
fn goss_keeps_the_top_rows_of_all_blocks_and_amplifies_the_drawn_ones() {
    let mut gradients = gradients();
    gradients.sort_by(|a, b| b.abs().total_cmp(&a.abs()));
    let factors = sampler(&gradients, json!({ "algorithm": "goss" }))(1);
    assert_eq!((count(&factors, 1.0), count(&factors, 2401.0 / 300.0)), (600, 300));
    // Rows within a hundredth of the last kept one may tie with it.
    let clear = gradients.partition_point(|gradient| gradient.abs() > 1.01 * gradients[600].abs());
    assert!(clear > 580 && count(&factors[..clear], 1.0) == clear);
}

#[test]
fn the_weighted_gradient_sum_of_goss_is_unbiased() {
    const DRAWS: u64 = 1500;
    for gradients in
        [gradients(), (0..ROWS).map(|row| if row < 900 { 1.0 } else { -1.0 }).collect()]
    {
        let mut draw = sampler(&gradients, json!({ "algorithm": "goss" }));
        let (mut errors, mut mean_factors) = (Vec::new(), vec![0.0; ROWS]);
        for factors in (0..DRAWS).map(&mut draw) {
            let error = |(factor, gradient): (&f32, &f32)| f64::from((factor - 1.0) * gradient);
            errors.push(factors.iter().zip(&gradients).map(error).sum::<f64>());
            mean_factors.iter_mut().zip(factors).for_each(|(mean, f)| *mean += f / DRAWS as f32);
        }
        let spread = errors.iter().map(|error| error * error).sum::<f64>().sqrt();
        assert!(errors.iter().sum::<f64>().abs() < 4.0 * spread);
        // A factor of 8 one time in 8 has variance 7; this allows five standard errors.
        assert!(
            mean_factors.iter().all(|mean| (mean - 1.0).abs() < 5.0 * (7.0 / DRAWS as f32).sqrt())
        );
    }
}

#[test]
fn equal_gradients_are_still_sampled() {
    for gradient in [0.0, 0.5] {
        let factors = sampler(&[gradient; ROWS], json!({ "algorithm": "goss" }))(1);
        assert_eq!((count(&factors, 1.0), count(&factors, 0.0)), (600, 2101));
        assert_eq!(count(&factors[..1500], 1.0), 300);
    }
}

#[test]
fn a_draw_that_rounds_to_nothing_keeps_the_weight_of_the_rest() {
    let factors = sampler(&gradients(), json!({ "algorithm": "goss", "otherRate": 1e-9 }))(1);
    assert_eq!(factors.iter().sum::<f32>(), ROWS as f32);
}

#[test]
fn a_uniform_draw_has_its_exact_size() {
    let factors = sampler(&gradients(), json!({ "rowSample": 0.7 }))(1);
    assert_eq!((count(&factors, 1.0), count(&factors, 0.0)), (2101, 900));
}

#[test]
fn goss_uses_all_rows_through_its_warm_up_and_says_when_that_is_the_whole_run() {
    let data = Data::new(vec![numbers(draws(1000, 1))], draws(1000, 1));
    let goss = |rounds: u32| data.train(json!({ "algorithm": "goss", "iterations": rounds }));
    let rows: Vec<_> = goss(12).steps.iter().filter_map(|step| step.rows).collect();
    assert_eq!(rows, [[1000; 10].as_slice(), &[300; 2]].concat());
    assert_eq!(goss(10).trees(), data.train(json!({ "iterations": 10 })).trees());
    assert_eq!((goss(10).warnings, goss(11).warnings), (vec![WarningCode::GossWarmup], vec![]));
}

#[test]
fn goss_uses_all_of_a_small_table_and_says_so() {
    let data = Data::new(vec![numbers(draws(150, 1))], draws(150, 1));
    let outcome = data.train(json!({ "algorithm": "goss" }));
    assert_eq!(outcome.trees(), data.train(json!({})).trees());
    assert_eq!(outcome.warnings, [WarningCode::GossSmallData]);
}
