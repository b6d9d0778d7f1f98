import { invalidSource, TabfitError } from "./errors.js";
import type { Intervals, Label, SavedModel } from "./types.js";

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

/** All of a Blob. jsdom's can be read only by its FileReader. */
export async function blobBytes(blob: Blob): Promise<Uint8Array<ArrayBuffer>> {
  if (typeof blob.arrayBuffer === "function") return new Uint8Array(await blob.arrayBuffer());
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(new Uint8Array(reader.result as ArrayBuffer));
    reader.onerror = () => reject(reader.error);
    reader.readAsArrayBuffer(blob);
  });
}

/** A Response, if it succeeded and its body can still be read. */
export function unread(response: Response): Response {
  const { ok, status, url, bodyUsed } = response;
  if (!ok)
    throw invalidSource(`The request for ${url || "the data"} failed with status ${status}.`);
  if (bodyUsed) {
    throw invalidSource("This Response has already been read. Fetch it again, or clone it first.");
  }
  return response;
}

/** A copy of a saved model's bytes. */
export async function savedBytes(saved: SavedModel): Promise<Uint8Array<ArrayBuffer>> {
  if (isBlob(saved)) return blobBytes(saved);
  if (classOf(saved) === "Response") {
    return new Uint8Array(await unread(saved as Response).arrayBuffer());
  }
  const bytes = asBytes(saved);
  if (bytes) return new Uint8Array(bytes);
  const message = `A saved model is the bytes that \`save\` gave, as a Uint8Array, ArrayBuffer, Blob or Response, but this is of type ${classOf(saved)}.`;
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

/** Rust gives each row's two bounds side by side. */
export function toIntervals(bounds: Float64Array): Intervals {
  const rows = bounds.length / 2;
  const [lower, upper] = [new Float64Array(rows), new Float64Array(rows)];
  for (let row = 0; row < rows; row++) {
    lower[row] = bounds[2 * row] as number;
    upper[row] = bounds[2 * row + 1] as number;
  }
  return { lower, upper };
}

export function rowAt(rows: readonly unknown[], index: number): Record<string, unknown> {
  const row = rows[index];
  if (typeof row === "object" && row !== null && !(Symbol.iterator in row)) {
    return row as Record<string, unknown>;
  }
  const message = `Each row must be an object, such as { age: 41 }, but the one at index ${index} is of type ${classOf(row)}.`;
  throw new TabfitError({ code: "invalidSource", message });
}

/** Whether this is an object whose properties are columns, rather than a Date, a Map or an array. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return (
    typeof value === "object" && classOf(value) === "Object" && !(Symbol.iterator in Object(value))
  );
}

export function isWords(value: unknown): value is (string | null)[] {
  return Array.isArray(value) && value.every((word) => typeof word === "string" || word === null);
}

/**
 * A row's cell, or undefined if the row lacks the column. `geo.city` may be a property of `geo`,
 * and an array of words is their text.
 */
export function cellAt(row: Record<string, unknown>, name: string): unknown {
  if (Object.hasOwn(row, name)) {
    const value = row[name] ?? null;
    return isWords(value) ? value.join(" ") : value;
  }
  for (let dot = name.indexOf("."); dot >= 0; dot = name.indexOf(".", dot + 1)) {
    if (!Object.hasOwn(row, name.slice(0, dot))) continue;
    const parent = row[name.slice(0, dot)] ?? null;
    if (parent === null) return null;
    const cell = isRecord(parent) ? cellAt(parent, name.slice(dot + 1)) : undefined;
    if (cell !== undefined) return cell;
  }
  return undefined;
}
