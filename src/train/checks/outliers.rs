//! A few labels or weights that lie far from all the others, as a slip or a code like 999999 does.
//!
//! In a tail that falls as a power, the logarithm of the ratio of the two largest values is
//! exponentially distributed. Its mean is Hill's estimate (1975, "A simple general approach to
//! inference about the tail of a distribution"): the mean of ln(x / threshold) over the values above
//! a threshold. So a heavy tail explains a wide gap, and only a gap of many such means is suspect.

use super::{about_column, class_sizes};
use crate::error::{Result, Warning, WarningCode};
use crate::loss::BuiltinLoss;
use crate::num::{self, ln, memory};
use crate::options::Family;
use crate::train::job::Job;
use crate::wording::list;

const MOST_OUTLIERS: usize = 20;
/// The gap below the outliers is at least this ratio, and this many times Hill's estimate, which a
/// true tail gives about twice in a thousand.
const LEAST_RATIO: f64 = 5.0;
const LEAST_GAP: f64 = 7.0;
/// The tail is a tenth of the rows, within these bounds.
const SHORTEST_TAIL: usize = 10;
const LONGEST_TAIL: usize = 100;

/// Warns of wild labels and weights. When the choice of both model and loss was left to tabfit, it
/// also leaves out the rows of such labels, and lowers such weights to the largest of the others.
pub fn tame(job: &mut Job<'_>, loss: &BuiltinLoss) -> Result<()> {
    let mends = job.options.algorithm().family() == Family::Auto && !job.names_loss;
    let count = job.warnings.len();
    weights(job, mends)?;
    let follows_outliers = loss.is_smooth() && loss.straight_beyond().is_none();
    if job.classes.is_empty() && follows_outliers {
        labels(job, mends)?;
    }
    if mends && job.warnings.len() > count {
        // Options that name the loss would not repeat this run.
        job.options.loss = None;
    }
    Ok(())
}

fn labels(job: &mut Job<'_>, mends: bool) -> Result<()> {
    let targets = &job.labelled.targets;
    let centre = targets.median(|row| targets.residual(row))?;
    let distance =
        |row| if targets.weight(row) > 0.0 { (targets.residual(row) - centre).abs() } else { 0.0 };
    let distances = memory::collect((0..targets.rows()).map(distance))?;
    let Some((wild, _)) = isolated(&distances)? else { return Ok(()) };
    let remedy = if mends {
        "Such rows are left out of training and of its scores. To learn from them, name a `loss`."
    } else {
        "They can spoil the whole model. Correct them, or use the loss `huber`."
    };
    let found = located(job, &wild, &targets.labels);
    let message = format!("These labels lie far from all the others: {found}. {remedy}");
    let warning = Warning::new(WarningCode::Outliers, message).settled_by("loss");
    job.warnings.push(about_column(warning, &job.roles.target));
    if mends {
        let mut kept = memory::collect(0..distances.len() as u32)?;
        kept.retain(|&at| !wild.contains(&(at as usize)));
        job.keep(&kept)?;
    }
    Ok(())
}

fn weights(job: &mut Job<'_>, mends: bool) -> Result<()> {
    let targets = &job.labelled.targets;
    let Some(weights) = &targets.weights else { return Ok(()) };
    let Some((wild, next)) = isolated(weights)? else { return Ok(()) };
    if !job.classes.is_empty() {
        // Such weights are meant: they make up for a class that has few rows.
        let sizes = class_sizes(targets, job.classes.len());
        if wild.iter().all(|&row| sizes[targets.labels[row] as usize] <= wild.len()) {
            return Ok(());
        }
    }
    let remedy = if mends {
        format!("They count as {next}, the largest of those. To keep them, name a `loss`.")
    } else {
        "The model will fit these rows and little else. Correct the weights.".to_owned()
    };
    let found = located(job, &wild, weights);
    let message = format!("These weights are far above all the others: {found}. {remedy}");
    let warning = Warning::new(WarningCode::Outliers, message);
    job.warnings.push(about_column(warning, &job.roles.weight));
    if mends {
        let weights = job.labelled.targets.weights.iter_mut().flatten();
        weights.for_each(|weight| *weight = weight.min(next));
    }
    Ok(())
}

/// Such as "999999 (line 7)".
fn located(job: &Job<'_>, positions: &[usize], values: &[f64]) -> String {
    let place = |at: usize| job.table.places.name(job.labelled.rows[at] as usize);
    list(positions.iter().map(|&at| format!("{} ({})", values[at], place(at))))
}

/// The positions of the few sizes that stand apart and outweigh all others, and the next size.
fn isolated(sizes: &[f64]) -> Result<Option<(Vec<usize>, f64)>> {
    let most = MOST_OUTLIERS.min(sizes.len().isqrt().div_ceil(4));
    let tail = (sizes.len() / 10).clamp(SHORTEST_TAIL, LONGEST_TAIL);
    let falling = |a: &f64, b: &f64| b.total_cmp(a);
    let mut top = memory::collect(sizes.iter().copied())?;
    if top.len() > most + tail {
        top.select_nth_unstable_by(most + tail, falling);
        top.truncate(most + tail);
    }
    top.retain(|&size| size > 0.0);
    num::sort(&mut top);
    top.reverse();

    let squares = |sizes: &[f64]| sizes.iter().map(|size| size * size).sum::<f64>();
    let all = squares(sizes);
    let stand_apart = |count: usize| {
        let (wild, rest) = (&top[..count], &top[count..top.len().min(count + tail)]);
        let threshold = rest[rest.len() - 1];
        let logs = rest.iter().map(|size| ln(size / threshold));
        let hill = logs.sum::<f64>() / (rest.len() - 1) as f64;
        let ratio = wild[count - 1] / rest[0];
        ratio >= LEAST_RATIO && ln(ratio) > LEAST_GAP * hill && 2.0 * squares(wild) > all
    };
    let mut counts = (1..=most.min(top.len().saturating_sub(SHORTEST_TAIL))).rev();
    let next = counts.find(|&count| stand_apart(count)).map(|count| top[count]);
    Ok(next.map(|next| ((0..sizes.len()).filter(|&at| sizes[at] > next).collect(), next)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::num::{Random, exp};

    /// Pareto sizes with this mean of the logarithm. At 0.7 they have no variance.
    fn pareto(seed: u64, count: usize, heaviness: f64) -> Vec<f64> {
        let mut random = Random::new(seed, 0);
        (0..count).map(|_| exp(-heaviness * ln(1.0 - random.uniform()))).collect()
    }

    #[test]
    fn a_heavy_tail_is_hardly_ever_taken_for_outliers() {
        for heaviness in [0.3, 0.7, 1.0] {
            let is_found = |seed| isolated(&pareto(seed, 400, heaviness)).unwrap().is_some();
            assert!((0..300).filter(|&seed| is_found(seed)).count() <= 3, "{heaviness}");
        }
    }

    #[test]
    fn several_outliers_of_unlike_sizes_are_found_together() {
        let mut sizes = pareto(1, 400, 0.2);
        (sizes[7], sizes[30], sizes[399]) = (999.0, 1e9, 999.0);
        assert_eq!(isolated(&sizes).unwrap().unwrap().0, [7, 30, 399]);
    }

    #[test]
    fn rare_events_among_zeros_and_a_large_group_are_no_outliers() {
        let sizes = |every: usize, usual: f64| -> Vec<f64> {
            (0..400).map(|row| if row % every == 0 { 5000.0 } else { usual }).collect()
        };
        assert!(isolated(&sizes(200, 0.0)).unwrap().is_none());
        assert!(isolated(&sizes(20, 1.0)).unwrap().is_none());
    }
}
