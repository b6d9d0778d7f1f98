// Feeds each kind of input to its Rust builder.

import type { About, Batch } from "../cells/batch.js";
import type { Failure } from "../errors.js";
import type { ReadProgress } from "../types.js";
import { type ReadSetup, rust, type TableHandle } from "./bindings.js";
import type { Call } from "./call.js";
import { contentsOf, giveColumns } from "./contents.js";

type FileManifest = { kind: "file"; total?: number | undefined; decoded: boolean };
type MatrixManifest = { kind: "matrix"; cols: number; arrays: [name: string, bytes: number][] };

/** What a call's chunks are. `decoded` marks a string, to which `encoding` does not apply. */
export type Manifest = FileManifest | MatrixManifest | { kind: "batches" };

type Bytes = Uint8Array<ArrayBuffer>;

/** How much of a file shows whether all of it fits in memory. */
const SAMPLE = 64 << 20;

/** `progress` is kept up to date by the caller, but for its rows. */
async function readText(
  call: Call,
  text: AsyncIterable<Bytes>,
  setup: ReadSetup,
  progress: ReadProgress,
): Promise<TableHandle> {
  refuseSheet(setup);
  const reader = call.own(new rust.FileReader(setup));
  let fits = false;
  for await (const piece of text) {
    call.report({ ...progress, rows: reader.push(piece) });
    if (fits || !progress.total || progress.bytes < SAMPLE) continue;
    reader.checkFit(progress.bytes / progress.total);
    fits = true;
  }
  return call.finish(call.disown(reader).finish());
}

async function readBatches(
  call: Call,
  batches: AsyncIterable<Batch>,
  setup: ReadSetup,
  progress: ReadProgress,
) {
  const start = (isSheet = false) =>
    call.own(isSheet ? new rust.SheetReader(setup) : new rust.RowReader(setup));
  let reader: ReturnType<typeof start> | undefined;
  let about: About | undefined;
  let rows = 0;
  for await (const batch of batches) {
    about ??= batch.about;
    if (!about?.sheets) refuseSheet(setup);
    if (batch.columns.length + batch.rows === 0) continue;
    reader ??= start(batch.isSheet);
    giveColumns(batch, reader);
    reader.endRows(batch.rows);
    rows += batch.rows;
    call.report({ ...progress, rows });
  }
  reader ??= start(about?.sheets !== undefined);
  return { table: await call.finish<TableHandle>(call.disown(reader).finish()), about };
}

function refuseSheet(setup: ReadSetup): void {
  if (!setup.namesSheet()) return;
  const message = "`sheet` is for workbooks, and this data is not one. Leave it out.";
  throw { code: "unusedOption", message, option: "sheet" } satisfies Failure;
}

async function readMatrix(
  call: Call,
  { cols, arrays }: MatrixManifest,
  setup: ReadSetup,
): Promise<TableHandle> {
  setup.refuseForMatrix();
  const reader = call.own(new rust.MatrixReader(cols));
  for (const [name, bytes] of arrays) reader.expect(name, bytes);
  for await (const chunk of call.chunks<Bytes>()) {
    await call.pause();
    reader.push(chunk);
  }
  return call.finish(call.disown(reader).finish());
}

export async function readTable(
  call: Call,
  manifest: Manifest,
  setup: ReadSetup,
): Promise<{ table: TableHandle; about?: About | undefined }> {
  if (manifest.kind === "matrix") return { table: await readMatrix(call, manifest, setup) };
  const { total, decoded = false } = manifest.kind === "file" ? manifest : {};
  const progress: ReadProgress = { bytes: 0, rows: 0, ...(total && { total }) };
  const contents = await contentsOf(call, setup, decoded, (bytes) => {
    progress.bytes = bytes;
  });
  const read =
    "text" in contents
      ? { table: await readText(call, contents.text, setup, progress) }
      : await readBatches(call, contents.batches, setup, progress);
  call.report({ ...progress, bytes: total ?? progress.bytes, rows: read.table.rows() });
  return read;
}
