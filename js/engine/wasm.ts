// Fetches a wasm build only when it is needed.

import type { Build } from "../protocol.js";

/** Bundlers must not look for the name, and scripts/bundle.mjs adds the comments that say so. */
export function importUnbundled(name: string) {
  return import(name);
}

/**
 * The build as scripts/bundle.mjs packed it. Vite 7 cannot build an app's worker that has chunks,
 * so its builds take the same files as assets, which most other bundlers would lose. Bundlers drop
 * the other branch only if the condition is written in place.
 */
export function packedWasm(build: Build): Promise<{ default: string }> {
  const threads = build === "threads";
  if (import.meta.env?.PROD && !import.meta.env.SSR) {
    const url = threads
      ? new URL("./wasm-threads.js", import.meta.url)
      : new URL("./wasm-single.js", import.meta.url);
    return importUnbundled(url.href);
  }
  return threads ? import("embedded:threads") : import("embedded:single");
}
