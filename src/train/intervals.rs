//! Calibrates a model's [`Intervals`] on its held-out rows.

use super::control::{Control, Deadline};
use super::driver::drive;
use super::unseen::Unseen;
use crate::error::Result;
use crate::features::Frame;
use crate::learner::{Examples, Problem};
use crate::loss::{BuiltinLoss, Targets};
use crate::model::{Bounds, Curve, Forest, Intervals, Model, Scorer, Term};
use crate::num::{argsort, exp, ln};
use crate::options::{Algorithm, EarlyStopping, TrainOptions};
use crate::trees::{Binned, Booster, Settings};

/// The fewest rows from which there are 2, 4 and 8 groups.
const ROWS_FOR_GROUPS: [usize; 3] = [200, 1000, 4000];
const ROWS_FOR_TREES: usize = 400;
/// The most that one error counts for in a scale, in usual errors.
const LARGEST_ERROR: f64 = 10.0;
/// Going on replaces earlier intervals only from this many held-out rows, or as many as those had.
const ROWS_TO_REPLACE: u32 = 500;

/// The intervals of a trained model: from the run's held-out rows, or else the `earlier` ones of `init`.
pub async fn of_run(
    model: &Model,
    unseen: Option<Unseen>,
    mut earlier: Option<Intervals>,
    training: &Targets,
    options: &TrainOptions,
    deadline: &Deadline<'_>,
) -> Result<Option<Intervals>> {
    let labels = &training.labels;
    earlier.iter_mut().for_each(|earlier| earlier.range = widened(earlier.range, labels));
    let remembered = earlier.as_ref().map_or(0, |earlier| earlier.rows.min(ROWS_TO_REPLACE));
    let enough = f64::from(remembered) * (1.0 - options.forget());
    let Some(mut unseen) = unseen.filter(|unseen| unseen.targets.rows() as f64 >= enough) else {
        return Ok(earlier);
    };
    // Trees would learn each group's own error, which says nothing of new groups.
    unseen.frame.take_if(|_| options.group.is_some() || deadline.reason().is_some());
    let range = earlier.map_or_else(|| range_of(labels), |earlier| earlier.range);
    calibrate(&unseen, model.loss, widened(range, &unseen.targets.labels)).await
}

/// The range of the labels, as far as it looks like a rule: a least or greatest value that many rows
/// share, none below zero, or all shares.
fn range_of(labels: &[f64]) -> Bounds {
    let least = labels.iter().copied().fold(f64::MAX, f64::min);
    let most = labels.iter().copied().fold(f64::MIN, f64::max);
    let is_shared = |end: f64| {
        labels.iter().filter(|&&label| label == end).count() >= (labels.len() / 100).max(5)
    };
    let low = if least >= 0.0 { 0.0 } else { f64::MIN };
    let high = if least >= 0.0 && most <= 1.0 { 1.0 } else { f64::MAX };
    Bounds {
        low: if is_shared(least) { least } else { low },
        high: if is_shared(most) { most } else { high },
    }
}

/// The earlier range, less any end that these labels pass.
fn widened(earlier: Bounds, labels: &[f64]) -> Bounds {
    let own = range_of(labels);
    Bounds {
        low: if labels.iter().all(|&label| label >= earlier.low) { earlier.low } else { own.low },
        high: if labels.iter().all(|&label| label <= earlier.high) {
            earlier.high
        } else {
            own.high
        },
    }
}

/// `None` if predictions or errors overflow.
async fn calibrate(
    Unseen { targets, scores, frame }: &Unseen,
    loss: BuiltinLoss,
    range: Bounds,
) -> Result<Option<Intervals>> {
    let predictions: Vec<f64> = scores.chunks(1).map(|score| loss.prediction(score)).collect();
    let mut errors: Vec<f64> =
        targets.labels.iter().zip(&predictions).map(|(label, said)| label - said).collect();
    if !targets.sum(|row| errors[row].abs() + predictions[row].abs()).is_finite() {
        return Ok(None);
    }
    let (rows, order) = (targets.rows(), argsort(&predictions));
    let curve = curve(&order, &predictions, &errors, targets);
    errors.iter_mut().zip(&predictions).for_each(|(error, &said)| *error /= curve.at(said));
    let mut trees = Scorer::constant(vec![0.0]);
    if let Some(frame) = frame.as_ref().filter(|_| rows >= ROWS_FOR_TREES) {
        trees = scale_by_trees(frame, targets, &mut errors).await?;
    }

    let count = 1 << ROWS_FOR_GROUPS.iter().filter(|&&least| rows >= least).count();
    let groups = parts(&order, &predictions, count);
    Ok(Some(Intervals {
        rows: rows as u32,
        range,
        curve,
        trees,
        cuts: groups[1..].iter().map(|group| predictions[group[0] as usize]).collect(),
        quantiles: groups.iter().flat_map(|group| quantiles(group, &errors, targets)).collect(),
    }))
}

/// Up to `count` runs of rows in `order`, of like length. Equal predictions stay together.
fn parts<'a>(order: &'a [u32], predictions: &[f64], count: usize) -> Vec<&'a [u32]> {
    let (mut parts, mut start, least) = (Vec::new(), 0, order.len().div_ceil(2 * count));
    for part in 1..count {
        let cut = predictions[order[part * order.len() / count] as usize];
        let end = order.partition_point(|&row| predictions[row as usize] < cut);
        if end >= start + least {
            parts.push(&order[start..end]);
            start = end;
        }
    }
    parts.push(&order[start..]);
    parts
}

/// Through the middle prediction and the mean absolute error of each run of rows.
fn curve(order: &[u32], predictions: &[f64], errors: &[f64], targets: &Targets) -> Curve {
    let mean_error = |rows: &[u32], most: f64| {
        let (mut sum, mut weight) = (0.0, 0.0);
        for &row in rows {
            sum += targets.weight(row as usize) * errors[row as usize].abs().min(most);
            weight += targets.weight(row as usize);
        }
        sum / weight
    };
    // Errors are divided by the scale, so it must be above zero where the model is exact.
    let least = (1e-6 * mean_error(order, f64::MAX)).max(1e-200);
    let point = |rows: &&[u32]| {
        let size = mean_error(rows, LARGEST_ERROR * mean_error(rows, f64::MAX));
        [predictions[rows[rows.len() / 2] as usize], size.max(least)]
    };
    Curve(
        parts(order, predictions, (order.len().isqrt() / 4).clamp(1, 32))
            .iter()
            .map(point)
            .collect(),
    )
}

/// Boosts small trees on the size of the errors, one set on each half of the rows, and divides each
/// half's errors by what the other's trees say. Returns the mean of the two sets; or a constant, and
/// changes nothing, if they find no more than luck would.
async fn scale_by_trees(
    frame: &Frame<'_>,
    targets: &Targets,
    errors: &mut [f64],
) -> Result<Scorer> {
    let labels = errors.iter().map(|error| error.abs().min(LARGEST_ERROR)).collect();
    let sizes = Targets { labels, weights: targets.weights.clone(), offsets: None };
    // Not every other row: neighbours in time share their errors, which new rows will not.
    let all: Vec<u32> = (0..errors.len() as u32).collect();
    let (first, last) = all.split_at(all.len() / 2);
    let frames = [frame.subset(first).await?, frame.subset(last).await?];
    let targets = [sizes.subset(first)?, sizes.subset(last)?];
    let half = |at: usize| Examples { frame: &frames[at], targets: &targets[at] };

    let options = &TrainOptions {
        algorithm: Some(Algorithm::Gbdt),
        iterations: Some(40),
        early_stopping: Some(EarlyStopping::After(4)),
        learning_rate: Some(0.3),
        leaves: Some(6),
        min_leaf_rows: Some(40),
        bins: Some(32),
        ..TrainOptions::default()
    };
    let (loss, none) = (BuiltinLoss::Poisson, Scorer::constant(vec![0.0]));
    let (mut trees, mut logarithms) = (Vec::new(), Vec::new());
    for judged in 0..2 {
        let problem = Problem {
            training: half(1 - judged),
            validation: Some(half(judged)),
            loss,
            options,
            init: Some(&none),
            remembered: 0.0,
            earlier_iterations: 0,
        };
        let binned = Binned::new(problem, Settings::new(&problem)?).await?;
        let booster = Booster::new(binned, problem.training.targets).await?;
        let scorer =
            drive(booster, problem.into(), &Control::new(&|| false, &|_| {})).await?.scorer;
        logarithms.extend(scorer.scores(half(judged).frame, None).await?);
        trees.extend_from_slice(scorer.trees());
    }
    // Trees that stop early say too little, and a power makes up for it. This is the gamma loss of the
    // sizes, at the best constant factor.
    let loss_at = |power: f64| {
        let scaled = sizes.sum(|row| sizes.labels[row] * exp(-power * logarithms[row]));
        ln(scaled) + power * sizes.sum(|row| logarithms[row]) / sizes.total_weight()
    };
    let (mut power, mut lowest) = (0.0, loss_at(0.0) - 0.002 - 2.0 / errors.len() as f64);
    for tried in (5..=15).map(|tenths| f64::from(tenths) / 10.0) {
        let loss = loss_at(tried);
        if loss < lowest {
            (power, lowest) = (tried, loss);
        }
    }
    if power == 0.0 {
        return Ok(none);
    }
    errors.iter_mut().zip(logarithms).for_each(|(error, size)| *error /= exp(power * size));
    Ok(none.with(Term::Forest(Forest::new(trees)).scaled(power / 2.0)))
}

/// The quantiles of some rows' errors at each step. The k-th of n stands at k / (n + 1), which is the
/// chance that a new error is below it.
fn quantiles(rows: &[u32], errors: &[f64], targets: &Targets) -> Vec<f64> {
    let own: Vec<f64> = rows.iter().map(|&row| errors[row as usize]).collect();
    let total: f64 = rows.iter().map(|&row| targets.weight(row as usize)).sum();
    let (usual, mut below, mut points) = (total / rows.len() as f64, 0.0, Vec::new());
    for at in argsort(&own) {
        let weight = targets.weight(rows[at as usize] as usize);
        let error = own[at as usize].clamp(-1e100, 1e100);
        points.push([(below + (weight + usual) / 2.0) / (total + usual), error]);
        below += weight;
    }
    let at_step = |step: usize| {
        let share = Intervals::share_at(step as f64);
        let next = points.partition_point(|point| point[0] <= share);
        let [a, b] = [next.saturating_sub(1), next.min(points.len() - 1)].map(|at| points[at]);
        if a[0] < b[0] { a[1] + (b[1] - a[1]) * (share - a[0]) / (b[0] - a[0]) } else { a[1] }
    };
    (0..=Intervals::STEPS).map(at_step).collect()
}
