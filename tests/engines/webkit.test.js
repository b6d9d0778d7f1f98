// The package in WebKitGTK, which has SharedArrayBuffer only on request.

import assert from "node:assert/strict";
import { test } from "node:test";
import { findWebKit } from "../../scripts/browsers.mjs";
import { root } from "../../scripts/paths.mjs";
import { ISOLATION_HEADERS, serve } from "../../scripts/serve.mjs";
import { decodedFiles } from "./support/files.js";
import { workIn } from "./support/runtimes.js";
import { launchWebKit } from "./support/webkit.js";

const driver = findWebKit();
const skip = !driver && "WebKitGTK is not installed";
const BLANK = "tests/package/support/blank.html";

const inNode = await workIn(process.execPath);

async function served(t, folder, options) {
  const server = await serve(folder, options);
  t.after(server.close);
  return server.url;
}

for (const sharedArrayBuffer of [false, true]) {
  test(`WebKit ${sharedArrayBuffer ? "with" : "without"} SharedArrayBuffer`, {
    skip,
  }, async (t) => {
    const run = await launchWebKit(t, driver, { sharedArrayBuffer });

    await t.test("the package gives Node's scores", async (t) => {
      const work = async (files) =>
        (await import("/tests/engines/support/work.js")).work("/", files);
      const { threads, note, scores } = await run(
        (await served(t, root)) + BLANK,
        work,
        decodedFiles,
      );
      assert.deepEqual(scores, inNode.scores);
      // Some versions have the same fault as Bun 1.3.3.
      if (sharedArrayBuffer) assert.match(`${threads} ${note}`, /^2 $|^1 .*shared memory grows/);
      else assert.match(`${threads} ${note}`, /^1 .*no SharedArrayBuffer/);
      t.diagnostic(`Threads: ${threads}`);
    });

    await t.test("a policy that forbids the worker is named", async (t) => {
      const policy = "script-src 'self' 'wasm-unsafe-eval'";
      const headers = { ...ISOLATION_HEADERS, "Content-Security-Policy": policy };
      const start = async () => (await import("/dist/index.js")).runtimeInfo().catch((e) => e.code);
      const url = await served(t, root, { headers });
      assert.equal(await run(url + BLANK, start), "contentSecurityPolicy");
    });
  });
}
