// One journey through the page in Firefox and in WebKit, compared with the same run in Node.

import assert from "node:assert/strict";
import { test } from "node:test";
import { train } from "../../dist/index.js";
import { findFirefox, findWebKit } from "../../scripts/browsers.mjs";
import { root } from "../../scripts/paths.mjs";
import { serve } from "../../scripts/serve.mjs";
import { resultInFirefox } from "../installed/support/firefox.js";
import { FRESH, TRAINING } from "./support/journey.js";
import { launchWebKit } from "./support/webkit.js";

const twin = await (await train(TRAINING, { target: "churned", seed: 1 })).withThreshold(0.2);

async function check(t, open) {
  const server = await serve(root);
  t.after(server.close);
  const result = await open(`${server.url}tests/engines/support/journey.html`);
  assert.equal(typeof result, "object", result);
  assert.equal(result.auc, twin.heldOut.auc.toFixed(3));
  assert.ok(Math.abs(Number.parseFloat(result.recall) - 100 * twin.heldOut.recall) < 0.06);
  assert.equal(result.predictions, await (await twin.predictCsv(FRESH)).text());
  for (const plot of ["Precision against recall", "Effect of age"])
    assert.ok(result.plots.includes(plot), plot);
}

const firefox = findFirefox();
test("the page in Firefox", { skip: !firefox && "Firefox is not installed" }, (t) =>
  check(t, (url) => resultInFirefox(firefox, url)),
);

const driver = findWebKit();
for (const sharedArrayBuffer of [false, true]) {
  const name = `the page in WebKit ${sharedArrayBuffer ? "with" : "without"} SharedArrayBuffer`;
  test(name, { skip: !driver && "WebKitGTK is not installed" }, async (t) => {
    const run = await launchWebKit(t, driver, { sharedArrayBuffer });
    await check(t, (url) => run(url, () => window.result));
  });
}
