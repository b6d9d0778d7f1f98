// What an app downloads of dist/, gzipped.

import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { dist } from "./paths.mjs";

/** Each use of the package: its entry point, the lazy chunks that it fetches, and its budget. */
const USES = [
  { name: "Training on threads", entry: "index.js", lazy: ["worker", "threads"], budget: 450_000 },
  {
    name: "Training on one thread",
    entry: "index.js",
    lazy: ["worker", "single"],
    budget: 450_000,
  },
  { name: "tabfit/predict", entry: "predict.js", lazy: [], budget: 120_000 },
];

export async function measureSizes() {
  const chunks = await readdir(join(dist, "chunks"));
  const sizes = USES.map(async ({ name, entry, lazy, budget }) => {
    const fetched = chunks.filter((file) => ["chunk", ...lazy].includes(file.split("-")[0] ?? ""));
    let bytes = 0;
    for (const file of [entry, ...fetched.map((chunk) => join("chunks", chunk))]) {
      bytes += gzipSync(await readFile(join(dist, file))).length;
    }
    return { name, bytes, budget };
  });
  return Promise.all(sizes);
}

export async function reportSizes() {
  for (const { name, bytes, budget } of await measureSizes()) {
    const size = (bytes / 1000).toFixed(1).padStart(6);
    console.error(`${name.padEnd(24)}${size} kB gzipped, of at most ${budget / 1000}`);
  }
}
