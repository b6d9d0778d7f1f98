// The messages between the caller's thread and the workers.

import type { Batch } from "./cells/batch.js";
import type { Failure } from "./errors.js";

export type Build = "threads" | "single";

/** Names a call, a table or a model. The caller's thread gives them out. */
export type Id = number;

/** A piece of a call's input: bytes, text or typed cells. */
export type Chunk = Uint8Array<ArrayBuffer> | string | Batch;

/** What moves with a chunk, and is not copied. */
export function buffersOf(chunk: Chunk): ArrayBuffer[] {
  if (typeof chunk === "string") return [];
  if (ArrayBuffer.isView(chunk)) return [chunk.buffer];
  // Small ones are sooner copied.
  const large = chunk.columns.filter(({ values }) => values.length > 1000);
  return large.flatMap(({ kinds, values }) => [kinds.buffer, values.buffer]);
}

/** What a pool thread needs to run beside the coordinator. */
export interface Shared {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
}

/** The steps of starting. Each is answered by `ready`, or by `failed`. */
export type StartupStep =
  | { type: "greet"; buildId: string; lock?: string }
  | { type: "openProbe"; memory: WebAssembly.Memory }
  | { type: "probe" }
  | { type: "load"; build: Build; embedded: string }
  | { type: "help"; shared: Shared }
  | { type: "startPool"; threads: number };

export type Command =
  | { type: "call"; id: Id; name: string; args: unknown }
  /** Without a chunk, the input has ended. */
  | { type: "input"; id: Id; chunk?: Chunk }
  | { type: "cancel" | "stop" | "release"; id: Id }
  | { type: "model"; id: Id; bytes: Uint8Array };

export interface Ready {
  type: "ready";
  locked?: boolean;
  seesGrowth?: boolean;
  shared?: Shared;
}

/** What a worker says about one call. */
export type Reply =
  | { type: "result"; id: Id; value: unknown }
  | { type: "refused"; id: Id; failure: Failure }
  | { type: "progress"; id: Id; events: unknown[] }
  /** A chunk has been used. Its buffer comes back to be filled again, so that none pile up. */
  | { type: "spent"; id: Id; buffer?: ArrayBuffer };

export type FromWorker = Ready | Reply | { type: "failed"; failure: Failure };
