// Agreement with LightGBM's SHAP values is in lightgbm.test.js.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertClose, fit, laterSales, sales, sparse } from "./support/cases.js";

/** The base plus each row's values, for each score. */
function totals({ columns, base, values }) {
  return Array.from({ length: values.length / columns.length }, (_, at) =>
    values
      .subarray(at * columns.length, (at + 1) * columns.length)
      .reduce((sum, value) => sum + value, base[at % base.length]),
  );
}

const withDateAndText = (row, at) => ({
  ...row,
  day: `2024-0${row.y === "low" ? 1 : 1 + (at % 3)}-1${at % 10}`,
  note: `customer ${at} said that it was ${at % 3 ? row.y : "fine"} today`,
});

for (const algorithm of ["gbdt", "cd", "auto"]) {
  const settings = { algorithm, iterations: 40 };

  test(`${algorithm}: dates and text are explained as the columns that they came from`, async () => {
    const model = await fit(sales("softmax", 400).map(withDateAndText), settings);
    const rows = laterSales("softmax").map(withDateAndText);
    const explanation = await model.explain(rows);
    const { columns, values } = explanation;
    assert.equal(columns.join(), "price,city,visits,shop,member,agreed,day,note");
    assert.ok(values.some((value, at) => columns[at % columns.length] === "note" && value !== 0));
    assertClose(totals(explanation), await model.predictRaw(rows), 1e-10);
  });

  test(`${algorithm}: values add up to the raw score less the offset`, async () => {
    const withOffset = (row, at) => ({ ...row, exposure: (at % 5) / 4 });
    const options = { ...settings, loss: "poisson", offset: "exposure" };
    const model = await fit(sales("poisson", 400).map(withOffset), options);
    const rows = laterSales("poisson").map(withOffset);
    const expected = (await model.predictRaw(rows)).map((raw, at) => raw - rows[at].exposure);
    assertClose(totals(await model.explain(rows)), expected, 1e-10);
  });

  test(`${algorithm}: sparse and hashed features are explained one by one`, async () => {
    const hashed = "1 |sky sunny warm:2\n-1 |sky rainy warm:0.5\n1 |sky sunny\n".repeat(30);
    for (const [text, count] of [
      [sparse().text, 5],
      [hashed, 3],
    ]) {
      const model = await fit(text, settings);
      const explanation = await model.explain(text);
      assert.equal(explanation.columns.length, count);
      assertClose(totals(explanation), await model.predictRaw(text), 1e-10);
    }
  });
}

test("a linear model's column gives its weight times the distance from its mean", async () => {
  const rows = Array.from({ length: 60 }, (_, at) => {
    const [a, b] = [at % 5, at % 3];
    return { a, b, y: 10 + 2 * a - 3 * b };
  });
  const model = await fit(rows, { algorithm: "cg", l2: 0, tolerance: 1e-12 });
  const { base, values } = await model.explain([{ a: 4, b: 2 }]);
  assertClose([...base, ...values], [11, 4, -3], 1e-5);
});
