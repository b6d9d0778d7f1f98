// Fetches a wasm build or a decoder only when it is needed.

import type { DecodedFormat } from "../decoders/protocol.js";
import type { Build } from "../protocol.js";

/** Bundlers must not look for the name, and scripts/bundle.mjs adds the comments that say so. */
export function importUnbundled(name: string) {
  return import(name);
}

/**
 * The text that scripts/bundle.mjs packed. Vite 7 cannot build an app's worker that has chunks, so
 * its builds take the same files as assets, which most other bundlers would lose. Bundlers find a
 * file only if its name is written out, and drop the other branch only if the condition is in place.
 */
export function lazyText(name: Build | "converter" | DecodedFormat): Promise<{ default: string }> {
  if (import.meta.env?.PROD && !import.meta.env.SSR) {
    const urls = {
      threads: new URL("./wasm-threads.js", import.meta.url),
      single: new URL("./wasm-single.js", import.meta.url),
      converter: new URL("./wasm-converter.js", import.meta.url),
      parquet: new URL("./decoder-parquet.js", import.meta.url),
      arrow: new URL("./decoder-arrow.js", import.meta.url),
      xlsx: new URL("./decoder-xlsx.js", import.meta.url),
    };
    return importUnbundled(urls[name].href);
  }
  const imports = {
    threads: () => import("embedded:threads"),
    single: () => import("embedded:single"),
    converter: () => import("embedded:converter"),
    parquet: () => import("embedded:parquet"),
    arrow: () => import("embedded:arrow"),
    xlsx: () => import("embedded:xlsx"),
  };
  return imports[name]();
}
