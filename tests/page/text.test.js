// Whatever a file holds stays text: on the screen, in downloads and in the copied code.

import assert from "node:assert/strict";
import { test } from "node:test";
import { loadModel } from "tabfit";
import { CLIPBOARD, runCode } from "./support/outputs.js";
import { visit } from "./support/site.js";

const NAMES = ["<img src=x onerror=alert(1)>", "__proto__", 'say "hi" \\ `now`'];
const FILE_NAME = "it's `odd`.csv";
const FILE = [
  NAMES.map((name) => `"${name.replaceAll('"', '""')}"`).join(),
  ...Array.from({ length: 120 }, (_, row) =>
    [row % 7, row % 3, row % 3 ? "=1+1" : "<b>no</b>"].join(),
  ),
].join("\n");

test("awkward names and labels", async (t) => {
  const { page, user } = await visit(t, { profile: CLIPBOARD });
  await user.open(FILE_NAME, FILE);
  await user.field("Type of __proto__").selectOption("category");
  await page.getByText("and 1 more").waitFor();
  await user.train("gbdt");

  await t.test("markup shows as typed", async () => {
    assert.deepEqual(await page.locator("#data th .name").allInnerTexts(), NAMES);
    await page.locator("output", { hasText: "<b>no</b>" }).waitFor();
    assert.equal(await page.locator("main img, main b").count(), 0);
  });

  await t.test("no downloaded cell is a formula", async () => {
    await user.give("Choose a file to score", "again.csv", FILE);
    const csv = (await user.download("Download predictions")).toString();
    assert.ok(csv.split("=1+1").length > 160);
    assert.doesNotMatch(csv, /(^|,)"?=/m);
  });

  await t.test("the copied code makes the same model", async () => {
    const repeated = await loadModel(await runCode({ page, user }, { [FILE_NAME]: FILE }));
    const original = await loadModel(await user.download("Download model"));
    assert.deepEqual(repeated.columns, original.columns);
    assert.deepEqual(await repeated.predictRaw(FILE), await original.predictRaw(FILE));
  });

  await t.test("the report has no markup from the file", async () => {
    const report = (await user.download("Save report")).toString();
    assert.ok(report.includes("&lt;b&gt;no&lt;/b&gt;") && report.includes("&lt;img"));
    const foreign = await page.evaluate(
      (html) =>
        new DOMParser().parseFromString(html, "text/html").querySelectorAll("img, b").length,
      report.replace(/<style>.*<\/style>/s, ""),
    );
    assert.equal(foreign, 0);
  });

  await t.test("the exports are the package's own", async () => {
    const model = await loadModel(await user.download("Download model"));
    for (const [name, format] of [
      ["ONNX", "onnx"],
      ["LightGBM", "lightgbm"],
    ]) {
      assert.deepEqual(
        await user.download(`Export to ${name}`),
        Buffer.from(await model.export(format)),
      );
    }
  });
});
