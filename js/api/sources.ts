// Tells the kinds of source apart, and turns each into chunks for the worker.

import { arrowBatches, isArrowTable } from "../cells/arrow.js";
import type { Batch } from "../cells/batch.js";
import { columnBatches, isColumns, rowBatches } from "../cells/objects.js";
import type { Input } from "../engine/call.js";
import { invalidSource } from "../errors.js";
import type { DataFormat, DenseMatrix, SparseMatrix } from "../types.js";
import { asBytes, classOf, isBlob, unread } from "../values.js";
import type { Manifest } from "../worker/reading.js";
import { decoded } from "./decoding.js";
import { isMatrix, matrixArrays } from "./matrix.js";
import {
  CHUNK_BYTES,
  copies,
  isStream,
  type Pieces,
  repeatable,
  streamed,
  streamOf,
  substrings,
} from "./streams.js";

export interface Feed {
  manifest: Manifest;
  input: Input;
}

interface FeedOptions {
  /** As the user gave it. */
  sheet?: unknown;
  /** Whether the feed will be sent twice. */
  isRepeated?: boolean;
}

export function feedOf(source: unknown, options: FeedOptions): Feed {
  if (Array.isArray(source)) return batchFeed("rows", () => rowBatches(source));
  if (isArrowTable(source)) return batchFeed("arrow", () => arrowBatches(source));
  if (isMatrix(source)) return matrixFeed(source);
  if (isColumns(source)) return batchFeed("columns", () => columnBatches(source));
  return fileFeed(source, options);
}

function batchFeed(format: DataFormat, batches: () => Iterable<Batch>): Feed {
  return {
    manifest: { kind: "batches" },
    *input() {
      yield { columns: [], rows: 0, about: { format } };
      yield* batches();
    },
  };
}

function matrixFeed(source: DenseMatrix | SparseMatrix): Feed {
  const { cols, arrays } = matrixArrays(source);
  return {
    manifest: {
      kind: "matrix",
      cols,
      arrays: arrays.map(({ name, bytes }) => [name, bytes.length]),
    },
    *input(spare) {
      for (const { bytes, unit } of arrays) {
        yield* copies(bytes, spare, unit * Math.max(1, Math.floor(CHUNK_BYTES / unit)));
      }
    },
  };
}

const PATH_OR_URL =
  /^([a-z][\w+.-]*:\/\/|blob:|data:|[a-z]:\\|\.{0,2}\/|~\/)|\.[a-z]\w{1,7}$|^[\w./\\-]+$/i;

function fileFeed(source: unknown, options: FeedOptions): Feed {
  const oneLine = typeof source === "string" && source.length < 4096 && !/[\r\n|]/.test(source);
  if (classOf(source) === "URL" || (oneLine && PATH_OR_URL.test(source))) {
    throw invalidSource(
      `"${source}" looks like a path or URL, but tabfit takes a file's contents. Pass \`await fetch(url)\`, a File, or in Node \`createReadStream(path)\`.`,
    );
  }
  if (typeof source === "string") {
    return { manifest: { kind: "file", decoded: true }, input: () => substrings(source) };
  }
  const file = (pieces: Pieces, whole?: Blob | Uint8Array): Feed => ({
    manifest: { kind: "file", total: isBlob(whole) ? whole.size : whole?.length, decoded: false },
    input: (spare, ended) => decoded(pieces(spare, ended), whole, options.sheet, ended),
  });
  const bytes = asBytes(source);
  if (bytes) return file((spare) => copies(bytes, spare), bytes);
  if (isBlob(source)) return file((...how) => streamed(streamOf(source), ...how), source);
  if (classOf(source) === "Response")
    return fileFeed(unread(source as Response).body ?? "", options);
  if (isStream(source)) {
    const pieces: Pieces = (...how) => streamed(source, ...how);
    return file(options.isRepeated ? repeatable(pieces) : pieces);
  }
  const hints: Record<string, string> = {
    Object: "Put a single row in an array, or give every column an array.",
    Promise: "Await it first.",
    FileList: "Pass one of its files.",
  };
  throw invalidSource(
    `A value of type ${classOf(source)} is not data. ${hints[classOf(source)] ?? "Pass a file's contents, an array of row objects, an object of columns, an Arrow table, { dense, cols } or { csr, cols }."}`,
  );
}

/** Whether a feed can be read only once, and may keep its reader waiting. */
export function isStreamed({ manifest }: Feed): boolean {
  return manifest.kind === "file" && manifest.total === undefined && !manifest.decoded;
}
