// Builds the last commit from nothing, which takes minutes, so only `npm test -- git` runs it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { root } from "../../scripts/paths.mjs";
import { emptyApp, runIn } from "../installed/support/app.js";

const folder = await emptyApp();

test("the package installs from a git URL, and trains", async () => {
  const commit = await runIn(root, "git", ["rev-parse", "HEAD"]);
  await runIn(folder, "npm", ["install", `git+${pathToFileURL(root)}#${commit}`], 3_600_000);
  const { labels } = JSON.parse(await runIn(folder, process.execPath, ["server.js"]));
  assert.deepEqual(labels, ["small", "large"]);
});
