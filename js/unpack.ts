import { type Failure, reasonOf } from "./errors.js";

/** The wasm of an embedded build. Gzip inside the base64 keeps the download small. */
export async function unpack(embedded: string): Promise<BufferSource> {
  const binary = atob(embedded);
  const packed = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) packed[at] = binary.charCodeAt(at);

  // Not through a Response, whose first use in Node loads the whole HTTP client.
  const parts = [];
  const reader = new Blob([packed])
    .stream()
    .pipeThrough(new DecompressionStream("gzip"))
    .getReader();
  for (let part = await reader.read(); !part.done; part = await reader.read())
    parts.push(part.value);
  return new Blob(parts).arrayBuffer();
}

/** Why a wasm build could not be compiled or instantiated. */
export function loadFailure(thrown: unknown): Failure {
  const reason = reasonOf(thrown);
  if (/content.security.policy|\bCSP\b/i.test(reason)) {
    const message =
      "The content security policy forbids WebAssembly. Add 'wasm-unsafe-eval' to its script-src directive.";
    return { code: "contentSecurityPolicy", message };
  }
  if (thrown instanceof RangeError) {
    const message = `There is no memory for tabfit to start in (${reason}). Close other tabs or programs.`;
    return { code: "outOfMemory", message };
  }
  const message = `tabfit's WebAssembly did not load (${reason}). It needs a current browser, or Node 20 or later.`;
  return { code: "unsupported", message };
}
