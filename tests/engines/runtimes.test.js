// Bun, Deno, workerd and jsdom give Node's scores.

import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { train } from "../../dist/index.js";
import { root } from "../../scripts/paths.mjs";
import { customers, toCsv } from "../support/data.js";
import { BUN, DENO, printedBy, WORKERD, workIn } from "./support/runtimes.js";

const inNode = await workIn(process.execPath);
const rows = customers(5);
const model = await train(toCsv(customers(300)), { target: "churned", algorithm: "gbdt", seed: 1 });
const expected = [...(await model.predictProba(rows))];

test("Node has threads, and reads joined gzip files as the whole", () => {
  assert.deepEqual([inNode.threads, inNode.scores.joinedGzip], [2, expected]);
});

test("Deno", async () => {
  assert.deepEqual(await workIn(DENO, "run", "--allow-all", "--no-lock"), inNode);
});

test("Bun 1.3.3, whose threads cannot grow their memory, uses one", async () => {
  const { threads, note, scores } = await workIn(BUN, "--no-install");
  assert.deepEqual([threads, scores], [1, inNode.scores]);
  assert.match(note, /shared memory grows/);
});

const HANDLER = `
  import { loadPredictor } from "tabfit/predict";
  import saved from "model";
  export default {
    async test() {
      const scored = loadPredictor(saved).then((p) => [...p.predictProba(${JSON.stringify(rows)})]);
      console.log(JSON.stringify(await scored.catch((error) => error.message)));
    },
  };`;

/** Bundles a worker as Wrangler does, and gives what its handler prints and the size of its code. */
async function inWorkerd(t, conditions) {
  const folder = await mkdtemp(join(tmpdir(), "tabfit-workerd-"));
  t.after(() => rm(folder, { recursive: true }));
  const { outputFiles } = await build({
    stdin: { contents: HANDLER, resolveDir: root },
    bundle: true,
    minify: true,
    format: "esm",
    conditions,
    external: ["model"],
    loader: { ".wasm": "copy" },
    assetNames: "[name]",
    outfile: join(folder, "main.js"),
    write: false,
  });
  for (const { path, contents } of outputFiles) await writeFile(path, contents);
  await writeFile(join(folder, "model"), await model.save());
  const wasm =
    outputFiles.length > 1 ? ', (name = "predictor.wasm", wasm = embed "predictor.wasm")' : "";
  const config = `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (services = [(name = "main", worker = (
      compatibilityDate = "2024-09-23",
      modules = [(name = "main.js", esModule = embed "main.js"), (name = "model", data = embed "model")${wasm}],
    ))]);`;
  await writeFile(join(folder, "config.capnp"), config);
  return {
    printed: await printedBy(WORKERD, "test", join(folder, "config.capnp")),
    size: outputFiles.reduce((sum, { contents }) => sum + gzipSync(contents).length, 0),
  };
}

test("workerd loads the predictor within a handler, in 200 kB", async (t) => {
  const { printed, size } = await inWorkerd(t, ["workerd", "worker", "browser"]);
  assert.deepEqual(printed, expected);
  assert.ok(size <= 200_000, `${size} bytes`);
});

test("workerd names the export condition that a bundle lacked", async (t) => {
  assert.match((await inWorkerd(t, ["browser"])).printed, /condition "workerd"/);
});

test("jsdom imports both entry points, and its File is read", async () => {
  const seen = await printedBy(process.execPath, "support/jsdom.js");
  assert.deepEqual(seen, { fromFile: expected, fromText: expected, predictor: expected });
});
