// Row objects, and an object of columns, as batches.

import { invalidFile } from "../errors.js";
import { isRecord, rowAt } from "../values.js";
import { BATCH_CELLS, type Batch, BatchBuilder } from "./batch.js";

/** Takes rows one by one, and gives a batch whenever one is full. */
export class RowPacker {
  readonly #builder = new BatchBuilder();
  #rows = 0;
  #cells = 0;

  add(row: Record<string, unknown>): Batch | undefined {
    for (const name of Object.keys(row)) {
      const value = row[name];
      this.#builder.field(name).set(this.#rows, value);
      this.#cells += typeof value === "object" && isRecord(value) ? Object.keys(value).length : 1;
    }
    this.#rows++;
    return ++this.#cells < BATCH_CELLS ? undefined : this.take();
  }

  take(): Batch {
    const rows = this.#rows;
    this.#rows = this.#cells = 0;
    return { columns: this.#builder.take(rows), rows };
  }
}

export function* rowBatches(rows: readonly unknown[]): Generator<Batch> {
  const packer = new RowPacker();
  for (let index = 0; index < rows.length; index++) {
    const full = packer.add(rowAt(rows, index));
    if (full) yield full;
  }
  yield packer.take();
}

export type Columns = Record<string, ArrayLike<unknown>>;

function isArrayLike(value: unknown): value is ArrayLike<unknown> {
  return typeof value === "object" && Number.isInteger((value as ArrayLike<unknown>)?.length);
}

export function isColumns(source: unknown): source is Columns {
  const columns = isRecord(source) ? Object.values(source) : [];
  return columns.length > 0 && columns.every(isArrayLike);
}

/** The rows of a batch of this many columns. Few rows would be slow to take, whatever the width. */
export function rowsPerBatch(columns: number): number {
  return Math.max(64, Math.ceil(BATCH_CELLS / columns));
}

export function* columnBatches(source: Columns): Generator<Batch> {
  const columns = Object.entries(source);
  const [firstName, { length }] = columns[0] as [string, ArrayLike<unknown>];
  for (const [column, values] of columns) {
    if (values.length === length) continue;
    const message = `Column "${column}" has ${values.length} values, but "${firstName}" has ${length}. Give every column one value for each row, with null where it is missing.`;
    throw { ...invalidFile(message), column };
  }
  const builder = new BatchBuilder();
  for (let start = 0; start < length; start += builder.expectedRows) {
    const rows = Math.min(rowsPerBatch(columns.length), length - start);
    builder.expectedRows = rows;
    for (const [name, values] of columns) {
      const field = builder.field(name);
      for (let row = 0; row < rows; row++) field.set(row, values[start + row]);
    }
    yield { columns: builder.take(rows), rows };
  }
}
