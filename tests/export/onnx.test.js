import assert from "node:assert/strict";
import { test } from "node:test";
import {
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

// The graph is in double precision, so it keeps far more than single precision would.
const TOLERANCE = 1e-9;
const GBDT = { algorithm: "gbdt", iterations: 25 };
const LINEAR = { algorithm: "adagrad", iterations: 5 };

async function assertSameScores(model, data, columns = cellsOf(model.columns, data)) {
  const theirs = await ask("onnx_scores", await model.export("onnx"), { columns });
  const ours = await model.predict(data);
  if (model.classes) assert.deepEqual(theirs.label, ours);
  else assertClose(theirs.value, ours, TOLERANCE);
  if (model.link === "logit" || model.link === "softmax") {
    assertClose(theirs.probabilities, await model.predictProba(data), TOLERANCE);
  }
  return theirs;
}

for (const [kind, options, losses] of [
  ["tree", GBDT, TREE_LOSSES],
  ["linear", LINEAR, LOSSES],
]) {
  for (const loss of losses) {
    test(`ONNX Runtime scores a ${loss} ${kind} model as tabfit does`, async () => {
      await assertSameScores(await fit(sales(loss), { ...options, loss }), laterSales(loss));
    });
  }

  test(`a ${kind} model takes its offset as an input`, async () => {
    const withOffset = (row, at) => ({ ...row, exposure: (at % 5) / 4 });
    for (const loss of ["poisson", "logistic"]) {
      const settings = { ...options, loss, offset: "exposure" };
      const model = await fit(sales(loss).map(withOffset), settings);
      await assertSameScores(model, laterSales(loss).map(withOffset));
    }
  });

  test(`a ${kind} model takes its exposure as an input, beside an offset`, async () => {
    const extend = (row, at) => ({ ...row, days: 1 + (at % 7), prior: (at % 5) / 4 });
    for (const more of [{}, { offset: "prior" }]) {
      const settings = { ...options, loss: "tweedie", exposure: "days", ...more };
      const model = await fit(sales("tweedie", 400).map(extend), settings);
      await assertSameScores(model, laterSales("tweedie").map(extend));
    }
  });

  test(`a ${kind} model of shares gives a value`, async () => {
    const model = await fit(asShares(sales("quantile", 400)), { ...options, loss: "logistic" });
    await assertSameScores(model, laterSales("quantile"));
  });

  test(`a ${kind} model derives the parts of a date from seconds`, async () => {
    await assertSameScores(await fit(visits(1500, 1), options), visits(600, 2));
  });

  test(`awkward names and labels cannot break a ${kind} model's file`, async () => {
    const rows = awkward();
    const { metadata } = await assertSameScores(await fit(rows, options), rows);
    const renamed = Object.entries(metadata.inputs).filter(([column, input]) => column !== input);
    assert.deepEqual(Object.fromEntries(renamed), {
      label: "label__",
      probabilities: "probabilities_",
      value: "value_",
    });
  });

  test(`a ${kind} model of sparse rows has an input for each feature`, async () => {
    const { rows, text } = sparse();
    const columns = Object.keys(rows[0]).map((name) => ({ name, type: "number" }));
    await assertSameScores(await fit(text, options), text, cellsOf(columns, rows));
  });
}

test("auto's blends of trees and linear terms export", async () => {
  const kinds = [];
  for (const loss of ["squared", "logistic", "softmax"]) {
    const model = await fit(sales(loss, 600), { iterations: 60 });
    await assertSameScores(model, laterSales(loss));
    kinds.push(model.kind);
  }
  assert.ok(kinds.includes("blend"));
});

test("a constrained blend stays monotone in ONNX Runtime", async () => {
  const model = await fit(sales("squared", 400), { monotone: { visits: -1 }, iterations: 20 });
  const { value } = await assertSameScores(model, alongVisits());
  assertFallsAlongVisits(value);
});

test("codes, limits on numbers and bounds on the prediction are in the graph", async () => {
  const model = await fit(shops(70_000_000, 1500, 1), { iterations: 30 });
  const rows = laterShops(70_000_000);
  const { value } = await assertSameScores(model, rows);
  assert.ok(Math.min(...(await model.predictRaw(rows))) < 0);
  assert.equal(Math.min(...value), 0);
});

test("inputs and outputs have the documented names, types and shapes", async () => {
  const options = { ...GBDT, ignore: ["visits", "shop", "member", "agreed"] };
  const scored = async (loss) =>
    assertSameScores(await fit(sales(loss), options), laterSales(loss));
  const { inputs, outputs, metadata } = await scored("softmax");
  assert.deepEqual(inputs, [
    ["price", "tensor(double)", ["N", 1]],
    ["city", "tensor(string)", ["N", 1]],
  ]);
  assert.deepEqual(outputs, [
    ["label", "tensor(string)", ["N"]],
    ["probabilities", "tensor(double)", ["N", 3]],
  ]);
  assert.deepEqual(metadata.classes, ["high", "low", "middle"]);
  assert.deepEqual((await scored("squared")).outputs, [["value", "tensor(double)", ["N", 1]]]);
});

test("labels keep their type", async () => {
  for (const classes of [
    [false, true],
    [-1, 7],
    [0.5, 2],
  ]) {
    const rows = sales("logistic").map((row) => ({ ...row, y: classes[+(row.y === "stays")] }));
    const { label } = await assertSameScores(await fit(rows, GBDT), rows);
    assert.deepEqual(new Set(label), new Set(classes));
  }
});

test("values on a threshold and beside it take the same branch", async () => {
  const { model, probes } = await onThresholds();
  await assertSameScores(model, probes);
});

test("yes and no match in the spellings that tabfit reads", async () => {
  const model = await fit(sales("squared"), GBDT);
  const spell = (row, at) => ({ ...row, agreed: ["Yes", "NO", "y", "false", "no"][at % 5] });
  await assertSameScores(model, laterSales("squared").map(spell));
});

test("constant models export", async () => {
  for (const loss of ["squared", "logistic", "softmax"]) {
    for (const options of [
      { ...GBDT, minLeafRows: 80 },
      { algorithm: "cd", l1: 1e6 },
    ]) {
      await assertSameScores(await fit(sales(loss, 100), options), laterSales(loss));
    }
  }
});

test("the label obeys the threshold, whichever class is positive", async () => {
  const later = laterSales("logistic");
  for (const [loss, positive] of [
    ["logistic", "leaves"],
    ["softmax", "stays"],
  ]) {
    const usual = await fit(sales("logistic", 300), { ...GBDT, loss });
    const { label } = await assertSameScores(await usual.withThreshold(0.2, { positive }), later);
    assert.notDeepEqual(label, await usual.predict(later));
  }
});
