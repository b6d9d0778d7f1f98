// Every JavaScript snippet in the docs, and the examples, run against the packed tarball.

import assert from "node:assert/strict";
import { cp, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { withOptionTables } from "../../scripts/option-tables.mjs";
import { root } from "../../scripts/paths.mjs";
import { serve } from "../../scripts/serve.mjs";
import { launchChromium } from "../support/chromium.js";
import { customers, toCsv } from "../support/data.js";
import { installedApp, runIn } from "./support/app.js";

const { folder } = await installedApp();
await cp(join(folder, "node_modules/tabfit/examples"), join(folder, "examples"), {
  recursive: true,
});
await writeFile(join(folder, "churn.csv"), toCsv(customers(300)));
const node = (...args) => runIn(folder, process.execPath, args);

// A snippet may take for granted a `file`, and a `model` that was trained on it.
const GIVEN = {
  file: `globalThis.file = new File([(await import("node:fs")).readFileSync("churn.csv")], "churn.csv");`,
  model: `globalThis.model = await (await import("tabfit")).train(file, { target: "churned", algorithm: "gbdt" });`,
};

const pages = ["README.md", ...(await readdir(join(root, "docs"))).map((name) => `docs/${name}`)];
// The recipes have files and tests of their own.
for (const page of pages.filter((name) => name.endsWith(".md") && name !== "docs/recipes.md")) {
  const text = await readFile(join(root, page), "utf8");
  for (const { 1: code, index } of text.matchAll(/^```(?:js|javascript)\n(.*?)^```/gms)) {
    test(`the snippet at ${page}:${text.slice(0, index).split("\n").length}`, async () => {
      const needsModel = /\bmodel\b/.test(code) && !/\b(const|let) model\b/.test(code);
      const script = [GIVEN.file, needsModel ? GIVEN.model : "", code].join("\n");
      await writeFile(join(folder, "snippet.js"), script);
      await node("snippet.js");
    });
  }
}

test("the tables of options are current", async () => {
  const text = await readFile(join(root, "docs/api.md"), "utf8");
  assert.ok(text === (await withOptionTables(text)), "Run `npm run format`.");
});

test("the Node example", async () => {
  const printed = await node("examples/node/train.js", "churn.csv", "churned");
  assert.ok(Number(printed.match(/auc +([\d.]+)/)[1]) > 0.85, printed);
  assert.match(await readFile(join(folder, "model.tabfit"), "utf8"), /^\{"format":"tabfit"/);
});

test("the web example learns from its user's trips", async (t) => {
  await cp(join(folder, "node_modules/tabfit/dist"), join(folder, "dist"), { recursive: true });
  const [server, browser] = await Promise.all([serve(folder), launchChromium()]);
  t.after(() => Promise.all([browser.close(), server.close()]));
  const page = await browser.newPage();
  await page.goto(`${server.url}examples/web/`);
  const describe = async (distance, vehicle) => {
    await page.getByLabel("Kilometres").fill(`${distance}`);
    await page.getByLabel("Vehicle").selectOption(vehicle);
  };
  for (const [index, distance] of [2, 4, 6, 8, 10, 12].entries()) {
    const vehicle = index % 2 ? "bus" : "bicycle";
    await describe(distance, vehicle);
    await page.getByLabel("Minutes it took").fill(`${3 * distance + (vehicle === "bus" ? 10 : 0)}`);
    await page.getByRole("button", { name: "Add trip" }).click();
  }
  await page.reload();
  await describe(7, "bus");
  await page.getByText("About 31 minutes, going by 6 trips.").waitFor();
});
