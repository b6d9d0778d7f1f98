// The messages between the caller's thread and the worker that decodes one file.

import type { Batch } from "../cells/batch.js";
import type { Failure } from "../errors.js";

/** The formats that need a library. Each has a script of its own in this folder. */
export type DecodedFormat = "parquet" | "arrow" | "xlsx";

export type ToDecoder =
  | { type: "open"; buildId: string; size: number; sheet: unknown }
  | { type: "next" }
  | { type: "bytes"; request: number; bytes: Uint8Array<ArrayBuffer> };

export type FromDecoder =
  /** Answers `open` and `next`. Without a batch, the file has ended. */
  | { type: "batch"; batch?: Batch | undefined }
  | { type: "read"; request: number; start: number; end: number }
  | { type: "failed"; failure: Failure };
