import { type Failure, reasonOf } from "./errors.js";

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

async function gunzip(packed: Uint8Array<ArrayBuffer>): Promise<Uint8Array<ArrayBuffer>> {
  // Not through a Response, which in Node loads the whole HTTP client, or a Blob, which jsdom replaces.
  const { readable, writable } = new DecompressionStream("gzip");
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  // The reader hears of any failure.
  Promise.all([writer.write(packed), writer.close()]).catch(() => {});
  // gzip ends in the unpacked size.
  const bytes = new Uint8Array(new DataView(packed.buffer).getUint32(packed.length - 4, true));
  for (let at = 0, part = await reader.read(); !part.done; part = await reader.read()) {
    bytes.set(part.value, at);
    at += part.value.length;
  }
  return bytes;
}

/** Compiles an embedded build, which is gzip in base64, or in workerd a module already. */
export async function compile(embedded: string | WebAssembly.Module): Promise<WebAssembly.Module> {
  if (typeof embedded !== "string") return embedded;
  return WebAssembly.compile(await gunzip(fromBase64(embedded)));
}

/** Why a wasm build could not be compiled or instantiated. */
export function loadFailure(thrown: unknown): Failure {
  const reason = reasonOf(thrown);
  if (/content.security.policy|\bCSP\b/i.test(reason)) {
    const message =
      "The content security policy forbids WebAssembly. Add 'wasm-unsafe-eval' to its script-src directive.";
    return { code: "contentSecurityPolicy", message };
  }
  if (/code generation disallowed/i.test(reason)) {
    const message =
      'This host compiles no WebAssembly while it runs. In Cloudflare Workers, bundle `tabfit/predict` with the export condition "workerd", as Wrangler does.';
    return { code: "unsupported", message };
  }
  if (thrown instanceof RangeError) {
    const message = `There is no memory for tabfit to start in (${reason}). Close other tabs or programs.`;
    return { code: "outOfMemory", message };
  }
  const message = `tabfit's WebAssembly did not load (${reason}). It needs a current browser, or Node 20 or later.`;
  return { code: "unsupported", message };
}
