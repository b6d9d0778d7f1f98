//! A few labels or weights that lie far from all the others, as a slip or a code like 999999 does.
//!
//! In a tail that falls as a power, the logarithm of the ratio of the two largest values is
//! exponentially distributed. Its mean is Hill's estimate (1975, "A simple general approach to
//! inference about the tail of a distribution"): the mean of ln(x / threshold) over the values above
//! a threshold. So a heavy tail explains a wide gap, and only a gap of many such means is suspect.

use super::{about_column, class_sizes};
use crate::error::{Result, Warning, WarningCode};
use crate::loss::{BuiltinLoss, Link};
use crate::model::UsualLabels;
use crate::num::{self, exp, ln, memory};
use crate::options::Family;
use crate::train::job::Job;
use crate::train::warm_start;
use crate::wording::list;

const MOST_OUTLIERS: usize = 20;
/// The gap below the outliers is at least this ratio, and this many times Hill's estimate, which a
/// true tail gives about twice in a thousand.
const LEAST_RATIO: f64 = 5.0;
const LEAST_GAP: f64 = 7.0;
/// The tail is a tenth of the rows, within these bounds.
const SHORTEST_TAIL: usize = 10;
const LONGEST_TAIL: usize = 100;

/// A batch widens the usual labels to this many times the distance of its farthest.
const ROOM_TO_GROW: f64 = 2.0;

/// Warns of wild labels and weights. When the choice of both model and loss was left to tabfit, it
/// also leaves out the rows of such labels, and lowers such weights to the largest of the others.
pub fn tame(job: &mut Job<'_>, loss: &BuiltinLoss) -> Result<()> {
    // On the same rows, a run does what the one before it did.
    let resumed = job.init.filter(|_| warm_start::resumes(job));
    let mends = job.options.algorithm().family() == Family::Auto
        && !job.names_loss
        && resumed.is_none_or(|init| init.options().loss.is_none());
    let count = job.warnings.len();
    weights(job, mends)?;
    let follows_outliers = loss.is_smooth() && loss.straight_beyond().is_none();
    if job.classes.is_empty() && follows_outliers {
        labels(job, mends && loss.link() == Link::Identity)?;
    }
    if mends && job.warnings.len() > count && (job.init.is_none() || resumed.is_some()) {
        // Options that name the loss would not repeat this run.
        job.options.loss = None;
    }
    Ok(())
}

fn labels(job: &mut Job<'_>, mends: bool) -> Result<()> {
    let targets = &job.labelled.targets;
    // A batch may be too small to have a tail, so the earlier rows judge it.
    let init = job.init.filter(|_| warm_start::remembered(job) > 0.0);
    let earlier = init.and_then(|init| init.record.seen_rows.as_ref()?.usual_labels);
    let median = || targets.median(|row| targets.residual(row));
    let centre = earlier.map_or_else(median, |usual| Ok(usual.centre))?;
    let distance =
        |row| if targets.weight(row) > 0.0 { (targets.residual(row) - centre).abs() } else { 0.0 };
    let distances = memory::collect((0..targets.rows()).map(distance))?;
    let (wild, reach) = match earlier {
        Some(usual) => (few_beyond(&distances, usual.reach), Some(usual.reach)),
        None => {
            let tail = Tail::of(&distances)?;
            let wild = tail.isolated().map_or_else(Vec::new, |next| few_beyond(&distances, next));
            let reach = tail.reach(wild.len());
            (wild, reach)
        }
    };
    // Rows that come one by one must be able to show that the labels have moved.
    let limit = reach.filter(|_| mends && wild.len() == targets.rows_with_weight());
    let learned = (0..distances.len()).filter(|at| !(mends && wild.contains(at)));
    let farthest = learned.map(|at| distances[at]).fold(limit.unwrap_or(0.0), f64::max);
    job.usual_labels =
        reach.map(|reach| UsualLabels { centre, reach: reach.max(ROOM_TO_GROW * farthest) });
    if wild.is_empty() {
        return Ok(());
    }

    let remedy = match (mends, limit) {
        (false, _) => "They can spoil the whole model. Correct them, or use the loss `huber`.",
        (true, Some(_)) => "They count as less extreme. To learn them in full, name a `loss`.",
        (true, None) => {
            "Such rows are left out of training and of its scores. To learn from them, name a `loss`."
        }
    };
    let found = located(job, &wild, &targets.labels);
    let message = format!("These labels lie far from all the others: {found}. {remedy}");
    let warning = Warning::new(WarningCode::Outliers, message).settled_by("loss");
    job.warnings.push(about_column(warning, &job.roles.target));
    if let Some(limit) = limit {
        let targets = &mut job.labelled.targets;
        for at in wild {
            let residual = targets.residual(at).clamp(centre - limit, centre + limit);
            targets.labels[at] = targets.offset(at) + residual;
        }
    } else if mends {
        let mut kept = memory::collect(0..distances.len() as u32)?;
        kept.retain(|&at| !wild.contains(&(at as usize)));
        job.keep(&kept)?;
    }
    Ok(())
}

fn weights(job: &mut Job<'_>, mends: bool) -> Result<()> {
    let targets = &job.labelled.targets;
    let Some(weights) = &targets.weights else { return Ok(()) };
    let Some(next) = Tail::of(weights)?.isolated() else { return Ok(()) };
    let wild = few_beyond(weights, next);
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

/// The most outliers that so many rows can have.
fn few_of(rows: usize) -> usize {
    MOST_OUTLIERS.min(rows.isqrt().div_ceil(4))
}

/// The positions of the sizes above `limit`, unless they are too many to be outliers.
fn few_beyond(sizes: &[f64], limit: f64) -> Vec<usize> {
    let beyond: Vec<usize> = (0..sizes.len()).filter(|&at| sizes[at] > limit).collect();
    if beyond.len() <= few_of(sizes.len()) { beyond } else { Vec::new() }
}

/// The largest of some sizes, falling, and without zeros.
struct Tail {
    top: Vec<f64>,
    /// How many of them may be outliers, and how many after those show how heavy the tail is.
    most: usize,
    length: usize,
    /// The sum of the squares of all sizes.
    squares: f64,
}

fn squares(sizes: &[f64]) -> f64 {
    sizes.iter().map(|size| size * size).sum()
}

impl Tail {
    fn of(sizes: &[f64]) -> Result<Self> {
        let (most, length) =
            (few_of(sizes.len()), (sizes.len() / 10).clamp(SHORTEST_TAIL, LONGEST_TAIL));
        let mut top = memory::collect(sizes.iter().copied())?;
        if top.len() > most + length {
            top.select_nth_unstable_by(most + length, |a, b| b.total_cmp(a));
            top.truncate(most + length);
        }
        top.retain(|&size| size > 0.0);
        num::sort(&mut top);
        top.reverse();
        Ok(Self { top, most, length, squares: squares(sizes) })
    }

    /// The size from which one stands apart from all but the first `count`, if those are enough to tell.
    fn apart_from(&self, count: usize) -> Option<f64> {
        let rest = &self.top[count.min(self.top.len())..self.top.len().min(count + self.length)];
        let threshold = rest.last().filter(|_| rest.len() >= SHORTEST_TAIL)?;
        let logs = rest.iter().map(|size| ln(size / threshold));
        let hill = logs.sum::<f64>() / (rest.len() - 1) as f64;
        Some(rest[0] * LEAST_RATIO.max(exp(LEAST_GAP * hill)))
    }

    /// The size that comes after the few which stand apart and outweigh all others, if there are such.
    fn isolated(&self) -> Option<f64> {
        let stand_apart = |&count: &usize| {
            self.apart_from(count).is_some_and(|least| self.top[count - 1] >= least)
                && 2.0 * squares(&self.top[..count]) > self.squares
        };
        (1..=self.most).rev().find(stand_apart).map(|count| self.top[count])
    }

    /// The size from which one more would be isolated, once the first `count` are left out.
    fn reach(&self, count: usize) -> Option<f64> {
        // Beside a wild size, the others' squares are lost in rounding.
        let outweighs = if count == 0 { self.squares.sqrt() } else { 0.0 };
        Some(self.apart_from(count)?.max(outweighs)).filter(|&reach| reach < 1e200)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::num::Random;

    fn isolated(sizes: &[f64]) -> Option<Vec<usize>> {
        Some(few_beyond(sizes, Tail::of(sizes).unwrap().isolated()?))
    }

    /// Pareto sizes with this mean of the logarithm. At 0.7 they have no variance.
    fn pareto(seed: u64, count: usize, heaviness: f64) -> Vec<f64> {
        let mut random = Random::new(seed, 0);
        (0..count).map(|_| exp(-heaviness * ln(1.0 - random.uniform()))).collect()
    }

    #[test]
    fn a_heavy_tail_is_hardly_ever_taken_for_outliers() {
        for heaviness in [0.3, 0.7, 1.0] {
            let is_found = |seed| isolated(&pareto(seed, 400, heaviness)).is_some();
            assert!((0..300).filter(|&seed| is_found(seed)).count() <= 3, "{heaviness}");
        }
    }

    #[test]
    fn several_outliers_of_unlike_sizes_are_found_together() {
        let mut sizes = pareto(1, 400, 0.2);
        (sizes[7], sizes[30], sizes[399]) = (999.0, 1e9, 999.0);
        assert_eq!(isolated(&sizes).unwrap(), [7, 30, 399]);
    }

    #[test]
    fn rare_events_among_zeros_and_a_large_group_are_no_outliers() {
        let sizes = |every: usize, usual: f64| -> Vec<f64> {
            (0..400).map(|row| if row % every == 0 { 5000.0 } else { usual }).collect()
        };
        assert!(isolated(&sizes(200, 0.0)).is_none());
        assert!(isolated(&sizes(20, 1.0)).is_none());
    }
}
