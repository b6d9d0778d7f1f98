//! Vowpal Wabbit text, hashed as VW hashes it:
//! `[label [weight [initial]]] [tag]|namespace[:scale] feature[:value] ... |...`

mod features;
mod hash;
mod header;
mod notes;
mod sniff;

pub use hash::namespace_hash;
pub use sniff::is_vw;

use notes::{Findings, Notes};

use super::lines::Batch;
use super::sparse::line::{Fault, Line};
use super::sparse::{Head, Rows, SparseReader, Syntax};
use crate::error::Result;
use crate::options::{Format, ReadOptions};
use crate::table::{Body, HashedRows, Table};

#[derive(Default)]
pub struct Vw(Findings);

impl Syntax for Vw {
    const FORMAT: Format = Format::Vw;
    const NAME: &str = "Vowpal Wabbit";
    type Notes = Notes;

    fn read_line(&self, mut line: Line, rows: &mut Rows, notes: &mut Notes) -> Result<(), Fault> {
        if { line }.skip_spaces().is_none() {
            return Ok(());
        }
        let bar = memchr::memchr(b'|', &line.text.as_bytes()[line.at..]).map(|bar| line.at + bar);
        let header = Line { text: &line.text[..bar.unwrap_or(line.text.len())], ..line };
        let head = header::read(header, rows.heads.len(), notes)?;
        if bar.is_none() && head.label.is_nan() {
            return Err(line.fault("starts a line that has no bar. Features follow a \"|\"."));
        }
        rows.heads.push(head);
        line.at = header.text.len();
        while line.peek().is_some() {
            line.at += 1;
            line.at = features::read_namespace(line, rows, notes, &self.0.names)?;
        }
        rows.piece.row_ends.push(rows.piece.runs.len() as u32);
        Ok(())
    }

    fn take_notes(
        &mut self,
        notes: &mut Notes,
        heads: &mut [Head],
        before: usize,
        batch: &Batch,
    ) -> Result<()> {
        if let Some(fault) = self.0.mixed_labels(notes, batch) {
            return Err(fault.error(batch, Self::NAME));
        }
        self.0.take(notes, heads, before, batch)
    }
}

pub async fn finish(reader: SparseReader<Vw>, options: &ReadOptions) -> Result<Table> {
    let join = async |Vw(findings): &mut Vw, pieces| {
        let names = std::mem::take(&mut findings.names);
        let namespace_names = std::mem::take(&mut findings.namespace_names);
        HashedRows::new(pieces, names, namespace_names).await.map(Body::Hashed)
    };
    let (mut table, Vw(findings)) = reader.into_table(options, join).await?;
    if let Body::Hashed(rows) = &mut table.body {
        rows.places = table.places.clone();
    }
    table.warnings = findings.warnings();
    findings.annotate(&mut table.annotations, table.rows)?;
    Ok(table)
}
