// Bundles js/ into dist/. The worker and the wasm are embedded in modules, because bundlers lose
// separate files and browsers refuse workers from other origins.

import { createHash } from "node:crypto";
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { dist, generated, root } from "./paths.mjs";
import { run } from "./run.mjs";

const COMMON = /** @type {const} */ ({ absWorkingDir: root, bundle: true, target: "es2022" });

/** @param {string} name */
async function packedWasm(name) {
  const wasm = await readFile(join(generated, name, "bindings_bg.wasm"));
  return gzipSync(wasm, { level: 9 }).toString("base64");
}

/**
 * Resolves the imports that js/embedded.d.ts declares.
 * @param {string} worker
 * @returns {import("esbuild").Plugin}
 */
const embedding = (worker) => ({
  name: "embedded",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^embedded:/ }, ({ path }) => ({
      path: path.split(":")[1],
      namespace: "embedded",
    }));
    onLoad({ filter: /./, namespace: "embedded" }, async ({ path }) => ({
      contents: path === "worker" ? worker : await packedWasm(path),
      loader: "text",
    }));
  },
});

export async function bundle() {
  const { outputFiles } = await build({
    ...COMMON,
    entryPoints: ["js/worker/main.ts"],
    format: "iife",
    minify: true,
    write: false,
  });
  const script = outputFiles[0]?.text ?? "";
  const buildId = JSON.stringify(createHash("sha256").update(script).digest("hex").slice(0, 16));
  const worker = script.replaceAll("BUILD_ID", buildId);

  await rm(dist, { recursive: true, force: true });
  await build({
    ...COMMON,
    entryPoints: ["js/index.ts", "js/predict.ts"],
    format: "esm",
    splitting: true,
    outdir: dist,
    chunkNames: "chunks/[name]-[hash]",
    define: { BUILD_ID: buildId },
    plugins: [embedding(worker)],
  });
  await writeFile(join(dist, "worker.js"), worker);
}

/** Writes dist/types: the declarations that the two entry points lead to, and no others. */
export async function writeDeclarations() {
  await run("tsc", ["-p", join("js", "tsconfig.json")]);
}
