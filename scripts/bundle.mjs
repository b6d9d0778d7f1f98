// Bundles js/ into dist/. The worker and the wasm are embedded in modules, because bundlers lose
// separate files and browsers refuse workers from other origins.

import { createHash } from "node:crypto";
import { cp, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { build } from "esbuild";
import { cache, dist, generated, root } from "./paths.mjs";
import { run, ScriptError } from "./run.mjs";

const COMMON = /** @type {const} */ ({
  absWorkingDir: root,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
});

/** The wasm builds that are files of their own, so that an app fetches only those it uses. */
const LAZY = ["threads", "single", "converter"];

/** The scripts of js/decoders/, which an app fetches only for a file of that format. */
const DECODERS = ["parquet", "arrow", "xlsx"];

/** @param {string} name */
const wasmOf = (name) => readFile(join(generated, name, "bindings_bg.wasm"));

/**
 * A wasm build as js/compile.ts reads it.
 * @param {string} name
 */
const packedWasm = (name) => readFile(join(generated, name, "bindings_bg.wasm.gz"), "base64");

/**
 * Resolves the imports that js/embedded.d.ts declares: to a text, or to a file beside the bundle.
 * @param {Record<string, { text: string } | { file: string }>} parts
 * @returns {import("esbuild").Plugin}
 */
const embedding = (parts) => ({
  name: "embedded",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^embedded:/ }, ({ path }) => {
      const part = parts[path.slice("embedded:".length)];
      if (part && "file" in part) return { path: `./${part.file}`, external: true };
      return { path, namespace: "embedded", pluginData: part?.text };
    });
    onLoad({ filter: /./, namespace: "embedded" }, ({ pluginData }) => ({
      contents: pluginData,
      loader: "text",
    }));
    // Every entry point has the same TabfitError.
    onResolve({ filter: /^\.\.?\/errors\.js$/ }, () => ({ path: "./shared.js", external: true }));
  },
});

/**
 * @param {string} entry
 * @param {import("esbuild").BuildOptions} options
 */
async function bundled(entry, options) {
  const { outputFiles } = await build({
    ...COMMON,
    ...options,
    entryPoints: [entry],
    write: false,
  });
  return outputFiles[0]?.text ?? "";
}

/** The pages of memory that the threaded build starts with, which only its glue says. */
async function initialPages() {
  const glue = await readFile(join(generated, "threads", "bindings.js"), "utf8");
  const pages = glue.match(/WebAssembly\.Memory\(\{initial:(\d+)/)?.[1];
  if (!pages) throw new ScriptError("The threaded build's glue no longer creates its memory.");
  return pages;
}

async function bundleWorker() {
  const define = { INITIAL_PAGES: await initialPages() };
  const script = await bundled("js/worker/main.ts", { format: "iife", define });
  const buildId = JSON.stringify(createHash("sha256").update(script).digest("hex").slice(0, 16));
  return { worker: script.replaceAll("BUILD_ID", buildId), buildId };
}

/**
 * A decoder's script, which opens with the licences of the libraries in it.
 * @param {string} name
 * @param {Record<string, string>} define
 */
async function bundleDecoder(name, define) {
  const { outputFiles, metafile } = await build({
    ...COMMON,
    entryPoints: [`js/decoders/${name}.ts`],
    format: "iife",
    define: { ...define, "import.meta.url": '""' },
    legalComments: "none",
    metafile: true,
    write: false,
  });
  const inputs = Object.entries(Object.values(metafile.outputs)[0]?.inputs ?? {});
  const used = inputs.filter(([, { bytesInOutput }]) => bytesInOutput > 0);
  const folders = used.flatMap(([path]) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
  const notices = await Promise.all([...new Set(folders)].map(licenceOf));
  return `/*!\n${notices.join("\n\n")}\n*/\n${outputFiles[0]?.text}`;
}

/** @param {string} folder */
async function licenceOf(folder) {
  const read = (/** @type {string} */ file) => readFile(join(root, folder, file), "utf8");
  const { name, license } = JSON.parse(await read("package.json"));
  return `${name}: ${await read("LICENSE").catch(() => `${license} licence`)}`.trim();
}

export async function bundle() {
  const { worker, buildId } = await bundleWorker();
  /** @type {Record<string, string | Buffer>} */
  const files = { "worker.js": worker, "shared.js": await bundled("js/errors.ts", {}) };
  /** @type {Parameters<typeof embedding>[0]} */
  const parts = { worker: { text: worker }, predictor: { text: await packedWasm("predictor") } };
  for (const name of LAZY) {
    parts[name] = { file: `wasm-${name}.js` };
    files[`wasm-${name}.js`] = `export default "${await packedWasm(name)}";\n`;
  }

  const define = { BUILD_ID: buildId };
  for (const name of DECODERS) {
    const script = await bundleDecoder(name, define);
    parts[name] = { file: `decoder-${name}.js` };
    files[`decoder-${name}.js`] = `export default ${JSON.stringify(script)};\n`;
    // For a site that serves its own copy of the worker.
    files[`tabfit-${name}.js`] = script;
  }
  const minified = await bundled("js/index.ts", { define, plugins: [embedding(parts)] });
  // For `importUnbundled` in js/engine/lazy.ts. Minifying would drop these comments.
  const ignored = "import(/* webpackIgnore: true */ /* @vite-ignore */ $1)";
  const index = minified.replace(/\bimport\(([\w$]+)\)/, ignored);
  files["index.js"] = index;
  // Webpack sets Vite's variables too, but must take the lazy files as chunks.
  files["index-webpack.js"] = index.replaceAll("import.meta.env?.PROD", "false");

  files["predict.js"] = await bundled("js/predict.ts", { plugins: [embedding(parts)] });
  // workerd compiles no bytes while it serves a request, but imports wasm as a module.
  const asModule = embedding({ predictor: { file: "predictor.wasm" } });
  files["predict-workerd.js"] = await bundled("js/predict.ts", { plugins: [asModule] });
  files["predictor.wasm"] = await wasmOf("predictor");

  await rm(dist, { recursive: true, force: true });
  await mkdir(dist);
  for (const [name, contents] of Object.entries(files)) await writeFile(join(dist, name), contents);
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
