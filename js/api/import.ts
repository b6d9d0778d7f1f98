// Turns what `loadModel` takes into the bytes of a tabfit model.

import { invalidSource } from "../errors.js";
import type { SavedModel } from "../types.js";
import { savedBytes } from "../values.js";
import { currentEngine } from "./runtime.js";

const OWN_START = '{"format":"tabfit"';

/** A tabfit file as it is, or the one that another tool's model becomes. */
export async function modelBytes(saved: SavedModel | string): Promise<Uint8Array<ArrayBuffer>> {
  const bytes = typeof saved === "string" ? textBytes(saved) : await savedBytes(saved);
  const isOwn = String.fromCharCode(...bytes.subarray(0, OWN_START.length)) === OWN_START;
  return isOwn ? bytes : currentEngine().call("importModel", { bytes });
}

function textBytes(text: string): Uint8Array<ArrayBuffer> {
  if (!/[\n{]/.test(text)) {
    throw invalidSource(
      "`loadModel` takes a model's contents, not its path or URL. Pass `await fetch(url)`, a File, or in Node `await readFile(path)`.",
    );
  }
  if (text.startsWith(OWN_START) && text.includes("\0")) {
    throw invalidSource("A tabfit model is binary, and this was read as text. Pass its bytes.");
  }
  return new TextEncoder().encode(text);
}
