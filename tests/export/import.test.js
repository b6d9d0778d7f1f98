// Models that the real LightGBM and XGBoost train, opened and compared with their own scores.

import assert from "node:assert/strict";
import { test } from "node:test";
import { loadModel } from "tabfit";
import { loadPredictor } from "tabfit/predict";
import { assertClose, fit, laterSales, sales } from "./support/cases.js";
import { ask } from "./support/tools.js";

const TOLERANCES = { lightgbm: 1e-9, xgboost: 1e-5 };

/** See `trained` in tools.py. Its rows include values on each threshold, and beside it. */
const trained = (tool, settings, data = {}) =>
  ask("trained", "", { library: tool, settings, ...data });

async function assertSameScores(tool, settings, data) {
  const theirs = await trained(tool, settings, data);
  const model = await loadModel(theirs.text);
  const predictor = await loadPredictor(await model.save());
  const names = model.columns.map(({ name }) => name);
  const rows = theirs.rows.map((row) =>
    Object.fromEntries(names.map((name, at) => [name, row[at]])),
  );
  for (const scorer of [model, predictor]) {
    const method = ["logit", "softmax"].includes(model.link) ? "predictProba" : "predict";
    const values = await scorer[method](rows);
    const ours = model.link === "logit" ? values.filter((_, at) => at % 2) : values;
    assertClose(ours, theirs.predictions, TOLERANCES[tool]);
  }
  if (theirs.contributions) {
    const { base, values } = await model.explain(rows);
    const ours = Array.from({ length: values.length / names.length }, (_, at) => [
      ...values.subarray(at * names.length, (at + 1) * names.length),
      base[at % base.length],
    ]);
    assertClose(ours.flat(), theirs.contributions, TOLERANCES[tool]);
  }
  return { model, theirs };
}

const CASES = {
  lightgbm: [
    ...["regression", "regression_l1", "huber", "quantile", "fair", "mape"].map((objective) => [
      { objective },
    ]),
    ...["poisson", "gamma", "tweedie"].map((objective) => [{ objective }, { labels: "positive" }]),
    [{ objective: "binary" }, { labels: 2 }],
    [
      { objective: "binary", sigmoid: 0.7 },
      { labels: 2, explain: false },
    ],
    [{ objective: "cross_entropy" }, { labels: 2 }],
    [{ objective: "multiclass", num_class: 3 }, { labels: 3 }],
    [{ zero_as_missing: true }],
    [{ use_missing: false }],
    [{ boosting: "dart" }],
    [{ boosting: "rf", bagging_fraction: 0.7, bagging_freq: 1 }, { explain: false }],
    [{ num_leaves: 200, min_data_in_leaf: 1 }],
    [{ min_gain_to_split: 1e9 }],
    [{}, { matrix: true }],
  ],
  xgboost: [
    ...["reg:squarederror", "reg:absoluteerror", "reg:pseudohubererror"].map((objective) => [
      { objective },
    ]),
    [{ objective: "reg:quantileerror", quantile_alpha: 0.8 }],
    ...["count:poisson", "reg:gamma", "reg:tweedie", "reg:squaredlogerror"].map((objective) => [
      { objective },
      { labels: "positive" },
    ]),
    ...["binary:logistic", "reg:logistic", "binary:hinge"].map((objective) => [
      { objective },
      { labels: 2 },
    ]),
    [{ objective: "multi:softprob", num_class: 3 }, { labels: 3 }],
    [{ booster: "dart", rate_drop: 0.3 }],
    [{ num_parallel_tree: 3, subsample: 0.7 }],
    [{ max_cat_to_onehot: 100 }],
    [
      { tree_method: "exact", gamma: 5 },
      { matrix: true, categories: false },
    ],
    [{}, { matrix: true }],
  ],
};

for (const [tool, cases] of Object.entries(CASES)) {
  for (const [settings, data] of cases) {
    test(`${tool} ${JSON.stringify({ ...settings, ...data })} scores as it does there`, async () => {
      await assertSameScores(tool, settings, data);
    });
  }

  test(`a ${tool} model opens from any container, and a matrix goes by position`, async () => {
    const { text, rows, predictions } = await trained(tool, {}, { matrix: true });
    const dense = Float64Array.from(rows.flat(), (value) => value ?? Number.NaN);
    const bytes = new TextEncoder().encode(text);
    for (const saved of [
      bytes,
      new Blob([bytes]),
      new Response(text),
      `\ufeff${text.replaceAll("\n", "\r\n")}`,
    ]) {
      const model = await loadModel(saved);
      assertClose(
        await model.predict({ dense, cols: rows[0].length }),
        predictions,
        TOLERANCES[tool],
      );
    }
    await assert.rejects(loadModel(text.slice(0, text.length / 2)), { code: "damagedModel" });
    await assert.rejects(loadPredictor(bytes), { code: "damagedModel" });
  });
}

test("gamma and tweedie models keep their loss", async () => {
  for (const [tool, objective, power, loss, tweediePower] of [
    ["lightgbm", "gamma", 1.5, "gamma"],
    ["lightgbm", "tweedie", 1.25, "tweedie", 1.25],
    ["lightgbm", "tweedie", 1, "poisson"],
    ["xgboost", "reg:tweedie", 1.75, "tweedie", 1.75],
  ]) {
    const settings = { objective, tweedie_variance_power: power };
    const model = await loadModel((await trained(tool, settings, { labels: "positive" })).text);
    assert.deepEqual(
      [model.loss, model.options.tweediePower, model.warnings],
      [loss, tweediePower, []],
    );
  }
});

test("an objective that tabfit lacks gives a warning", async () => {
  const { text } = await trained("lightgbm", { objective: "fair" });
  const { link, warnings } = await loadModel(text);
  assert.equal(link, "identity");
  assert.deepEqual(
    warnings.map(({ code }) => code),
    ["substituteLoss"],
  );
});

test("what cannot be scored as the tool does is refused by name", async () => {
  for (const [tool, settings, data, message] of [
    ["lightgbm", { linear_tree: true }, {}, /linear_tree/],
    ["lightgbm", { reg_sqrt: true }, {}, /regression sqrt/],
    ["lightgbm", { objective: "multiclassova", num_class: 3 }, { labels: 3 }, /multiclassova/],
    ["lightgbm", {}, { ordered: true }, /ordered categories/],
    ["xgboost", { booster: "gblinear" }, { matrix: true, categories: false }, /gblinear/],
    ["xgboost", { objective: "binary:logitraw" }, { labels: 2 }, /logitraw/],
    [
      "xgboost",
      { objective: "reg:quantileerror", quantile_alpha: [0.1, 0.9] },
      {},
      /several targets/,
    ],
    ["xgboost", {}, { town: "Tromsø" }, /ASCII/],
  ]) {
    const { text } = await trained(tool, settings, { ...data, explain: false });
    await assert.rejects(loadModel(text), { code: "unsupported", message });
  }
});

test("trees that tabfit exported open again", async () => {
  const model = await fit(sales("softmax"), { algorithm: "gbdt", iterations: 10 });
  const again = await loadModel(await model.export("lightgbm"));
  const rows = laterSales("softmax");
  assertClose(await again.predictProba(rows), await model.predictProba(rows), 1e-9);
});

test("LightGBM scores an imported model with zero as missing, once it is exported again", async () => {
  const { model, theirs } = await assertSameScores(
    "lightgbm",
    { zero_as_missing: true },
    { matrix: true, categories: false },
  );
  const columns = model.columns.map((column, at) => ({
    ...column,
    values: theirs.rows.map((row) => row[at]),
  }));
  const again = await ask("lightgbm_scores", await model.export("lightgbm"), { columns });
  assertClose(again.predictions, theirs.predictions, 1e-9);
});
