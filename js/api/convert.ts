// Models to and from the formats of other tools.

import { lazyText } from "../engine/lazy.js";
import { invalidSource, reasonOf, TabfitError } from "../errors.js";
import type { SavedModel } from "../types.js";
import { savedBytes } from "../values.js";
import { currentEngine } from "./runtime.js";

const OWN_START = '{"format":"tabfit"';

/** A tabfit file as it is, or the one that another tool's model becomes. */
export async function modelBytes(saved: SavedModel | string): Promise<Uint8Array<ArrayBuffer>> {
  const bytes = typeof saved === "string" ? textBytes(saved) : await savedBytes(saved);
  const isOwn = String.fromCharCode(...bytes.subarray(0, OWN_START.length)) === OWN_START;
  if (isOwn) return bytes;
  const embedded = await converter();
  return currentEngine().call("importModel", { embedded, bytes });
}

export async function exported(
  bytes: Uint8Array,
  format: string,
): Promise<Uint8Array<ArrayBuffer>> {
  const embedded = await converter();
  return currentEngine().call("exportModel", { embedded, bytes, format });
}

async function converter(): Promise<string> {
  try {
    return (await lazyText("converter")).default;
  } catch (thrown) {
    const message = `The part of tabfit that converts models could not be fetched (${reasonOf(thrown)}). Check the connection.`;
    throw new TabfitError({ code: "workerFailed", message });
  }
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
