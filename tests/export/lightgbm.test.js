import assert from "node:assert/strict";
import { test } from "node:test";
import { loadModel } from "tabfit";
import {
  AWKWARD_NAMES,
  alongVisits,
  asShares,
  assertClose,
  assertFallsAlongVisits,
  awkward,
  fit,
  LOSSES,
  laterSales,
  laterShops,
  onThresholds,
  sales,
  shops,
  sparse,
  TREE_LOSSES,
  visits,
} from "./support/cases.js";
import { ask, cellsOf } from "./support/tools.js";

const TOLERANCE = 1e-9;
const GBDT = { algorithm: "gbdt", iterations: 25 };
const LINEAR = { algorithm: "adagrad", iterations: 5 };

/** What LightGBM's `predict` gives: of two classes, only the last one's probability. */
async function predictions(model, rows) {
  if (!model.classes) return model.predict(rows);
  const probabilities = await model.predictProba(rows);
  return model.loss === "softmax" ? probabilities : probabilities.filter((_, at) => at % 2);
}

/** `explain` in the layout of `pred_contrib`, where each score's values are followed by its base. */
async function contributions(model, rows) {
  const { columns, base, values } = await model.explain(rows);
  return Array.from({ length: values.length / columns.length }, (_, at) => [
    ...values.subarray(at * columns.length, (at + 1) * columns.length),
    base[at % base.length],
  ]).flat();
}

async function assertSameScores(model, rows, columns = cellsOf(model.columns, rows)) {
  // LightGBM cannot explain linear leaves, and gives each part of a date a value of its own.
  const explain = model.kind === "trees" && columns.every(({ type }) => type !== "date");
  const theirs = await ask("lightgbm_scores", await model.export("lightgbm"), { columns, explain });
  assertClose(theirs.raw, await model.predictRaw(rows), TOLERANCE);
  const { low = -Infinity, high = Infinity } = model.bounds ?? {};
  const clipped = theirs.predictions.map((value) => Math.min(Math.max(value, low), high));
  assertClose(clipped, await predictions(model, rows), TOLERANCE);
  assertClose(theirs.savedAgain, theirs.predictions, TOLERANCE);
  if (explain) assertClose(theirs.contributions, await contributions(model, rows), TOLERANCE);
  return theirs;
}

for (const loss of TREE_LOSSES) {
  const options = { ...GBDT, loss, ...(loss === "quantile" && { quantile: 0.8 }) };

  test(`LightGBM scores and explains a ${loss} model as tabfit does`, async () => {
    await assertSameScores(await fit(sales(loss), options), laterSales(loss));
  });

  test(`LightGBM goes on training a ${loss} model`, async () => {
    const rows = sales(loss);
    const model = await fit(rows, { ...options, iterations: 5 });
    const labels = rows.map(({ y }) => model.classes?.indexOf(y) ?? y);
    const request = { columns: cellsOf(model.columns, rows), labels, rounds: 10 };
    const longer = await ask("lightgbm_goes_on", await model.export("lightgbm"), request);
    assert.equal(longer.rounds, 15);
    assertClose(longer.start, await model.predictRaw(rows), TOLERANCE);

    const miss = (predicted, label, row) => {
      if (loss === "softmax") return 1 - predicted[3 * row + label];
      const under = label - predicted[row];
      return loss === "quantile" ? Math.max(0.8 * under, -0.2 * under) : Math.abs(under);
    };
    const total = (predicted) => labels.reduce((sum, y, row) => sum + miss(predicted, y, row), 0);
    assert.ok(total(longer.predictions) < 0.98 * total(await predictions(model, rows)));
  });
}

test("shares and a tweedie power export, and come back as they were", async () => {
  for (const [rows, options] of [
    [asShares(sales("quantile", 400)), { loss: "logistic" }],
    [sales("tweedie", 400), { loss: "tweedie", tweediePower: 1.2 }],
  ]) {
    const model = await fit(rows, { ...GBDT, ...options });
    await assertSameScores(model, laterSales("quantile"));
    const back = await loadModel(await model.export("lightgbm"));
    assert.deepEqual([back.link, back.options.tweediePower], [model.link, options.tweediePower]);
  }
});

test("GOSS, weights, deep trees and two classes under softmax export too", async () => {
  const rows = sales("logistic").map((row, at) => ({ ...row, weight: at % 4 }));
  for (const options of [
    { algorithm: "goss", ignore: ["weight"] },
    { weight: "weight", rowSample: 0.5, columnSample: 0.5 },
    { ignore: ["weight", "city"], leaves: 300, minLeafRows: 1, iterations: 5 },
    { ignore: ["weight"], loss: "softmax" },
  ]) {
    await assertSameScores(await fit(rows, { ...GBDT, ...options }), laterSales("logistic"));
  }
});

for (const loss of ["squared", "softmax"]) {
  test(`auto's ${loss} model exports under \`exportable\``, async () => {
    const model = await fit(sales(loss, 600), { exportable: "lightgbm", iterations: 60 });
    await assertSameScores(model, laterSales(loss));
  });
}

for (const loss of LOSSES.filter((loss) => loss !== "hinge")) {
  test(`LightGBM scores a linear ${loss} model as tabfit does`, async () => {
    await assertSameScores(await fit(sales(loss), { ...LINEAR, loss }), laterSales(loss));
  });
}

test("the default model exports with its linear part, and LightGBM goes on from it", async () => {
  const kinds = [];
  for (const loss of ["squared", "logistic", "softmax"]) {
    const rows = sales(loss, 600);
    const model = await fit(rows, { iterations: 60 });
    await assertSameScores(model, laterSales(loss));
    const labels = rows.map(({ y }) => model.classes?.indexOf(y) ?? y);
    const request = { columns: cellsOf(model.columns, rows), labels, rounds: 2 };
    const longer = await ask("lightgbm_goes_on", await model.export("lightgbm"), request);
    assertClose(longer.start, await model.predictRaw(rows), TOLERANCE);
    kinds.push(model.kind);
  }
  assert.ok(kinds.includes("blend"));
});

test("a constrained blend stays monotone in LightGBM", async () => {
  const model = await fit(sales("squared", 400), { monotone: { visits: -1 }, iterations: 20 });
  assertFallsAlongVisits((await assertSameScores(model, alongVisits())).raw);
});

test("dates are scored from the columns that the docs derive", async () => {
  for (const options of [GBDT, LINEAR]) {
    await assertSameScores(await fit(visits(1500, 1), options), visits(600, 2));
  }
});

test("codes, limits on numbers and bounds on the prediction export", async () => {
  for (const [first, names] of [
    [10_000, ["shop", "size"]],
    [70_000_000, ["shop", "shop_code", "size"]],
  ]) {
    const model = await fit(shops(first, 1500, 1), { iterations: 30 });
    assert.deepEqual(model.bounds, { low: 0 });
    const columns = cellsOf(model.columns, laterShops(first));
    assert.deepEqual((await assertSameScores(model, laterShops(first), columns)).names, names);
  }
});

test("a loaded model exports the same bytes", async () => {
  const model = await fit(sales("huber"), { ...GBDT, loss: "huber" });
  const loaded = await loadModel(await model.save());
  assert.deepEqual(await loaded.export("lightgbm"), await model.export("lightgbm"));
});

test("LightGBM's gains are tabfit's importance", async () => {
  const model = await fit(sales("squared"), GBDT);
  const { names, gains } = await assertSameScores(model, laterSales("squared"));
  const total = gains.reduce((sum, gain) => sum + gain);
  const importance = await model.importance();
  assertClose(
    importance.map(({ column }) => gains[names.indexOf(column)] / total),
    importance.map(({ value }) => value),
    1e-6,
  );
});

test("values on a threshold and beside it take the same branch", async () => {
  const { model, probes } = await onThresholds();
  // LightGBM reads these as zero.
  const rows = probes.filter(({ time }) => time === 0 || Math.abs(time) > 1e-35);
  await assertSameScores(model, rows);
});

test("awkward names and words cannot break the file", async () => {
  const rows = awkward();
  const { names, dumpedNames } = await assertSameScores(await fit(rows, GBDT), rows);
  assert.equal(new Set(names).size, AWKWARD_NAMES.length);
  assert.deepEqual(names.slice(0, 2), ["unit_price_", "unit_price"]);
  assert.deepEqual(dumpedNames, names);
});

test("codes match whether pandas read them as text or as numbers", async () => {
  const rows = Array.from({ length: 600 }, (_, at) => {
    const zip = at % 12;
    return { zip: `0${zip}`, y: (zip * 7) % 5 };
  });
  const model = await fit(rows, GBDT);
  await assertSameScores(model, rows);
  const values = rows.map(({ zip }) => Number(zip));
  await assertSameScores(model, rows, [{ name: "zip", type: "category", values }]);
});

test("yes and no match in the spellings that tabfit reads", async () => {
  const model = await fit(sales("squared"), GBDT);
  const spell = (row, at) => ({ ...row, agreed: ["Yes", "NO", "y", "false", "no"][at % 5] });
  await assertSameScores(model, laterSales("squared").map(spell));
});

test("a model without splits exports as its constant", async () => {
  for (const loss of ["squared", "softmax"]) {
    const model = await fit(sales(loss, 100), { ...GBDT, minLeafRows: 80 });
    assert.ok((await model.explain(laterSales(loss))).values.every((value) => value === 0));
    await assertSameScores(model, laterSales(loss));
  }
});

test("sparse features keep their indices, and the matrix its width", async () => {
  const { rows, text } = sparse();
  const [indptr, indices, values] = [[0], [], []];
  for (const row of rows) {
    for (const [index, value] of Object.entries(row).filter(([, value]) => value !== 0)) {
      indices.push(Number(index));
      values.push(value);
    }
    indptr.push(indices.length);
  }
  const csr = {
    indptr: Uint32Array.from(indptr),
    indices: Uint32Array.from(indices),
    values: Float32Array.from(values),
  };
  const labels = rows.map((row) => row[1] - row[9]);
  for (const [data, cols] of [
    [text, 41],
    [{ csr, cols: 50, labels }, 50],
  ]) {
    const model = await fit(data, GBDT);
    const request = { csr: { indptr, indices, values, cols } };
    const theirs = await ask("lightgbm_scores", await model.export("lightgbm"), request);
    assertClose(theirs.raw, await model.predictRaw(data), TOLERANCE);
    const usedAndBase = [...Object.keys(rows[0]).map(Number), cols];
    const kept = theirs.contributions.filter((_, at) => usedAndBase.includes(at % (cols + 1)));
    assertClose(kept, await contributions(model, data), TOLERANCE);

    const linear = await fit(data, LINEAR);
    const singles = { csr: { ...request.csr, values: [...csr.values] }, explain: false };
    const { raw } = await ask("lightgbm_scores", await linear.export("lightgbm"), singles);
    assertClose(raw, await linear.predictRaw(data), TOLERANCE);
  }
});
