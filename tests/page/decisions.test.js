// Two classes: the threshold belongs to the run, and everything obeys it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { loadModel, train } from "tabfit";
import { customers, toCsv } from "../support/data.js";
import { CLIPBOARD, plotted, predictions, runCode } from "./support/outputs.js";
import { assertShows, visit } from "./support/site.js";

const matrix = async (user) =>
  (await user.table("Confusion matrix")).map((row) => row.slice(1).map(Number));

const says = (page, label, threshold) =>
  page.locator("#use").getByText(`says “${label}” from a probability of ${threshold}.`).waitFor();

const costs = (user) =>
  Promise.all(["a false alarm", "a miss"].map((of) => user.field(`Cost of ${of}`).inputValue()));

async function typeThreshold(user, text) {
  await user.field("From a probability of").fill(text);
  await user.field("From a probability of").press("Enter");
}

test("a threshold", async (t) => {
  const visited = await visit(t, { profile: CLIPBOARD });
  const { page, context, user } = visited;
  const [file, fresh] = [toCsv(customers(500)), toCsv(customers(200, 2))];
  await user.open("customers.csv", file);
  await user.train("cd");
  await user.give("Choose a file to score", "fresh.csv", fresh);
  await user.button("Download predictions").waitFor();
  const twin = await train(file, { target: "churned", algorithm: "cd", seed: 1, validation: 0.2 });
  const chances = [...(await twin.predictProba(fresh))].filter((_, at) => at % 2);
  const labels = chances.map((chance) => (chance >= 0.2 ? "yes" : "no"));
  assert.notDeepEqual(labels, await twin.predict(fresh));
  let swapped;

  await t.test("one that is no probability is refused in view", async () => {
    await typeThreshold(user, "20");
    await user.inView(page.getByRole("alert").filter({ hasText: "from 0 to 1" }));
  });

  await t.test("it is set by costs, and the scores and the curve follow", async () => {
    await page.getByText("Set it from what mistakes cost").click();
    await user.field("Cost of a miss").fill("4");
    await user.button("Use these costs").click();
    await says(page, "yes", 0.2);
    const at = twin.heldOut.roc.find(({ threshold }) => threshold === 0.2);
    const { truePositives: hits, falsePositives: alarms, falseNegatives: misses } = at;
    assert.deepEqual(await matrix(user), [
      [at.trueNegatives, alarms],
      [misses, hits],
    ]);
    const [precision, recall] = [hits / (hits + alarms), hits / (hits + misses)];
    assertShows(await user.score("#results", "Precision"), precision);
    assertShows(await user.score("#results", "Recall"), recall);
    const [[x, y]] = (await plotted(page, "Precision against recall")).series[1];
    assert.ok(Math.hypot(x - recall, y - precision) < 0.002, `${x}, ${y}`);
  });

  await t.test("the scored file, what-if, the model, its export and the code obey", async () => {
    assert.deepEqual(
      (await predictions(user)).map((row) => row.prediction),
      labels,
    );
    const row = customers(200, 2).find(
      ({ spend }, at) => spend && chances[at] > 0.25 && chances[at] < 0.45,
    );
    await user.field("age").fill(`${row.age}`);
    await user.field("city").selectOption(row.city);
    await user.field("spend").fill(`${row.spend}`);
    const [, chance] = await twin.predictProba([row]);
    await page.getByText(`${(100 * chance).toFixed(1)}% probability of “yes”`).waitFor();
    assert.equal(await page.locator("output").innerText(), "yes");
    const saved = await loadModel(await user.download("Download model"));
    assert.deepEqual(await saved.predict(fresh), labels);
    const onnx = await user.download("Export to ONNX");
    assert.deepEqual(onnx, Buffer.from(await saved.export("onnx")));
    assert.notDeepEqual(onnx, Buffer.from(await twin.export("onnx")));
    await page.getByText("probability of “yes”, and cannot hold your threshold").waitFor();
    const repeated = await loadModel(await runCode(visited, { "customers.csv": file }));
    assert.deepEqual(await repeated.predict(fresh), labels);
  });

  await t.test("the report holds the data's name, scores, plots, checks and settings", async () => {
    const html = (await user.download("Save report")).toString();
    assert.doesNotMatch(html, /<script|<button|<input|<select|url\(/);
    const report = await context.newPage();
    await report.setContent(html);
    await page.emulateMedia({ media: "print" });
    const recall = await user.score("#results", "Recall");
    for (const shown of [report, page]) {
      const text = await shown.locator("body").innerText();
      for (const part of ["customers.csv, 500 rows", `Recall\n${recall}`, "Data checks"])
        assert.ok(text.includes(part), part);
      assert.match(text, /Algorithm\tcd.*Threshold\t0.2.*a miss\t1 and 4/s);
      assert.doesNotMatch(text, /Choose a data file|What if|Use these costs/);
      for (const name of ["ROC curve", "Effect of age"])
        assert.ok((await shown.getByRole("img", { name }).boundingBox()).height > 100);
    }
    await page.emulateMedia({ media: "screen" });
    await report.close();
  });

  await t.test("it is stored, and the other class can be the positive one", async () => {
    await page.reload();
    await says(page, "yes", 0.2);
    const counts = await matrix(user);
    await user.field("Positive class").selectOption("no");
    await says(page, "no", 0.8);
    assert.deepEqual(await matrix(user), counts);
    assert.deepEqual(await costs(user), ["4", "1"]);
    swapped = await user.download("Download model");
    // Those in Bergen leave, so it speaks against "no".
    await page.getByText("adds to the score for “no”").waitFor();
    assert.match((await user.table("Coefficients"))[0].join(), /^city=Bergen,,−/);
    assertShows(
      await user.score("#results", "Recall"),
      counts[0][0] / (counts[0][0] + counts[0][1]),
    );
  });

  await t.test("the slider and the best F1 set it too", async () => {
    await page.getByRole("slider").press("ArrowLeft");
    await says(page, "no", 0.79);
    await user.button("Find the best F1").click();
    await page.locator("#use .decision", { hasNotText: "0.79." }).waitFor();
    const f1 = (p) =>
      (2 * p.trueNegatives) / (2 * p.trueNegatives + p.falsePositives + p.falseNegatives);
    assertShows(await user.score("#results", "F1"), Math.max(...twin.heldOut.roc.map(f1)));
  });

  await t.test("an opened model brings its costs", async () => {
    await user.give("Open a saved model", "costs.tabfit", swapped);
    await page.locator("#results header").getByText("costs.tabfit").waitFor();
    await says(page, "no", 0.8);
    assert.deepEqual(await costs(user), ["4", "1"]);
    const facts = Object.fromEntries(await user.table("Data and settings", "attached"));
    assert.equal(facts.Threshold, "0.8");
    assert.equal(facts["Costs of a false alarm and a miss"], "4 and 1");
  });
});

test("a class of 1 in 2,000 is not hidden by the accuracy, and the slider reaches it", async (t) => {
  const { page, user } = await visit(t);
  // One in fifty of the flagged rows is a fraud, and no other.
  const line = (row) => `${row % 40 === 0 ? 1 : 0},${row % 2000 === 0 ? "fraud" : "fine"}`;
  const lines = Array.from({ length: 10_000 }, (_, row) => line(row));
  await user.open("payments.csv", `flag,kind\n${lines.join("\n")}\n`);
  await user.train("cd");
  await page.getByText(/is right 99.95% of the time.*finds none of the “fraud” rows/).waitFor();
  await page.locator(".checks").getByRole("link", { name: "Change the threshold" }).waitFor();

  const slider = page.getByRole("slider");
  await slider.press("Home");
  await says(page, "fraud", "0.00001");
  await slider.fill("40");
  await says(page, "fraud", "0.001");
  const [[, alarms], frauds] = await matrix(user);
  assert.deepEqual(frauds, [0, 1]);
  assert.ok(alarms > 20 && alarms < 100, `${alarms} false alarms`);
  assert.equal(await user.score("#results", "Recall"), "100%");
});
