//! The columns to learn from: every run is warned of useless ones, and `auto` leaves them out.

use super::columns::screen;
use crate::error::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::export;
use crate::options::Algorithm;
use crate::train::job::Job;
use crate::wording::quoted_list;

/// Warns of useless columns. Under `auto`, it also takes them and any that rule out the wanted
/// export from the job's features. Returns the positions of the identifiers.
pub async fn choose_columns(job: &mut Job<'_>) -> Result<Vec<usize>> {
    let (chooses, warnings) = (job.options.algorithm() == Algorithm::Auto, &mut job.warnings);
    let table = &*job.table;
    let spec = |column: &usize| &table.columns()[*column].spec;
    let mut left_out = Vec::new();
    if let Some(format) = job.options.exportable.filter(|_| chooses) {
        let features = &mut job.indices.features;
        left_out.extend(features.extract_if(.., |column| !export::can_express(spec(column).kind)));
        export::check_job(format, table, &job.roles)?;
        let columns: Vec<String> = left_out.iter().map(|at| spec(at).name.clone()).collect();
        let listed = quoted_list(columns.iter().map(String::as_str));
        if !columns.is_empty() && features.is_empty() {
            let message = format!(
                "`{format}` cannot express dates or free text, and there is no other column than \
                 {listed}. Leave out `exportable`, and score the model with tabfit/predict."
            );
            return Err(Error::new(ErrorCode::NotExportable, message).settled_by("exportable"));
        }
        if !columns.is_empty() {
            let message =
                format!("`{format}` cannot express dates or free text. Left out: {listed}.");
            let warning = Warning::new(WarningCode::ColumnNotExportable, message);
            warnings.push(Warning { columns, ..warning.settled_by("exportable") });
        }
    }
    // Whoever names the features has made the choice.
    let screening = screen(table, &job.indices, chooses && job.options.features.is_none()).await;
    job.indices.features.retain(|column| screening.left_out.binary_search(column).is_err());
    warnings.extend(screening.warnings);
    left_out.extend(screening.left_out);
    left_out.sort_unstable();
    job.left_out = left_out.iter().map(|column| spec(column).name.clone()).collect();
    Ok(screening.identifiers)
}
