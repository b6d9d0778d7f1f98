// The wasm instance of this worker.

import type { Failure } from "../errors.js";
import { reasonOf } from "../errors.js";
import * as single from "../generated/single/bindings.js";
import * as threads from "../generated/threads/bindings.js";
import type { Build, Shared } from "../protocol.js";

export type {
  Coroutine,
  CsvWriter,
  ModelHandle,
  ReadSetup,
  TableHandle,
  TrainSetup,
} from "../generated/threads/bindings.js";

/** The two builds export the same things. */
export let rust: typeof threads;
export let memory: WebAssembly.Memory;

export function instantiate(build: Build, from: Pick<Shared, "module"> & Partial<Shared>) {
  const bindings = build === "threads" ? threads : (single as unknown as typeof threads);
  ({ memory } = bindings.initSync(from));
  rust = bindings;
}

/** What to tell the user of a panic or trap. The instance is not used again. */
export function crashFailure(thrown: unknown): Failure {
  const after = "Models are unharmed, and the next call starts a new engine.";
  if (rust?.ranOutOfMemory() || /allocation failed/i.test(reasonOf(thrown))) {
    const message = `tabfit ran out of memory (WebAssembly has at most 4 GiB). Use fewer rows or columns. ${after}`;
    return { code: "outOfMemory", message };
  }
  const message = `tabfit's engine crashed, which is a fault in tabfit: ${reasonOf(thrown)}. ${after}`;
  return { code: "crashed", message };
}
