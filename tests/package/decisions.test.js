// Thresholds and intervals, through the package and `tabfit/predict`.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { loadModel, train } from "tabfit";
import { loadPredictor } from "tabfit/predict";
import { customers, toCsv } from "../support/data.js";
import { refused } from "../support/refusal.js";

const [rows, later] = [customers(300), customers(200, 2)];
const trees = { algorithm: "gbdt", iterations: 10, seed: 1, validation: later };

test("every way to predict obeys a model's threshold", async () => {
  const threshold = { falsePositive: 1, falseNegative: 3 };
  const first = await train(rows, { ...trees, target: "churned", threshold });
  const second = await first.withThreshold(0.3, { positive: "no" });
  for (const [model, positive, other, from] of [
    [first, "yes", "no", 0.25],
    [second, "no", "yes", 0.3],
  ]) {
    const predictor = await loadPredictor(await model.save());
    for (const it of [model, predictor])
      assert.deepEqual([it.positive, it.threshold], [positive, from]);
    const chances = await model.predictProba(later);
    const expected = later.map((_, row) =>
      chances[2 * row + model.classes.indexOf(positive)] >= from ? positive : other,
    );
    assert.deepEqual(await model.predict(later), expected);
    assert.deepEqual(predictor.predict(later), expected);
    const lines = (await (await model.predictCsv(toCsv(later))).text()).trim().split(/\r?\n/);
    const written = lines.slice(1).map((line) => line.split(",")[4]);
    assert.deepEqual(written, expected);
    assert.deepEqual(model.heldOut, await model.evaluate(later));
  }
  assert.ok((await first.withThreshold("f1")).heldOut.f1 > first.heldOut.f1);
  await refused(first.withThreshold(30), "invalidOption", /from 0 to 1/);
  await refused(first.withThreshold(), "invalidOption", /threshold/);
  await refused(first.predictInterval(later), "unsupported", /predictProba/);
});

test("a model of format 1 takes a threshold", async () => {
  const saved = await readFile(new URL("../samples/v1/trees-logistic.tabfit", import.meta.url));
  const old = await loadModel(saved);
  assert.deepEqual([old.positive, old.threshold], [old.classes[1], 0.5]);
  const changed = await loadModel(await (await old.withThreshold(0.2)).save());
  assert.deepEqual([changed.threshold, changed.options.threshold], [0.2, 0.2]);
  await refused(old.withThreshold("f1"), "unsupported", /validation/);
});

test("the predictor gives the model's intervals", async () => {
  const model = await train(rows, { ...trees, target: "age" });
  const predictor = await loadPredictor(await model.save());
  for (const [options, level] of [
    [undefined, 0.8],
    [{ level: 0.5 }, 0.5],
  ]) {
    const { lower, upper } = await model.predictInterval(later, options);
    assert.deepEqual(predictor.predictInterval(later, options), { lower, upper });
    const covered = later.filter(({ age }, row) => lower[row] <= age && age <= upper[row]);
    assert.ok(Math.abs(covered.length / later.length - level) < 0.04, `${covered.length}`);
  }
  const plain = await train(rows, { ...trees, target: "age", validation: undefined });
  assert.deepEqual([model.hasIntervals, plain.hasIntervals], [true, false]);
  await refused(plain.predictInterval(later), "unsupported", /`validation`/);
  await refused(model.predictInterval(later, { level: 80 }), "invalidOption", /0\.8/);
  await refused(model.withThreshold(0.2), "unusedOption", /numbers/);
});
