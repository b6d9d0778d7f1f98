//! A model's intervals in format 2. The header has only their number of rows.

use super::arrays::{Reader, Writer};
use super::damage::damaged;
use super::forest;
use crate::error::Result;
use crate::model::{Bounds, Curve, Forest, Intervals, Scorer, Term};

pub fn write(intervals: &Intervals, arrays: &mut Writer) -> Result<u32> {
    let Intervals { rows, range, curve, trees, cuts, quantiles } = intervals;
    arrays.put("intervals/range", &[range.low.max(f64::MIN), range.high.min(f64::MAX)])?;
    arrays.put("intervals/curve", curve.0.as_flattened())?;
    arrays.put("intervals/cuts", cuts)?;
    arrays.put("intervals/quantiles", quantiles)?;
    forest::write(&Forest::new(trees.trees().to_vec()), "intervals/trees", arrays)?;
    Ok(*rows)
}

pub fn read(rows: u32, arrays: &mut Reader) -> Result<Intervals> {
    let [low, high] = arrays.doubles("intervals/range")?[..] else {
        return Err(damaged("its intervals have no range"));
    };
    let terms = vec![Term::Forest(forest::read("intervals/trees", arrays)?)];
    Ok(Intervals {
        rows,
        range: Bounds { low, high },
        curve: Curve(arrays.doubles("intervals/curve")?.as_chunks().0.to_vec()),
        trees: Scorer { base: vec![0.0], terms },
        cuts: arrays.doubles("intervals/cuts")?,
        quantiles: arrays.doubles("intervals/quantiles")?,
    })
}
