// The packed tarball trains, with no configuration, wherever an app may use it.

import assert from "node:assert/strict";
import { cp, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import webpack from "webpack";
import { findFirefox } from "../../scripts/browsers.mjs";
import { ISOLATION_HEADERS, serve } from "../../scripts/serve.mjs";
import { DECODED, FILES } from "../formats/support/files.js";
import { launchChromium } from "../support/chromium.js";
import { installedApp, runIn } from "./support/app.js";
import { resultInFirefox } from "./support/firefox.js";

const { folder } = await installedApp();
const inNode = JSON.parse(await runIn(folder, process.execPath, ["server.js"]));
const browser = await launchChromium();
after(() => browser.close());

const samples = await serve(FILES, { headers: { "Access-Control-Allow-Origin": "*" } });
after(samples.close);

const HOSTINGS = [
  { headers: ISOLATION_HEADERS, threads: 2 },
  { headers: {}, threads: 1 },
];

async function visit(url) {
  const page = await browser.newPage();
  const files = [];
  page.on("request", (request) => files.push(basename(request.url())));
  const bodies = [];
  page.on("response", (response) => {
    if (!response.url().startsWith("blob:")) bodies.push(response.text().catch(() => ""));
  });
  try {
    await page.goto(url);
    const text = await page.locator("output:not(:empty)").textContent({ timeout: 120_000 });
    return { result: JSON.parse(text), files, bodies: await Promise.all(bodies) };
  } finally {
    await page.close();
  }
}

const isDecoder = (script) => script.includes("for each of its bytes");

/** The app is given a file of each format, and fetches the three decoders. */
async function assertDecodes(url) {
  const query = DECODED.map((name) => `file=${encodeURIComponent(`${samples.url}${name}`)}`);
  const { result, bodies } = await visit(url + query.join("&"));
  assert.deepEqual(result, { parquet: 400, arrow: 400, xlsx: 400 });
  assert.equal(bodies.filter(isDecoder).length, 3);
}

async function assertConverts(url) {
  const [score, again] = (await visit(`${url}?convert`)).result;
  assert.ok(Math.abs(score) > 0.1 && Math.abs(score - again) < 1e-9);
}

/** With and without the headers, and in the page and in the app's own worker. */
async function assertTrains(startServer) {
  for (const { headers, threads } of HOSTINGS) {
    const server = await startServer(headers);
    try {
      for (const query of ["", "?ownWorker"]) {
        const { result, files, bodies } = await visit(server.url + query);
        assert.deepEqual(result, { ...inNode, threads });
        for (const unused of [threads > 1 ? "wasm-single" : "wasm-threads", "wasm-converter"]) {
          assert.ok(!files.join().includes(unused), `${unused} was fetched`);
        }
        assert.ok(!bodies.some(isDecoder), "a decoder was fetched");
      }
      if (threads > 1) await assertDecodes(`${server.url}?`);
      else await assertConverts(server.url);
    } finally {
      await server.close();
    }
  }
}

const filesIn = (name) => (headers) => serve(join(folder, name), { headers });

/** The app with no bundler: it imports the package's files from `dist`, a URL. */
async function writePlainApp(name, dist = "./tabfit/") {
  await cp(join(folder, "node_modules/tabfit/dist"), join(folder, name, "tabfit"), {
    recursive: true,
  });
  for (const file of ["index.html", "page.js", "own-worker.js", "work.js"]) {
    const source = (await readFile(join(folder, file), "utf8"))
      .replace('"tabfit"', `"${dist}index.js"`)
      .replace('"tabfit/predict"', `"${dist}predict.js"`);
    await writeFile(join(folder, name, file), source);
  }
}
await writePlainApp("plain");

async function bundleWithWebpack(name, config) {
  const path = join(folder, name);
  const stats = await promisify(webpack)({ context: folder, output: { path }, ...config });
  assert.ok(!stats.hasErrors() && !stats.hasWarnings(), stats.toString("errors-warnings"));
}

test("Node, where the script then exits", () => {
  assert.deepEqual([inNode.threads, inNode.labels], [2, ["small", "large"]], inNode.message);
  assert.ok(inNode.probabilities[1] > 0.99 && inNode.probabilities[2] > 0.99);
});

test("a plain module", () => assertTrains(filesIn("plain")));

test("a script from another origin", async (t) => {
  const cdn = await filesIn("node_modules/tabfit/dist")({ "Access-Control-Allow-Origin": "*" });
  t.after(cdn.close);
  await writePlainApp("remote", cdn.url);
  await assertTrains(filesIn("remote"));
});

test("webpack 5", async () => {
  // The only advice that is turned off is about the size of the wasm.
  await bundleWithWebpack("webpack", {
    mode: "production",
    entry: "./page.js",
    performance: false,
  });
  const html = await readFile(join(folder, "index.html"), "utf8");
  const classic = html.replace('type="module" src="./page.js"', 'src="./main.js"');
  await writeFile(join(folder, "webpack/index.html"), classic);
  await assertTrains(filesIn("webpack"));
  const emitted = await readdir(join(folder, "webpack"));
  assert.deepEqual(
    emitted.filter((file) => /^[0-9a-f]{20}\.js$/.test(file)),
    [],
    "unused assets",
  );
});

test("webpack 5 for a server", async () => {
  await mkdir(join(folder, "ssr"));
  await writeFile(join(folder, "ssr/package.json"), "{}");
  await bundleWithWebpack("ssr", { mode: "production", entry: "./server.js", target: "node20" });
  assert.deepEqual(JSON.parse(await runIn(folder, process.execPath, ["ssr/main.js"])), inNode);
});

for (const name of ["vite7", "vite8"]) {
  const config = { root: folder, logLevel: "error", cacheDir: `node_modules/.${name}` };

  test(`${name}'s dev server`, async () => {
    // Vite would keep the setting of its last run in this process.
    process.env.NODE_ENV = "development";
    const { createServer } = await import(name);
    await assertTrains(async (headers) => {
      const server = await createServer({ ...config, server: { host: "127.0.0.1", headers } });
      await server.listen();
      return { url: server.resolvedUrls.local[0], close: () => server.close() };
    });
  });

  test(`${name}'s build`, async () => {
    process.env.NODE_ENV = "production";
    await (await import(name)).build({ ...config, build: { outDir: name } });
    await assertTrains(filesIn(name));
  });
}

test("a content security policy is named, and `workerUrl` meets it", async (t) => {
  const under = async (policy, query = "", headers = ISOLATION_HEADERS) => {
    const server = await filesIn("plain")({ ...headers, "Content-Security-Policy": policy });
    t.after(server.close);
    return (await visit(server.url + query)).result;
  };
  const strict = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";
  const ownCopy = "?workerUrl=tabfit/worker.js";
  for (const { headers, threads } of HOSTINGS) {
    assert.deepEqual(await under(strict, ownCopy, headers), { ...inNode, threads });
  }
  assert.deepEqual(await under(`${strict}; worker-src blob:`), inNode);

  const noWorker = await under(strict);
  assert.equal(noWorker.code, "contentSecurityPolicy", noWorker.message);
  assert.match(noWorker.message, /worker-src.*workerUrl/);
  const noWasm = await under("default-src 'self'", ownCopy);
  assert.equal(noWasm.code, "contentSecurityPolicy", noWasm.message);
  assert.match(noWasm.message, /wasm-unsafe-eval.*script-src/);
  const noFile = await under(strict, "?workerUrl=absent.js");
  assert.equal(noFile.code, "workerFailed", noFile.message);
  assert.match(noFile.message, /absent\.js/);
});

test("the decoders need no more of a policy than the worker does", async (t) => {
  const strict = "script-src 'self' 'wasm-unsafe-eval'";
  for (const [policy, query] of [
    [`${strict}; worker-src blob:`, "?"],
    [strict, "?workerUrl=tabfit/worker.js&"],
  ]) {
    const headers = { ...ISOLATION_HEADERS, "Content-Security-Policy": policy };
    const server = await filesIn("plain")(headers);
    t.after(server.close);
    await assertDecodes(server.url + query);
  }
});

const firefox = findFirefox();
test("Firefox", { skip: !firefox && "Firefox is not installed" }, async (t) => {
  for (const { headers, threads } of HOSTINGS) {
    const server = await filesIn("plain")(headers);
    t.after(server.close);
    assert.deepEqual(await resultInFirefox(firefox, server.url), { ...inNode, threads });
  }
});
