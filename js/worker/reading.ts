// Feeds each kind of input to its Rust builder.

import type { ReadProgress } from "../types.js";
import { type ReadSetup, rust, type TableHandle } from "./bindings.js";
import type { Call } from "./call.js";
import { utf8 } from "./text.js";

type FileManifest = { kind: "file"; total?: number | undefined; decoded: boolean };
type MatrixManifest = { kind: "matrix"; cols: number; arrays: [name: string, bytes: number][] };

/** What a call's chunks are. `decoded` marks a string, to which `encoding` does not apply. */
export type Manifest = FileManifest | MatrixManifest | { kind: "rows" };

type Bytes = Uint8Array<ArrayBuffer>;

/** The most text that Rust is given in one turn. */
const PIECE = 1 << 20;
/** How much of a file shows whether all of it fits in memory. */
const SAMPLE = 64 << 20;

/** Hands a file to `take` as UTF-8, with the number of the file's own bytes so far. */
export async function eachPiece(
  call: Call,
  { decoded }: FileManifest,
  setup: ReadSetup,
  take: (text: Bytes, bytes: number) => void,
): Promise<void> {
  let bytes = 0;
  async function* counted() {
    for await (const chunk of call.chunks<Bytes>()) {
      bytes += chunk.length;
      yield chunk;
    }
  }
  for await (const text of utf8(call, counted(), decoded ? undefined : setup.encoding())) {
    for (let start = 0; start < text.length; start += PIECE) {
      await call.pause();
      take(text.subarray(start, start + PIECE), bytes);
    }
  }
}

async function readFile(
  call: Call,
  manifest: FileManifest,
  setup: ReadSetup,
): Promise<TableHandle> {
  const reader = call.own(new rust.FileReader(setup));
  const progress: ReadProgress = {
    bytes: 0,
    rows: 0,
    ...(manifest.total && { total: manifest.total }),
  };
  await eachPiece(call, manifest, setup, (text, bytes) => {
    call.report({ ...progress, bytes, rows: reader.push(text) });
    if (manifest.total && progress.bytes < SAMPLE && bytes >= SAMPLE) {
      reader.checkFit(bytes / manifest.total);
    }
    progress.bytes = bytes;
  });
  const table = await call.finish<TableHandle>(call.disown(reader).finish());
  call.report({ ...progress, bytes: manifest.total ?? progress.bytes, rows: table.rows() });
  return table;
}

async function readRows(call: Call, setup: ReadSetup): Promise<TableHandle> {
  const reader = call.own(new rust.RowReader(setup));
  const columns = new Map<string, number>();
  let rows = 0;
  for await (const chunk of call.chunks<Record<string, unknown>[]>()) {
    await call.pause();
    for (const row of chunk) {
      for (const name of Object.keys(row)) {
        if (!columns.has(name)) columns.set(name, reader.column(name));
        reader.cell(columns.get(name) as number, row[name]);
      }
      reader.endRow();
    }
    rows += chunk.length;
    call.report({ bytes: 0, rows } satisfies ReadProgress);
  }
  return call.finish(call.disown(reader).finish());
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

export function readTable(call: Call, manifest: Manifest, setup: ReadSetup): Promise<TableHandle> {
  if (manifest.kind === "file") return readFile(call, manifest, setup);
  return manifest.kind === "rows" ? readRows(call, setup) : readMatrix(call, manifest, setup);
}
