// What an app downloads of dist/, gzipped.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { dist } from "./paths.mjs";

/** Each use of the package: the files that it fetches, and the size that tests hold it to. */
const USES = [
  { name: "Training on threads", files: ["index.js", "wasm-threads.js"], budget: 1_100_000 },
  { name: "Training on one thread", files: ["index.js", "wasm-single.js"], budget: 1_100_000 },
  { name: "tabfit/predict", files: ["predict.js"], budget: 200_000 },
];

export function measureSizes() {
  const sizes = USES.map(async ({ name, files, budget }) => {
    let bytes = 0;
    for (const file of ["shared.js", ...files]) {
      bytes += gzipSync(await readFile(join(dist, file))).length;
    }
    return { name, bytes, budget };
  });
  return Promise.all(sizes);
}

export async function reportSizes() {
  for (const { name, bytes } of await measureSizes()) {
    const size = (bytes / 1000).toFixed(1).padStart(6);
    console.error(`${name.padEnd(24)}${size} kB gzipped`);
  }
}
