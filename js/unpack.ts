import unpacker from "embedded:unpacker";
import { type Failure, reasonOf } from "./errors.js";
import { unpack as fromLzma, initSync } from "./generated/unpacker/bindings.js";

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

function fromHex(text: string): Uint8Array<ArrayBuffer> {
  const pair = (at: number) => Number.parseInt(text.slice(2 * at, 2 * at + 2), 16);
  return new Uint8Array(text.length / 2).map((_, at) => pair(at));
}

/** Compiles an embedded build, which is LZMA in base64. */
export async function compile(embedded: string): Promise<WebAssembly.Module> {
  // Here and elsewhere, not the asynchronous `init`: in Node it loads the whole HTTP client.
  initSync({ module: await WebAssembly.compile(fromHex(unpacker)) });
  return WebAssembly.compile(fromLzma(fromBase64(embedded)) as Uint8Array<ArrayBuffer>);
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
