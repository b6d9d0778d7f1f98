// Whatever a file holds stays text: on the screen, in downloads and in the copied code.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { loadModel } from "tabfit";
import { SITE, visit } from "./support/site.js";

const NAMES = ["<img src=x onerror=alert(1)>", "__proto__", 'say "hi" \\ `now`'];
const FILE_NAME = "it's `odd`.csv";
const FILE = [
  NAMES.map((name) => `"${name.replaceAll('"', '""')}"`).join(),
  ...Array.from({ length: 120 }, (_, row) =>
    [row % 7, row % 3, row % 3 ? "=1+1" : "<b>no</b>"].join(),
  ),
].join("\n");

test("awkward names and labels", async (t) => {
  const { page, user } = await visit(t, {
    profile: { permissions: ["clipboard-read", "clipboard-write"] },
  });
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

  await t.test("the copied code makes the same model", async (t) => {
    await user.button("Copy the code").click();
    await page.getByText("Copied.").waitFor();
    const folder = await mkdtemp(join(tmpdir(), "tabfit-code-"));
    t.after(() => rm(folder, { recursive: true }));
    await mkdir(join(folder, "node_modules"));
    await symlink(join(SITE, ".."), join(folder, "node_modules/tabfit"), "junction");
    await writeFile(join(folder, FILE_NAME), FILE);
    await writeFile(
      join(folder, "run.mjs"),
      await page.evaluate(() => navigator.clipboard.readText()),
    );
    await promisify(execFile)(process.execPath, ["run.mjs"], { cwd: folder });
    const repeated = await loadModel(await readFile(join(folder, "model.tabfit")));
    const original = await loadModel(await user.download("Download model"));
    assert.deepEqual(repeated.columns, original.columns);
    assert.deepEqual(await repeated.predictRaw(FILE), await original.predictRaw(FILE));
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
