// Each recipe runs as it is written, against the packed tarball, and must find its table's rule.

import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { pythonFor } from "../../scripts/python.mjs";
import { toCsv } from "../support/data.js";
import { installedApp, runIn } from "./support/app.js";
import { TABLES } from "./support/tables.js";

const { folder } = await installedApp();
for (const [name, rows] of Object.entries(TABLES)) await writeFile(join(folder, name), toCsv(rows));

/** Files come from the folder, and each logged line goes out as JSON. */
const PRELUDE = `
  globalThis.fetch = async (name) => new Response((await import("node:fs")).readFileSync(name));
  console.log = (...values) => process.stdout.write(JSON.stringify(values) + "\\n");`;

function assertNear(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not near ${expected}`);
}

/** For each recipe, a check of the lines that its last program logs. */
const CHECKS = {
  "A rare class with costs"([[{ threshold, precision, recall }], [flagged, , reasons]]) {
    assertNear(threshold, 0.1, 1e-12);
    assert.ok(recall > 0.4 && precision > 0.1, `${recall}, ${precision}`);
    assert.deepEqual([flagged, reasons[0]], ["yes", "debt"]);
  },
  "Claims with exposure and a constraint"([[{ deviance, ofConstant }], [{ aYear }], [, curve]]) {
    assert.ok(deviance < ofConstant);
    assertNear(aYear, 0.3 * Math.exp(0.9), 0.15);
    assert.deepEqual(
      curve,
      curve.toSorted((a, b) => a - b),
    );
    assert.ok(curve.at(-1) > 2 * curve[0]);
  },
  "A forecast with intervals"(days) {
    for (const [at, expected] of [100, 150].entries()) {
      const [, lower, sold, upper] = days[at];
      assertNear(sold, expected, 5);
      assert.ok(lower < expected && expected < upper);
      // Eight in ten normal draws lie within 1.28 deviations.
      assertNear(upper - lower, 2 * 1.28 * 5, 6);
    }
  },
  "A lasso"([, ...kept]) {
    const { gene4, gene17 } = Object.fromEntries(kept);
    assertNear(gene4, 3, 0.4);
    assertNear(gene17, -2, 0.4);
    assert.ok(kept.length < 20, `${kept.length}`);
  },
  "Learning on the device"([[folders]]) {
    assert.deepEqual(folders, ["bills", "travel"]);
  },
  "A Python model in a page"([[{ chance }, reasons]]) {
    assertNear(chance, 0.28, 0.15);
    assert.equal(reasons[0].column, "debt");
  },
};

const page = await readFile(join(folder, "node_modules/tabfit/docs/recipes.md"), "utf8");
for (const recipe of page.split(/^## /m).slice(1)) {
  const [title] = recipe.split("\n");
  test(title, async () => {
    let printed;
    for (const [, language, code] of recipe.matchAll(/^```(js|python)\n(.*?)^```/gms)) {
      if (language === "python") await runIn(folder, await pythonFor("tests"), ["-c", code]);
      else {
        await writeFile(join(folder, "recipe.js"), `${PRELUDE}\n${code}`);
        printed = await runIn(folder, process.execPath, ["recipe.js"]);
      }
    }
    CHECKS[title](printed.split("\n").map((line) => JSON.parse(line)));
  });
}
