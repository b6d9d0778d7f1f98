// The tables and models that the caller's thread refers to by id.

import type { Id } from "../protocol.js";
import { type ModelHandle, rust, type TableHandle } from "./bindings.js";

/** A model is parsed when a call first needs it, so that the call can report what goes wrong. */
const kept = new Map<Id, TableHandle | ModelHandle | Uint8Array>();

export function keep(id: Id, value: TableHandle | ModelHandle | Uint8Array): void {
  kept.set(id, value);
}

export function release(id: Id): void {
  const value = kept.get(id);
  if (!(value instanceof Uint8Array)) value?.free();
  kept.delete(id);
}

export function tableAt(id: Id): TableHandle {
  return kept.get(id) as TableHandle;
}

export function modelAt(id: Id): ModelHandle {
  const value = kept.get(id);
  if (value instanceof Uint8Array) kept.set(id, new rust.ModelHandle(value));
  return kept.get(id) as ModelHandle;
}
