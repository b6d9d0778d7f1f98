//! Which cells are looked at, and how many it takes to count.

use crate::error::Result;
use crate::read::cells::Cells;

/// About how many of a long column's cells are looked at one by one.
const SAMPLE: usize = 4096;
/// So many of each form's first cells are looked at too, up to `SAMPLE / 16` in all.
const OF_A_FORM: u8 = 8;

/// Whether `few` cells are too few to speak for a column beside these `others`.
pub fn is_outweighed(few: usize, others: usize) -> bool {
    few * 50 <= others
}

/// The rows of some of the `filled` cells whose forms are `wanted`, or of all if they are few.
pub async fn sample(cells: &Cells, wanted: &[bool], filled: usize) -> Result<Vec<usize>> {
    let widest_gap = (2 * filled.div_ceil(SAMPLE)).max(2) - 1;
    let (mut rows, mut gap, mut spare) = (Vec::new(), 0, SAMPLE / 16);
    let mut met = vec![0; cells.form_count()];
    cells
        .scan(|chunk| {
            for (row, (form, digits)) in (chunk.first_row..).zip(chunk.cells()) {
                if !wanted[form as usize] {
                    continue;
                }
                if gap == 0 {
                    rows.push(row);
                    // Uneven gaps cannot fall in step with a cycle in the rows.
                    gap =
                        ((rows.len() as u32).wrapping_mul(0x9e37_79b9) >> 8) as usize % widest_gap;
                    continue;
                }
                gap -= 1;
                if spare > 0 && digits > 0 && met[form as usize] < OF_A_FORM {
                    rows.push(row);
                    met[form as usize] += 1;
                    spare -= 1;
                }
            }
            Ok(())
        })
        .await?;
    Ok(rows)
}
