// The package and the page in WebKitGTK, which has SharedArrayBuffer only on request.

import assert from "node:assert/strict";
import { test } from "node:test";
import { train } from "../../dist/index.js";
import { findWebKit } from "../../scripts/browsers.mjs";
import { root, site } from "../../scripts/paths.mjs";
import { ISOLATION_HEADERS, serve } from "../../scripts/serve.mjs";
import { customers, toCsv } from "../support/data.js";
import { decodedFiles } from "./support/files.js";
import { workIn } from "./support/runtimes.js";
import { launchWebKit } from "./support/webkit.js";

const driver = findWebKit();
const skip = !driver && "WebKitGTK is not installed";
const BLANK = "tests/package/support/blank.html";

const inNode = await workIn(process.execPath);
const csv = toCsv(customers(300));
const twin = await train(csv, { target: "churned", seed: 1 });

async function served(t, folder, options) {
  const server = await serve(folder, options);
  t.after(server.close);
  return server.url;
}

/** Opens a file in the page, trains, and gives the AUC that it shows. */
async function journey(csv) {
  const until = async (find) => {
    while (!find()) await new Promise((later) => setTimeout(later, 50));
    return find();
  };
  const withText = (selector, start) =>
    [...document.querySelectorAll(selector)].find((node) => node.textContent.startsWith(start));
  const transfer = new DataTransfer();
  transfer.items.add(new File([csv], "customers.csv"));
  const input = await until(() => document.querySelector("#data input[type=file]"));
  input.files = transfer.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
  await until(() => withText("#train *", "Binary classification"));
  (await until(() => withText("#train button:enabled", "Train"))).click();
  const alert = () => document.querySelector("[role=alert]:not(:empty)");
  const shown = await until(() => alert() ?? withText("#results .scores div", "AUC"));
  return (shown.querySelector(".value") ?? shown).textContent;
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

    await t.test("the page trains, and shows Node's score", async (t) => {
      const shown = await run(await served(t, site), journey, csv);
      assert.ok(Math.abs(Number(shown) - twin.heldOut.auc) < 6e-4, shown);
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
