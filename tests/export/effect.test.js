import assert from "node:assert/strict";
import { test } from "node:test";
import { assertClose, fit, sales, shops, sparse, visits } from "./support/cases.js";
import { ask, cellsOf } from "./support/tools.js";

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const total = (counts) => counts.reduce((sum, count) => sum + count);

/** The definition: the mean prediction, with every row given each of the values. */
async function bruteForce(model, rows, column, values) {
  const means = [];
  for (const value of values)
    means.push(mean(await model.predict(rows.map((row) => ({ ...row, [column]: value })))));
  return means;
}

for (const [loss, algorithm, options, output] of [
  ["poisson", "gbdt", {}, 0],
  ["logistic", "auto", { class: "stays" }, 0],
  ["softmax", "gbdt", { class: "middle" }, 2],
]) {
  test(`${loss}, ${algorithm}: values and predictions are scikit-learn's`, async () => {
    const rows = sales(loss, 400).filter((row) => row.price !== null && row.city !== null);
    const model = await fit(rows, { loss, algorithm, iterations: 15 });
    const [file, columns] = [await model.export("lightgbm"), cellsOf(model.columns, rows)];
    for (const column of ["price", "visits", "city"]) {
      const ours = await model.effect(rows, column, { ...options, points: 12 });
      const theirs = await ask("partial_dependence", file, { columns, column, output, points: 12 });
      if (column === "price") assertClose(ours.values, theirs.values, 1e-12);
      else assert.deepEqual(ours.values, theirs.values);
      assertClose(ours.predictions, theirs.predictions, 1e-9);
      assert.equal(total(ours.rows), rows.length);
    }
  });
}

test("dates and codes are tried at values that occur, and move all of their features", async () => {
  for (const [rows, column, algorithm] of [
    [visits(300, 1), "when", "gbdt"],
    [shops(10_000, 1200, 1), "shop", "auto"],
  ]) {
    const model = await fit(rows, { algorithm, iterations: 15 });
    const { values, predictions, rows: counts } = await model.effect(rows, column, { points: 6 });
    const known = rows.map((row) => row[column]).filter((value) => value !== null);
    assert.ok(values.length > 3 && values.every((value) => known.includes(value)), `${values}`);
    assertClose(predictions, await bruteForce(model, rows, column, values), 1e-9);
    assert.equal(total(counts), known.length);
  }
});

test("many categories give the commonest, booleans stay so, and the offset counts", async () => {
  const rows = sales("poisson", 300).map((row, at) => ({ ...row, time: (at % 4) / 2 }));
  const model = await fit(rows, { algorithm: "cd", loss: "poisson", offset: "time" });
  const count = (shop) => rows.filter((row) => row.shop === shop).length;
  const common = await model.effect(rows, "shop", { points: 3 });
  assert.deepEqual(common.rows, common.values.map(count));
  const others = rows.filter((row) => !common.values.includes(row.shop));
  assert.ok(others.every((row) => count(row.shop) <= Math.min(...common.rows)));

  const { values, predictions } = await model.effect(rows, "member");
  assert.deepEqual(values, [false, true]);
  assertClose(predictions, await bruteForce(model, rows, "member", values), 1e-9);

  const each = await model.predict(rows.map((row) => ({ ...row, member: false })));
  const ofOne = await model.effect(rows, "member", { sample: 1 });
  assert.ok(each.includes(ofOne.predictions[0]));
});

test("a LibSVM feature is set in the rows that lack it too", async () => {
  const { rows, text } = sparse();
  const model = await fit(text, { algorithm: "gbdt", loss: "squared", iterations: 10 });
  const { values, predictions } = await model.effect(text, "5", { points: 5 });
  for (const [at, value] of values.entries()) {
    const cells = (row) => Object.entries({ ...row, 5: value }).map((cell) => cell.join(":"));
    const lines = rows.map((row) => `0 ${cells(row).join(" ")}`).join("\n");
    assertClose([predictions[at]], [mean(await model.predict(lines))], 1e-9);
  }
});

test("what has no effect is refused, with what to do", async () => {
  const note = (at) => `customer ${at} said that it was ${at % 3 ? "good" : "bad"} today`;
  const rows = sales("softmax", 200).map((row, at) => ({ ...row, note: note(at) }));
  const model = await fit(rows, { algorithm: "gbdt", iterations: 2 });
  const low = { class: "low" };
  for (const [data, column, options, code, message] of [
    [rows, "price", {}, "invalidOption", /`class` to one of "high", "low" and "middle"/],
    [rows, "price", { class: "top" }, "invalidOption", /`class`/],
    [rows, "prize", low, "missingColumn", /Did you mean "price"/],
    [rows, "note", low, "unsupported", /`reasons`/],
    [rows, "price", { ...low, points: 1 }, "invalidOption", /`points`/],
    [[{ city: "Oslo" }], "price", low, "emptyData", /No row has a value/],
  ]) {
    await assert.rejects(model.effect(data, column, options), { code, message });
  }
});
