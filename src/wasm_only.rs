//! What only the trainer's bindings call. Naming it here lets the other builds look for dead code
//! in all the rest, and the build with the bindings still finds any of these that they stop using.

use crate::model::{Coefficients, Model, Record};
use crate::read::{self, DenseBuilder, Reader, RowsBuilder, Sheet, TypedCells};
use crate::table::{ColumnInfo, ColumnSummary, Frequent, Histogram, Table};
use crate::write::Annotator;
use crate::{limits, options, train};

#[expect(dead_code, reason = "it only names them")]
fn entry_points(_: (ColumnInfo, ColumnSummary, Frequent, Histogram, TypedCells)) {
    let _ = (limits::MAX_GZIP_EXPANSION, limits::GZIP_FREE_BYTES);
    let _ = options::unknown_option;
    let _ = (Reader::rows, Reader::check_fit, DenseBuilder::<f32>::new, read::from_csr);
    let _ = (RowsBuilder::new, RowsBuilder::typed_column);
    let _ = (RowsBuilder::end_rows, RowsBuilder::finish);
    let _ = (Sheet::push, Sheet::read);
    let _ = (Table::format, Table::column_info, Table::preview, Table::summary);
    let _ = (Model::annotator, Annotator::push, Annotator::push_rows, Annotator::finish);
    let _ = (Coefficients::keep_largest, Record::warnings_as_written, train::task);
}
