// Reasons are checked against `explain`, whose values are checked against LightGBM's.

import assert from "node:assert/strict";
import { test } from "node:test";
import { loadPredictor } from "tabfit/predict";
import { assertClose, fit, laterSales, sales, sparse } from "./support/cases.js";

/** For each row, what each column adds to the score of its predicted class. */
async function contributions(model, data) {
  const { columns, base, values } = await model.explain(data);
  return Array.from(await model.predict(data), (predicted, row) => {
    const index = model.classes?.indexOf(predicted);
    const [score, sign] = base.length > 1 ? [index, 1] : [0, index === 0 ? -1 : 1];
    const first = (row * base.length + score) * columns.length;
    return columns.map((column, at) => ({ column, value: sign * values[first + at] }));
  });
}

const names = (reasons) => reasons.map(({ column }) => column);

async function assertLargest(model, data, rows) {
  const reasons = await model.reasons(data, { top: 3 });
  for (const [row, all] of (await contributions(model, data)).entries()) {
    const sorted = all.sort((a, b) => Math.abs(b.value) - Math.abs(a.value));
    const [found, expected] = [reasons[row], sorted.filter(({ value }) => value !== 0).slice(0, 3)];
    assert.deepEqual(names(found), names(expected));
    for (const [at, { value }] of found.entries())
      assertClose([value], [expected[at].value], 1e-11);
  }
  assert.deepEqual((await loadPredictor(await model.save())).reasons(rows, { top: 3 }), reasons);
}

const withNote = (row, at) => ({
  ...row,
  note: `Customer ${at} found it ${at % 3 ? row.y : "fine"}, ${at % 2 ? "so so" : "today"}`,
});

for (const algorithm of ["gbdt", "cd", "auto"]) {
  const settings = { algorithm, iterations: 12 };

  test(`${algorithm}: they are the largest contributions to the predicted class`, async () => {
    for (const loss of ["squared", "logistic", "softmax"]) {
      const rows = laterSales(loss).slice(0, 80);
      await assertLargest(await fit(sales(loss, 300), settings), rows, rows);
    }
  });

  test(`${algorithm}: LibSVM and Vowpal Wabbit rows go by feature`, async () => {
    const hashed = "1 |sky sunny warm:2\n-1 |sky rainy warm:0.5\n1 |sky sunny\n".repeat(30);
    for (const text of [sparse().text, hashed])
      await assertLargest(await fit(text, settings), text, text.trim().split("\n"));
  });

  test(`${algorithm}: a text's contribution is shared among its own words`, async () => {
    // With so few bits, many words hash alike.
    const model = await fit(sales("softmax", 300).map(withNote), { ...settings, bits: 7 });
    const rows = [...laterSales("softmax").slice(0, 40).map(withNote), { price: 1 }];
    const reasons = await model.reasons(rows, { top: 100 });
    for (const [row, all] of (await contributions(model, rows)).entries()) {
      const own = reasons[row].filter(({ column }) => column === "note");
      const sum = own.reduce((sum, { value }) => sum + value, 0);
      assertClose([sum], [all.find(({ column }) => column === "note").value], 1e-12);
      const words = own.flatMap(({ word }) => word ?? []);
      const written = rows[row].note?.toLowerCase().split(/\W+/) ?? [];
      assert.deepEqual(
        words,
        [...new Set(words)].filter((word) => written.includes(word)),
      );
    }
    assert.deepEqual(
      (await loadPredictor(await model.save())).reasons(rows, { top: 100 }),
      reasons,
    );
    // A note that names a class speaks for it, and against any other.
    const named = [withNote({ ...rows[1], y: "high" }, 1)];
    const [[{ word, value }]] = await model.reasons(named);
    assert.deepEqual([word, value > 0], ["high", (await model.predict(named))[0] === "high"]);
  });
}

test("a sparse row's reasons need no room for the features that it lacks", async () => {
  const line = (row) => `${row % 2} 0:${1 + 9 * (row % 2)} ${2 * row + 1}:1 ${2 * row + 2}:1`;
  const text = Array.from({ length: 9000 }, (_, row) => line(row)).join("\n");
  const model = await fit(text, { algorithm: "cg", iterations: 3 });
  await assert.rejects(model.explain(text), { code: "limit" });
  const last = (await model.reasons(text)).at(-1);
  assert.deepEqual(names(last).sort(), ["0", "17999", "18000"]);
});

test("predictCsv adds them as columns, which are blank where a row has fewer", async () => {
  const rows = Array.from({ length: 60 }, (_, at) => {
    return { a: at % 5, "=b": at % 3, y: 10 + 2 * (at % 5) - 3 * (at % 3) };
  });
  const model = await fit(rows, { algorithm: "cg", l2: 0, tolerance: 1e-12 });
  const csv = await (await model.predictCsv("a,=b\n4,2\n", { reasons: 3 })).text();
  assert.equal(
    csv.replace(/\d+\.\d+/g, Math.round),
    "a,'=b,prediction,reason_1,reason_1_value,reason_2,reason_2_value,reason_3,reason_3_value\n" +
      "4,2,12,a,4,'=b,-3,,\n",
  );
  await assert.rejects(model.reasons(rows, { top: 0 }), { code: "invalidOption", option: "top" });
  const predictor = await loadPredictor(await model.save());
  assert.throws(() => predictor.predict(rows, { top: 2 }), { code: "unknownOption" });
});

test("predictCsv adds the bounds of an interval, if the model has them", async () => {
  const [rows, later] = [sales("squared", 300), [{ price: 1 }, { price: -1 }]];
  const model = await fit(rows, { algorithm: "cd", validation: 0.3 });
  const csv = await (await model.predictCsv(later, { interval: 0.9 })).text();
  const [header, ...lines] = csv.trim().split("\n");
  const { lower, upper } = await model.predictInterval(later, { level: 0.9 });
  assert.equal(header, "price,prediction,lower,upper");
  assert.deepEqual(
    lines.map((line) => line.split(",").slice(2).map(Number)),
    [0, 1].map((row) => [lower[row], upper[row]]),
  );
  const without = await fit(rows, { algorithm: "cd" });
  await assert.rejects(without.predictCsv(later, { interval: 0.9 }), /`validation`/);
  await assert.rejects(model.predictCsv(later, { interval: 90 }), { option: "interval" });
});

test("they follow the threshold to the class that it gives", async () => {
  const model = await fit(sales("logistic", 300), { algorithm: "gbdt", iterations: 12 });
  const [wary, rows] = [await model.withThreshold(0.25), laterSales("logistic").slice(0, 80)];
  assert.notDeepEqual(await wary.predict(rows), await model.predict(rows));
  await assertLargest(wary, rows, rows);
});

test("predictCsv writes a predicted date as a date", async () => {
  const rows = [1, 2, 3, 4, 5, 6].map((n) => ({ n, y: `2024-03-0${n}T12:00:00` }));
  const model = await fit(rows, { algorithm: "cg", l2: 0, tolerance: 1e-15 });
  assert.equal(
    await (await model.predictCsv("n\n8\n")).text(),
    "n,prediction\n8,2024-03-08T12:00:00\n",
  );
});
