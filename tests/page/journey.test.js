// The whole way from a file to predictions, on each kind of host. What the page shows is compared
// with the files' known rules, and with the same run in Node.

import assert from "node:assert/strict";
import { availableParallelism } from "node:os";
import { test } from "node:test";
import { loadModel, train } from "tabfit";
import { customers, reviews } from "./support/files.js";
import { assertShows, numberIn, visit } from "./support/site.js";

const HOSTS = {
  online: (t) => visit(t),
  async offline(t) {
    const visited = await visit(t);
    await visited.page.getByText("Works offline").waitFor();
    await visited.server.close();
    await visited.context.setOffline(true);
    await visited.page.reload();
    return visited;
  },
  async "from a sub-path without headers"(t) {
    const visited = await visit(t, { host: { base: "/some/where/", headers: {} } });
    const { page, user } = visited;
    // On a slow machine the first visit starts on one thread, and offers this.
    if (!(await page.evaluate(() => crossOriginIsolated))) {
      await Promise.all([
        page.waitForEvent("load"),
        user.button("Reload to use every core").click(),
      ]);
    }
    return visited;
  },
};

for (const [where, arrive] of Object.entries(HOSTS)) {
  test(`a CSV file and a VW file go the whole way, ${where}`, async (t) => {
    const visited = await arrive(t);
    const threads = numberIn(await visited.page.locator(".threads").innerText());
    assert.equal(threads > 1, availableParallelism() > 1);
    await csvJourney(visited);
    await vwJourney(visited);
  });
}

async function csvJourney({ page, user }) {
  const file = customers(600);
  await user.open("customers.csv", file);
  await page.getByText("600 rows · 5 columns").waitFor();
  await page.getByText("Binary classification: left or stayed.").waitFor();
  assert.equal(await user.field("Target").inputValue(), "outcome");
  assert.equal(await user.field("Algorithm").inputValue(), "auto");
  assert.deepEqual((await user.table("Preview"))[0], file.split("\n")[1].split(","));

  await user.train();
  const twin = await train(file, { seed: 1, target: "outcome", ignore: ["customer_id"] });
  assertShows(await user.score("#results", "AUC"), twin.heldOut.auc);
  assertShows(await user.score("#results", "Log loss"), twin.heldOut.logLoss);
  const matrix = (await user.table("Confusion matrix")).map((row) => row.slice(1).map(Number));
  assert.deepEqual(matrix, twin.heldOut.confusion);
  assertShows(
    await user.score("#results", "Accuracy"),
    (matrix[0][0] + matrix[1][1]) / twin.heldOut.rows,
  );
  assert.equal((await user.table("Importance"))[0][0], "calls");

  const fresh = customers(200, 2);
  await user.give("Choose a file to score", "fresh.csv", fresh);
  const [header, ...rows] = cells(await user.download("Download predictions"));
  assert.deepEqual(header.slice(0, 5), ["customer_id", "plan", "age", "calls", "outcome"]);
  assert.deepEqual(
    rows.map((row) => row[5]),
    await twin.predict(fresh),
  );
  const [[prediction, probability]] = await user.table("The first predictions");
  assert.equal(prediction, rows[0][5]);
  assertShows(probability, Number(rows[0][6]));
  const accuracy = rows.filter((row) => row[4] === row[5]).length / 200;
  assert.ok(accuracy > 0.83, `accuracy ${accuracy}`);
  assertShows(await user.score("#use", "Accuracy"), accuracy);

  for (const [calls, outcome] of [
    ["9", "left"],
    ["1", "stayed"],
  ]) {
    await user.field("calls").fill(calls);
    await page.locator("output", { hasText: outcome }).waitFor();
    const [[column, , push]] = await user.table("Explanation");
    assert.deepEqual([column, numberIn(push) > 0], ["calls", outcome === "left"]);
  }

  const saved = await loadModel(await user.download("Download model"));
  assert.deepEqual(await saved.predictProba(fresh), await twin.predictProba(fresh));
}

async function vwJourney({ page, user }) {
  const file = reviews(500);
  await user.open("reviews.vw", file);
  await page.getByText("500 rows · Vowpal Wabbit").waitFor();
  await user.train("svrg");
  const twin = await train(file, { seed: 1, validation: 0.2, algorithm: "svrg" });
  assertShows(await user.score("#results", "Log loss"), twin.heldOut.logLoss);
  const strongest = (await user.table("Coefficients")).slice(0, 2);
  const signs = strongest.map(([name, , value]) => [name.match(/\w+$/)[0], numberIn(value) > 0]);
  assert.deepEqual(Object.fromEntries(signs), { great: true, awful: false });

  const fresh = reviews(100, 2).replace(/^-?1 /gm, "");
  await user.give("Choose a file to score", "fresh.vw", fresh);
  const [header, ...rows] = cells(await user.download("Download predictions"));
  assert.doesNotMatch(await page.locator("#use").innerText(), /could not be checked/);
  const column = header.findIndex((name) => name.startsWith("predict"));
  assert.deepEqual(
    rows.map((row) => Number(row[column])),
    await twin.predict(fresh),
  );

  for (const [word, label] of [
    ["great", /^1$/],
    ["awful", /^-1$/],
  ]) {
    await user.field("One line").fill(`|text ${word}`);
    await page.locator("output", { hasText: label }).waitFor();
  }
  const saved = await loadModel(await user.download("Download model"));
  assert.deepEqual(await saved.predictRaw(fresh), await twin.predictRaw(fresh));
}

function cells(csv) {
  return csv
    .toString()
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(","));
}
