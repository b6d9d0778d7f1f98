import { type Failure, reasonOf } from "./errors.js";

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/** Compiles an embedded build, which is gzip in base64. */
export async function compile(embedded: string): Promise<WebAssembly.Module> {
  const unpacked = new Blob([fromBase64(embedded)])
    .stream()
    .pipeThrough(new DecompressionStream("gzip"))
    .getReader();
  // Not through a `Response`: in Node that loads the whole HTTP client.
  const parts: Uint8Array<ArrayBuffer>[] = [];
  for (let part = await unpacked.read(); !part.done; part = await unpacked.read()) {
    parts.push(part.value);
  }
  return WebAssembly.compile(await new Blob(parts).arrayBuffer());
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
