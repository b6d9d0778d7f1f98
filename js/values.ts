import { TabfitError } from "./errors.js";
import type { Label, SavedModel } from "./types.js";

/** A value's built-in class. Unlike `instanceof`, this also knows values from other frames. */
export function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

export function isBlob(value: unknown): value is Blob {
  return ["Blob", "File"].includes(classOf(value));
}

/** A view of the bytes, if the value is bytes. */
export function asBytes(value: unknown): Uint8Array | undefined {
  if (classOf(value) === "Uint8Array") return value as Uint8Array;
  return classOf(value).endsWith("ArrayBuffer") ? new Uint8Array(value as ArrayBuffer) : undefined;
}

/** A copy of a saved model's bytes. */
export async function savedBytes(saved: SavedModel): Promise<Uint8Array<ArrayBuffer>> {
  if (isBlob(saved)) return new Uint8Array(await saved.arrayBuffer());
  const bytes = asBytes(saved);
  if (bytes) return new Uint8Array(bytes);
  const message = `A saved model is the bytes that \`save\` gave, as a Uint8Array, ArrayBuffer or Blob, but this is of type ${classOf(saved)}.`;
  throw new TabfitError({ code: "invalidSource", message });
}

/** Rust predicts a class as its position. */
export function toLabels(values: Float64Array, classes?: Label[]): Float64Array | Label[] {
  if (!classes) return values;
  const labels = new Array<Label>(values.length);
  for (let row = 0; row < values.length; row++)
    labels[row] = classes[values[row] as number] as Label;
  return labels;
}

export function rowAt(rows: readonly unknown[], index: number): Record<string, unknown> {
  const row = rows[index];
  if (typeof row === "object" && row !== null && !(Symbol.iterator in row)) {
    return row as Record<string, unknown>;
  }
  const message = `Each row must be an object, such as { age: 41 }, but the one at index ${index} is of type ${classOf(row)}.`;
  throw new TabfitError({ code: "invalidSource", message });
}
