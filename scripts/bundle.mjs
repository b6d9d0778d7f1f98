// Bundles js/ into dist/. The worker and the wasm are embedded in modules, because bundlers lose
// separate files and browsers refuse workers from other origins.

import { createHash } from "node:crypto";
import { cp, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { build, transform } from "esbuild";
import { cache, dist, generated, root } from "./paths.mjs";
import { run } from "./run.mjs";

const COMMON = /** @type {const} */ ({ absWorkingDir: root, bundle: true, target: "es2022" });

/** The wasm builds that are files of their own, so that an app fetches only the one it uses. */
const LAZY = ["threads", "single"];

/**
 * A wasm build as js/compile.ts reads it.
 * @param {string} name
 */
async function packedWasm(name) {
  const wasm = await readFile(join(generated, name, "bindings_bg.wasm"));
  return gzipSync(wasm, { level: 9 }).toString("base64");
}

/**
 * Resolves the imports that js/embedded.d.ts declares.
 * @param {Record<string, string>} texts
 * @returns {import("esbuild").Plugin}
 */
const embedding = (texts) => ({
  name: "embedded",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^embedded:/ }, ({ path }) => {
      const name = path.slice("embedded:".length);
      if (LAZY.includes(name)) return { path: `./wasm-${name}.js`, external: true };
      return { path: name, namespace: "embedded" };
    });
    onLoad({ filter: /./, namespace: "embedded" }, ({ path }) => ({
      contents: texts[path],
      loader: "text",
    }));
  },
});

async function bundleWorker() {
  const { outputFiles } = await build({
    ...COMMON,
    entryPoints: ["js/worker/main.ts"],
    format: "iife",
    minify: true,
    write: false,
  });
  const script = outputFiles[0]?.text ?? "";
  const buildId = JSON.stringify(createHash("sha256").update(script).digest("hex").slice(0, 16));
  return { worker: script.replaceAll("BUILD_ID", buildId), buildId };
}

export async function bundle() {
  const { worker, buildId } = await bundleWorker();
  const predictor = await packedWasm("predictor");
  await rm(dist, { recursive: true, force: true });
  await build({
    ...COMMON,
    entryPoints: ["js/index.ts", "js/predict.ts"],
    format: "esm",
    splitting: true,
    outdir: dist,
    chunkNames: "shared",
    define: { BUILD_ID: buildId },
    plugins: [embedding({ worker, predictor })],
  });
  await writeFile(join(dist, "worker.js"), worker);
  for (const name of LAZY) {
    const source = `export default "${await packedWasm(name)}";\n`;
    await writeFile(join(dist, `wasm-${name}.js`), source);
  }
  await writeFile(join(dist, "predict.js"), await minified("predict.js"));
  // For `importUnbundled` in js/engine/wasm.ts. Minifying would drop these comments.
  const ignored = "import(/* webpackIgnore: true */ /* @vite-ignore */ $1)";
  const index = (await minified("index.js")).replace(/\bimport\(([\w$]+)\)/, ignored);
  await writeFile(join(dist, "index.js"), index);
  // Webpack sets Vite's variables too, but must take the wasm as chunks.
  await writeFile(join(dist, "index-webpack.js"), index.replace("import.meta.env?.PROD", "false"));
}

/** @param {string} file */
async function minified(file) {
  const source = await readFile(join(dist, file));
  return (await transform(source, { format: "esm", minify: true })).code;
}

/** Writes dist/types: the declarations that the entry points lead to, and no others. */
export async function writeDeclarations() {
  await run("tsc", ["-p", join("js", "tsconfig.json")]);
  const reached = new Set(["index.d.ts", "predict.d.ts"]);
  for (const file of reached) {
    const path = join(cache, "types", file);
    await cp(path, join(dist, "types", file));
    for (const [, imported] of (await readFile(path, "utf8")).matchAll(/"(\.[^"]+)\.js"/g)) {
      reached.add(join(dirname(file), `${imported}.d.ts`));
    }
  }
  await writeFile(join(dist, "types", "worker.d.ts"), "export {};\n");
}
