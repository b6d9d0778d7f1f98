//! Refuses a job that cannot fit before it has taken any of the memory.

use crate::error::{Error, ErrorCode, Result};

/// Every solver keeps at least a score and its derivatives for each row and class.
const BYTES_PER_SCORE: u64 = 16;
/// All that pointers reach: in WebAssembly, 4 GiB.
pub const ADDRESSABLE: u64 = usize::MAX as u64;

pub fn check_scores(rows: usize, scores: usize, available: u64) -> Result<()> {
    let most_rows = available / (BYTES_PER_SCORE * scores as u64);
    if rows as u64 <= most_rows {
        return Ok(());
    }
    let message = format!(
        "Training keeps a score for each of {scores} classes in each of {rows} rows, which does \
         not fit in memory (WebAssembly has at most 4 GiB). Use far fewer than {most_rows} rows, \
         or merge classes."
    );
    Err(Error::new(ErrorCode::OutOfMemory, message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_that_cannot_fit_are_refused_with_the_rows_that_could() {
        let check = |rows| check_scores(rows, 1000, 1 << 32);
        assert!(check(268_435).is_ok());
        assert!(check(300_000).unwrap_err().to_string().contains("fewer than 268435 rows"));
    }
}
